"""This release on the stores of the first one, which really runs."""

import os
import subprocess

import pytest

from panels import event, honest, opening
from released import first_release
from support import cli, lines
from unswayed_verifier import verify

pytestmark = pytest.mark.slow
LONG = "".join(f"line {number}\n" for number in range(900))
REPEATING = [opening("observed"), *(event("ask", to="ana", prompt=f"{LONG}{turn}") for turn in range(3))]


@pytest.fixture(scope="module")
def old():
    with first_release() as program:
        yield program


def run(program, *args, stdin="", status=0, **env):
    done = subprocess.run([*program, *args], input=stdin, capture_output=True, text=True, env=os.environ | env)
    assert done.returncode == status, done.stderr
    return done


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_its_store_is_read_continued_and_erased_and_then_tells_it_to_upgrade(old, engine, request):
    if engine == "postgres":
        request.getfixturevalue("postgres")
    run(old, "init")
    run(old, "record", stdin=lines(honest("kept") + REPEATING))
    assert verify().deliberations[0].verdict == "pass"
    checkpoint = run(old, "checkpoint").stdout
    cli("record", stdin=lines([*REPEATING[1:], event("ask", to="bo", prompt=LONG)]))
    cli("erase", "--id", "d", "--participant", "ana", "--reason", "asked for", "--yes")
    assert verify(extends=checkpoint).size == 23
    assert "Upgrade" in run(old, "record", stdin=lines(honest("late")), status=2).stderr

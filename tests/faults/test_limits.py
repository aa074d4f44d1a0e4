"""Input far past each stated limit is refused under a cap on memory and processor time."""

import json
import subprocess
from pathlib import Path

import pytest

from panels import opening
from support import UNSWAYED, program

CAPS = ["--data=1073741824", "--cpu=20"]
MANY = 100_000


def sparse(start=b""):
    with Path("input").open("wb") as file:
        file.write(start)
        file.truncate(2**33)


def holding(text):
    return lambda: Path("input").write_text(text)


CASES = {
    "an event's size": (sparse, ["record", "input"], "limit"),
    "participants": (holding(json.dumps(opening(names=map(str, range(MANY))))), ["record", "input"], "<= 1000"),
    "a name": (holding(json.dumps(opening(names=["x" * MANY]))), ["record", "input"], "<= 200"),
    "nesting": (holding('{"event": "open", "details": ' + '{"a": ' * MANY), ["record", "input"], "nested"),
    "a transcript's size": (lambda: sparse(b"{"), ["check", "input"], "limit"),
    "a transcript's nesting": (holding("[" * MANY), ["check", "input"], "input"),
    "a spec's size": (sparse, ["run", "input"], "MiB"),
    "a spec's nesting": (holding("a = " + "[" * MANY), ["run", "input"], "input"),
    "a bundle": (lambda: sparse(b'{"unswayed_bundle": 1'), ["verify", "input"], "limit"),
    "a checkpoint": (sparse, ["verify", "--extends", "input"], "too large"),
    "a trust file": (sparse, ["verify", "--trust", "input"], "limit"),
}


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused_within_the_caps(ledger, case):
    make, arguments, cause = CASES[case]
    make()
    done = subprocess.run([program("prlimit"), *CAPS, UNSWAYED, *arguments], capture_output=True, text=True)
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr[-500:]

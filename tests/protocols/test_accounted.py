"""What the runners keep blind, they keep provably so."""

import shutil

import pytest

from models.chat_server import oblige, serve
from protocols.scripted import QUESTION, Scripted, assert_passes, down, position
from support import ROOT, cli
from unswayed.models import ModelError, Reply
from unswayed.protocols import Agent, Panel, run

SPECS = sorted(path.name for path in (ROOT / "examples").glob("*.toml") if path.stem != "voices")


def members(cy=None):
    """Each has a prompt of its own, and all but the last write something before their answer."""
    return [
        Agent("ana", persona="A careful engineer.", model=Scripted("No JSON."), best_of=2),
        Agent(
            "bo", interview="a nurse", model=Scripted("I work nights.", Reply(position("b"), reasoning="Let me see."))
        ),
        Agent("cy", persona="A hasty founder.", model=cy or Scripted()),
    ]


def blind_answers():
    return [(one.by, one.accounted, one.new_words) for one in assert_passes().answers if one.status != "contaminated"]


@pytest.mark.parametrize(
    "shape", [{}, {"cycles": 1}, {"protocol": "ensemble"}, {"protocol": "chain", "blind_first": True}], ids=str
)
def test_blind_answers_are_accounted_though_the_calls_are_made_in_turn(ledger, shape):
    run(Panel("d", QUESTION, members(), model=Scripted(), concurrency=1, **shape), ledger)
    assert blind_answers() == [("ana", True, 0), ("bo", True, 0), ("cy", True, 0)]


def test_resumed_run_is_accounted(ledger):
    spec = Panel("d", QUESTION, [members()[0], members(Scripted(down))[2]], model=Scripted(), concurrency=1)
    with pytest.raises(ModelError):
        run(spec, ledger)
    run(spec, ledger)
    assert blind_answers() == [("ana", True, 0), ("cy", True, 0)]


@pytest.mark.parametrize("spec", SPECS)
def test_example_meets_the_requirement(ledger, home, spec):
    shutil.copytree(ROOT / "examples", home / "examples")
    with serve(oblige) as server:
        printed = cli("run", f"examples/{spec}", "--base-url", server.url, "--require", "accounted").stdout
    assert " accounted)" in printed and " 0 accounted" not in printed

"""What format 1 stored must open in every release. The files are frozen, and their keys are for tests only."""

import json
import shutil
import subprocess

import pytest

from panels import honest, record
from released import first_release
from support import ROOT, cli, lines
from unswayed import Ledger
from unswayed.format import shapes
from unswayed_verifier import Trust, query, verify

FROZEN = ROOT / "tests/release/format1"
VERDICTS = json.loads((FROZEN / "verdicts.json").read_text())


def verdicts(where):
    return {
        one.id: {
            "verdict": one.verdict,
            "trust": one.trust,
            "gates": one.gates,
            "answers": [[answer.by, answer.status, answer.basis, answer.saw] for answer in one.answers],
            "findings": [[finding.rule, finding.severity, finding.entry, finding.code] for finding in one.findings],
        }
        for one in verify(where, trust=Trust.load(FROZEN / "trust.toml")).deliberations
    }


@pytest.mark.parametrize("form", ["ledger", "export"])
def test_frozen_ledger_and_export_keep_their_verdicts(form):
    assert verdicts(FROZEN / form) == VERDICTS
    kinds = query("SELECT DISTINCT kind, deliberation IS NULL FROM entries", FROZEN / form)
    assert len(kinds) == sum(version == 1 for version, _ in (*shapes.IN_A_DELIBERATION, *shapes.ABOUT_THE_LEDGER))


@pytest.mark.parametrize("id", ["full", "second", "erased"])
def test_frozen_bundles_keep_their_verdicts(id):
    assert verdicts(FROZEN / f"{id}.bundle.json") == {id: VERDICTS[id]}


@pytest.mark.parametrize("source", ["ledger", "export"])
def test_frozen_keys_go_on_signing_a_frozen_ledger(home, source):
    shutil.copytree(FROZEN / "keys", home / "keys")
    shutil.copytree(FROZEN / "ledger", home / "ledger") if source == "ledger" else cli("restore", FROZEN / "export")
    with Ledger() as ledger:
        kept = ledger.checkpoint()
        record(ledger, honest("new"))
    assert verify(extends=kept).size == int(kept.split("\n")[1]) + 14
    assert verdicts(None)["new"]["trust"] == ["ledger-key", "participant-keys"]


def test_frozen_export_whose_verdict_was_wrong_is_stale_and_restores():
    """Under Python 3.11 the release did not know the emoji that ana answers, and passed the prompt that holds it."""
    stale = ROOT / "tests/release/format1-stale"
    assert "heart is pass there, and fail now" in cli("verify", stale, status=1).stdout
    assert query("SELECT verdict FROM deliberations", stale)["verdict"].to_pylist() == ["fail"]
    cli("restore", stale)
    assert verify().deliberations == verify(stale).deliberations


def test_cache_and_export_that_the_release_writes_are_taken_over(home):
    with first_release() as program:
        for arguments in (["init"], ["record"], ["export", "out"], ["list"]):
            subprocess.run([*program, *arguments], input=lines(honest("a")), text=True, capture_output=True, check=True)
    shutil.copytree("ledger", "older")
    cli("record", stdin=lines(honest("b")))
    assert query("SELECT accounted FROM answers")["accounted"].to_pylist() == [True] * 6
    cli("export", "out")
    assert verify("out") == verify()
    shutil.rmtree("ledger")
    shutil.copytree("older", "ledger")
    assert "rollback" in cli("list", status=3).stderr

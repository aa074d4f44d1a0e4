"""What format 1 stored must open in every release. The files are frozen, and their keys are for tests only."""

import json
import shutil
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from approved_runs import approval, approval_of_observations, observing, personas
from panels import event, honest, record, with_id
from released import FORMAT_1, FORMAT_2, release
from support import ROOT, cli, lines
from unswayed import Ledger
from unswayed.format import shapes
from unswayed_verifier import Trust, query, verify

FROZEN = ROOT / "tests/release/format1"
VERDICTS = json.loads((FROZEN / "verdicts.json").read_text())
# The file has what the first release said. Under rules 3, a prompt that drops the first one's question is unread.
VERDICTS["chain"] |= {
    "verdict": "unproven",
    "gates": {"S1": "unproven"},
    "findings": [["S1", "unproven", 46, "unread"]],
}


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


def run(program, *arguments, events=()):
    subprocess.run([*program, *arguments], input=lines(events), text=True, capture_output=True, check=True)


@pytest.mark.parametrize("commit", [FORMAT_1, FORMAT_2])
def test_cache_and_export_that_a_release_writes_are_taken_over(home, commit):
    with release(commit) as program:
        for arguments in (["init"], ["record"], ["export", "out"], ["list"]):
            run(program, *arguments, events=honest("a"))
    shutil.copytree("ledger", "older")
    cli("record", stdin=lines(honest("b")))
    assert query("SELECT accounted FROM answers")["accounted"].to_pylist() == [True] * 6
    cli("export", "out")
    assert verify("out") == verify()
    shutil.rmtree("ledger")
    shutil.copytree("older", "ledger")
    assert "rollback" in cli("list", status=3).stderr


@pytest.mark.parametrize("commit", [FORMAT_1, FORMAT_2])
def test_export_of_a_release_is_stale_at_worst_and_can_be_queried_restored_and_approved(home, commit):
    events = personas() + with_id("v", observing())
    if commit == FORMAT_2:
        events.insert(1, event("step", by="ana", text="Let me think.", prompt=events[1]["prompt"]))
    with release(commit) as program:
        for arguments in (["init"], ["record"], ["export", "out"]):
            run(program, *arguments, events=events)
    assert "d is pass there, and unproven now" in cli("verify", "out", status=4).stdout
    assert set(query("unread", "out")["deliberation"].to_pylist()) == {"d", "v"}
    assert len(query("FROM approvals", "out")) == 0 and len(query("SELECT tool FROM steps", "out")) == (
        commit == FORMAT_2
    )
    shutil.rmtree("ledger")
    cli("--ledger", "restored", "restore", "out")
    cli("--ledger", "restored", "record", stdin=lines([approval(), approval_of_observations(id="v")]))
    assert [(one.verdict, one.approved_by) for one in verify("restored").deliberations] == [("pass", "dee")] * 2


def test_export_that_the_second_release_makes_of_approved_runs_is_stale_and_not_damaged(ledger):
    opened, *rest = personas()
    record(ledger, [*with_id("late", [opened, *rest, approval()]), *with_id("early", [opened, approval(), *rest])])
    record(ledger, with_id("v", [*observing(), approval_of_observations()]))
    record(ledger, with_id("next", observing(continues="v")))
    record(ledger, honest("about", subject="a loan"))
    with release(FORMAT_2) as program:
        run(program, "export", "out", "--with-sealed")
    assert "late is unproven there, and pass now" in cli("verify", "out", status=4).stdout
    assert query("SELECT id FROM deliberations WHERE approved_by = 'dee'", "out").num_rows == 3
    listed = pq.read_table(file := "out/deliberations/000000.parquet")
    invented = pa.array(["Invented?"] * len(listed))
    pq.write_table(listed.set_column(listed.schema.get_field_index("question"), "question", invented), file)
    cli("verify", "out", status=3)

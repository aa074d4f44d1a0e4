"""Approvals and unread text in the tables."""

import json

import pytest

from approved_runs import approval, approval_of_observations, observing, personas
from evidence.test_later_releases import append_signed
from evidence.test_stale_exports import restamp, set_column
from panels import QUESTION, answer, event, honest, opening, record, with_id
from support import cli
from unswayed_verifier import export, query, verify
from unswayed_verifier.tables import tabling


def rows(sql_or_name, *columns, **params):
    return [tuple(row[column] for column in columns) for row in query(sql_or_name, params=params).to_pylist()]


def test_an_approval_is_a_row_whose_templates_sql_can_read(ledger):
    record(ledger, [*personas(), approval(sources=["lookup"])])
    (row,) = query("SELECT *, templates->>'$.opening[1].of' AS second FROM approvals").to_pylist()
    assert (row["approver"], row["sources"], row["second"]) == ("dee", ["lookup"], "bo")
    assert json.loads(row["templates"]) == {"opening": approval()["opening"], "message": []}
    assert rows("FROM entries WHERE kind = 'approval'", "entry") == [(row["entry"],)]


def test_unread_text_that_differs_only_in_times_and_ids_is_said_once(ledger):
    hints = ["Request a3f9-77, at 07:00:01.", "Request 5c-bd, at 09:12:44.", "Lean to tables."]
    for number, hint in enumerate(hints):
        seats = opening("observed", ["ana", "bo"])
        record(ledger, with_id(f"d{number}", [seats, answer("ana"), answer("bo", prompt=f"{QUESTION} {hint}")]))
    assert rows("unread", "passage", "deliberations") == [(hints[0], 2), (hints[2], 1)]
    summary = cli("report", "--format", "md").stdout
    assert "In 2 deliberations" in summary and "07:00:01" in summary and "09:12:44" not in summary


def test_a_steps_tool_is_sealed_with_it(ledger):
    events = honest()
    events.insert(4, event("step", by="ana", text="queues?", tool="lookup"))
    record(ledger, events[:6])
    assert rows("FROM steps", "tool") == [(None,)]
    record(ledger, events[6:])
    assert rows("FROM steps", "tool") == [("lookup",)]


@pytest.mark.parametrize(
    ("events", "signed"), [(personas(), approval()), (observing(), approval_of_observations())], ids=["panel", "stream"]
)
@pytest.mark.parametrize("is_closed", [True, False])
def test_the_cache_notices_an_approval_that_comes_last(ledger, monkeypatch, events, signed, is_closed):
    monkeypatch.setattr(tabling, "LONG_STREAM", 2)
    record(ledger, events if is_closed else events[:-1])
    assert rows("FROM deliberations", "verdict", "approved_by") == [("unproven", None)]
    record(ledger, [signed])
    query("losers")  # which brings the cache up to date without asking for verdicts
    assert rows("FROM deliberations", "verdict", "approved_by") == [("pass", "dee")]
    assert len(query("unread")) == 0 and len(query("FROM approvals")) == 1


def test_unread_counts_each_passage_once_commonest_first(ledger):
    odd = [opening("observed", ("ana", "bo")), answer("ana"), answer("bo", prompt=f"{QUESTION} Hurry.")]
    record(ledger, [*with_id("odd", odd), *with_id("a", personas()), *with_id("b", personas())])
    assert rows("unread", "passage", "deliberations", "participants", "deliberation") == [
        ("one who pays", 2, ["bo"], "a"),
        ("a sceptic by trade", 2, ["cy"], "a"),
        ("Hurry.", 1, ["bo"], "odd"),
    ]
    assert rows("unread", "deliberations", id="b") == [(1,), (1,)]
    assert rows("failed", "gate", "code", id="a") == [("G1", "unread")]


def test_not_independent_tells_unread_text_from_a_doubt(ledger, home):
    record(ledger, [opening("observed"), answer("ana"), answer("bo", prompt="Hurry."), answer("cy", prompt=None)])
    assert rows("not-independent", "participant", "unread") == [("bo", True), ("cy", False)]
    ledger.close()
    append_signed(home / "ledger", "d", {"kind": "hologram"})
    assert not any(unread or "lock" in why for why, unread in rows("not-independent", "why", "unread"))


@pytest.mark.parametrize(("column", "value"), [("approver", "eve"), ("sources", ["shell"]), ("templates", "{}")])
def test_a_doctored_approval_in_an_export_is_damage_under_any_stamp(ledger, column, value):
    record(ledger, [*personas(), approval()])
    export("out")
    restamp()
    set_column("deliberations", "approved_by", "eve")
    assert verify("out").tables == "stale"
    set_column("approvals", column, value)
    cli("verify", "out", status=3)


@pytest.mark.parametrize("with_sealed", [True, False])
def test_templates_that_follow_a_sealed_answer_stay_out_of_an_exports_tables(ledger, with_sealed):
    record(ledger, [*personas()[:4], approval()])
    export("out", with_sealed=with_sealed)
    assert verify("out").tables is None
    assert query("SELECT approver, templates FROM approvals", "out").to_pylist() == [
        {"approver": "dee", "templates": None}
    ]

"""A pass says whose word it rests on, and what that word covers."""

import json
from pathlib import Path

import pytest

from approved_runs import approval, approval_of_observations, observing, personas, system_text
from panels import TEXTS, honest, leaky, record, with_id
from reports.recorded import FORMATS, shown, top
from support import cli
from unswayed_verifier import audit_pack, plan_erasure, report

RETRY = {"role": "user", "text": "That was no JSON. Try again."}


def test_a_pass_leads_with_whose_approval_and_shows_what_it_covers(ledger):
    record(ledger, [*personas(), approval(sources=["lookup"], message=[RETRY])])
    verdict, headline, signed, *_ = top().split("\n")
    assert verdict == "VERDICT: PASS  d  (prompts approved by dee)" and "rests on dee's approval" in headline
    assert "after the close. It did not fix the prompts in advance" in signed
    assert "3 openings, 1 later message and any result of lookup" in signed
    parts = shown()
    assert list(parts)[1] == "APPROVAL" and cli("keys", "public", "dee").stdout.strip() in parts["APPROVAL"]
    assert all(text in parts["APPROVAL"] for text in (*map(system_text, TEXTS), RETRY["text"], "{{same:NAME}} stands"))
    assert parts["INDEPENDENT ANSWERS"].count("on that word, and so is not accounted") == 2


def test_an_approval_that_fixed_the_prompts_in_advance_says_so(ledger):
    opened, *rest = personas()
    record(ledger, [opened, approval(), *rest, *with_id("open", [opened, approval(message=[RETRY]), *rest])])
    assert "given in advance" in top() and "before any output" in top() and "3 accounted" in top()
    assert "before any output. It leaves some text open" in top("open") and "1 accounted" in top("open")


def test_a_streams_approval_warns_of_blanks_that_take_anything(ledger):
    record(ledger, [*observing(), approval_of_observations()])
    assert "rests on dee's approval" in top() and "Some of its blanks take any text" in top()
    assert "For anyone" in shown()["APPROVAL"]


def test_every_verdict_line_names_the_approver(ledger):
    record(ledger, [*personas(), approval(), *honest("plain")])
    assert [row["approved_by"] for row in json.loads(cli("list", "--json").stdout)] == ["dee", None]
    assert ["dee" in line for line in cli("list").stdout.split("\n")[2:4]] == [True, False]
    assert "dee" in report("d").split("\n")[2] and "1 pass rests on the approval of dee" in report().split("\n")[2]
    assert "approved by dee" in top(None).split("\n")[0]
    assert [row["approved_by"] for row in json.loads(report(format="json"))["deliberations"]] == ["dee", None]
    index = audit_pack("pack", format="md").summary.read_text(encoding="utf-8")
    assert "| [d](d.md) | pass | dee |" in index and "| [plain](plain.md) | pass |  |" in index
    assert "rests on dee's approval" in Path("pack/d.md").read_text(encoding="utf-8")


def test_an_approval_that_nothing_needs_takes_no_credit(ledger):
    record(ledger, [*honest(), approval(), *with_id("leak", [*leaky(), approval()])])
    assert "dee" not in top() + top("leak") + top(None) and "No gate rests on it" in shown()["APPROVAL"]


def test_only_the_latest_is_in_force(ledger):
    record(ledger, [*personas(), approval("eve", message=[RETRY]), approval()])
    section = shown()["APPROVAL"]
    assert "[in force] dee" in section and "[not in force] eve" in section and RETRY["text"] not in section
    data = json.loads(report("d", format="json"))
    assert [row["approver"] for row in data["approvals"]] == ["eve", "dee"]
    assert data["approval_entry"] == data["approvals"][1]["entry"]


@pytest.mark.parametrize("format", FORMATS)
def test_templates_give_away_nothing_that_is_sealed_or_erased(ledger, format):
    events = personas()
    tally = approval(sources=["abacus"], message=[{"role": "user", "text": "Two voted for the elephant."}])
    record(ledger, [*events[:4], tally])
    assert "What it approves is sealed" in shown()["APPROVAL"]
    assert not any(word in report("d", format=format) for word in ("elephant", "abacus"))
    record(ledger, events[4:])
    assert all(word in report("d", format=format) for word in ("elephant", "abacus"))
    ledger.erase(plan_erasure("d", participant="bo"), "Asked.")
    assert "What it approves is erased" in shown()["APPROVAL"] and "who pays" not in report("d", format=format)


def test_an_earlier_approval_is_shown_beside_sealed_answers_unless_it_holds_one(ledger):
    opened, *answers = personas()[:4]
    record(ledger, [opened, approval(), *answers])
    assert system_text("bo") in shown()["APPROVAL"]
    record(ledger, with_id("e", [opened, approval(message=[{"role": "user", "text": TEXTS["bo"]}]), *answers]))
    assert not any("vacuum" in report("e", format=format) for format in FORMATS)

"""A run with unread text reads as a next step: the text to read, and the one command."""

import json
import shlex
from pathlib import Path

import pytest

from approved_runs import approval, observing, personas
from panels import QUESTION, TEXTS, answer, event, honest, leaky, opening, record, with_id
from reports.recorded import FORMATS, commands_in, shown, top
from support import cli
from unswayed_verifier import audit_pack, plan_erasure, prove, report

NOTE = "Most reviewers so far lean towards the cheaper option."
COMMAND = 'unswayed approve ledger --id d --by "$USER"'


def data(id="d"):
    return json.loads(report(id, format="json"))


def observed(*events):
    return [opening("observed"), answer("ana"), *events, event("close")]


def test_the_marked_text_and_the_command_come_first(ledger):
    record(ledger, personas(NOTE))
    verdict, headline, label, first, *rest = top().split("\n")
    assert verdict == "VERDICT: UNPROVEN  d" and headline.startswith("  No leak was found. Some text reached bo and cy")
    assert "a system message for bo (entry 2)" in label and first.startswith("  │ You are the »one who pays«.")
    assert f"  │ {QUESTION} »{NOTE}«" in rest and f"    {COMMAND}" in rest


def test_the_printed_command_settles_that_run_and_no_other(ledger):
    record(ledger, [*personas(), *with_id("other", personas())])
    (command,) = commands_in(report("d", format="html"), "approve")
    cli(*shlex.split(command.replace("$USER", "dee"))[1:], "--yes")
    assert top().startswith("VERDICT: PASS  d  (prompts approved by dee)") and data("other")["verdict"] == "unproven"


@pytest.mark.parametrize("format", ["text", "md", "html"])
def test_a_passage_that_several_got_is_shown_once(ledger, format):
    record(ledger, observed(*(answer(name, prompt=f"{QUESTION} {NOTE}") for name in ("bo", "cy"))))
    page = report("d", format=format)
    assert page.count(NOTE) == 1 and "for bo and cy" in page
    assert not any(word in page for word in ("searched", "new word", "paraphrase", "can have come from"))


def test_json_has_each_message_whole_with_its_places(ledger):
    record(ledger, observed(*(answer(name, prompt=f"{QUESTION} {NOTE}") for name in ("bo", "cy"))))
    (unread,) = data()["unread"]
    assert (unread["before"], unread["passage"], unread["after"]) == (f"{QUESTION} ", NOTE, "")
    assert unread["places"] == [{"entry": 2, "participant": "bo"}, {"entry": 3, "participant": "cy"}]
    assert [(one["participant"], one["passages"]) for one in data()["new_text"]] == [("bo", [NOTE]), ("cy", [NOTE])]
    record(ledger, honest("fine"))
    assert data("fine")["unread"] == [] and "unread" not in report("fine")


def test_what_the_lead_cuts_is_whole_in_a_section(ledger):
    long = " ".join(f"word{number}" for number in range(200))
    added = [{"role": "user", "content": text} for text in (QUESTION, long, "Second.", "Third.", "Fourth.")]
    record(ledger, observed(answer("bo", prompt=added), answer("cy")))
    section = shown()["UNREAD TEXT"]
    assert "word199" not in top() and "Third." in top() and "1 more passage" in top()
    assert long in section and "Fourth." in section and "Third." not in section


def test_a_structure_and_a_stream_lead_alike(ledger):
    passed_on = answer("bo", prompt=f"{QUESTION} Improve on this: {TEXTS['ana']}")
    record(ledger, [opening("chain"), answer("ana"), passed_on, event("close"), *with_id("v", observing())])
    assert "»Improve on this:" in top() and COMMAND in top()
    assert top("v").count("a van arrives") == 1 and "(tick 2 and tick 4)" in top("v") and "--id v --by" in top("v")


def test_the_difference_from_an_approved_template_is_marked(ledger):
    events = personas()
    events[2]["prompt"][0]["content"] += " Be brief."
    record(ledger, [*events, approval()])
    assert "first differs from the approval" in top() and "one sentence. »Be brief.«" in top()
    assert [one["passage"] for one in data()["unread"]] == ["Be brief."]


def test_an_opening_that_holds_back_the_others_is_shown_and_draws_no_arrow(ledger):
    templates = [{"of": "bo", "messages": [{"role": "user", "text": "Be bo."}]}]
    record(ledger, [opening("ensemble"), answer("ana"), answer("bo", prompt="Be bo."), approval(opening=templates)])
    assert "a user's message for ana (entry 1)" in top() and "(entry 1) fits no approved opening" in top()
    assert "bo saw ana" not in report("d", format="html")


def test_a_prompt_that_only_lacks_a_message_says_so(ledger):
    first = [{"role": "system", "content": "Options: A or B."}, {"role": "user", "content": QUESTION}]
    record(ledger, [opening("observed", ("ana", "bo")), answer("ana", prompt=first), answer("bo"), event("close")])
    assert 'lacks a message of the first prompt: "Options: A or B."' in top() and COMMAND in top()


def test_words_that_a_prompt_drops_are_shown(ledger):
    ana, bo = answer("ana", prompt="Choose: Kafka, Redis, SQS."), answer("bo", prompt="Choose: Kafka, SQS.")
    record(ledger, [opening("observed", ("ana", "bo")), ana, bo, event("close")])
    assert "It leaves out these words of the first prompt:\n  │ Redis,\n" in top()


def test_a_tools_result_names_its_source(ledger):
    call = event("step", by="bo", text="queues?", kind="tool_call", tool="look up", prompt=QUESTION)
    turns = [("user", QUESTION), ("assistant", "queues?"), ("tool", "Brokers cost forty.")]
    prompt = [{"role": role, "content": text} for role, text in turns]
    record(ledger, observed(call, answer("bo", prompt=prompt), answer("cy")))
    assert "a tool's result for bo" in top() and "add --source 'look up'" in top()
    assert "tool: look up" in shown()["STEPS"]


def test_a_doubt_that_no_approval_removes_is_not_called_a_next_step(ledger):
    record(ledger, observed(answer("bo", prompt=None), answer("cy", prompt=f"{QUESTION} {NOTE}")))
    assert "the evidence cannot settle G1" in top() and "No leak was found." not in top() and NOTE in top()


def test_a_failure_leads_with_its_proof_and_offers_no_approval(ledger):
    events = leaky()
    events[3]["prompt"] += f" {NOTE}"
    record(ledger, events)
    assert "bo saw ana" in top() and NOTE not in top() and NOTE in shown()["UNREAD TEXT"]
    assert "unswayed approve" not in report("d", format="text") + report(format="text")


def test_the_reader_of_a_bundle_is_sent_to_the_ledgers_owner(ledger):
    record(ledger, personas())
    Path("d.json").write_bytes(prove("d"))
    assert "the ledger's owner approves it" in top("d", "d.json") and "approve d.json" not in top("d", "d.json")


@pytest.mark.parametrize("format", FORMATS)
def test_no_unread_text_shows_while_an_answer_is_sealed_or_once_it_is_erased(ledger, format):
    events = personas(NOTE)
    record(ledger, events[:6])  # cy is revealed, and the others are not
    assert "not shown while any answer is sealed" in top()
    assert "cheaper option" not in report("d", format=format) + report(format=format)
    record(ledger, events[6:])
    assert "cheaper option" in report("d", format=format)
    ledger.erase(plan_erasure("d", participant="cy"), "Asked.")
    assert "cheaper option" not in report("d", format=format) + report(format=format)


def test_over_many_runs_it_is_said_once_with_a_count(ledger):
    record(ledger, [one for number in range(12) for one in with_id(f"run{number}", personas())])
    summary = shown(None)
    assert "12 have unread text, in which no leak was found" in top(None) and "UNPROVEN" not in summary
    assert (
        summary["UNREAD TEXT"].count("In 12 deliberations") == 2
        and summary["UNREAD TEXT"].count("approve ledger --by") == 1
    )
    assert summary["UNREAD TEXT"].count("one who pays") == 1 and len(data(None)["unread"]) == 12
    index = audit_pack("pack", format="md").summary.read_text(encoding="utf-8")
    assert index.count("one who pays") == 1 and "(run0.md)" in index and "the ledger's owner approves it" in index

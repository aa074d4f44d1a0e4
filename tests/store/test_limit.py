"""One deliberation has a limit, and a full one harms none of the rest."""

import json
import tracemalloc

import pytest

from panels import event, honest, opening, record, stream, tick
from support import cli, lines
from unswayed import InputError, Ledger
from unswayed.drafting.erasure import ErasurePlan, PlannedField
from unswayed.drafting.events import to_event
from unswayed.format import limits
from unswayed.proxy.following import Followed
from unswayed.proxy.logs import InAStore
from unswayed.recording import erasing
from unswayed.store.reading import read
from unswayed_verifier import verify

ASK = event("ask", to="ana", prompt="x" * 300_000)


def lower_limit(monkeypatch):
    monkeypatch.setattr(limits, "DELIBERATION_BYTES", 2**20)
    monkeypatch.setattr(limits, "ENDED_BYTES", 2**20 + 2**17)


def test_a_full_deliberation_takes_only_its_end(where, ledger, monkeypatch):
    lower_limit(monkeypatch)
    done = cli("--ledger", where, "record", stdin=lines([opening("observed"), *[ASK] * 5]), status=2)
    assert "line 5: 'd' would be over the limit of 1 MiB" in done.stderr
    assert len(done.stdout.splitlines()) == 4
    with pytest.raises(InputError, match="Close it"):
        ledger.record(ASK)
    with pytest.raises(InputError, match="over the limit"):
        ledger.record(event("synthesis", text="x" * 300_000))
    record(ledger, [event("synthesis", text="x" * 160_000), event("close"), *honest("other")])
    assert verify(where).deliberations[1].verdict == "pass"


def ends_on_a_tool(by, call, text="{}", **more):
    return event("step", by=by, text=text, kind="tool_call", call=call, run={"stands": True}, **more)


def test_closing_reads_no_prompt_that_it_does_not_need(ledger):
    prompts = [ASK | {"prompt": f"{number} " + "x" * 300_000} for number in range(40)]
    last_calls = [ends_on_a_tool("ana", "1", "old"), *(ends_on_a_tool("ana", "2", text) for text in "AB")]
    record(ledger, [opening("observed"), *prompts, *last_calls, ends_on_a_tool("bo", "3"), ASK | {"to": "bo"}])
    tracemalloc.start()
    entries = {ledger.deliberation("d").close() for _ in range(2)}
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(entries) == 1 and peak < 2**20
    assert [(answer.by, answer.text) for answer in ledger.deliberation("d").answers()] == [("ana", "A\nB")]


def test_answers_and_a_restarted_proxy_hold_few_prompts_at_a_time(ledger, monkeypatch):
    monkeypatch.setattr("unswayed.store.read_cache._MEMORY_BYTES", 2**19)
    prompts = [ASK | {"prompt": f"{number} " + "x" * 300_000} for number in range(100)]
    record(ledger, [opening("observed"), *prompts, event("answer", by="ana", text="A")])
    tracemalloc.start()
    answers = ledger.deliberation("d").answers()
    followed = Followed(InAStore(ledger._log), "d")
    next_round = followed.transact(lambda: followed.turns.next_round(0))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [answer.text for answer in answers] == ["A"] and next_round == 2
    assert peak < 6 * 2**20  # the prompts have 29 MiB


def test_one_with_no_room_for_a_standing_answer_closes_and_cannot_pass(where, ledger, monkeypatch):
    answers = [event("answer", by=name, text=name, prompt="Which?") for name in ("ana", "bo", "cy")]
    record(ledger, [opening("observed"), *answers, *[ASK] * 3, ends_on_a_tool("ana", "1", "x" * 100_000)])
    lower_limit(monkeypatch)
    cli("--ledger", where, "close", "d")
    (judgement,) = verify(where).deliberations
    assert judgement.verdict == "unproven" and "cancelled" in {finding.code for finding in judgement.findings}


def test_what_other_writers_add_counts(where, ledger, monkeypatch):
    lower_limit(monkeypatch)
    record(ledger, [opening("observed"), ASK])
    with Ledger(where) as other:
        record(other, [ASK, ASK])
    with pytest.raises(InputError, match="over the limit"):
        ledger.record(ASK)


def test_a_long_stream_cannot_outgrow_the_limit_one_program_at_a_time(home, monkeypatch):
    small = tick({"scout": "x"}, "scout")
    with Ledger.init() as ledger:
        ledger._log.append([to_event(one) for one in (stream(), *[small] * 2046)])
    lower_limit(monkeypatch)
    with Ledger() as ledger:
        ledger.record(small)
    for _ in range(2):
        with Ledger() as ledger, pytest.raises(InputError, match="over the limit"):
            ledger.record(small)


def test_one_that_is_past_the_limit_can_be_erased_in_several_records(where, ledger, monkeypatch):
    record(ledger, [opening("observed"), *[ASK] * 5])
    lower_limit(monkeypatch)
    monkeypatch.setattr(erasing, "_FIELDS_EACH", 2)
    fields = tuple(PlannedField(number, number, "ask", "prompt") for number in range(1, 6))
    assert ledger.erase(ErasurePlan("d", None, ledger._log.chain("d").head, fields, ()), "too large") == 6
    with read(where, live=True) as reader:
        assert reader.size("d") < 10_000
        assert [json.loads(row.data)["statement"]["kind"] for row in reader.rows(6, 99)] == ["erasure"] * 3
    assert verify(where).size == 9

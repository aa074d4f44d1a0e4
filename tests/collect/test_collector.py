"""When a trace is imported, what a late span does to it, and what stays on disk."""

import json

import pytest

from otlp import ANAS, ID, QUESTION, TRACE, attributes, call, panel, root, span
from support import cli
from unswayed import UnavailableError
from unswayed.collect import collector as collector_module
from unswayed.collect.collector import Collector, Settings
from unswayed.collect.spool import Spool
from unswayed.drafting.approval_file import parse_approved

KEY = "sk-proj-" + "Zq81xLm3Vb07TkPw42Hs"


def codes(judgement):
    return {finding.code for finding in judgement.findings if finding.rule == "G1"}


def imported(collector, spans, now=0):
    collector.receive(spans, True, now)
    collector.import_due(now + 1)
    return collector


def test_a_trace_waits_for_its_root_and_for_silence(collecting, judged):
    collector = collecting(labels={"env": "prod"})
    collector.receive(panel()[:2], True, 0)
    collector.import_due(50)
    collector.receive([root(values={"unswayed.subject": "file 4711"})], True, 50)
    collector.import_due(50.9)
    assert not judged()
    collector.import_due(51)
    assert judged()[ID].gates["G1"] == "pass"
    opening = collector._log.record(ID, 0).content
    assert (opening.subject, opening.labels) == ("file 4711", {"env": "prod"})


def test_repeated_spans_change_nothing_before_or_after_the_import(collecting, judged, ledger):
    imported(collecting(), panel() * 2)
    before = ledger.checkpoint()
    imported(collecting(), panel(), 100).import_due(1000)
    assert ledger.checkpoint() == before
    assert [answer.by for answer in judged()[ID].answers] == ["ana", "bo"]
    assert judged()[ID].gates["G1"] == "pass"


def test_a_late_call_takes_the_pass_back_before_it_is_acknowledged(collecting, judged, on_disk):
    collector = imported(collecting(), panel())
    collector.receive([call(4, "cy", f"{QUESTION} ana: {ANAS}")], True, 5)
    assert (judged()[ID].gates["G1"], codes(judged()[ID])) == ("unproven", {"gap"})
    collector.import_due(15)
    assert [answer.by for answer in judged()[f"{ID}-2"].answers] == ["cy"]
    assert "gap" in codes(judged()[f"{ID}-2"])
    assert not on_disk(ANAS)


@pytest.mark.parametrize(
    ("late", "is_span", "verdict"),
    [
        (span(9, values={"db.system": "postgresql", "rows": "3"}), True, "pass"),
        (span(9, values={"gen_ai.operation.name": "execute_tool"}), True, "unproven"),
        (span(9, values={"unswayed.subject": "file 4711"}), True, "unproven"),
        (span(7), True, "unproven"),  # the missing parent of a call
        ({"traceId": TRACE, "spanId": f"{1:016x}", "body": {"stringValue": "request served"}}, False, "pass"),
        ({"traceId": TRACE, "spanId": f"{3:016x}", "eventName": "gen_ai.user.message"}, False, "unproven"),
    ],
)
def test_only_late_news_that_could_matter_takes_a_pass_back(collecting, judged, late, is_span, verdict):
    spans = panel()
    spans[0]["parentSpanId"] = f"{7:016x}"
    collector = imported(collecting(), spans)
    collector.receive([late], is_span, 5)
    collector.import_due(1000)
    assert {id: one.gates["G1"] for id, one in judged().items()} == {ID: verdict}


def test_a_late_span_counts_once_the_trace_is_forgotten_too(collecting, judged):
    collector = imported(collecting(), panel())
    collector.import_due(10**6)
    collector.receive([span(9)], True, 10**6)
    assert judged()[ID].gates["G1"] == "unproven"


def test_a_late_span_leaves_a_failure_standing(collecting, judged):
    leaking = [call(2, "ana", reply=ANAS), call(3, "bo", f"{QUESTION} ana: {ANAS}"), root()]
    collector = imported(collecting(), leaking)
    collector.receive([call(4, "cy")], True, 5)
    assert judged()[ID].gates["G1"] == "fail"


def test_late_spans_do_not_bring_back_what_was_erased(collecting, judged, on_disk):
    collector = imported(collecting(), panel())
    cli("erase", "--id", ID, "--reason", "asked", "--yes")
    imported(collector, [call(4, "cy", ANAS)], 5).import_due(1000)
    assert list(judged()) == [ID]
    assert not on_disk(ANAS)


def test_a_trace_whose_root_never_comes_does_not_pass(collecting, judged):
    imported(collecting(), panel()[:2]).import_due(100)
    assert codes(judged()[ID]) == {"gap"}


def test_a_service_whose_caller_reports_elsewhere_passes(collecting, judged):
    collector = imported(collecting(), [*panel()[:2], span(1, 99, flags=0x301)])
    assert not judged()
    collector.import_due(10)
    assert judged()[ID].gates["G1"] == "pass"


def test_a_trace_without_a_call_leaves_nothing(collecting, judged, on_disk):
    imported(collecting(), [root(values={"customer": "Maria Example"})])
    assert not judged()
    assert not on_disk("Maria Example")


def test_spans_do_not_outlive_their_import(collecting, on_disk):
    collector = collecting()
    collector.receive([*panel(), *panel("ab" * 16)[1:2]], True, 0)
    assert on_disk(ANAS)
    collector.import_due(1)
    assert not on_disk(ANAS)


def test_a_kill_between_import_and_removal_imports_nothing_twice(collecting, judged, on_disk, monkeypatch):
    collector = collecting()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Spool, "remove", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        imported(collector, panel())
    imported(collecting(), panel()).import_due(1000)
    assert {id: one.gates["G1"] for id, one in judged().items()} == {ID: "pass"}
    assert not on_disk(ANAS)


def test_no_key_reaches_the_spool_or_the_ledger(collecting, judged, on_disk):
    plain, header, query = "9f8e7d6c5b4a39281706f5e4", "0a1b2c3d4e5f60718293a4b5", "77aa88bb99cc00dd11ee22ff"
    values = {
        "llm.invocation_parameters": json.dumps({"api_key": plain}),
        "http.request.header.x-api-key": header,
        "url.full": f"https://models.example/v1?code={query}",
    }
    spans = [call(2, "ana", f"{QUESTION} {KEY} {header}", values=values), call(3, "bo"), root()]
    spans[2]["status"] = {"code": 2, "message": f"refused {query}"}
    spans[2]["events"] = [{"name": "exception", "attributes": attributes({"exception.message": query})}]
    collector = collecting()
    collector.receive(spans, True, 0)
    assert on_disk(QUESTION) and not any(map(on_disk, (KEY, plain, header, query)))
    collector.import_due(1)
    bundle = cli("prove", ID, "-o", "-").stdout
    assert QUESTION in bundle and KEY not in bundle and header not in bundle
    assert any("a secret was masked" in finding.message for finding in judged()[ID].findings)


def test_a_trace_over_its_limit_does_not_pass(collecting, judged, monkeypatch):
    monkeypatch.setattr(collector_module, "TRACE_BYTES", 4000)
    collector = collecting()
    assert collector.receive([*panel(), call(4, "cy", ANAS * 100)], True, 0) == 1
    collector.import_due(1)
    assert codes(judged()[ID]) == {"gap"}


def test_a_full_spool_refuses_until_it_has_room(collecting, monkeypatch):
    monkeypatch.setattr(collector_module, "SPOOL_BYTES", 100)
    collector = collecting()
    collector.receive(panel(), True, 0)
    with pytest.raises(UnavailableError, match="Send them again"):
        collector.receive(panel("ab" * 16), True, 0)
    collector.import_due(1)
    assert collector.receive(panel("ab" * 16), True, 1) == 0


def test_an_unreadable_trace_is_counted_and_holds_up_no_other(collecting, judged, on_disk):
    broken = panel()
    broken[0]["startTimeUnixNano"] = "soon"
    imported(collecting(), [*broken, *panel("ab" * 16)])
    assert [one.gates["G1"] for one in judged().values()] == ["unproven", "pass"]
    assert not on_disk(ANAS)


def test_the_approval_and_the_moderators_go_into_each_run(collecting, judged):
    text = 'by = "dee"\n[[opening]]\nmessages = [{ role = "user", text = "{{outside:brief}}" }]'
    spans = [call(2, "ana", reply=ANAS), call(3, "bo", "As a lawyer?"), call(4, "chair", ANAS), root()]
    imported(collecting(approved=parse_approved(text, "a.toml"), moderators=["chair"]), spans)
    assert (judged()[ID].gates["G1"], judged()[ID].approved_by) == ("pass", "dee")


def test_an_attribute_of_the_users_choice_names_the_agents(collecting, judged):
    spans = [call(2, "ana", values={"desk": "fraud"}), call(3, "bo", values={"desk": "credit"}), root()]
    imported(collecting(agent_from="desk"), spans)
    assert [answer.by for answer in judged()[ID].answers] == ["fraud", "credit"]


def test_a_second_collector_is_refused(collecting, ledger):
    collecting()
    with pytest.raises(UnavailableError, match="another collector"):
        Collector(ledger, Settings(quiet=1), 0)

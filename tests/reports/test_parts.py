"""Each answer stands in the right part, and what is missing is named."""

import json

import pytest

from reports.recorded import ANA, BO, CY, FORMATS, FOUR_PARTS, QUESTION, finished, panel, shown, stream
from support import cli, shared
from unswayed_verifier import Trust, plan_erasure, prove, report


def test_four_parts_keep_their_order_and_answers_their_reveal_order(ledger):
    finished(ledger, leak=True)
    parts = shown()
    assert [heading for heading in parts if heading in FOUR_PARTS] == FOUR_PARTS
    independent = parts["INDEPENDENT ANSWERS"]
    assert independent.index(CY) < independent.index(ANA) and BO not in independent
    assert "committed 20" in independent and "revealed 20" in independent
    assert BO in parts["CONTAMINATED"] and "Saw ana" in parts["CONTAMINATED"]
    assert "It stays open for a month" in parts["DIVERGENCES"]
    assert f"A colleague wrote »{ANA}« and you?" in parts["FINDINGS"]
    for format in ("md", "html"):
        places = [report("d", format=format).index(heading) for heading in FOUR_PARTS]
        assert places == sorted(places)


def test_late_unknown_and_sealed_answers_are_not_passed_off_as_independent(ledger):
    opened = panel(ledger)
    opened.answer("ana", ANA, prompt=QUESTION)
    opened.answer("bo", BO)
    opened.lock()
    opened.answer("cy", CY, prompt=QUESTION)
    parts = shown()
    assert "[" not in parts["INDEPENDENT ANSWERS"]
    assert "[sealed] ana" in parts["SEALED ANSWERS"]
    assert "[unknown] bo" in parts["UNKNOWN ANSWERS"]
    assert "[late] cy" in parts["LATE ANSWERS"]
    assert "in doubt" in parts["CONTAMINATED"]


@pytest.mark.parametrize("format", FORMATS)
def test_sealed_text_does_not_leak_even_through_a_finding(ledger, format):
    opened = panel(ledger)
    opened.attempt("draft-secret", "reason-secret", by="ana", prompt=QUESTION)
    opened.answer("ana", ANA, stance="stance-secret", confidence=0.8125, prompt=QUESTION)
    opened.answer("bo", BO, prompt=f"Look: {ANA}")
    opened.notice(f"So far: {ANA}")
    before = report("d", format=format) + report(format=format)
    opened.lock()
    after = report("d", format=format) + report(format=format)
    assert "0.8125" not in before and "0.8125" in after and "sealed" in before
    for secret in ("several writers", "forty orders", "-secret"):
        assert secret not in before + after


def test_designed_exposure_is_no_accusation_but_a_breach_is(ledger):
    graph = panel(ledger, protocol="graph", edges=[("ana", "bo")])
    graph.answer("ana", ANA, prompt=QUESTION)
    graph.answer("bo", BO, prompt=ANA)
    graph.ask("cy", ANA)
    graph.answer("cy", CY)
    parts = shown()
    assert BO in parts["DISCUSSION"] and "by design" in parts["DISCUSSION"]
    assert CY in parts["CONTAMINATED"] and BO not in parts["CONTAMINATED"]


def test_contact_in_an_ensemble_is_not_called_designed(ledger):
    ensemble = panel(ledger, protocol="ensemble")
    ensemble.remark("ana", "Surely Postgres")
    ensemble.answer("bo", BO, prompt=QUESTION)
    assert BO in shown()["CONTAMINATED"] and "by design" not in report("d", format="html")


def test_later_rounds_are_neither_independent_nor_contaminated(ledger):
    opened = panel(ledger, names=("ana", "bo"))
    opened.answer("ana", ANA, prompt=QUESTION)
    opened.answer("bo", BO, prompt=QUESTION)
    opened.lock_and_reveal()
    opened.answer("bo", CY, round=2, prompt=ANA)
    parts = shown()
    assert [heading for heading, body in parts.items() if CY in body] == ["LATER ROUNDS"]
    assert parts["CONTAMINATED"].strip() == "None."


@pytest.mark.parametrize("format", FORMATS)
def test_erasure_is_shown_with_its_time_and_reason_and_the_text_is_not(ledger, format):
    finished(ledger, leak=True)
    ledger.erase(plan_erasure("d", participant="ana"), "She asked for it")
    erased_on = json.loads(report("d", format="json"))["erasures"][0]["time"][11:19]
    for text in (report("d", format=format), report(format=format)):
        assert "She asked for it" in text and erased_on in text and "several writers" not in text


def test_erased_and_withheld_text_are_told_apart(ledger, home):
    finished(ledger)
    (home / "bundle").write_bytes(prove("d", withhold=["ana"]))
    withheld = report("d", "bundle", format="text")
    assert "The text is withheld from this copy." in withheld and "erased under" not in withheld
    assert "no other attempt" in withheld and "no other attempt" not in report("d")
    ledger.erase(plan_erasure("d"), "Retention")
    assert "The question is erased under a signed record." in report("d", format="text")
    assert "[independent]" not in report("d", format="text")


def test_a_key_found_in_the_evidence_is_not_presented_as_trust(ledger):
    finished(ledger)
    untrusted = shown()
    assert "granted" not in untrusted["WHAT THE VERDICT RESTS ON"]
    assert "proves nothing" in untrusted["WHAT THE VERDICT RESTS ON"]
    assert "--key" not in json.loads(report("d", format="json"))["recheck"]
    stranger = ledger.rotate_key("bo")
    grounds = shown(trust=Trust([ledger.verifier_key], {"ana": stranger}))["WHAT THE VERDICT RESTS ON"]
    assert "Ledger key granted" in " ".join(grounds.split())
    assert "Participant keys not granted" in " ".join(grounds.split())


def test_a_stream_shows_losers_and_retirements_and_calls_no_voice_independent(ledger):
    stream(ledger, ["bold", "wary"]).retirement("idle", "retire", "It never won")
    for format in ("text", "md", "html"):
        text = report("v", format=format)
        assert all(part in text for part in ("idle-2-says", "reason-2-given", "It never won", "it was eligible"))
        assert "independen" not in text.lower()
    assert "[winner] wary\n    │ wary-2-says" in shown("v")["WINNERS AND LOSERS"]


def test_what_is_cut_is_counted_and_stays_in_the_json(ledger):
    stream(ledger, ["bold", "wary"] * 35)
    page = report("v", format="html")
    assert "the last 50 of 70 ticks" in page and "bold-21-says" in page and "bold-20-says" not in page
    assert len(json.loads(report("v", format="json"))["candidates"]) == 210
    finished(ledger, question="x" * 9000)
    assert "1,000 more characters" in report("d") and "x" * 9000 in report("d", format="text")


def test_every_shared_case_agrees_with_verify_and_loses_no_answer(ledger):
    for file in sorted(shared("cases").glob("*.jsonl")):
        for line in file.read_text().splitlines():
            ledger.record(json.loads(line) | {"id": file.stem})
    judgements = json.loads(cli("verify", "--json", status=1).stdout)["deliberations"]
    for judgement in judgements:
        data = json.loads(report(judgement["id"], format="json"))
        assert {key: data[key] for key in judgement} == judgement
        placed = [row["entry"] for key in data if key.endswith("_answers") or key == "discussion" for row in data[key]]
        assert sorted(placed) == [answer["entry"] for answer in judgement["answers"]]
        assert all(row["status"] == "independent" and not row["sealed"] for row in data["independent_answers"])
        for format in ("text", "md", "html"):
            text = report(judgement["id"], format=format)
            assert judgement["verdict"].upper() in text and "WHAT A PASS DOES NOT PROVE" in text

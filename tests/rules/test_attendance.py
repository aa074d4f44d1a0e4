import pytest

from panels import TEXTS, answer, codes, ending, event, honest, judged, opening, sayings, stream, tick

ANSWERS = [answer(name) for name in TEXTS]
ABSENT, CLOSE = event("absent", by="cy", reason="no reply"), event("close")
CANCELLED = event("close", cancelled="The question was withdrawn.")


@pytest.mark.parametrize("protocol", ["observed", "ensemble", "chain"])
def test_listed_panellist_who_is_never_heard_of_leaves_a_closed_run_unproven(protocol):
    captured = [answer(name, call=name) for name in ("ana", "bo")]
    start = [opening(protocol, [*TEXTS, {"name": "mo", "role": "moderator"}]), *captured]
    judgement = judged(*start, CLOSE)
    (finding,) = judgement.findings
    assert (judgement.verdict, finding.code) == ("unproven", "incomplete")
    assert "an answer from cy." in finding.message
    assert judged(*start, ABSENT, CLOSE).verdict == "pass"


def test_open_observed_run_waits_for_a_listed_panellist():
    assert judged(opening("observed"), *ANSWERS[:2]).verdict == "pending"


@pytest.mark.parametrize("prompt", [TEXTS["ana"], "And you?"])
def test_leaving_out_an_answer_that_was_asked_for_earns_no_pass(prompt):
    asked = [event("join", name="cy"), event("ask", to="cy", prompt=prompt)]
    assert judged(opening("observed", ["ana", "bo"]), *ANSWERS[:2], *asked, CLOSE).verdict == "unproven"


def test_someone_marked_absent_who_answers_in_time_is_not_absent():
    assert judged(opening(), ABSENT, *ANSWERS, *ending()).findings == []
    assert judged(opening("observed"), ABSENT, *ANSWERS, CLOSE).findings == []
    assert codes(judged(opening(), *ANSWERS[:2], ABSENT, event("lock"), ANSWERS[2])) == {"absence", "late"}
    assert codes(judged(opening("ensemble"), *ANSWERS, ABSENT)) == {"absence"}


@pytest.mark.parametrize(
    "events",
    [
        honest()[:-1],
        [opening()],
        [opening("observed"), *ANSWERS],
        [opening("ensemble"), *ANSWERS],
        [stream(), tick(sayings(1), "scout")],
    ],
)
def test_cancelled_deliberation_is_never_a_pass(events):
    judgement = judged(*events, CANCELLED)
    assert set(judgement.gates.values()) == {"unproven"}
    assert {finding.message for finding in judgement.findings} == {"it was cancelled: The question was withdrawn."}


def test_cancelling_hides_no_failure_and_shows_nothing_sealed():
    assert judged(opening(), answer("ana"), answer("bo", prompt=TEXTS["ana"]), CANCELLED).verdict == "fail"
    judgement = judged(opening(), *ANSWERS, event("close", cancelled=f"Ana let slip: {TEXTS['ana']}"))
    assert {finding.message for finding in judgement.findings} == {"it was cancelled"}

import pytest

from panels import QUESTION, TEXTS, answer, codes, ending, event, opening, record
from support import cli
from unswayed_verifier import check, verify

INFERRED, DECLARED = (opening("observed", ["ana", "bo"], inferred_rounds=flag) for flag in (True, None))
QUERIES = [answer(name, f"queues for {name}", stance=None, prompt=f"As a query: {QUESTION}") for name in ("ana", "bo")]
FIRST = [answer("ana"), answer("bo")]
LEAK = f"{QUESTION}\nana: {TEXTS['ana']}"
SECOND = "On reflection the database will do, provided that somebody watches how large the table of jobs grows."


def turns(*contents):
    return [{"role": ("user", "assistant")[place % 2], "content": content} for place, content in enumerate(contents)]


def verdicts(*events):
    """Without a choice, for the first answers, and for the last."""
    return " ".join(check(events, judge=choice).deliberations[0].verdict for choice in (None, "first", "last"))


def test_leak_into_a_retry_is_unproven_until_the_reader_chooses():
    def again(name, said):
        return answer(name, SECOND, prompt=turns(QUESTION, TEXTS[name], said), round=2)

    leaking = again("bo", f"That was not JSON. For example, ana: {TEXTS['ana']}")
    three, cy = opening("observed", inferred_rounds=True), answer("cy")
    assert verdicts(three, *FIRST, leaking, cy) == "unproven pass fail"
    assert verdicts(three, *FIRST, again("bo", "That was not JSON."), cy).startswith("pass")
    # The last to answer may as well have been asked to sum up.
    assert codes(check([INFERRED, *FIRST, leaking]).deliberations[0]) == {"second-try"}
    debate = [INFERRED, *FIRST, leaking, again("ana", f"bo: {TEXTS['bo']}")]
    assert codes(check(debate).deliberations[0]) == set()


def test_leak_into_a_later_stage_is_unproven_until_the_reader_chooses():
    later = [answer("ana", round=2), answer("bo", prompt=LEAK, round=2)]
    assert verdicts(INFERRED, *QUERIES, *later) == "unproven pass fail"
    assert verdicts(DECLARED, *QUERIES, *later) == "pass pass fail"
    assert verdicts(DECLARED, *(one | {"call": "c"} for one in QUERIES), *later) == "unproven pass fail"


@pytest.mark.parametrize("prompt", [f"{QUESTION} The other agents mostly chose the database.", None])
def test_later_stage_that_is_only_in_doubt_is_unproven_too(prompt):
    later = [answer("ana", round=2), answer("bo", prompt=prompt, round=2)]
    assert verdicts(INFERRED, *QUERIES, *later) == "unproven pass unproven"


def test_starting_afresh_is_unproven_whatever_the_prompt_holds():
    assert verdicts(INFERRED, *FIRST, answer("ana", round=2), answer("bo", round=2)) == "unproven pass pass"


def test_debate_that_builds_on_the_first_answers_needs_no_choice():
    second = answer("bo", SECOND, prompt=turns(QUESTION, TEXTS["bo"], LEAK), round=2)
    third = answer("bo", "Settled.", prompt=turns(QUESTION, SECOND, LEAK), round=3)
    assert verdicts(INFERRED, *FIRST, second, third) == "pass pass fail"


def test_second_run_under_the_same_name_does_not_hide_behind_a_debate():
    debate = answer("bo", SECOND, prompt=turns(QUESTION, TEXTS["bo"], LEAK), round=2)
    assert verdicts(INFERRED, *FIRST, debate, answer("bo", "Again.", prompt=LEAK, round=3)) == "unproven pass fail"


def test_own_tool_call_of_the_later_stage_is_nothing_of_the_first_answer():
    call = event("step", by="bo", text="read_board({})", kind="tool call", prompt=QUESTION)
    later = answer("bo", prompt=turns(QUESTION, call["text"], LEAK), round=2)
    assert verdicts(INFERRED, *QUERIES, answer("ana", round=2), call, later) == "unproven pass fail"


def test_choice_reaches_a_ledger_and_leaves_a_blind_round_alone(ledger):
    record(ledger, [INFERRED, *QUERIES, answer("ana", round=2), answer("bo", prompt=LEAK, round=2)])
    assert "pass --judge last if" in cli("verify", status=4).stdout
    assert "bo saw ana" in cli("verify", "--judge", "LAST", status=1).stdout
    assert [one.round for one in verify(judge="last").deliberations[0].answers if one.judged] == [2, 2]
    locked = [opening(), *map(answer, TEXTS), *ending()[:-1], answer("bo", prompt=LEAK, round=2), event("close")]
    assert verdicts(*locked) == "pass pass pass"


@pytest.mark.parametrize(("shown", "warned"), [(SECOND, {"own-round"}), (TEXTS["ana"], set())])
def test_seeing_an_answer_of_ones_own_round_warns(shown, warned):
    later = [answer("ana", SECOND, round=2), answer("bo", "Fine.", prompt=shown, round=2)]
    judgement = check([DECLARED, *FIRST, *later]).deliberations[0]
    assert (judgement.verdict, codes(judgement)) == ("pass", warned)


@pytest.mark.parametrize(
    ("unnamed", "shown", "verdict"),
    [([2], ["ana", "bo"], "unproven"), ([2], ["ana"], "fail"), ([], ["ana", "bo"], "fail")],
)
def test_unnamed_agent_of_a_trace_that_reads_several_may_be_an_aggregator(unnamed, shown, verdict):
    trace = {"format": "otel", "sha256": "0" * 64, "file": "trace.json"}
    start = opening("observed", imported=trace, run={"unnamed": unnamed})
    events = [*FIRST, answer("cy", prompt=" ".join(map(TEXTS.get, shown)))]
    judgement = check([start, *events]).deliberations[0]
    assert judgement.verdict == verdict
    assert any('--moderator "cy"' in one.message for one in judgement.findings) == (verdict == "unproven")

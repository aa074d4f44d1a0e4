"""A trace whose first reply met its limit of tokens."""

import pytest

from unswayed.importers import read_transcript
from unswayed_verifier import check

Q = "Which database should we use?"
ANA = "Postgres, because orders need transactions and the team already runs it well in production today."
CUT = "SQLite is plenty for forty orders an hour, and nobody has to patch or back up a"
LEAK = f"{Q} ana said: {ANA}"


def call(name, start, prompt, reply, finish="stop"):
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.agent.name": name,
        "gen_ai.input.messages": [{"role": "user", "content": prompt}],
        "gen_ai.output.messages": [{"role": "assistant", "content": reply, "finish_reason": finish}],
    }
    times = {"start_time": 1_790_000_000 + start, "end_time": 1_790_000_001 + start}
    return {"trace_id": "t", "span_id": str(start), "attributes": attributes, **times}


@pytest.fixture
def judged(saved):
    def judge(first=Q, reply=CUT, finish="length", second=LEAK, judge=None):
        spans = [call("ana", 0, Q, ANA), call("bo", 2, first, reply, finish), call("bo", 4, second, "SQLite still.")]
        return check(read_transcript(saved(spans)).events, judge=judge).deliberations[0]

    return judge


@pytest.mark.parametrize("finish", ["length", "max_tokens", "max_output_tokens", "MAX_TOKENS"])
@pytest.mark.parametrize("judge", [None, "first"])
def test_a_debate_that_follows_is_not_judged_as_the_first_answer(judged, finish, judge):
    judgement = judged(finish=finish, judge=judge)
    assert judgement.verdict == "unproven" and "Raise `max_tokens`" in judgement.findings[0].message


def test_a_blind_retry_passes(judged):
    assert judged(second=Q).verdict == "pass"


@pytest.mark.parametrize("case", [{"first": LEAK}, {"finish": "content_filter"}, {"reply": ""}, {"judge": "last"}])
def test_a_cut_excuses_nothing_else(judged, case):
    assert judged(**case).verdict == "fail"

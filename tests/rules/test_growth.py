"""Long runs whose answers repeat, as votes do. Work is counted in calls, so that no test depends on the clock."""

import cProfile

import pytest

from panels import QUESTION, answer, event, judged, opening

NAMES = ("ana", "bo")
VOTES = {"ana": "cooperate", "bo": "defect"}
SENTENCES = {
    "ana": "I agree with the plan as it stands, and have nothing to add to it at this time.",
    "bo": "My position has not changed since the last round, and so I will object once again.",
}


def game(rounds, said):
    """Each is told what the other said in the round before."""
    yield opening("observed", NAMES)
    for round in range(1, rounds + 1):
        for name, other in (NAMES, NAMES[::-1]):
            news = f"\nRound {round}\n{other}: {said[other]}" if round > 1 else ""
            yield answer(name, said[name], round=round, prompt=QUESTION + news)
    yield event("close")


def debate(rounds, said):
    """Each prompt is the whole history, so the input grows with the square of the rounds."""
    yield opening("debate", NAMES)
    history = QUESTION
    for round in range(1, rounds + 1):
        for name in NAMES:
            yield answer(name, said[name], round=round, prompt=history)
            history += f"\n{name}: {said[name]}"
    yield event("close")


def calls_to_judge(events):
    events, profile = list(events), cProfile.Profile()
    assert judged(*events).verdict == "pass"  # and the patterns that it needs are compiled
    profile.runcall(judged, *events)
    return sum(function.callcount for function in profile.getstats())


@pytest.mark.parametrize("said", [VOTES, SENTENCES], ids=["votes", "sentences"])
def test_the_same_answer_in_each_round_costs_the_same_each_time(said):
    assert calls_to_judge(game(60, said)) < 5 * calls_to_judge(game(15, said))


def test_a_history_of_equal_votes_costs_no_more_than_its_length():
    assert calls_to_judge(debate(32, VOTES)) < 16 * calls_to_judge(debate(8, VOTES))

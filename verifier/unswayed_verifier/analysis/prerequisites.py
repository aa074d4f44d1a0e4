"""What a figure needs before it can be estimated. Each function gives None if that is met, or else why not. Pure."""

import numpy as np

from unswayed_verifier.analysis.bootstrap import Sums, Unknown
from unswayed_verifier.analysis.summing import MOST_MEMBERS, PanelSums

FEWEST_QUESTIONS = 10
FEWEST_CASES = 5  # deliberations, for a share of something that happens only in some
_EXACT_HITS = 0.05  # numbers that equal the truth less often than this are estimates, and not right or wrong
_READ_STANCES = "--stance can read one from the text, and `--stance 'regex:.+'` takes all its last line"
SELDOM_EQUAL = Unknown("the numbers are estimates, which are seldom equal")
SELDOM_RIGHT = Unknown("the numbers are estimates, which seldom equal the truth; see their errors")


def too_few(found: int, what: str, fewest: int = FEWEST_QUESTIONS) -> Unknown | None:
    """`what` follows "questions" in the reason."""
    if found >= fewest:
        return None
    return Unknown(f"too few questions {what}: {found or 'none'}, and it takes {fewest}")


def few(sums: Sums, count: str, what: str, fewest: int = FEWEST_QUESTIONS) -> Unknown | None:
    return too_few(sums.deliberations(count), what, fewest)


def questions(panel: PanelSums) -> Unknown | None:
    if panel.deliberations < FEWEST_QUESTIONS:
        return Unknown(f"too few questions: {panel.deliberations}, and it takes {FEWEST_QUESTIONS}")
    return None


def blind_stances(panel: PanelSums) -> Unknown | None:
    if panel.answers.total("blind"):
        return questions(panel)
    if panel.answers.total("no_stance"):
        return Unknown(f"no blind answer has a stance; {_READ_STANCES}")
    if panel.answers.total("unreadable"):
        return Unknown("the blind answers are sealed, erased or withheld")
    if panel.answers.total("unknown"):
        return Unknown(
            "no first answer is shown to be independent; `unswayed approve` settles those with unread text, and "
            "--assume-blind counts all that are unknown"
        )
    return Unknown("no first answer is shown to be independent")


def two_members(panel: PanelSums) -> Unknown | None:
    return Unknown("the panel has one member") if panel.size == 1 else None


def _names(panel: PanelSums) -> Unknown | None:
    if panel.pooled:
        return Unknown("pooled members have no names; leave out --pool")
    if len(panel.names) > MOST_MEMBERS:
        return Unknown(f"pairs are compared in panels of up to {MOST_MEMBERS}; --pool gives what needs no names")
    return two_members(panel)


def pairs(panel: PanelSums) -> Unknown | None:
    return _names(panel) or blind_stances(panel)


def moves(panel: PanelSums) -> Unknown | None:
    if lack := _names(panel) or second_round(panel) or questions(panel):
        return lack
    if np.isnan(panel.moves.stances[1:]).all():
        return Unknown(f"no later answer has a stance; {_READ_STANCES}")
    return sights(panel)


def sights(panel: PanelSums) -> Unknown | None:
    if panel.has_sights:
        return None
    return Unknown(
        "the record shows nobody seeing another; --assume-blind takes unknown later answers to have seen all"
    )


def second_round(panel: PanelSums) -> Unknown | None:
    return None if panel.answers.total("answered_again") else Unknown("nobody answered in a second round")


def last_round(panel: PanelSums) -> Unknown | None:
    if panel.answers.total("finals"):
        return questions(panel)
    return second_round(panel) or blind_stances(panel) or Unknown("no answer of the last round has a stance")


def numbers(panel: PanelSums) -> Unknown | None:
    return None if panel.numeric else Unknown("the stances are not numbers")


def choices(panel: PanelSums) -> Unknown | None:
    return camps(panel) and Unknown("estimates are seldom equal, by chance or otherwise; see their spread")


def truth(panel: PanelSums) -> Unknown | None:
    if panel.whole.total("with_truth"):
        return None
    return Unknown("the truth is not known; --truth or `unswayed hindsight` can give it")


def _has_distances(panel: PanelSums) -> bool:
    return bool(panel.answers.total("measured") or panel.whole.total("last_errors"))


def camps(panel: PanelSums) -> Unknown | None:
    pairs = panel.any_blind_pair
    if panel.numeric and pairs.by_batch("equal").sum() < _EXACT_HITS * pairs.total("together"):
        return SELDOM_EQUAL
    return None


def right_and_wrong(panel: PanelSums) -> Unknown | None:
    """A truth that nothing equals is more likely written another way than missed by everyone every time."""
    graded = panel.answers.total("graded") + panel.answers.total("last_graded")
    correct = panel.answers.total("correct") + panel.answers.total("last_correct")
    if panel.numeric and correct < _EXACT_HITS * graded and _has_distances(panel):
        return SELDOM_RIGHT
    if graded and not correct:
        return Unknown("no stance ever equals the truth; check that both are written alike")
    return truth(panel)


def errors(panel: PanelSums) -> Unknown | None:
    if panel.numeric and _has_distances(panel):
        return None
    return right_and_wrong(panel)

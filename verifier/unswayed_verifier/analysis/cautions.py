"""How a figure could mislead, in words that go with it into every output. Pure."""

from unswayed_verifier.analysis.bootstrap import Sums
from unswayed_verifier.analysis.notation import percent
from unswayed_verifier.analysis.results import Estimate, Panel

_NO_TRUTH = (
    "Without the truth, agreeing by being right cannot be told from sharing errors, so this may overstate their "
    "dependence. Nor can it show that they are right."
)
_NO_EXPERIMENT = "This is no experiment: the questions or members that had contact may differ in other ways."
_UNGRADED_PULL = "Without the truth, following cannot always be told from finding the right answer that the other had."
_UNGRADED_ADVANTAGE = "Without the truth, an advantage cannot be told from being right more often."
_TIES = "Blind ties count as not right, so merely breaking them is a gain. Here there were {:,}."
_SHARED_UNIT = "Where groups had the same question, the unit is the spread of all their blind numbers."
_ROUGH_UNIT = "Two or three numbers can be close by chance, so on {:,} of the questions the error counts as 5 spreads."


def cautions(panel: Panel, whole: Sums, blind_pairs: Sums) -> dict[str, str]:
    is_ungraded, gain, blind_ties = not panel.with_truth, panel.majority_gain, whole.total("blind_ties")
    said = {
        "first_answers": _assumed(panel),
        "error_correlation": _outweighed(blind_pairs) if panel.numeric and panel.error_correlation else None,
        "effective_votes": _above_size(panel.effective_votes, panel.size),
        "last_effective_votes": _above_size(panel.last_effective_votes, panel.size),
        "votes_by_agreement": _NO_TRUTH if panel.votes_by_agreement else None,
        "follows": _UNGRADED_PULL if panel.follows and is_ungraded else None,
        "advantages": _UNGRADED_ADVANTAGE if is_ungraded and any(one.clear for one in panel.advantages) else None,
        "contact": _NO_EXPERIMENT if panel.contact and panel.contact.difference else None,
        "majority_gain": _TIES.format(blind_ties) if blind_ties and gain and gain.value > 0 else None,
        "in_spreads": _unit(whole) if panel.in_spreads.blind_mean_error else None,
    }
    return {name: caution for name, caution in said.items() if caution}


def _outweighed(blind_pairs: Sums) -> str | None:
    squares = blind_pairs.by_batch("xx")
    if squares.max() <= squares.sum() / 2:
        return None
    return (
        f"One question has {percent(squares.max() / squares.sum())} of all the squared error, so the votes say little "
        "of the others. Look for a wild answer, or keep to questions of one scale."
    )


def _unit(whole: Sums) -> str:
    said = [_SHARED_UNIT] if whole.total("shared_units") else []
    if whole.total("rough_units"):
        said.append(_ROUGH_UNIT.format(whole.total("rough_units")))
    return " ".join(said)


def _assumed(panel: Panel) -> str | None:
    assumed = []
    if panel.first_answers.assumed:
        assumed.append(f"{panel.first_answers.assumed:,} first answers of unknown independence were blind")
    if panel.assumed_sights:
        assumed.append(f"{panel.assumed_sights:,} later answers had seen all those of the round before")
    return f"Assumed, not shown: {', and '.join(assumed)}." if assumed else None


def _above_size(votes: Estimate | None, size: float) -> str | None:
    if votes is None or votes.high <= size:
        return None
    reason = "erring on different questions, or to opposite sides, makes errors offset each other"
    if votes.low > size:
        return f"That is more votes than members, since {reason}."
    if votes.value > size:
        return f"That is more votes than members, since {reason}. It may be chance: count on {size:.3g} at most."
    return f"The interval passes {size:.3g}, since {reason}."

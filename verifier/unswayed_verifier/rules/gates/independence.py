"""Gate G1: the answers that should be blind saw nobody."""

from collections.abc import Iterator, Sequence

from unswayed_verifier.rules.proof.unread import told_of
from unswayed_verifier.rules.results import Finding, GateCode, Judged, Told
from unswayed_verifier.rules.standing import Assessed
from unswayed_verifier.rules.view import View

_LISTED = 10  # sources, for one answer


def judged_answers(assessed: Sequence[Assessed], judged: Judged | None) -> list[Assessed]:
    """One answer of each participant in an observed run, in the order of the log."""
    chosen: dict[int, Assessed] = {}
    for one in assessed:
        if judged == "last" or one.answer.seat not in chosen:
            chosen[one.answer.seat] = one
    return sorted(chosen.values(), key=lambda one: one.answer.number)


def independence(view: View, blind: Sequence[Assessed]) -> Iterator[Finding]:
    for one in blind:
        name = view.name(one.answer.seat)
        if _may_be_an_aggregator(view, one):
            yield _aggregator(view, one)
        elif one.exposures:
            yield from _contaminated(view, one)
        if one.doubt is not None:
            yield _unproven(view, one, "unknown", f"{name}'s answer cannot be shown independent:", one.doubt)
        if one.unread:
            yield _unproven(view, one, "unread", f"no leak to {name} was found, but", why_unread(view, one))


def why_unread(view: View, one: Assessed) -> Told:
    """The first of its unread prompts that has text to show."""
    return told_of(view, next((reading for reading in one.unread if reading.blamed is None), one.unread[0]))


def _unproven(view: View, one: Assessed, code: GateCode, lead: str, told: Told) -> Finding:
    message = f"{lead} {told.what}. {told.remedy}"
    return Finding("G1", "unproven", one.answer.index, message, code, view.participant(one.answer), told.excerpt)


def _contaminated(view: View, one: Assessed) -> Iterator[Finding]:
    """What was inherited follows from what was seen directly, so it is only named."""
    name, who = view.name(one.answer.seat), view.participant(one.answer)
    direct = [exposure for exposure in one.exposures if exposure.how != "inherited"]
    inherited = [view.name(exposure.source) for exposure in one.exposures if exposure.how == "inherited"]
    for place, exposure in enumerate((direct or one.exposures)[:_LISTED]):
        message = f"{name} saw {view.name(exposure.source)} before answering: {exposure.told.what}"
        if place == 0 and direct and inherited:
            message += f". Through others, {name} also saw {', '.join(inherited[:_LISTED])}"
        message += f". {exposure.told.remedy}"
        yield Finding("G1", "fail", one.answer.index, message, "contaminated", who, exposure.told.excerpt)


def _may_be_an_aggregator(view: View, one: Assessed) -> bool:
    """A trace that names no agents cannot say which of them was meant to read the others."""
    opening = view.chain.opening
    if len(one.exposures) < 2 or not view.chain.imported or view.chain.protocol != "observed":
        return False
    unnamed = (opening.content.run or {}).get("unnamed")
    return opening.lacks("run") or (isinstance(unnamed, list) and one.answer.seat in unnamed)


def _aggregator(view: View, one: Assessed) -> Finding:
    name = view.name(one.answer.seat)
    message = (
        f"{name} saw {len(one.exposures)} answers, but the trace does not name it, so it may be an aggregator. "
        f'If it is, pass --moderator "{name}"'
    )
    return Finding("G1", "unproven", one.answer.index, message, "unnamed", view.participant(one.answer))

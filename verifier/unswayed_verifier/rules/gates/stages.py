"""What the later answers of a run say about its rounds."""

from collections.abc import Iterator

from unswayed_verifier.rules.gates.attendance import was_captured
from unswayed_verifier.rules.origins.exposure import Assessed, Exposures
from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.view import View


def rounds_were_inferred(view: View) -> bool:
    """Whether a recorder numbered each one's answers as they came, without being told what the rounds are."""
    return bool(view.chain.opening.statement.inferred_rounds) or was_captured(view)


def unclear_stages(view: View, exposures: Exposures) -> Iterator[Finding]:
    """The part of G1 that asks whether the first answer is the one that matters.

    In a debate, an agent meets its peers' answers with its own in hand. One that meets them without it was perhaps only
    preparing before, as by rewriting a query, and its blind first answer proves nothing.
    """
    first: dict[int, Assessed] = {}
    latest: dict[int, Assessed] = {}  # the latest answer that goes back to the first
    told: set[int] = set()
    for one in exposures.assessed:
        seat = one.answer.seat
        if seat not in first:
            first[seat] = latest[seat] = one
        elif seat in told or first[seat].status != "independent":
            continue
        elif exposures.recalls(latest[seat].answer, one.answer) or exposures.recalls(first[seat].answer, one.answer):
            latest[seat] = one
        elif one.status != "independent":
            told.add(seat)
            yield _unclear(view, first[seat], one)


def _unclear(view: View, first: Assessed, later: Assessed) -> Finding:
    name = view.name(later.answer.seat)
    held = f"held {view.describe(later.shown[0])}" if later.shown else "may have held a peer's answer"
    message = (
        f"the prompts for {name}'s answer at entry {later.answer.index} {held}, and nothing of {name}'s first answer "
        f"(entry {first.answer.index}), which may have been only a stage of the work. Pass --judge last if the last "
        "answer is the one that counts, or --judge first"
    )
    return Finding("G1", "unproven", later.answer.index, message, "stages", view.participant(later.answer))


def own_round(view: View, assessed: list[Assessed], blind: list[Assessed]) -> Iterator[Finding]:
    """Later rounds are exposed by design, but to the round before: whoever speaks last in one has heard more."""
    judged = {one.answer.number for one in blind}
    for one in assessed:
        answer = one.answer
        if answer.round == 1 or answer.number in judged:
            continue
        for seen in one.shown:
            if seen.kind == "answer" and seen.round == answer.round and not view.chain.is_moderator(seen.seat):
                message = (
                    f"in round {answer.round}, {view.name(answer.seat)} saw {view.describe(seen)} of the same round. "
                    "Build a round's prompts before its first call"
                )
                yield warning("own-round", answer.index, message, view.participant(answer))
                break

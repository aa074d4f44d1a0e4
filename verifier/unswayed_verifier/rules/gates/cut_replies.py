"""A first reply that met its limit of tokens is an attempt, so the next round's answer is numbered as the first."""

from collections.abc import Iterator, Sequence

from unswayed.format.record import Record
from unswayed_verifier.rules.gates.independence import independence
from unswayed_verifier.rules.gates.stages import rounds_were_inferred
from unswayed_verifier.rules.results import Finding, Judged
from unswayed_verifier.rules.standing import Assessed
from unswayed_verifier.rules.view import View


def independence_after_cuts(view: View, blind: Sequence[Assessed], judged: Judged | None) -> Iterator[Finding]:
    """G1, where contact that came only after such a reply accuses nobody: a retry and a debate look the same."""
    applies = judged != "last" and view.chain.protocol == "observed" and rounds_were_inferred(view)
    cuts = _first_cuts(view) if applies else {}
    for one in blind:
        cut = cuts.get(one.answer.seat)
        if cut and one.exposures and all(exposure.entry > cut.index for exposure in one.exposures):
            yield _unclear(view, one, cut)
        else:
            yield from independence(view, [one])


def _first_cuts(view: View) -> dict[int, Record]:
    """By seat, the first reply that had begun to say something when the provider cut it short."""
    cuts: dict[int, Record] = {}
    for attempt in view.all("attempt"):
        notes = attempt.content.run or {}
        if notes.get("stands") and notes.get("truncated"):
            cuts.setdefault(attempt.seat, attempt)
    return cuts


def _unclear(view: View, one: Assessed, cut: Record) -> Finding:
    name = view.name(one.answer.seat)
    message = (
        f"{name}'s first reply (entry {cut.index}) met its limit of tokens, and {name} saw "
        f"{view.name(one.exposures[0].source)} only after it. The answer at entry {one.answer.index} may be a retry or "
        "a later round. Raise `max_tokens`, so that first answers finish"
    )
    return Finding("G1", "unproven", one.answer.index, message, "cut-reply", view.participant(one.answer))

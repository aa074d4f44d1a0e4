"""Gate G4: every disagreement was surfaced before the synthesis, and addressed in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unswayed.common.printable import one_line
from unswayed.common.stances import Quantity, StanceKey, stance_key
from unswayed.format.record import Record
from unswayed_verifier.rules.gates.scales import comparable
from unswayed_verifier.rules.results import Finding, GateCode, Severity
from unswayed_verifier.rules.standing import Assessed
from unswayed_verifier.rules.view import View

# What an answer holds: its stance or, without one, its text. Where neither is at hand it is the answer's entry number,
# which equals nothing else.
Position = StanceKey | int


@dataclass(frozen=True)
class _Holder:
    answer: Record
    position: Position
    stated: bool  # whether the position is a stance
    independent: bool
    # An answer that may be independent counts too, or else withholding a prompt would excuse dropping its dissent.
    counts: bool


def divergence_surfaced(view: View, locked: dict[int, Assessed]) -> Iterator[Finding]:
    """It is judged at the first synthesis."""
    synthesis = view.first("synthesis")
    if synthesis is None:
        return
    divergences = [record for record in view.all("divergence") if record.number < synthesis.number]
    # A sealed stance is unrevealed, which fails the gate, and saying that it differs would give it away.
    holders = _holders([one for one in locked.values() if one.answer.number not in view.sealed])
    yield from _unrevealed(view, locked, synthesis)
    yield from _dropped(view, holders, divergences, synthesis)
    yield from _unaddressed(view, divergences, synthesis)


def _unrevealed(view: View, locked: dict[int, Assessed], synthesis: Record) -> Iterator[Finding]:
    revealed = {reveal.seat for reveal in view.all("reveal") if reveal.number < synthesis.number}
    for seat, one in locked.items():
        if seat not in revealed and one.answer.number < synthesis.number:
            message = f"{view.name(seat)}'s locked answer (entry {one.answer.index}) was unrevealed at the synthesis"
            yield Finding("G4", "fail", synthesis.index, message, "unrevealed", view.participant(one.answer))


def _unaddressed(view: View, divergences: Sequence[Record], synthesis: Record) -> Iterator[Finding]:
    addressed = {key for key, how in (synthesis.content.addresses or {}).items() if how.strip()}
    for divergence in divergences:
        key = divergence.content.key
        if key is None or synthesis.lacks("addresses"):
            message = f"the divergence at entry {divergence.index}, or how it was addressed, is erased or withheld"
            yield Finding("G4", "unproven", synthesis.index, message, "missing-text", view.participant(synthesis))
        elif key not in addressed:
            message = f'the synthesis does not address the divergence "{one_line(key, 80)}" (entry {divergence.index})'
            yield Finding("G4", "fail", synthesis.index, message, "unaddressed")


def _holders(answers: Sequence[Assessed]) -> dict[int, _Holder]:
    """By seat."""
    stances = comparable({one.answer.seat: one.answer.content.stance or "" for one in answers})
    stances_of_text: dict[str | None, set[StanceKey]] = {}
    for one in answers:
        if stances[one.answer.seat]:
            stances_of_text.setdefault(one.answer.content.text, set()).add(stances[one.answer.seat])
    holders = {}
    for one in answers:
        answer, stance = one.answer, stances[one.answer.seat]
        position = stance or _unstated(answer, stances_of_text.get(answer.content.text, set()))
        counts = one.status in ("independent", "unknown")
        holders[answer.seat] = _Holder(answer, position, bool(stance), one.status == "independent", counts)
    return holders


def _unstated(answer: Record, stances_of_its_text: set[StanceKey]) -> Position:
    """Identical texts hold the same stance, whether or not one of them says which."""
    text = answer.content.text or ""
    if answer.lacks("stance") or not text.strip():
        return answer.number
    return next(iter(stances_of_its_text)) if len(stances_of_its_text) == 1 else stance_key(text)


def _surfaced(view: View, holders: dict[int, _Holder], divergences: Sequence[Record]) -> set[Position]:
    """The positions of those whom a divergence names, and the numbers that lie between theirs."""
    opening = view.chain.opening
    # Where a panel picks among choices, a number is only a choice's label.
    on_a_scale = not isinstance(opening.content.stances, list) and not opening.lacks("stances")
    surfaced: set[Position] = set()
    unsurfaced_numbers = {one.position for one in holders.values() if isinstance(one.position, Quantity)}
    for divergence in divergences:
        named = [holders[seat].position for seat in divergence.statement.of or () if seat in holders]
        surfaced.update(named)
        ends = [position for position in named if isinstance(position, Quantity)]
        if on_a_scale and len({end.currency for end in ends}) == 1:
            low, high = min(ends), max(ends)
            between = {one for one in unsurfaced_numbers if one.currency == low.currency and low <= one <= high}
            surfaced.update(between)
            unsurfaced_numbers -= between
    return surfaced


def _surely_dropped(view: View, holders: dict[int, _Holder], named: set[int], surfaced: set[Position]) -> set[Position]:
    """The stances that were left out, whatever the missing evidence would show."""
    independent = {one.position for one in holders.values() if one.stated and one.independent}
    if len(independent) < 2:
        return set()
    dropped = independent - surfaced
    # Someone who is named, but whose stance is not on record, may hold any one stance, or the end of a range.
    stated = {one.position for one in holders.values() if one.stated}
    wildcards = sum(seat in named and one.position not in stated for seat, one in holders.items())
    if wildcards or view.chain.opening.lacks("stances"):
        dropped = {position for position in dropped if not isinstance(position, Quantity)}
    return dropped if len(dropped) > wildcards else set()


def _dropped(
    view: View, holders: dict[int, _Holder], divergences: Sequence[Record], synthesis: Record
) -> Iterator[Finding]:
    named = {seat for divergence in divergences for seat in divergence.statement.of or ()}
    surfaced = _surfaced(view, holders, divergences)
    surely_dropped = _surely_dropped(view, holders, named, surfaced)
    may_differ = len({one.position for one in holders.values() if one.counts}) > 1
    for one in holders.values():
        answer, name = one.answer, view.name(one.answer.seat)
        severity: Severity = "unproven"
        code: GateCode
        if answer.lacks("stance"):
            code, message = "missing-text", f"{name}'s stance (entry {answer.index}) is erased or withheld"
        elif not (may_differ and one.counts) or one.position in surfaced:
            continue
        elif not one.stated:
            code = "no-stance"
            message = (
                f"{name} gave no stance (entry {answer.index}), and no divergence names them. "
                "Record a `stance` with each answer"
            )
        else:
            code, said = "dropped-dissent", one_line(answer.content.stance or "", 80)
            message = f'no divergence names a holder of {name}\'s stance "{said}" (entry {answer.index})'
            if one.independent and one.position in surely_dropped:
                severity = "fail"
                message += ". Record one before the synthesis"
            else:
                message += ", and missing evidence leaves open whether one had to"
        yield Finding("G4", severity, synthesis.index, message, code, view.participant(answer))

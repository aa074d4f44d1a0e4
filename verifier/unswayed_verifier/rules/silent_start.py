"""Gates G1 to G4. Each yields its findings; judge.py turns them into verdicts."""

import math
from collections.abc import Iterator, Sequence

from unswayed.common.folding import fold
from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed.format.sealing import reveal_rank
from unswayed_verifier.rules.exposure import Assessed
from unswayed_verifier.rules.results import Finding, Severity
from unswayed_verifier.rules.view import TALK, View

_ORDERS = {
    "status": "the most junior first",
    "joined": "the last listed first",
    "confidence": "the least confident first",
}


def _finding(view: View, rule: str, severity: Severity, code: str, record: Record, message: str) -> Finding:
    return Finding(rule, severity, record.index, message, code, view.participant(record))


def locked_answers(view: View, assessed: Sequence[Assessed]) -> dict[int, Assessed]:
    """Each panellist's first answer of round 1, if it came before the lock."""
    lock = math.inf if view.chain.lock is None else view.chain.lock
    locked: dict[int, Assessed] = {}
    for one in assessed:
        if one.answer.round == 1 and one.answer.number < lock:
            locked.setdefault(one.answer.seat, one)
    return locked


def independence(view: View, judged: Sequence[Assessed]) -> Iterator[Finding]:
    """G1, over the answers that should be blind."""
    for one in judged:
        name, who = view.name(one.answer.seat), view.participant(one.answer)
        # What was inherited follows from what was seen directly, so it is only named.
        inherited = [view.name(exposure.source) for exposure in one.exposures if exposure.how == "inherited"]
        direct = [exposure for exposure in one.exposures if exposure.how != "inherited"] or one.exposures
        for exposure in direct[:10]:
            message = f"{name} saw {view.name(exposure.source)} before answering: {exposure.evidence}"
            if exposure is direct[0] and inherited and direct is not one.exposures:
                message += f". Through others, {name} also saw {', '.join(inherited[:10])}"
            yield Finding("G1", "fail", one.answer.index, message, "contaminated", who, exposure.excerpt)
        if one.doubt is not None:
            message = f"{name}'s answer cannot be shown independent: {one.doubt.evidence}"
            yield Finding("G1", "unproven", one.answer.index, message, "unknown", who, one.doubt.excerpt)
    lock = view.first("lock")
    if lock is not None and (count := len(locked_answers(view, judged))) < 2:
        message = f"{count} answered by the lock, and a panel needs two"
        yield _finding(view, "G1", "fail", "too-few", lock, message)


def locked_before_contact(view: View) -> Iterator[Finding]:
    """G2."""
    chain = view.chain
    answered: set[tuple[int, int]] = set()
    accounted: set[int] = set()
    for record in view.records:
        kind, seat = record.kind, record.seat
        early, moderator = chain.lock is None or record.number < chain.lock, chain.is_moderator(seat)
        name = view.name(seat) if kind != "open" else ""
        contact = None
        if kind == "reveal":
            contact = f"{name}'s answer was revealed"
        elif kind in TALK:
            contact = f"{name} made a {kind}"
        elif kind == "expose" and not moderator and record.statement.of != [seat]:
            contact = f"answers were shown to {name}"
        elif kind == "answer" and not moderator:
            if record.round > 1:
                contact = f"{name} answered in round {record.round}"
            elif early:
                accounted.add(seat)
            else:
                yield _finding(view, "G2", "fail", "late", record, f"{name} answered round 1 after the lock")
            if (seat, record.round) in answered:
                yield _finding(view, "G2", "fail", "twice", record, f"{name} answered round {record.round} twice")
            answered.add((seat, record.round))
        elif kind == "absent":
            accounted.add(seat)
        elif kind == "lock":
            for missing in range(len(chain.seats)):
                if missing not in accounted and not chain.is_moderator(missing):
                    message = f"at the lock {view.name(missing)} had neither answered nor been marked absent"
                    yield Finding("G2", "fail", record.index, message, "unaccounted", chain.names[missing])
        if contact and early:
            yield _finding(view, "G2", "fail", "contact", record, f"{contact} before the lock")
        elif kind == "reveal" and (record.statement.after or 0) < (chain.lock or 0):
            message = f"{name} signed the reveal without having seen the lock"
            yield _finding(view, "G2", "unproven", "unattested", record, message)


def reveals(view: View, locked: dict[int, Assessed]) -> list[Record]:
    """The first reveal of each locked answer, in order."""
    first: dict[int, Record] = {}
    for reveal in view.all("reveal"):
        if reveal.seat in locked:
            first.setdefault(reveal.seat, reveal)
    return list(first.values())


def reveal_order(view: View, locked: dict[int, Assessed]) -> Iterator[Finding]:
    """G3."""
    order = view.chain.opening.statement.order or ""
    highest: tuple[float, Record] | None = None
    for reveal in reveals(view, locked):
        name, rank = view.name(reveal.seat), reveal_rank(view.chain, locked[reveal.seat].answer)
        if rank is None:
            message = f"the order is by {order}, and {name}'s is missing"
            yield _finding(view, "G3", "unproven", "unranked", reveal, message)
        elif highest is not None and rank < highest[0]:
            values = ("", "") if order == "joined" else (f" ({order} {rank:g})", f" ({order} {highest[0]:g})")
            message = (
                f"{name}{values[0]} was revealed after {view.name(highest[1].seat)}{values[1]} at entry "
                f"{highest[1].index}, but the order is {_ORDERS[order]}"
            )
            yield _finding(view, "G3", "fail", "out-of-order", reveal, message)
        else:
            highest = (rank, reveal)


def divergence_surfaced(view: View, locked: dict[int, Assessed]) -> Iterator[Finding]:
    """G4, at the first synthesis."""
    synthesis = view.first("synthesis")
    if synthesis is None:
        return
    revealed = {reveal.seat for reveal in view.all("reveal") if reveal.number < synthesis.number}
    for seat, one in locked.items():
        if seat not in revealed and one.answer.number < synthesis.number:
            message = f"{view.name(seat)}'s locked answer (entry {one.answer.index}) was unrevealed at the synthesis"
            yield Finding("G4", "fail", synthesis.index, message, "unrevealed", view.participant(one.answer))
    divergences = [record for record in view.all("divergence") if record.number < synthesis.number]
    named = {seat for divergence in divergences for seat in divergence.statement.of or ()}
    # A sealed stance has failed the gate above, and saying that it differs would give it away.
    shown = [one for one in locked.values() if one.answer.number not in view.sealed]
    yield from _stances(view, shown, named, synthesis)
    addresses = {key for key, how in (synthesis.content.addresses or {}).items() if how.strip()}
    for divergence in divergences:
        key = divergence.content.key
        if key is None or synthesis.lacks("addresses"):
            message = f"the divergence at entry {divergence.index}, or how it was addressed, is erased or withheld"
            yield _finding(view, "G4", "unproven", "missing-text", synthesis, message)
        elif key not in addresses:
            message = f'the synthesis does not address the divergence "{one_line(key, 80)}" (entry {divergence.index})'
            yield Finding("G4", "fail", synthesis.index, message, "unaddressed")


def _stances(view: View, answers: list[Assessed], named: set[int], synthesis: Record) -> Iterator[Finding]:
    folded = {one.answer.seat: fold(one.answer.content.stance or "") for one in answers}

    def stance(one: Assessed) -> str:
        return folded[one.answer.seat]

    surfaced = {stance(one) for one in answers if one.answer.seat in named}
    # An answer that may be independent counts too, or else withholding a prompt would excuse dropping its dissent.
    possible = [one for one in answers if one.status in ("independent", "unknown")]
    certain = {stance(one) for one in possible if one.status == "independent"} - {""}
    # Someone who is named, but whose stance is not on record, may hold one that nobody else named does.
    wildcards = sum(one.answer.seat in named and not stance(one) for one in answers)
    failed = len(certain) > 1 and len(certain - surfaced) > wildcards
    may_differ = len(possible) > 1 and ({stance(one) for one in possible} != {stance(possible[0]) or None})
    for one in answers:
        answer, name = one.answer, view.name(one.answer.seat)
        counts = may_differ and one.status in ("independent", "unknown") and answer.seat not in named
        severity: Severity = "unproven"
        if answer.lacks("stance"):
            code, message = "missing-text", f"{name}'s stance (entry {answer.index}) is erased or withheld"
        elif counts and not stance(one):
            code, message = "no-stance", f"{name} gave no stance (entry {answer.index}), and no divergence names them"
        elif counts and stance(one) not in surfaced:
            code, said = "dropped-dissent", one_line(answer.content.stance or "", 80)
            message = f'no divergence names a holder of {name}\'s stance "{said}" (entry {answer.index})'
            if failed and one.status == "independent":
                severity = "fail"
            else:
                message += ", and missing evidence leaves open whether one had to"
        else:
            continue
        yield Finding("G4", severity, synthesis.index, message, code, view.participant(answer))

"""Gates G2 and G3 of a blind round. Each yields its findings; judge.py turns them into verdicts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed.format.sealing import reveal_rank
from unswayed_verifier.rules.entries import TALK
from unswayed_verifier.rules.results import Finding, GateCode, Severity
from unswayed_verifier.rules.standing import Assessed
from unswayed_verifier.rules.view import View

_ORDERS = {
    "status": "the most junior first",
    "joined": "the last listed first",
    "confidence": "the least confident first",
}


class _Ranked(NamedTuple):
    rank: float
    reveal: Record


def _finding(view: View, rule: str, severity: Severity, code: GateCode, record: Record, message: str) -> Finding:
    return Finding(rule, severity, record.index, message, code, view.participant(record))


def _before_lock(view: View, record: Record) -> bool:
    return view.chain.lock is None or record.number < view.chain.lock


def locked_answers(view: View, assessed: Sequence[Assessed]) -> dict[int, Assessed]:
    """By seat, each panellist's first answer of round 1, if it came before the lock."""
    locked: dict[int, Assessed] = {}
    for one in assessed:
        if one.answer.round == 1 and _before_lock(view, one.answer):
            locked.setdefault(one.answer.seat, one)
    return locked


def too_few(view: View, locked: dict[int, Assessed]) -> Iterator[Finding]:
    """The part of G1 that rests on the lock."""
    lock = view.first("lock")
    if lock is not None and len(locked) < 2:
        yield _finding(
            view, "G1", "fail", "too-few", lock, f"{len(locked)} answered by the lock, and a panel needs two"
        )


def locked_before_contact(view: View, locked: dict[int, Assessed]) -> Iterator[Finding]:
    """G2."""
    yield from _early_contact(view)
    yield from _irregular_answers(view)
    lock = view.first("lock")
    if lock is None:
        return
    absent = {record.seat for record in view.all("absent") if record.number < lock.number}
    for seat, name in enumerate(view.chain.names):
        if seat not in locked and seat not in absent and not view.chain.is_moderator(seat):
            message = f"at the lock {view.name(seat)} had neither answered nor been marked absent"
            yield Finding("G2", "fail", lock.index, message, "unaccounted", name)
    for reveal in view.all("reveal"):
        if (reveal.statement.after or 0) < lock.number < reveal.number:
            message = f"{view.name(reveal.seat)} signed the reveal without having seen the lock"
            yield _finding(view, "G2", "unproven", "unattested", reveal, message)


def _early_contact(view: View) -> Iterator[Finding]:
    for record in view.records[: view.chain.lock]:
        if contact := _contact(view, record):
            yield _finding(view, "G2", "fail", "contact", record, f"{contact} before the lock")


def _contact(view: View, record: Record) -> str | None:
    """What happened, if the entry brings panellists into contact."""
    kind, seat = record.kind, record.seat
    if kind == "reveal":
        return f"{view.name(seat)}'s answer was revealed"
    if kind in TALK:
        return f"{view.name(seat)} made a {kind}"
    if kind == "expose" and record.statement.of != [seat] and not view.chain.is_moderator(seat):
        return f"answers were shown to {view.name(seat)}"
    if kind == "answer" and record.round > 1 and not view.chain.is_moderator(seat):
        return f"{view.name(seat)} answered in round {record.round}"
    return None


def _irregular_answers(view: View) -> Iterator[Finding]:
    answered: set[tuple[int, int]] = set()  # seat and round
    for answer in view.all("answer"):
        if view.chain.is_moderator(answer.seat):
            continue
        name = view.name(answer.seat)
        if answer.round == 1 and not _before_lock(view, answer):
            yield _finding(view, "G2", "fail", "late", answer, f"{name} answered round 1 after the lock")
        if (answer.seat, answer.round) in answered:
            yield _finding(view, "G2", "fail", "twice", answer, f"{name} answered round {answer.round} twice")
        answered.add((answer.seat, answer.round))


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

    def who(ranked: _Ranked) -> str:
        return view.name(ranked.reveal.seat) + ("" if order == "joined" else f" ({order} {ranked.rank:g})")

    highest: _Ranked | None = None
    for reveal in reveals(view, locked):
        rank = reveal_rank(view.chain, locked[reveal.seat].answer)
        if rank is None:
            message = f"the order is by {order}, and {view.name(reveal.seat)}'s is missing"
            yield _finding(view, "G3", "unproven", "unranked", reveal, message)
        elif highest is not None and rank < highest.rank:
            message = (
                f"{who(_Ranked(rank, reveal))} was revealed after {who(highest)} at entry {highest.reveal.index}, "
                f"but the order is {_ORDERS[order]}"
            )
            yield _finding(view, "G3", "fail", "out-of-order", reveal, message)
        else:
            highest = _Ranked(rank, reveal)

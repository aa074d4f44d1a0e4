"""Checking hindsights against the ledger before any is recorded."""

from collections.abc import Iterable
from typing import NamedTuple

from unswayed.common.stances import same_stance
from unswayed.drafting.events import Hindsight, to_event
from unswayed.drafting.statements import hindsight_fields
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.recording.log import Log


class Said(NamedTuple):
    """A panel's truth, or the seats of the voices that were right."""

    truth: str | None
    right: frozenset[int]


class _Known(NamedTuple):
    chain: Chain
    ticks: int
    standing: dict[int | None, Said]  # by tick


def _known(log: Log, id: str) -> _Known:
    if (chain := log.chain(id)) is None:
        raise InputError(f"there is no deliberation {id!r}. See `unswayed list`.")
    outline = log.outline(id)
    records = (log.record(id, heading.number) for heading in outline if heading.kind == "hindsight")
    standing = {one.statement.tick: Said(one.content.truth, frozenset(one.statement.of or ())) for one in records}
    return _Known(chain, sum(heading.kind == "tick" for heading in outline), standing)


def _said(event: Hindsight, known: _Known) -> Said:
    to_event(event)
    fields = hindsight_fields(event, known.chain)
    if event.tick is not None and event.tick > known.ticks:
        raise InputError(f"{event.id!r} has no tick {event.tick}: it has {known.ticks:,}, counted from 1.")
    return Said(None if event.truth is None else str(event.truth), frozenset(fields.get("of") or ()))


def _is_the_same(one: Said, other: Said | None) -> bool:
    if other is None or one.right != other.right:
        return False
    return one.truth == other.truth or same_stance(one.truth or "", other.truth or "")


def new_among(log: Log, placed: Iterable[tuple[str, Hindsight]]) -> list[Hindsight]:
    """Those that say something new. Each comes with its place in a file, which an InputError starts with."""
    known: dict[str, _Known] = {}
    given: dict[tuple[str, int | None], Said] = {}
    new = []
    for place, event in placed:
        try:
            if event.id not in known:
                known[event.id] = _known(log, event.id)
            said, about = _said(event, known[event.id]), (event.id, event.tick)
            if about in given and not _is_the_same(said, given[about]):
                raise InputError(f"an earlier row says something else of {event.id!r}. Remove one of them.")
        except InputError as error:
            raise InputError(f"{place}{error}") from None
        if about not in given and not _is_the_same(said, known[event.id].standing.get(event.tick)):
            new.append(event)
        given[about] = said
    return new

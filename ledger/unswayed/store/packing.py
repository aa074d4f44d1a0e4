"""Choosing what a new row of content may copy from, so that text which prompts repeat is stored once.

Copies stay within one field of one deliberation, so an erasure has only that deliberation's rows to write again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from unswayed.format.content import PERMANENT, Openings, unpack
from unswayed.store import deltas
from unswayed.store.database import Row
from unswayed.store.repeats import Source, pieces_of
from unswayed.store.tables import Reader

_EACH_SEAT = 3  # an agent may carry on a few conversations at once
_MEMORY_BYTES = 64 * 2**20
_LOOK_BACK = 64  # the entries in which a writer looks for sources when it takes up a deliberation


class _Seated(msgspec.Struct):
    seat: int | None = None


class _Entry(msgspec.Struct):
    """As much of an entry as packing needs."""

    number: int
    statement: _Seated


_ENTRY = msgspec.json.Decoder(_Entry)


@dataclass
class _Recent:
    """The latest large openings of one deliberation."""

    number: int  # of the last entry that is accounted for here
    by_seat: dict[tuple[str, int | None], list[Source]] = field(default_factory=dict)  # by field and seat, newest first
    latest: dict[str, Source] = field(default_factory=dict)  # by field
    size: int = 0

    def sources(self, name: str, seat: int | None) -> list[Source]:
        own, latest = self.by_seat.get((name, seat), []), self.latest.get(name)
        return own if latest is None or own[:1] == [latest] else [*own, latest]

    def remember(self, name: str, seat: int | None, source: Source) -> None:
        own = [source, *self.by_seat.pop((name, seat), [])]
        self.by_seat[name, seat], self.latest[name] = own[:_EACH_SEAT], source
        self.size += len(source.opening) - _size(own[_EACH_SEAT:])
        # A long panel gives up its older openings first, and then the seats that have been silent longest.
        if self.size > _MEMORY_BYTES:
            self.by_seat = {key: sources[:1] for key, sources in self.by_seat.items()}
            self.size = sum(map(_size, self.by_seat.values()))
        while self.size > _MEMORY_BYTES:
            self.size -= _size(self.by_seat.pop(next(iter(self.by_seat))))


def _size(sources: list[Source]) -> int:
    return sum(len(source.opening) for source in sources)


class Packer:
    """It must be given each deliberation's entries in order, and be dropped if their transaction is rolled back.

    With a `reader`, it takes up deliberations that the store already holds, and that other writers add to.
    """

    def __init__(self, reader: Reader | None = None) -> None:
        self._reader = reader
        self._recent: dict[str, _Recent] = {}  # the one that was used longest ago comes first
        self._size = 0

    def row_for(self, row: Row, packed: bytes | None) -> bytes | None:
        """What to store for an entry's packed content."""
        id, recent = row.deliberation, self._recent.get(row.deliberation)
        if recent is not None and self._is_spent(recent, row):
            self._forget(id)
        elif recent is not None:
            recent.number = row.number
        if packed is None or len(packed) < deltas.SMALLEST_SOURCE or not id:
            return packed
        openings = unpack(packed)
        if not any(_large(openings)):
            return packed
        recent = self._forget(id) or self._take_up(row)
        delta: deltas.Delta = dict(openings)
        seat = _ENTRY.decode(row.data).statement.seat
        for name, opening in _large(openings):
            sources = [source for source in recent.sources(name, seat) if source.number >= _first_source(row)]
            if sources and len(pieces := pieces_of(opening, sources)) > 1:
                delta[name] = pieces
            recent.remember(name, seat, Source(row.number, opening))
        self._keep(id, recent)
        return packed if delta == openings else deltas.encode(delta, len(packed))

    def _is_spent(self, recent: _Recent, row: Row) -> bool:
        """Whether nothing more may be copied from these openings. Above all, from one that may have been erased."""
        if row.kind in ("erasure", "close"):
            return True
        missed = row.number != recent.number + 1
        return missed and (self._reader is None or self._reader.has_erasure(row.deliberation, recent.number + 1))

    def _take_up(self, row: Row) -> _Recent:
        recent = _Recent(row.number)
        if self._reader is None or row.number == 0 or row.kind == "erasure":
            return recent
        start = max(row.number - _LOOK_BACK, _first_source(row))
        for stored in self._reader.scan(row.deliberation, start, row.number):
            try:
                entry, openings = _ENTRY.decode(stored.data), unpack(stored.packed)
            except (ValueError, TypeError):
                continue  # damage is for the verifier to report
            for name, opening in _large(openings):
                recent.remember(name, entry.statement.seat, Source(entry.number, opening))
        return recent

    def _keep(self, id: str, recent: _Recent) -> None:
        self._recent[id] = recent
        self._size += recent.size
        while self._size > _MEMORY_BYTES:
            self._forget(next(iter(self._recent)))

    def _forget(self, id: str) -> _Recent | None:
        recent = self._recent.pop(id, None)
        if recent is not None:
            self._size -= recent.size
        return recent


def _first_source(row: Row) -> int:
    return deltas.block_start(row.number) if row.kind == "tick" else 0


def _large(openings: Openings) -> Iterator[tuple[str, bytes]]:
    for name, opening in openings.items():
        if len(opening) >= deltas.SMALLEST_SOURCE and name not in PERMANENT:
            yield name, opening

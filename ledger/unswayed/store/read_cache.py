"""The large openings that a connection read last. With them, following a deliberation reads no entry twice."""

from collections.abc import Iterable, Iterator

from unswayed.format.content import unpack
from unswayed.format.record import Stored
from unswayed.store.deltas import SMALLEST_SOURCE, LastUses, Sources

_MEMORY_BYTES = 32 * 2**20


class ReadCache:
    """An entry's opening never changes, and no row copies from an erased one. So only a rollback calls for `clear`."""

    def __init__(self) -> None:
        self._openings: dict[tuple[str, int, str], bytes] = {}  # by id, number and field, the oldest first
        self._size = 0

    def sources(self, id: str, uses: LastUses) -> Sources:
        return {use: self._openings[id, *use] for use in uses if (id, *use) in self._openings}

    def noting(self, id: str, entries: Iterable[tuple[int, Stored]]) -> Iterator[Stored]:
        """Pass on entries that come with their numbers."""
        for number, stored in entries:
            if isinstance(stored.packed, bytes) and len(stored.packed) >= SMALLEST_SOURCE:
                self._note(id, number, stored.packed)
            yield stored

    def _note(self, id: str, number: int, packed: bytes) -> None:
        try:
            openings = unpack(packed)
        except ValueError:
            return  # the caller will find the damage
        for field, opening in openings.items():
            if len(opening) >= SMALLEST_SOURCE and (id, number, field) not in self._openings:
                self._openings[id, number, field] = opening
                self._size += len(opening)
        while self._size > _MEMORY_BYTES:
            self._size -= len(self._openings.pop(next(iter(self._openings))))

    def clear(self) -> None:
        self._openings.clear()
        self._size = 0

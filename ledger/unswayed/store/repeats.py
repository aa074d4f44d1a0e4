"""Finding the stretches of an opening that earlier openings hold. Pure.

A few bytes are looked up in each source, and a hit is widened both ways. While nothing is found, the places that are
tried grow further apart, so text that is all new costs few searches. A repeat that is missed only takes up room.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from unswayed.format.content import SALT_BYTES
from unswayed.store.deltas import Copy, Piece

_PROBE_BYTES = 32
_SHORTEST_COPY = 64
_NEAR_BYTES = 4096  # how far past the last copy from a source the next one is expected
_FULL_SEARCHES = 256  # for one opening, so that the time stays linear in its length


class Source(NamedTuple):
    number: int
    opening: bytes


class _Match(NamedTuple):
    place: int  # in the new opening
    copy: Copy


def pieces_of(opening: bytes, sources: Sequence[Source]) -> list[Piece]:
    """Pieces that join to the opening. Of sources that hold the same text, the first is taken."""
    search = _Search(opening, sources)
    pieces: list[Piece] = []
    done, place = 0, SALT_BYTES
    while place + _PROBE_BYTES <= len(opening):
        match = search.match(done, place)
        if match is None:
            place += max(_PROBE_BYTES, (place - done) // 2)
            continue
        if match.place > done:
            pieces.append(opening[done : match.place])
        pieces.append(match.copy)
        done = place = match.place + match.copy.length
    if done < len(opening):
        pieces.append(opening[done:])
    return pieces


class _Search:
    def __init__(self, opening: bytes, sources: Sequence[Source]) -> None:
        self._opening, self._sources = opening, sources
        self._resume = {source.number: SALT_BYTES for source in sources}  # where the last copy from each ended
        self._full_searches = _FULL_SEARCHES

    def match(self, done: int, place: int) -> _Match | None:
        """A repeat that covers `place`, and starts no earlier than `done`."""
        probe, unmatched = self._opening[place : place + _PROBE_BYTES], place - done
        # A small edit is bridged nearby. Only a longer stretch is worth reading all of a source for.
        worth_full_search = unmatched >= max(2 * _SHORTEST_COPY, len(self._opening) >> 10)
        for source in self._sources:
            resume = self._resume[source.number]
            found = source.opening.find(probe, resume, resume + unmatched + _NEAR_BYTES)
            match = self._widened(source, found, done, place)
            if match is None and worth_full_search and self._full_searches:
                self._full_searches -= 1
                match = self._widened(source, source.opening.find(probe, SALT_BYTES), done, place)
            if match is not None:
                self._resume[source.number] = match.copy.start + match.copy.length
                return match
        return None

    def _widened(self, source: Source, found: int, done: int, place: int) -> _Match | None:
        if found < 0:
            return None
        new, old = self._opening, source.opening
        after = _agreement(
            min(len(new) - place, len(old) - found),
            lambda near, far: new[place + near : place + far] == old[found + near : found + far],
        )
        before = _agreement(
            min(place - max(done, SALT_BYTES), found - SALT_BYTES),
            lambda near, far: new[place - far : place - near] == old[found - far : found - near],
        )
        if before + after < _SHORTEST_COPY:
            return None
        return _Match(place - before, Copy(source.number, found - before, before + after))


def _agreement(most: int, equal: Callable[[int, int], bool]) -> int:
    """How many bytes agree, given whether those between two distances do: strides double, and then halve."""
    length, stride = 0, _PROBE_BYTES
    while length + stride <= most and equal(length, length + stride):
        length += stride
        stride *= 2
    while stride := stride // 2:
        if length + stride <= most and equal(length, length + stride):
            length += stride
    return length

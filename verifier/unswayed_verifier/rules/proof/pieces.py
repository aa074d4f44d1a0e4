"""Taking what a reader may see out of a message: each piece once, with its author's name before it."""

import bisect
import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed_verifier.rules.proof.lines import core, is_punctuation, past_punctuation
from unswayed_verifier.rules.text.comparing import alike_from

_REACH = 64  # how many characters of a piece may look like the text that it was put in front of
_GLANCE = 1024  # characters that are compared at first


@dataclass(frozen=True, eq=False)
class Piece:
    """An output, or a part of one such as its stance. `names` may stand before it."""

    record: Record
    text: str
    names: tuple[str, ...]


class Taken(NamedTuple):
    piece: Piece
    stop: int


class _Prefixes:
    """Finds which of many texts stand at a place, in time that does not grow with their number."""

    def __init__(self) -> None:
        self._sorted: list[str] = []

    def add(self, texts: Iterable[str]) -> None:
        """Each is new. Sorted, the first lot all go to the end."""
        for text in sorted(texts):
            bisect.insort(self._sorted, text)

    def _has_more_after(self, start: str, size: int) -> bool:
        """Whether a longer text begins so. Otherwise one huge text would make each look cost its length."""
        above = bisect.bisect_right(self._sorted, start)
        return len(start) == size and above < len(self._sorted) and self._sorted[above].startswith(start)

    def at(self, text: str, place: int) -> Iterator[str]:
        """The longest first."""
        size = _GLANCE
        while self._has_more_after(text[place : place + size], size):
            size *= 8
        rest = text[place : place + size]
        while below := bisect.bisect_right(self._sorted, rest):
            nearest = self._sorted[below - 1]
            if not rest.startswith(nearest):
                rest = rest[: alike_from(rest, 0, nearest, 0) if rest[0] == nearest[0] else 0]
                continue
            yield nearest
            if not nearest:
                return
            rest = nearest[:-1]


class Shelf:
    """All of a deliberation's pieces, in the order of the log."""

    def __init__(self) -> None:
        self._pieces: dict[str, list[Piece]] = defaultdict(list)
        self._known_names = {""}
        self._texts, self._names = _Prefixes(), _Prefixes()

    def add(self, pieces: Iterable[Piece]) -> None:
        texts: list[str] = []
        names: set[str] = set()
        for piece in pieces:
            names.update(piece.names)
            for spelling in _spellings(piece.text):
                texts += [] if spelling in self._pieces else [spelling]
                self._pieces[spelling].append(piece)
        self._texts.add(texts)
        self._names.add(names - self._known_names)
        self._known_names |= names

    def __bool__(self) -> bool:
        return bool(self._pieces)

    def take(self, text: str, place: int, before: int, is_free: Callable[[Piece], bool]) -> Taken | None:
        """The longest piece at a place, of those logged before an index. One with a name comes first."""
        for name in [*self._names.at(text, place), ""]:
            start = past_punctuation(text, place + len(name)) if name else place
            for spelling in self._texts.at(text, start):
                for piece in self._latest_first(spelling, before):
                    if (name in piece.names if name else spelling) and is_free(piece):
                        return Taken(piece, start + len(spelling))
        return None

    def _latest_first(self, spelling: str, before: int) -> Iterator[Piece]:
        pieces = self._pieces[spelling]
        count = bisect.bisect_left(pieces, before, key=lambda piece: piece.record.index)
        return (pieces[place] for place in reversed(range(count)))


def _spellings(text: str) -> set[str]:
    """As it is, and as it stands in a string of JSON."""
    text = text.strip()
    return set(map(core, {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}))


class Allowed:
    """The pieces that one reader may see in one prompt. Texts are squeezed."""

    def __init__(self, shelf: Shelf, before: int, may_see: Callable[[Piece], bool]) -> None:
        self._shelf, self._before, self._may_see = shelf, before, may_see

    def __bool__(self) -> bool:
        return bool(self._shelf)

    def at(self, text: str, place: int, used: Container[Piece] = ()) -> Taken | None:
        return self._shelf.take(text, place, self._before, lambda piece: piece not in used and self._may_see(piece))

    def run(self, text: str, place: int) -> tuple[list[Piece], list[range]]:
        """The pieces that stand in a row from a place on; and for none, one, two and so on, where that row may end."""
        used: dict[Piece, None] = {}
        ends: list[range] = []
        while True:
            stop = past_punctuation(text, place)
            ends.append(range(place, stop + 1))
            taken = self.at(text, stop, used)
            if taken is None:
                return list(used), ends
            used[taken.piece], place = None, taken.stop

    def put_into(self, base: str, text: str) -> list[Piece] | None:
        """The pieces that were put into `base` to make `text`, punctuation aside. None if there is more to it.

        Where the two differ, a piece must cover the place, or else one of them has punctuation there.
        """
        used: dict[Piece, None] = {}
        place = in_base = 0
        while True:
            alike = alike_from(text, place, base, in_base)
            place, in_base = place + alike, in_base + alike
            if place == len(text) and in_base == len(base):
                return list(used) or None
            if covering := self._covering(text, place, min(alike, _REACH), used):
                in_base, place = in_base - (place - covering.start), covering.stop
            elif place < len(text) and is_punctuation(text[place]):
                place += 1
            elif in_base < len(base) and is_punctuation(base[in_base]):
                in_base += 1
            else:
                return None

    def _covering(self, text: str, place: int, reach: int, used: dict[Piece, None]) -> range | None:
        for start in range(place, place - reach - 1, -1):
            if start == len(text) or is_punctuation(text[start]):
                continue  # no piece or name begins so
            taken = self.at(text, start, used)
            if taken and taken.stop > place:
                used[taken.piece] = None
                return range(start, taken.stop)
        return None

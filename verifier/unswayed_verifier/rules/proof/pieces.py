"""Taking what a reader may see out of a message: each piece once, with its author's name before it."""

import bisect
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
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
        self.pieces: dict[str, list[Piece]] = defaultdict(list)  # by spelling
        self._known_names = {""}
        self._texts, self._names = _Prefixes(), _Prefixes()

    def add(self, pieces: Iterable[Piece]) -> None:
        texts: list[str] = []
        names: set[str] = set()
        for piece in pieces:
            names.update(piece.names)
            for spelling in _spellings(piece.text):
                texts += [] if spelling in self.pieces else [spelling]
                self.pieces[spelling].append(piece)
        self._texts.add(texts)
        self._names.add(names - self._known_names)
        self._known_names |= names

    def __bool__(self) -> bool:
        return bool(self.pieces)

    def at(self, text: str, place: int) -> Iterator[tuple[str, str, int]]:
        """Each name and spelling that stand at a place, and where they stop. Those with a name come first."""
        for name in [*self._names.at(text, place), ""]:
            start = past_punctuation(text, place + len(name)) if name else place
            for spelling in self._texts.at(text, start):
                if name or spelling:
                    yield name, spelling, start + len(spelling)


def _spellings(text: str) -> set[str]:
    """As it is, and as it stands in a string of JSON."""
    text = text.strip()
    return set(map(core, {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}))


class _Hand:
    """The pieces that are `used` in one message. Of many equal ones, such as votes, each is ruled out only once."""

    def __init__(self, shelf: Shelf, before: int, may_see: Callable[[Piece], bool]) -> None:
        self._shelf, self._before, self._may_see = shelf, before, may_see
        self._left: dict[tuple[str, str], int] = {}  # by name and spelling, how many are not ruled out
        self.used: dict[Piece, None] = {}

    def free_at(self, text: str, place: int) -> Taken | None:
        """The longest free piece at a place. One with a name comes first."""
        for name, spelling, stop in self._shelf.at(text, place):
            if piece := self._latest_free(name, spelling):
                return Taken(piece, stop)
        return None

    def _latest_free(self, name: str, spelling: str) -> Piece | None:
        pieces, left = self._shelf.pieces[spelling], self._left.get((name, spelling))
        if left is None:
            left = bisect.bisect_left(pieces, self._before, key=lambda piece: piece.record.index)
        while left and not self._is_free(pieces[left - 1], name):
            left -= 1
        self._left[name, spelling] = left
        return pieces[left - 1] if left else None

    def _is_free(self, piece: Piece, name: str) -> bool:
        return (not name or name in piece.names) and piece not in self.used and self._may_see(piece)


class Allowed:
    """The pieces that one reader may see in one prompt. Texts are squeezed."""

    def __init__(self, shelf: Shelf, before: int, may_see: Callable[[Piece], bool]) -> None:
        self._shelf, self._before, self._may_see = shelf, before, may_see

    def __bool__(self) -> bool:
        return bool(self._shelf)

    def _hand(self) -> _Hand:
        return _Hand(self._shelf, self._before, self._may_see)

    def run(self, text: str, place: int) -> tuple[list[Piece], list[range]]:
        """The pieces that stand in a row from a place on; and for none, one, two and so on, where that row may end."""
        hand = self._hand()
        ends: list[range] = []
        while True:
            stop = past_punctuation(text, place)
            ends.append(range(place, stop + 1))
            taken = hand.free_at(text, stop)
            if taken is None:
                return list(hand.used), ends
            hand.used[taken.piece], place = None, taken.stop

    def put_into(self, base: str, text: str) -> list[Piece] | None:
        """The pieces that were put into `base` to make `text`, punctuation aside. None if there is more to it.

        Where the two differ, a piece must cover the place, or else one of them has punctuation there.
        """
        hand = self._hand()
        place = in_base = 0
        while True:
            alike = alike_from(text, place, base, in_base)
            place, in_base = place + alike, in_base + alike
            if place == len(text) and in_base == len(base):
                return list(hand.used) or None
            if covering := self._covering(text, place, min(alike, _REACH), hand):
                in_base, place = in_base - (place - covering.start), covering.stop
            elif place < len(text) and is_punctuation(text[place]):
                place += 1
            elif in_base < len(base) and is_punctuation(base[in_base]):
                in_base += 1
            else:
                return None

    def _covering(self, text: str, place: int, reach: int, hand: _Hand) -> range | None:
        for start in range(place, place - reach - 1, -1):
            if start == len(text) or is_punctuation(text[start]):
                continue  # no piece or name begins so
            taken = hand.free_at(text, start)
            if taken and taken.stop > place:
                hand.used[taken.piece] = None
                return range(start, taken.stop)
        return None

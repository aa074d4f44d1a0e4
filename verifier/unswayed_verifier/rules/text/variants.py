"""Finding a short text with one word dropped, added or changed. A longer one keeps an excerpt on one side of that word.

A variant is the words before the gap and the words after it. It keeps one of its text's halves, so only around a half
that a search has found are variants tried.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text

_SHORTEST = 16  # half-words
_LONGEST = 56
_LETTERS = 400  # more than any text of that length has
_GAP = 3  # one word as written, such as `state-of-art`, is at most so many
_WITH_ONE_ADDED = 2


class Variant(NamedTuple):
    before: str
    after: str


class _Shape(NamedTuple):
    """Whether the half is the text's start, and how many words stand before and after the gap."""

    at_start: bool
    before: int
    after: int


class Variants:
    """`wholes` gives the skeletons of the texts that a variant comes from, once it has been found."""

    def __init__(self) -> None:
        self.halves: dict[str, list[tuple[Text, bool]]] = defaultdict(list)
        self.wholes: dict[Variant, dict[str, None]] = defaultdict(dict)
        self._shapes: dict[str, list[_Shape]] = {}

    def add(self, whole: Text) -> None:
        if len(whole.skeleton) < _LETTERS and not whole.reaches(_LONGEST) and whole.reaches(_SHORTEST):
            middle = len(whole.words) // 2
            self.halves["".join(whole.words[: middle - 1])].append((whole, True))
            self.halves["".join(whole.words[middle + 1 :])].append((whole, False))

    def around(self, text: Text, start: int, stop: int) -> Iterator[tuple[Variant, Span]]:
        """`start` and `stop` are where a half is in the text's skeleton."""
        first, end = text.word_at(start), text.word_at(stop)
        if first is None or end is None:
            return
        words = text.words
        for shape in self._shapes_of(text.skeleton[start:stop]):
            for gap in range(_GAP + 1):
                size = shape.before + gap + shape.after
                begin = first if shape.at_start else end - size
                cut = begin + shape.before
                if begin < 0 or begin + size > len(words):
                    break
                variant = Variant("".join(words[begin:cut]), "".join(words[cut + gap : begin + size]))
                if variant in self.wholes and (gap <= _WITH_ONE_ADDED or text.written_word(cut, cut + gap)):
                    yield variant, text.span(begin, begin + size)
                    break

    def _shapes_of(self, half: str) -> list[_Shape]:
        if half not in self._shapes:
            shapes = set()
            for whole, at_start in self.halves[half]:
                for first, stop in _gaps(whole):
                    variant = Variant(whole.skeleton[: whole.offsets[first]], whole.skeleton[whole.offsets[stop] :])
                    if len(variant.before if at_start else variant.after) >= len(half):
                        self.wholes[variant][whole.skeleton] = None
                        shapes.add(_Shape(at_start, first, len(whole.words) - stop))
            self._shapes[half] = sorted(shapes)
        return self._shapes[half]


def _gaps(whole: Text) -> Iterator[tuple[int, int]]:
    for first in range(len(whole.words)):
        for stop in range(first + 1, first + _GAP + 1):
            if whole.written_word(first, stop):
                yield first, stop

"""A template's text as words, marks and blanks, so that a blank never begins or ends inside a word."""

import bisect
import re
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from unswayed.format.caching import cached_property
from unswayed_verifier.rules.text.text import UNSPACED

_LETTER = rf"(?:(?!{UNSPACED.pattern})\w)"
# `LF-0001`, `4.2` and `25,000` are one word each, and so is each character of a script without spaces.
_JOINT = "(?:[-./:@]|(?<=[0-9]),(?=[0-9]{3}))"
_TOKEN = re.compile(rf"\{{\{{[a-z]+(?::\w+)?\}}\}}|{_LETTER}++(?:{_JOINT}{_LETTER}++)*+|\S")
_ASCII_TOKEN = re.compile(rf"\{{\{{[a-z]+(?::\w+)?\}}\}}|\w++(?:{_JOINT}\w++)*+|\S")  # the same, but faster


class Edit(NamedTuple):
    """Puts `text` in place of the tokens from `start` up to `stop`."""

    start: int
    stop: int
    text: str


def is_blank(token: str) -> bool:
    return token.startswith("{{")


class Tokens:
    def __init__(self, text: str) -> None:
        self.text, self._pattern = text, _ASCII_TOKEN if text.isascii() else _TOKEN
        self.all: list[str] = self._pattern.findall(text)
        self.squeezed = "".join(self.all)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each token starts in `squeezed`, and where the last ends."""
        return [0, *accumulate(map(len, self.all))]

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [match.span() for match in self._pattern.finditer(self.text)]

    def at(self, offset: int) -> int | None:
        """The token that starts at a place in `squeezed`."""
        token = bisect.bisect_left(self.offsets, offset)
        return token if token < len(self.offsets) and self.offsets[token] == offset else None

    def between(self, start: int, stop: int) -> str:
        return self.squeezed[self.offsets[start] : self.offsets[stop]]

    def find(self, squeezed: str, start: int = 0, stop: int | None = None) -> range | None:
        """The first whole tokens that spell a text, among those from `start` up to `stop`."""
        offset, end = self.offsets[start] - 1, self.offsets[-1 if stop is None else stop]
        while (offset := self.squeezed.find(squeezed, offset + 1, end)) >= 0:
            first, last = self.at(offset), self.at(offset + len(squeezed))
            if first is not None and last is not None:
                return range(first, last)
        return None

    def key(self, edits: Iterable[Edit]) -> str:
        """The edited text, squeezed. The edits are in order."""
        parts, done = [], 0
        for start, stop, text in edits:
            parts += [self.between(done, start), text]
            done = stop
        return "".join([*parts, self.between(done, len(self.all))]) if parts else self.squeezed

    def edited(self, edits: Iterable[Edit]) -> str:
        """The same with its white space."""
        parts, done = [], 0
        for start, stop, text in edits:
            if start < stop:
                begin, end = self.spans[start][0], self.spans[stop - 1][1]
            else:
                begin = end = self.spans[start - 1][1] if start else 0
            parts += [self.text[done:begin], text]
            done = end
        return "".join([*parts, self.text[done:]])

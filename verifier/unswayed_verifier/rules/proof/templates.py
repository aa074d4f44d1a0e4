"""Whether a message fits an approved template.

Each blank tries the fills that are followed by the template's next text. The tries are counted, so the time that a
match takes is linear in the length of the message.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from unswayed.drafting.templates import Blank, split_template
from unswayed.format import limits
from unswayed.format.vocabulary import MessageTemplate
from unswayed_verifier.rules.proof import narrow_blanks
from unswayed_verifier.rules.proof.lines import role_of, squeezed
from unswayed_verifier.rules.proof.pieces import Allowed, Piece

_TRIES = 10_000
_A_TRY = 4096  # characters. A fill of `own` is read whole, so a long one counts as several tries


class Pattern(NamedTuple):
    """A template, ready to be matched. Its literals are squeezed, and there is one more of them than of blanks."""

    role: str
    name: str | None
    literals: list[str]
    blanks: list[Blank]
    text: str


@functools.lru_cache(maxsize=4096)
def pattern_of(template: MessageTemplate) -> Pattern:
    literals, blanks = split_template(template.text)
    return Pattern(role_of(template.role), template.name, list(map(squeezed, literals)), blanks, template.text)


@dataclass
class Fills:
    """What may fill the blanks of one prompt."""

    allowed: Allowed
    is_own: Callable[[str], bool]
    is_time: Callable[[str], bool]
    is_id: Callable[[str], bool]
    same: dict[str, str]
    binds_same: bool = False  # this is the panel's first opening, which says what each `same` is
    awaits_result: bool = False  # the reader has called a source, and has not had its result


@dataclass
class Fit:
    """What a match took."""

    pieces: list[Piece] = field(default_factory=list)
    same: dict[str, str] = field(default_factory=dict)
    has_result: bool = False


def fit(pattern: Pattern, text: str, raw: str, fills: Fills) -> Fit | None:
    """`text` is the message squeezed, and `raw` as it was recorded."""
    if not pattern.blanks:
        return Fit() if text == pattern.literals[0] else None
    has_its_ends = text.startswith(pattern.literals[0]) and text.endswith(pattern.literals[-1])
    if not has_its_ends or len(pattern.blanks) > limits.BLANKS:
        return None
    return _Match(pattern, text, raw, fills).rest(0, len(pattern.literals[0]))


class _Match:
    def __init__(self, pattern: Pattern, text: str, raw: str, fills: Fills) -> None:
        self._pattern, self._text, self._raw, self._fills = pattern, text, raw, fills
        self._same = dict(fills.same)
        self._failed: set[tuple[int, int]] = set()
        self._tries = 0

    def rest(self, number: int, start: int) -> Fit | None:
        """Matches the blank with this number, from a place on, and all that follows it."""
        blanks = self._pattern.blanks
        if number == len(blanks):
            return Fit(same=self._same) if start == len(self._text) else None
        if (number, start) in self._failed:
            return None
        blank, following = blanks[number], self._pattern.literals[number + 1]
        binds = blank.kind == "same" and blank.name not in self._same
        for stop, pieces in self._fillings(blank, start, following, is_last=number == len(blanks) - 1):
            if binds:
                self._same[blank.name] = self._text[start:stop]
            if found := self.rest(number + 1, stop + len(following)):
                found.pieces += pieces
                found.has_result |= blank.kind == "result"
                return found
            if binds:
                del self._same[blank.name]
        self._failed.add((number, start))
        return None

    def _fillings(
        self, blank: Blank, start: int, following: str, *, is_last: bool
    ) -> Iterator[tuple[int, list[Piece]]]:
        """Each place at which the blank may stop, with the pieces that it would hold."""
        text, fills, kind = self._text, self._fills, blank.kind if blank.is_known else "unknown"
        if kind == "allowed":
            pieces, ends = fills.allowed.run(text, start)
            for count in reversed(range(len(ends))):
                for stop in self._stops(ends[count].start, ends[count].stop - 1, following, is_last):
                    yield stop, pieces[:count]
        elif kind == "same" and blank.name in self._same:
            value = self._same[blank.name]
            if text.startswith(value + following, start):
                yield start + len(value), []
        elif kind in ("time", "id"):
            stops = self._stops(start + 1, start + narrow_blanks.LONGEST, following, is_last)
            yield from ((stop, []) for stop in stops if self._is_narrow(kind, text[start:stop]))
        elif kind == "own":
            for stop in self._stops(start + 1, len(text), following, is_last, shortest_first=True):
                self._tries += (stop - start) // _A_TRY
                if fills.is_own(text[start:stop]):
                    yield stop, []
        elif kind == "outside" or (kind == "result" and fills.awaits_result) or (kind == "same" and fills.binds_same):
            shortest_first = kind == "same" and bool(following)
            yield from ((stop, []) for stop in self._stops(start, len(text), following, is_last, shortest_first))

    def _is_narrow(self, kind: str, fill: str) -> bool:
        # Squeezed, a short sentence with numbers in it would look like an id.
        return self._fills.is_time(fill) if kind == "time" else self._fills.is_id(fill) and fill in self._raw

    def _stops(self, low: int, high: int, following: str, is_last: bool, shortest_first: bool = False) -> Iterator[int]:
        """The places from `low` to `high` at which the template's next text stands, the furthest first."""
        text = self._text
        if is_last:
            low = max(low, len(text) - len(following))
        search = text.find if shortest_first else text.rfind
        while low <= high and self._tries < _TRIES and (stop := search(following, low, high + len(following))) >= 0:
            self._tries += 1
            yield stop
            low, high = (stop + 1, high) if shortest_first else (low, stop - 1)

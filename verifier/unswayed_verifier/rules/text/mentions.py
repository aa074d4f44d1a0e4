"""Where a text has a participant's name, in any case and with any marks between its words."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from unswayed.common.folding import category
from unswayed_verifier.rules.text.phrases import VIEWS
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text

_INNER_EDGE = re.compile(r"(?<=[a-z])(?=[A-Z0-9])")  # in `SecurityReviewer` and `agent2`
_FEW = 16  # names that are quicker to rule out one by one
_KOREAN_PARTICLES = "는은이가의"
_SHORT = 3  # letters of a name whose other cases could be other words
_RUSSIAN_NAME = re.compile("(.*?[а-я]{2})[аяйь]?")
_RUSSIAN_CASES = "а я ы и е у ю ой ей ом ем".split()
_TITLES = frozenset("dr prof mr ms mrs".split())
_SUBJECTS = frozenset("i you we they he she it".split())  # in "you may" and "it will", nobody is named
_PART_OF_A_WORD = re.compile(r"[-_.@/]([0-9A-Za-z]+)")


class Mention(NamedTuple):
    seat: int
    span: Span


def _inflected(name: str) -> list[str]:
    if len(name) > _SHORT and (russian := _RUSSIAN_NAME.fullmatch(name)):
        return list(dict.fromkeys([name, *(russian[1] + ending for ending in _RUSSIAN_CASES)]))
    return [name, *(name + particle for particle in _KOREAN_PARTICLES)]


class Names:
    def __init__(self, names: Iterable[tuple[int, str]]) -> None:
        self._seats: dict[str, list[int]] = {}  # by skeleton
        self._written: dict[int, str] = {}
        self._skeletons: list[str] = []
        self._first_words: set[str] = set()
        self._most_words = 1
        for seat, name in names:
            spelled, apart = Text(name), Text(_INNER_EDGE.sub(" ", name))
            if spelled.skeleton:
                self._written[seat] = name
                self._most_words = max(self._most_words, len(apart.words))
                forms = _inflected(spelled.skeleton)
                self._skeletons.append(os.path.commonprefix(forms))  # noqa: RUF071
                self._first_words.update(forms, spelled.words[:1], apart.words[:1])
                for form in forms:
                    self._seats.setdefault(form, []).append(seat)

    def seats_of(self, name: str) -> list[int]:
        return self._seats.get(Text(name).skeleton, [])

    def lacks_its_capital(self, text: Text, seat: int, span: Span) -> bool:
        """A name of one plain word may then be that word."""
        first, *rest = map(category, self._written[seat])
        return first == "Lu" and set(rest) == {"Ll"} and category(text.readable[span[0]]) == "Ll"

    def may_be_in(self, text: Text) -> bool:
        """A quick test, which most texts fail."""
        if len(self._skeletons) <= _FEW:
            return any(map(text.skeleton.__contains__, self._skeletons))
        return not self._first_words.isdisjoint(text.split())

    def find(self, text: Text) -> list[Mention]:
        """In order. In `agent-2`, the name is not `agent`."""
        if not self.may_be_in(text):
            return []
        found: list[Mention] = []
        taken = 0
        for first in [first for first, word in enumerate(text.words) if word in self._first_words]:
            for stop in range(min(first + self._most_words, len(text.words)), max(first, taken), -1):
                if first >= taken and (mentions := list(self._at(text, first, stop))):
                    found += mentions
                    taken = stop
                    break
        return found

    def _at(self, text: Text, first: int, stop: int) -> Iterator[Mention]:
        for seat in self._seats.get("".join(text.words[first:stop]), ()):
            span, name = text.span(first, stop), self._written[seat]
            written = text.readable[span[0] : span[1]]
            gaps = (text.readable[one[1] : following[0]] for one, following in pairwise(text.spans[first:stop]))
            marks = (name, " -_#", " #", ". " if text.words[first] in _TITLES else "")
            if not all(any(gap in allowed for allowed in marks) for gap in gaps):
                continue
            if len(name) == 1 and written != name:  # the article is not the participant A
                continue
            rest = _PART_OF_A_WORD.match(text.readable, span[1])
            if rest and not (rest[0].startswith("_") and rest[1].lower() in VIEWS):  # but `ana_vote` is hers
                continue
            follows_subject = first > 0 and text.words[first - 1] in _SUBJECTS
            if not (follows_subject and text.readable[text.spans[first - 1][1] : span[0]] == " "):
                yield Mention(seat, span)


@functools.lru_cache(maxsize=64)
def names_of(roster: tuple[tuple[int, str], ...]) -> Names:
    """By seat. Many deliberations have the same panel."""
    return Names(roster)

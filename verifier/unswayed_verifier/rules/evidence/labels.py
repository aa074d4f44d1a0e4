"""What stands directly under somebody's name: `ana: hold`, `ana voted: hold`, `| ana | 35% |`, or a heading."""

import bisect
import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ahocorasick_rs import AhoCorasick

from unswayed.common.stances import StanceKey, stance_key
from unswayed_verifier.rules.text.readable import Span, readable
from unswayed_verifier.rules.text.text import Text

_ROLES = ("assistant", "user", "system", "human", "ai", "model", "tool")  # these label the turns of any example
_AFTER_A_NAME = re.compile(r"""(?:[ ](\(?[A-Za-z]+\)?))? [ *_"'`]* (?:[:=|\]—–]|->|-[ ]) [\s:>*_"'`]*""", re.VERBOSE)
# After any other word, a value is as likely a fact of the case: a panellist named credit, and `Credit rating: low`.
_OF_SAYING = re.compile(r"\(.*|.*ed|said|says|wrote|chose|thinks|recommends|(?:answer|vote|verdict|stance)s?")
_AFTER_A_HEADING = re.compile(r"""[ *_]* \r?\n [\s>*_"'`]*""", re.VERBOSE)
_BEFORE_A_HEADING = re.compile(r"(?:\A|\n)[ #*_]*\Z")
_IN_A_NAME = re.compile("[A-Za-z0-9_-]")
_CLAUSE = re.compile(r"""(?:[^\n|,;.!?"}\]<。]|[.,](?=[0-9]))*""")
_LINE = re.compile(r"[^\n]*")
LONGEST_VALUE = 200  # characters
_NEAR = 8  # words from the start of what a label holds

Labelled: TypeAlias = tuple[int, StanceKey]  # a seat, and a value under their name


class Label(NamedTuple):
    """`start` is where what it holds begins. It is `on_its_line` unless that is on a later line than the name."""

    seat: int
    name: Span
    start: int
    on_its_line: bool = True
    word: str = ""  # that stands after the name

    def values(self, text: Text) -> dict[StanceKey, Span]:
        """Its first clause and the rest of its line, each as a stance."""
        if self.word and not _OF_SAYING.fullmatch(self.word):
            return {}
        found = (pattern.match(text.readable, self.start, self.start + LONGEST_VALUE) for pattern in (_LINE, _CLAUSE))
        # A forecaster who is asked for a percentage may answer 23, which a table then shows as 23%.
        spelled = ((one, value.span()) for value in found if value for one in (value[0], value[0].replace("%", "")))
        return {key: span for one, span in spelled if (key := stance_key(one)) != ""}

    def first_grams(self, text: Text) -> range:
        """The places of the grams that begin near its start, on the same line."""
        line_end = (text.readable.find("\n", self.start) + 1) or len(text.readable)
        first, stop = (bisect.bisect_left(text.spans, (place, 0)) for place in (self.start, line_end))
        return range(first, min(first + _NEAR, stop, len(text.grams)))


def lowered(text: str) -> str:
    """Only ASCII's letters change, so that each character keeps its place."""
    return text.encode().lower().decode()


class Names:
    def __init__(self, names: Sequence[str]) -> None:
        spelled = ((seat, lowered(readable(name)).strip()) for seat, name in enumerate(names))
        # One letter or a number labels a choice or a line as readily as it does a participant.
        self._names = [(seat, name) for seat, name in spelled if _is_telling(name)]
        self._search = AhoCorasick([name for _, name in self._names])

    def labels(self, text: Text, speaker: str | None = None) -> list[Label]:
        """`speaker` is the `name` of the message."""
        spoken = lowered(speaker).strip() if speaker else None
        labels = [Label(seat, (0, 0), 0) for seat, name in self._names if name == spoken] if spoken else []
        for seat, span in self._places(text):
            if label := _label_at(text.readable, seat, span):
                labels.append(label)
        return labels

    def labelled(self, text: Text) -> set[Labelled]:
        return {(label.seat, value) for label in self.labels(text) for value in label.values(text)}

    def mentions(self, text: Text) -> list[tuple[int, Span]]:
        return [(seat, span) for seat, span in self._places(text) if not _IN_A_NAME.match(text.readable, span[1])]

    def _places(self, text: Text) -> Iterator[tuple[int, Span]]:
        """Where a name begins, by seat and then in order."""
        for number, start, stop in sorted(
            self._search.find_matches_as_indexes(lowered(text.readable), overlapping=True)
        ):
            if start == 0 or not _IN_A_NAME.match(text.readable, start - 1):
                yield self._names[number][0], (start, stop)


names_of = functools.lru_cache(maxsize=64)(Names)  # a ledger has the same roster in many deliberations


def _is_telling(name: str) -> bool:
    return len(name) > 1 and name not in _ROLES and not (name.isascii() and name.isdigit())


def _label_at(text: str, seat: int, name: Span) -> Label | None:
    after = _AFTER_A_NAME.match(text, name[1])
    word = lowered(after[1] or "") if after else ""
    if after is None and _BEFORE_A_HEADING.search(text[max(name[0] - 20, 0) : name[0]]):
        after = _AFTER_A_HEADING.match(text, name[1])
    return after and Label(seat, name, after.end(), "\n" not in after[0], word)

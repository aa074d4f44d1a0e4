"""The texts that one party held, and since when."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from unswayed_verifier.rules.matching import Matcher
from unswayed_verifier.rules.spans import Span
from unswayed_verifier.rules.text import Text
from unswayed_verifier.rules.variants import Variant


class Copy(NamedTuple):
    number: int
    text: Text
    span: Span


class Holdings:
    """Add texts in the order of the log. They are scanned only once somebody asks what they hold."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.texts: list[tuple[int, Text]] = []
        self._scanned = 0
        self._since: dict[int | Variant, int] = {}
        self._copies: dict[str, list[Copy]] = defaultdict(list)

    def add(self, text: Text, number: int) -> None:
        self.texts.append((number, text))

    def up_to(self, number: int) -> Iterator[Text]:
        return (text for _, text in takewhile(lambda held: held[0] <= number, self.texts))

    def held(self, piece: int | Variant, number: int) -> bool:
        """Whether it had a gram or a variant by the entry with that number."""
        self._scan_up_to(number)
        return self._since.get(piece, math.inf) <= number

    def among(self, grams: set[int] | frozenset[int], number: int) -> set[int]:
        """Those of the grams that it had by then."""
        self._scan_up_to(number)
        since = self._since
        return {gram for gram in filter(since.__contains__, grams) if since[gram] <= number}

    def copies(self, whole: str, number: int) -> list[Copy]:
        """Where it had a whole by then."""
        self._scan_up_to(number)
        return [copy for copy in self._copies.get(whole, ()) if copy.number <= number]

    def _scan_up_to(self, last: int) -> None:
        while self._scanned < len(self.texts) and self.texts[self._scanned][0] <= last:
            number, text = self.texts[self._scanned]
            self._scanned += 1
            shared = self._matcher.scan(text)
            self._since.update(dict.fromkeys(shared.grams.difference(self._since), number))
            for variant in shared.variants:
                self._since.setdefault(variant, number)
            for whole, spans in shared.wholes.items():
                self._copies[whole] += (Copy(number, text, span) for span in spans)

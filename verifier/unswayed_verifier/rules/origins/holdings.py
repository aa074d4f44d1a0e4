"""The texts that one party held, and since when."""

import bisect
import math
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from unswayed_verifier.rules.origins.matching import Matcher
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.text.variants import Variant


class Copy(NamedTuple):
    number: int
    text: Text
    span: Span


class Holdings:
    """Add texts in the order of the log. They are scanned only once somebody asks what they hold."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self.texts: list[tuple[int, Text]] = []
        self._parts_scanned = self._grams_scanned = 0  # how many of the texts
        self._copies: dict[str, list[Copy]] = {}  # by skeleton
        self._variants: dict[Variant, int] = {}  # since which entry
        self._grams: dict[int, int] = {}  # the same

    def add(self, text: Text, number: int) -> None:
        self.texts.append((number, text))

    def up_to(self, number: int) -> Iterator[Text]:
        return (text for _, text in takewhile(lambda held: held[0] <= number, self.texts))

    def has_variant(self, variant: Variant, number: int) -> bool:
        """Whether it had one by the entry with that number."""
        self._scan_parts(number)
        return self._variants.get(variant, math.inf) <= number

    def copies(self, whole: str, number: int) -> list[Copy]:
        """Where it had a whole by then."""
        self._scan_parts(number)
        return [copy for copy in self._copies.get(whole, ()) if copy.number <= number]

    def among(self, grams: set[int], number: int) -> set[int]:
        """Those of some outputs' grams that it had by then."""
        for since, text in self._unscanned(self._grams_scanned, number):
            self._grams.update(dict.fromkeys(self._matcher.grams(text).difference(self._grams), since))
            self._grams_scanned += 1
        return {gram for gram in filter(self._grams.__contains__, grams) if self._grams[gram] <= number}

    def _scan_parts(self, number: int) -> None:
        for since, text in self._unscanned(self._parts_scanned, number):
            shared = self._matcher.scan(text)
            for variant in shared.variants:
                self._variants.setdefault(variant, since)
            for whole, spans in shared.wholes.items():
                self._copies.setdefault(whole, []).extend(Copy(since, text, span) for span in spans)
            self._parts_scanned += 1

    def _unscanned(self, scanned: int, number: int) -> list[tuple[int, Text]]:
        return self.texts[scanned : bisect.bisect_right(self.texts, number, lo=scanned, key=lambda held: held[0])]

"""What a text shares with any of many outputs, found in one pass over that text. Whose it is, origins.py says."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from typing import NamedTuple

from unswayed_verifier.rules.outputs import Output
from unswayed_verifier.rules.search import Search
from unswayed_verifier.rules.spans import Span, consecutive
from unswayed_verifier.rules.text import EXCERPT, GRAM, Text
from unswayed_verifier.rules.variants import Variant, Variants

_PROBE = 24  # characters from the middle of a whole, since answers often start and end alike
_SURE = 24  # characters from which a whole need not start and end on the edges of words


class Part(NamedTuple):
    """One of an output's long parts."""

    output: Output
    text: Text


class Row(NamedTuple):
    """Twelve words or more of a text, from the word `first`, each four of which are in some output."""

    form: Text
    first: int
    grams: list[int]


@dataclass
class Shared:
    """What one text shares with the outputs."""

    wholes: dict[str, list[Span]] = field(default_factory=dict)  # by skeleton, every copy
    variants: dict[Variant, Span] = field(default_factory=dict)
    grams: set[int] = field(default_factory=set)
    rows: list[Row] = field(default_factory=list)


class Matcher:
    def __init__(self, outputs: Sequence[Output]) -> None:
        self.parts: dict[str, list[Part]] = defaultdict(list)  # by skeleton, in the order of the log
        self.variants = Variants()
        self._grams: set[int] = set()
        self._probes: dict[str, list[tuple[str, int]]] = defaultdict(list)  # the wholes, and where they have it
        self._scans: dict[Text, Shared] = {}
        for output in outputs:
            self._grams.update(output.iter_grams())
            for part in output.long_parts():
                if part.skeleton not in self.parts:
                    self._add(part)
                self.parts[part.skeleton].append(Part(output, part))
        self._search = Search([*self._probes, *self.variants.halves])

    def _add(self, whole: Text) -> None:
        start = max(len(whole.skeleton) - _PROBE, 0) // 2
        self._probes[whole.skeleton[start : start + _PROBE]].append((whole.skeleton, start))
        self.variants.add(whole)

    def scan(self, text: Text) -> Shared:
        if text not in self._scans:
            self._scans[text] = shared = Shared()
            for form in text.forms() if self._grams or self._probes else ():
                self._find_wholes(form, shared)
                self._find_grams(form, shared)
        return self._scans[text]

    def _find_wholes(self, form: Text, shared: Shared) -> None:
        copies: dict[str, list[Span]] = defaultdict(list)
        ends: dict[str, int] = {}
        for start, stop in self._search.find(form.skeleton):
            probe = form.skeleton[start:stop]
            for whole, offset in self._probes.get(probe, ()):
                first = start - offset
                if first >= ends.get(whole, 0) and _stands_at(form, whole, first):
                    ends[whole] = first + len(whole)
                    copies[whole].append(form.locate(first, ends[whole]))
            if probe in self.variants.halves:
                for variant, span in self.variants.around(form, start, stop):
                    shared.variants.setdefault(variant, span)
        for whole, spans in copies.items():
            if len(spans) > len(shared.wholes.get(whole, ())):
                shared.wholes[whole] = spans

    def _find_grams(self, form: Text, shared: Shared) -> None:
        grams = form.grams()
        common = self._grams.intersection(grams)
        shared.grams |= common
        for places in consecutive(compress(count(), map(common.__contains__, grams))) if common else ():
            if form.length(places.start, places.stop + GRAM - 1) >= EXCERPT:
                shared.rows.append(Row(form, places.start, grams[places.start : places.stop]))


def _stands_at(form: Text, whole: str, start: int) -> bool:
    if not form.skeleton.startswith(whole, start):
        return False
    return len(whole) >= _SURE or None not in (form.word_at(start), form.word_at(start + len(whole)))

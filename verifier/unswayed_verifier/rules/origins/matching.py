"""What a text shares with any of many outputs, found in one pass over that text. Whose it is, origins.py says."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, count
from typing import NamedTuple

from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.text.search import Search
from unswayed_verifier.rules.text.spans import Cover, Span, consecutive, overlap
from unswayed_verifier.rules.text.text import EXCERPT, GRAM, Text
from unswayed_verifier.rules.text.variants import Variant, Variants

_PROBE = 24  # characters from the middle of a whole, since answers often start and end alike
_SURE = 24  # characters from which a whole need not start and end on the edges of words
# A block is six words. Where a text has twelve words of an output, one of their seven blocks starts both at a multiple
# of three in the output and at a multiple of two in the text.
_BLOCK = 6
_OUTPUT_STRIDE = 3
_TEXT_STRIDE = 2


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
    """The long parts of outputs that one text holds, whole or but for a word; and where an excerpt may be."""

    wholes: dict[str, list[Span]] = field(default_factory=dict)  # by skeleton, every copy
    variants: dict[Variant, Span] = field(default_factory=dict)
    blocks: dict[Text, list[int]] = field(default_factory=dict)  # by form, the first word of each

    def __bool__(self) -> bool:
        return bool(self.wholes or self.variants or self.blocks)


class Matcher:
    def __init__(self, outputs: Sequence[Output]) -> None:
        self._outputs = outputs
        self.parts: dict[str, list[Part]] = defaultdict(list)  # by skeleton, in the order of the log
        self.variants = Variants()
        self._blocks: set[int] = set()
        self._probes: dict[str, list[tuple[str, int]]] = defaultdict(list)  # the wholes, and where they have it
        self._scans: dict[Text, Shared] = {}
        for output in outputs:
            for form in output.text.forms():
                # The words of a first answer are kept, since its phrasing is read too.
                words = form.words if output.blind and output.kind == "answer" else form.split()
                self._blocks.update(_blocks(words, _OUTPUT_STRIDE))
            for part in output.long_parts():
                if part.skeleton not in self.parts:
                    self._add(part)
                self.parts[part.skeleton].append(Part(output, part))
        self._search = Search(chain(self._probes, self.variants.halves))

    def _add(self, whole: Text) -> None:
        start = max(len(whole.skeleton) - _PROBE, 0) // 2
        self._probes[whole.skeleton[start : start + _PROBE]].append((whole.skeleton, start))
        self.variants.add(whole)

    def scan(self, text: Text) -> Shared:
        if text not in self._scans:
            self._scans[text] = shared = Shared()
            for form in text.forms():
                if probes := self._search.find(form.skeleton):
                    self._follow(form, probes, shared)
                words = form.split()
                if not self._blocks.isdisjoint(_blocks(words, _TEXT_STRIDE)):
                    is_shared = map(self._blocks.__contains__, _blocks(words, _TEXT_STRIDE))
                    shared.blocks[form] = list(compress(count(step=_TEXT_STRIDE), is_shared))
        return self._scans[text]

    def _follow(self, form: Text, probes: list[Span], shared: Shared) -> None:
        copies: dict[str, list[Span]] = defaultdict(list)
        ends: dict[str, int] = {}
        for start, stop in probes:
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

    @cached_property
    def _grams(self) -> set[int]:
        grams: set[int] = set()
        for output in self._outputs:
            grams.update(output.iter_grams())
        return grams

    def grams(self, text: Text) -> set[int]:
        """Those of a text's grams that some output has."""
        return set().union(*(self._grams.intersection(form.grams()) for form in text.forms()))

    def rows(self, text: Text, within: Span, settled: Cover) -> Iterator[Row]:
        """The rows that reach into a span, and beyond what is settled. Only a text with a block can have one."""

        def counts(span: Span) -> bool:
            return overlap(span, within) and not settled.holds(span)

        for form, blocks in self.scan(text).blocks.items():
            if not any(counts(form.span(first, first + _BLOCK)) for first in blocks):
                continue
            grams = form.grams()
            for places in consecutive(compress(count(), map(self._grams.__contains__, grams))):
                first, stop = places.start, places.stop + GRAM - 1
                if form.length(first, stop) >= EXCERPT and counts(form.span(first, stop)):
                    yield Row(form, places.start, grams[places.start : places.stop])


def _blocks(words: list[str], stride: int) -> Iterator[int]:
    """As hashes. Two that are equal by chance only cause a closer look."""
    return map(hash, zip(*[words[first::stride] for first in range(_BLOCK)], strict=False))


def _stands_at(form: Text, whole: str, start: int) -> bool:
    if not form.skeleton.startswith(whole, start):
        return False
    return len(whole) >= _SURE or None not in (form.word_at(start), form.word_at(start + len(whole)))

"""Finding pieces of many sources in a text, in one pass over that text.

A piece is a whole source; a window of 12 words of one; or a variant: a source of 8 words or more with a gap, written
as a space, for one of its words. One search looks for the sources' probes, which are together about as long as the
sources: every window holds a whole block of 6 words, and a variant keeps one of its source's halves. Only around a
probe that was found are pieces tried. Pieces are keyed by their text, so a passage that many sources share costs no
more to find than one that they do not.
"""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from unswayed_verifier.rules.search import Search
from unswayed_verifier.rules.text import Span, Text

LONG = 12  # half-words from which a whole source is evidence by itself
CHANCE = 2  # windows by which a shared passage may run on by chance
_BESIDE = 40  # characters
_NEAR = 16
_WINDOW = 24
_BLOCK = 11
_NEAR_UP_TO = 56  # a longer source keeps a window on one side of the changed word
_SURE = 24  # characters from which a whole source need not start and end on the edges of words
# By whether the side of the gap that holds the probe is the start, and by that side; then by the length of the other
# side, and by that side: the variant.
_Variants = dict[tuple[bool, str], dict[int, dict[str, str]]]


@dataclass
class Hits:
    """The pieces that one text holds."""

    wholes: dict[str, list[Span]] = field(default_factory=dict)  # every copy, in the readable text
    parts: dict[str, Span] = field(default_factory=dict)  # windows and variants: the first copy, in the skeleton

    def __bool__(self) -> bool:
        return bool(self.wholes or self.parts)


class Index:
    """`wholes` and `parts` give the sources, by position, that hold each piece which a scan has found."""

    def __init__(self, sources: Sequence[Text], *, shortest: int = 0, near: bool = True) -> None:
        self._sources = sources
        self.wholes: dict[str, list[int]] = defaultdict(list)
        self.parts: dict[str, set[int]] = defaultdict(set)
        self._symbols: set[str] = set()
        self._heads: dict[str, list[str]] = defaultdict(list)
        self._cut: dict[str, list[str]] = {}  # each source that has windows, in blocks
        self._halves: dict[str, list[tuple[str, bool]]] = defaultdict(list)  # the source, and if it is its start
        self._variants: dict[str, _Variants] = {}
        self._windows: dict[str, dict[Span, dict[str, str]]] = {}
        for place, source in enumerate(sources):
            whole = source.skeleton or source.symbols
            if whole and source.reaches(shortest):
                self.wholes[whole].append(place)
                if len(self.wholes[whole]) == 1:
                    self._add(source, whole, near)
        self._search = Search(itertools.chain(self._heads, self._halves, *self._cut.values()))

    def _add(self, source: Text, whole: str, near: bool) -> None:
        words, length = source.words, source.halves[-1]
        if not words:
            self._symbols.add(whole)
            return
        # The source's last block says more than its first, which often restates the question.
        self._heads[whole if length < _WINDOW else "".join(words[-6:])].append(whole)
        if length >= _WINDOW:
            self._cut[whole] = ["".join(words[start:stop]) for start, stop in itertools.pairwise(_block_cuts(source))]
        if near and length < _NEAR_UP_TO and source.reaches(_NEAR):
            middle = len(words) // 2
            self._halves["".join(words[: middle - 1])].append((whole, True))
            self._halves["".join(words[middle + 1 :])].append((whole, False))

    @cached_property
    def _blocks(self) -> dict[str, list[tuple[str, int, int]]]:
        """Each block's sources, with the first and the last word at which a window starts that has it first."""
        blocks = defaultdict(list)
        for whole, cut in self._cut.items():
            starts = _block_cuts(self.source(whole))
            for block, before, start in zip(cut, [-1, *starts], starts, strict=False):
                blocks[block].append((whole, before + 1, start))
        return blocks

    def source(self, whole: str) -> Text:
        return self._sources[self.wholes[whole][0]]

    def scan(self, text: Text) -> Hits:
        hits = Hits()
        ends: dict[str, int] = {}
        for start, stop in self._search.find(text.skeleton):
            probe = text.skeleton[start:stop]
            for whole in self._heads.get(probe, ()):
                first = stop - len(whole)
                if (
                    first >= ends.get(whole, 0)
                    and text.skeleton.startswith(whole, first)
                    and (len(whole) >= _SURE or (first in text.edges and stop in text.edges))
                ):
                    ends[whole] = stop
                    hits.wholes.setdefault(whole, []).append(text.locate(first, stop))
            if probe in self._blocks:
                self._find_windows(text, probe, start, hits)
            if probe in self._halves:
                self._find_variants(text, probe, (start, stop), hits)
        for symbols in self._symbols:
            start = text.readable.find(symbols)
            while start >= 0:
                hits.wholes.setdefault(symbols, []).append((start, start + len(symbols)))
                start = text.readable.find(symbols, start + len(symbols))
        return hits

    def _find_windows(self, text: Text, block: str, at: int, hits: Hits) -> None:
        skeleton, edges = text.skeleton, text.edges
        if block not in self._windows:
            self._windows[block] = self._windows_around(block)
        for (before, length), windows in self._windows[block].items():
            start = at - before
            if start >= 0 and (window := windows.get(skeleton[start : start + length])):
                # Eleven words and the first letter of the next are no twelve, unless the text has lost its spaces.
                on_edges = start in edges and start + length in edges
                if on_edges or edges.isdisjoint(range(start + 1, start + length)):
                    hits.parts.setdefault(window, (start, start + length))

    def _windows_around(self, block: str) -> dict[Span, dict[str, str]]:
        """The windows whose first whole block this is, by how far before it they start and by their length."""
        shapes: dict[Span, dict[str, str]] = defaultdict(dict)
        for whole, earliest, start in self._blocks[block]:
            source = self.source(whole)
            halves, offsets = source.halves, source.offsets
            for first in range(earliest, start + 1):
                stop = bisect.bisect_left(halves, halves[first] + _WINDOW)
                if stop < len(halves):
                    window = whole[offsets[first] : offsets[stop]]
                    shapes[offsets[start] - offsets[first], len(window)][window] = window
                    self.parts[window].update(self.wholes[whole])
        return shapes

    def _find_variants(self, text: Text, half: str, at: Span, hits: Hits) -> None:
        if half not in self._variants:
            self._variants[half] = self._variants_with(half)
        variants, skeleton, offsets = self._variants[half], text.skeleton, text.offsets
        for forwards, end in ((True, at[0]), (False, at[1])):
            if end not in text.edges:
                continue
            word, step = bisect.bisect_left(offsets, end), 1 if forwards else -1
            for cut in range(word + step, max(min(word + step * _NEAR_UP_TO, len(offsets)), -1), step):
                kept = skeleton[end : offsets[cut]] if forwards else skeleton[offsets[cut] : end]
                others = variants.get((forwards, kept))
                for resume in range(cut, cut + 4 * step, step) if others else ():
                    if not text.written_word(min(cut, resume), max(cut, resume)):
                        break
                    for length, sides in (others or {}).items():
                        start = offsets[resume] - (0 if forwards else length)
                        variant = sides.get(skeleton[max(start, 0) : start + length])
                        span = (end, start + length) if forwards else (start, end)
                        if variant and text.edges.issuperset(span):
                            hits.parts.setdefault(variant, span)

    def _variants_with(self, half: str) -> _Variants:
        variants: _Variants = {}
        for whole, forwards in self._halves[half]:
            source = self.source(whole)
            for first in range(len(source.words)):
                for stop in (stop for stop in range(first + 1, first + 4) if source.written_word(first, stop)):
                    head, tail = whole[: source.offsets[first]], whole[source.offsets[stop] :]
                    kept, other = (head, tail) if forwards else (tail, head)
                    if len(kept) >= len(half):
                        variants.setdefault((forwards, kept), {}).setdefault(len(other), {})[other] = f"{head} {tail}"
                        self.parts[f"{head} {tail}"].update(self.wholes[whole])
        return variants


def passages(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap joined."""
    joined: list[Span] = []
    for start, stop in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(joined[-1][1], stop))
        else:
            joined.append((start, stop))
    return joined


def only_urls(text: Text, parts: Iterable[Span]) -> bool:
    """Whether these parts of the skeleton are no more than addresses, which two can come by without any contact."""
    return all(text.is_mostly_url(text.locate(*span), _WINDOW // 2) for span in passages(parts))


def runs_on(parts: Sequence[Span], explained: Set[int]) -> bool:
    """Whether a few windows are only the edge of a passage that is explained, which two texts go on with by chance.

    `parts` are in order, and `explained` is where that passage's windows start, both in the skeleton.
    """
    start = parts[0][0]
    return len(parts) <= CHANCE and not explained.isdisjoint(range(start - _BESIDE, start + _BESIDE))


def _block_cuts(source: Text) -> Sequence[int]:
    if source.spaced:
        return range(0, len(source.words) + 1, 6)
    cuts = [0]
    while (cut := bisect.bisect_left(source.halves, source.halves[cuts[-1]] + _BLOCK)) < len(source.halves):
        cuts.append(cut)
    return cuts

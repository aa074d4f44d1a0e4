"""Finding pieces of many sources in a text, in one pass over that text.

A piece is a string of skeleton, of one of three kinds: a whole source; a window of 12 words of one; or a passage that
is a source of 8 words or more but for one word. One automaton looks for the sources' anchors, which are together no
longer than the sources: every window holds a whole block of 6 words, and a source with one word changed keeps one of
its halves. Only around an anchor that was found are pieces tried. Pieces are keyed by their text, so a passage that
many sources share costs no more to find than one that they do not.
"""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ahocorasick_rs import AhoCorasick, Implementation

from unswayed_verifier.rules.text import Span, Text

LONG = 12  # half-words from which a whole source is evidence by itself
_NEAR = 16
_WINDOW = 24
_BLOCK = 11
_NEAR_UP_TO = 56  # a longer source keeps a window on one side of the changed word
_GAP = 30  # characters that may stand in for the changed word
_SURE = 24  # characters from which a whole source need not start and end on the edges of words


@dataclass
class Hits:
    """The pieces that one text holds."""

    wholes: dict[str, list[Span]] = field(default_factory=dict)  # every copy, in the readable text
    parts: dict[str, int] = field(default_factory=dict)  # windows and near passages: a start in the skeleton

    def __bool__(self) -> bool:
        return bool(self.wholes or self.parts)


class Index:
    """`wholes` and `parts` give the sources, by position, that hold each piece which a scan has found."""

    def __init__(self, sources: Sequence[Text], *, shortest: int = 0, near: bool = True) -> None:
        self._sources = sources
        self.wholes: dict[str, list[int]] = defaultdict(list)
        self.parts: dict[str, set[int]] = defaultdict(set)
        self.near: dict[str, set[str]] = defaultdict(set)  # near passage: the wholes that it is near to
        self._symbols: set[str] = set()
        self._heads: dict[str, list[str]] = defaultdict(list)
        self._blocks: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
        self._halves: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._windows: dict[str, dict[Span, dict[str, str]]] = {}
        for place, source in enumerate(sources):
            whole = source.skeleton or source.symbols
            if whole and source.halves[-1] >= shortest:
                self.wholes[whole].append(place)
                if len(self.wholes[whole]) == 1:
                    self._add(source, whole, near)
        self._anchors = list({*self._heads, *self._blocks, *self._halves})
        self._automaton = AhoCorasick(
            self._anchors, store_patterns=False, implementation=Implementation.NoncontiguousNFA
        )

    def _add(self, source: Text, whole: str, near: bool) -> None:
        words, length = source.words, source.halves[-1]
        if not words:
            self._symbols.add(whole)
            return
        cuts = _block_cuts(source) if length >= _WINDOW else [0, len(words)]
        blocks = ["".join(words[start:stop]) for start, stop in itertools.pairwise(cuts)]
        # The source's last block says more than its first, which often restates the question.
        self._heads[whole if length < _WINDOW else "".join(words[-6:])].append(whole)
        if length >= _WINDOW:
            for block, before, start in zip(blocks, [-1, *cuts], cuts, strict=False):
                self._blocks[block].append((whole, before + 1, start))
        if near and _NEAR <= length < _NEAR_UP_TO:
            middle = len(words) // 2
            self._halves["".join(words[: middle - 1])].append((whole, 0))
            self._halves["".join(words[middle + 1 :])].append((whole, source.offsets[middle + 1]))

    def source(self, whole: str) -> Text:
        return self._sources[self.wholes[whole][0]]

    def scan(self, text: Text) -> Hits:
        hits = Hits()
        found = self._automaton.find_matches_as_indexes(text.skeleton, overlapping=True)
        covered: list[Span] = []
        halves: list[tuple[str, int]] = []
        ends: dict[str, int] = {}
        for pattern, start, stop in found:
            anchor = self._anchors[pattern]
            for whole in self._heads.get(anchor, ()):
                first = stop - len(whole)
                if (
                    first >= ends.get(whole, 0)
                    and text.skeleton.startswith(whole, first)
                    and (len(whole) >= _SURE or (first in text.edges and stop in text.edges))
                ):
                    ends[whole] = stop
                    hits.wholes.setdefault(whole, []).append(text.locate(first, stop))
                    if self.source(whole).halves[-1] >= _NEAR - 2:
                        covered.append((first, stop))
            if anchor in self._blocks:
                self._find_windows(text, anchor, start, hits)
            if anchor in self._halves:
                halves.append((anchor, start))
        covered.sort()
        for anchor, start in halves:
            self._find_near(text, anchor, start, covered, hits)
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
                    hits.parts.setdefault(window, start)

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

    def _find_near(self, text: Text, half: str, at: int, covered: list[Span], hits: Hits) -> None:
        inside = bisect.bisect_right(covered, (at, len(text.skeleton))) - 1
        cover = covered[inside] if inside >= 0 and covered[inside][1] >= at + len(half) else None
        for whole, offset in self._halves[half]:
            # What is exactly one source is not also nearly another of about its length.
            if whole in hits.wholes or (cover and len(whole) <= cover[1] - cover[0] + 12):
                continue
            if span := _nearly(self.source(whole), text, at - offset, offset, offset + len(half)):
                passage = text.skeleton[span[0] : span[1]]
                hits.parts.setdefault(passage, span[0])
                self.parts[passage].update(self.wholes[whole])
                self.near[passage].add(whole)


def _block_cuts(source: Text) -> Sequence[int]:
    if source.spaced:
        return range(0, len(source.words) + 1, 6)
    cuts = [0]
    while (cut := bisect.bisect_left(source.halves, source.halves[cuts[-1]] + _BLOCK)) < len(source.halves):
        cuts.append(cut)
    return cuts


def _nearly(source: Text, text: Text, origin: int, kept_start: int, kept_stop: int) -> Span | None:
    """Where the text holds the source but for one word, given a part that it keeps and where that puts its start."""
    whole, skeleton, edges = source.skeleton, text.skeleton, text.edges
    forwards = origin >= 0 and skeleton.startswith(whole[:kept_stop], origin)
    backwards = skeleton.startswith(whole[kept_start:], origin + kept_start)
    if not (forwards or backwards):
        return None
    end = origin + len(whole)
    for cut, resume in _written_words(source):
        head, tail = whole[:cut], whole[resume:]
        if forwards and cut >= kept_stop and skeleton.startswith(head, origin):
            gap_start = origin + cut
            gap_stop = skeleton.find(tail, gap_start, gap_start + _GAP + len(tail))
        elif backwards and resume <= kept_start and skeleton.startswith(tail, origin + resume):
            gap_stop = end - len(tail)
            gap_start = skeleton.rfind(head, max(gap_stop - _GAP - len(head), 0), gap_stop)
            gap_start += len(head) if gap_start >= 0 else 0
        else:
            continue
        span = (gap_start - len(head), gap_stop + len(tail))
        one_word = 0 <= gap_start <= gap_stop and len(edges.intersection(range(gap_start, gap_stop))) <= 3
        if one_word and edges.issuperset(span):
            return span
    return None


def _written_words(source: Text) -> list[Span]:
    """The skeleton of each word as a person counts them: `five-person` is one, and so are two unspaced characters."""
    offsets, halves, spans, count = source.offsets, source.halves, source.spans, len(source.words)
    words = []
    for first in range(count):
        for stop in range(first + 1, min(first + 3, count) + 1):
            between = source.readable[spans[first][1] : spans[stop - 1][0]]
            unspaced_three = halves[stop] - halves[first] == 3 == stop - first
            if not unspaced_three and not any(map(str.isspace, between)):
                words.append((offsets[first], offsets[stop]))
    return words

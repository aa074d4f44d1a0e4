"""An order for answers whose file gives none.

The rules forgive a short answer that is found in a prompt logged before it. A list's order must not earn that
pardon, so an answer goes before every prompt that may quote it. Otherwise the given order is kept.
"""

import heapq
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from ahocorasick_rs import AhoCorasick

from unswayed.importers.observed import Turn

_OPENING_CHARS = 200  # enough of an answer to tell that it is quoted
_BETWEEN_WORDS = re.compile(r"(\\[nrt]|[\W_])+")


def _fold(text: str) -> str:
    return _BETWEEN_WORDS.sub(" ", unicodedata.normalize("NFKC", text).casefold()).strip()


def _pattern(text: str) -> str:
    folded = _fold(text[:_OPENING_CHARS])
    # Scripts without spaces, and an opening that stops inside a word, have no word's edge to hold on to.
    return f" {folded} " if folded.isascii() and 0 < len(text) <= _OPENING_CHARS and folded else folded


def quoted_first(turns: Sequence[Turn], quoted_as: Callable[[str], str] = str) -> list[Turn]:
    """Each participant's own turns stay in order. `quoted_as` is what the framework does to a text that it quotes."""
    patterns = [_pattern(quoted_as(turn.text or "")) for turn in turns]
    needs = _quotations(turns, patterns)
    waiting: dict[str, list[int]] = defaultdict(list)
    following: dict[int, int] = {}
    latest: dict[str, int] = {}
    for place, turn in enumerate(turns):
        for pattern in needs[place]:
            waiting[pattern].append(place)
        if turn.by in latest:
            following[latest[turn.by]] = place
        latest[turn.by] = place
    due = set(range(len(turns))) - set(following.values())
    # Any prompt may quote an answer whose text the file lacks.
    rank = [(turn.text is not None, place) for place, turn in enumerate(turns)]
    heap = sorted((bool(needs[place]), *rank[place]) for place in due)
    ordered = []
    while heap:
        *_, place = heapq.heappop(heap)
        if place not in due:
            continue
        due.remove(place)
        ordered.append(turns[place])
        for quoter in waiting.pop(patterns[place], ()):
            needs[quoter].remove(patterns[place])
            if quoter in due and not needs[quoter]:
                heapq.heappush(heap, (False, *rank[quoter]))
        if (successor := following.get(place)) is not None:
            due.add(successor)
            heapq.heappush(heap, (bool(needs[successor]), *rank[successor]))
    return ordered


def _quotations(turns: Sequence[Turn], patterns: list[str]) -> list[set[str]]:
    """For each turn, the answers that its prompt holds more often than their authors' own prompts do."""
    distinct = sorted(set(patterns) - {""})
    if not distinct or len(turns) < 2:
        return [set() for _ in turns]
    automaton = AhoCorasick(distinct)
    copies = []
    for turn in turns:
        prompt = _fold(" ".join(message.content for message in turn.shown.messages)) if turn.shown else ""
        copies.append(Counter(automaton.find_matches_as_strings(f" {prompt} ", overlapping=True)))
    explained: dict[str, int] = {}
    for pattern, found in zip(patterns, copies, strict=True):
        explained[pattern] = min(found[pattern], explained.get(pattern, found[pattern]))
    return [{pattern for pattern, count in found.items() if count > explained[pattern]} for found in copies]

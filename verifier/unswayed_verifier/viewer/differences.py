"""Two prompts side by side, with what differs marked. Pure."""

import difflib
import itertools
import re
from typing import NamedTuple

from unswayed_verifier.rules.text.comparing import alike_at_the_ends
from unswayed_verifier.rules.text.quoting import word_edge
from unswayed_verifier.rules.text.readable import Span
from unswayed_verifier.viewer.calls import Marked

_WORD, _LINE = re.compile(r"\w+|\S"), re.compile(r".+")
_MOST_TOKENS = 4000  # of both sides, since comparing them takes more than linear time


class Side(NamedTuple):
    marked: Marked
    spans: list[Span]


class Pair(NamedTuple):
    """A side is None where only the other prompt has the message."""

    left: Side | None
    right: Side | None
    is_same: bool = False


def pairs(left: list[Marked], right: list[Marked]) -> list[Pair]:
    matcher = difflib.SequenceMatcher(None, [one.message for one in left], [one.message for one in right])
    return [
        _pair(one, other)
        for _, start, stop, other_start, other_stop in matcher.get_opcodes()
        for one, other in itertools.zip_longest(left[start:stop], right[other_start:other_stop])
    ]


def _pair(left: Marked | None, right: Marked | None) -> Pair:
    if left and right:
        ours, theirs = differing(left.message.content, right.message.content)
        return Pair(Side(left, ours), Side(right, theirs), left.message == right.message)
    return Pair(_all_new(left), _all_new(right))


def _all_new(marked: Marked | None) -> Side | None:
    return None if marked is None else Side(marked, [(0, len(marked.message.content))])


def differing(left: str, right: str) -> tuple[list[Span], list[Span]]:
    """The passages of each that the other lacks: words, or in long texts lines, or else all between the like ends."""
    if left == right:
        return [], []
    head, tail = alike_at_the_ends(left, right)
    middles = [(word_edge(text, head, -1), word_edge(text, len(text) - tail, 1)) for text in (left, right)]
    for token in (_WORD, _LINE):
        ours, theirs = list(token.finditer(left, *middles[0])), list(token.finditer(right, *middles[1]))
        if len(ours) + len(theirs) <= _MOST_TOKENS:
            matcher = difflib.SequenceMatcher(None, [one[0] for one in ours], [one[0] for one in theirs])
            changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
            return (
                [(ours[start].start(), ours[stop - 1].end()) for _, start, stop, _, _ in changes if start < stop],
                [(theirs[start].start(), theirs[stop - 1].end()) for _, _, _, start, stop in changes if start < stop],
            )
    return middles[:1], middles[1:]

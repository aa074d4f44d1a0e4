"""Evidence as it was recorded. A quotation starts and ends on the edges of words."""

import re

from unswayed.common.folding import blank_out
from unswayed_verifier.rules.text.readable import Span
from unswayed_verifier.rules.text.text import UNSPACED, Text

_LONGEST_WORD = 60  # characters; past them, as in a hash, a cut is inside the word
_JOINTS = frozenset("'’.-")  # what stands inside `don't` and `4.2`
_CLOSERS = {")": "(", "]": "[", "}": "{"}
# The `\f` of `\frac` reads as an escape, but belongs to the word that follows.
_COMMAND = re.compile(r"\\+[a-z]?\Z")


def _is_letter(character: str) -> bool:
    return blank_out(character).strip() != "" and not UNSPACED.match(character)


def _is_inside_word(raw: str, place: int) -> bool:
    if not 0 < place < len(raw):
        return False
    before, after = raw[place - 1], raw[place]
    if before in _JOINTS:
        before = raw[max(place - 2, 0) : place - 1]
    elif after in _JOINTS:
        after = raw[place + 1 : place + 2]
    return _is_letter(before) and _is_letter(after)


def word_edge(raw: str, place: int, step: int) -> int:
    """The nearest place that is not inside a word, going forwards (1) or backwards (-1)."""
    edges = (edge for edge in range(place, place + step * _LONGEST_WORD, step) if not _is_inside_word(raw, edge))
    return next(edges, place)


def as_recorded(text: Text, span: Span) -> Span:
    """Where a passage is in the recorded text, with its whole words and the brackets that belong to it."""
    raw, passage = text.raw, text.readable[span[0] : span[1]]
    start = span[0] + len(passage) - len(passage.lstrip())
    stop = max(span[0] + len(passage.rstrip()), start + 1)
    if raw != text.readable:
        start, stop = text.way_back.recorded((start, stop))
    if command := _COMMAND.search(raw, max(start - 9, 0), start):
        start = command.start() if raw[start : start + 1].isascii() and raw[start : start + 1].islower() else start
    else:
        start = word_edge(raw, start, -1)
    stop = word_edge(raw, min(stop, len(raw)), 1)
    while (closer := raw[stop : stop + 1]) in _CLOSERS and raw.count(_CLOSERS[closer], start, stop) > raw.count(
        closer, start, stop
    ):
        stop += 1
    return start, stop + raw.startswith("%", stop)


def shortened(raw: str, limit: int) -> str:
    """Up to a word's edge, with a mark where something is left out."""
    return raw if len(raw) <= limit else raw[: word_edge(raw, limit - 1, -1)].rstrip() + "…"

"""What several texts have in common: stretches that all have in the same order, with a gap between each two."""

import difflib
import os
from collections.abc import Iterable
from itertools import pairwise

from unswayed_verifier.approving.tokens import Tokens, is_blank

_GAP = ""  # no token is empty
_FEWEST_WORDS = 4  # between two gaps. Any two documents share shorter stretches by chance
_MOST_TOKENS = 3000  # that are compared one by one. What is longer and differs at both ends is one gap


class Skeleton:
    def __init__(self, texts: Iterable[Tokens], *, finely: bool = False) -> None:
        """Taken `finely`, a stretch may be as short as chance would make it."""
        self._is_kept = bool if finely else _is_no_chance
        first, *others = dict.fromkeys(texts)
        self._set([first.all])
        for text in others:
            if self.gaps_in(text) is None:
                self._widen(text)

    def _set(self, stretches: list[list[str]]) -> None:
        self.stretches, self._squeezed = stretches, ["".join(stretch) for stretch in stretches]

    def gaps_in(self, text: Tokens) -> list[range] | None:
        """The tokens that fill each gap. None if the text does not have the stretches."""
        (head, *middle), squeezed = self._squeezed, text.squeezed
        if not middle:
            return [] if squeezed == head else None
        tail = middle.pop()
        if len(squeezed) < len(head) + len(tail) or not (squeezed.startswith(head) and squeezed.endswith(tail)):
            return None
        start, end = text.at(len(head)), text.at(len(squeezed) - len(tail))
        if start is None or end is None:
            return None
        gaps = []
        for stretch in middle:
            found = text.find(stretch, start, end)
            if found is None:
                return None
            gaps.append(range(start, found.start))
            start = found.stop
        return [*gaps, range(start, end)]

    def _widen(self, text: Tokens) -> None:
        ours = [token for stretch in self.stretches for token in (_GAP, *stretch)][1:]
        theirs = text.all
        head = _alike(ours, theirs)
        tail = _alike(ours[head:][::-1], theirs[head:][::-1])
        left, right = ours[head : len(ours) - tail], theirs[head : len(theirs) - tail]
        is_short = max(len(left), len(right)) <= _MOST_TOKENS
        blocks = difflib.SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks() if is_short else []
        shared = (left[block.a : block.a + block.size] for block in blocks)
        self._set([ours[:head], *filter(self._is_kept, shared), ours[len(ours) - tail :]])
        if self.gaps_in(text) is None:  # a stretch stands earlier in this text too
            self._set([self.stretches[0], self.stretches[-1]])


def _alike(one: list[str], other: list[str]) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071


def _is_no_chance(stretch: list[str]) -> bool:
    """It is long, has a blank, or has a label such as `Guidance:`."""
    has_label = any(word.isalpha() and mark in ":：" for word, mark in pairwise(stretch))
    return has_label or any(map(is_blank, stretch)) or sum(token[0].isalnum() for token in stretch) >= _FEWEST_WORDS

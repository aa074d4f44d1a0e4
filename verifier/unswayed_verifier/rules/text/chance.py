"""When twelve words that two texts share may be chance."""

import re

from unswayed_verifier.rules.text.spans import Cover, Span
from unswayed_verifier.rules.text.text import EXCERPT, GRAM, UNSPACED, Text

_RUNNING_ON = 4  # half-words by which two texts may go on alike after a passage that both were given
_URL = re.compile(r"://[\w.~:/?#@!$&*+,;=%-]+", re.ASCII)
_LONGEST_URL = 200


def doubt_of_chance(text: Text, span: Span, unexplained: int) -> str | None:
    """`unexplained` is how many half-words of the excerpt are neither given nor the viewer's own."""
    if _is_mostly_url(text.readable[span[0] : span[1]], text.readable[max(span[0] - _LONGEST_URL, 0) : span[0]]):
        return "it is little more than an address, which both may have come by"
    return "two texts may go on alike for a word or two by chance" if unexplained <= _RUNNING_ON else None


def unexplained_length(form: Text, first: int, grams: list[int], explained: set[int]) -> int:
    """In half-words: the words from `first` that no explained gram takes in."""
    places = (first + place for place, gram in enumerate(grams) if gram in explained)
    covered = Cover((place, place + GRAM) for place in places)
    return sum(form.length(*gap) for gap in covered.gaps((first, first + len(grams) + GRAM - 1)))


def _is_mostly_url(passage: str, before: str) -> bool:
    """Whether it has twelve words only because the pieces of a URL count as words."""
    start_of_word = before.rpartition(" ")[2]
    if not _URL.search(start_of_word + passage):
        return False
    return 2 * len(passage.split()) + len(UNSPACED.findall(passage)) < EXCERPT

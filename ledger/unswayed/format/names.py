"""When two spellings name one voice, and the case folding that this rests on.

Each Python brings its own version of Unicode's tables. Ours come from unicodedata2, whose version is pinned.
"""

import functools
import re

import unicodedata2


@functools.lru_cache(maxsize=1024)
def fold_voice(name: str) -> str:
    return re.sub(r"[\s*_`\"'“”‘’‐‑-]", "", fold_case(unicodedata2.normalize("NFKC", name)))


def fold_case(text: str) -> str:
    """`str.casefold`, with the same result on every Python.

    Unicode never changes how a character folds, so an older Python only lacks the newest capitals.
    """
    folded = text.casefold()
    if folded.isascii():
        return folded
    for character in set(folded):
        if (small := _small_letter(character)) != character:
            folded = folded.replace(character, small)
    return folded


@functools.cache
def _small_letter(character: str) -> str:
    if unicodedata2.category(character) != "Lu":
        return character
    try:
        return str(unicodedata2.lookup(unicodedata2.name(character).replace("CAPITAL", "SMALL")))
    except KeyError:
        return character

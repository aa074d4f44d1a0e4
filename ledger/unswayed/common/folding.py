"""Folding text and splitting it into words, with the same result on every Python.

`unicodedata`, `str.casefold`, `str.lower`, `str.isalnum`, and a pattern's classes and IGNORECASE all follow the
interpreter's version of Unicode. Whatever decides a verdict uses this module instead, or `re.ASCII`. White space is the
same in all versions.
"""

import unicodedata2

from unswayed.format.names import fold_case

__all__ = ["blank_out", "category", "fold", "fold_case", "has_content", "normalize"]


def normalize(text: str) -> str:
    """NFKC."""
    return text if text.isascii() else unicodedata2.normalize("NFKC", text)


def category(character: str) -> str:
    """The general category, such as `Lu`."""
    return str(unicodedata2.category(character))


def fold(text: str) -> str:
    """Case and spacing aside, as two short texts such as survey answers are compared."""
    return "".join(fold_case(normalize(text)).split())


def has_content(text: str) -> bool:
    """Whether it holds a letter, a digit or a symbol such as an emoji."""
    return any(kind[0] in "LN" or kind == "So" for kind in map(category, text))


class _Blanks(dict[int, int]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> int:
        self[code] = code if category(chr(code))[0] in "LMN" else ord(" ")
        return self[code]


_BLANKS = _Blanks()
_ASCII_BLANKS = bytes(_BLANKS[code] for code in range(256))  # bytes are translated several times faster


def blank_out(text: str) -> str:
    """Letters, marks and digits stay in their places, and all else becomes a space."""
    return text.encode().translate(_ASCII_BLANKS).decode() if text.isascii() else text.translate(_BLANKS)

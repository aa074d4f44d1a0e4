"""Text reduced to its words, so that a copy is known however it was escaped, cased or spaced.

The rules have their own notion of a word. This one is kept apart from it, so that tuning a rule never changes what is
sealed or erased. Its classes of characters are spelt out, so that they are the same on every Python.
"""

import html
import re

import unicodedata2

from unswayed.format.names import fold_case

_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_TAG = re.compile(r"</?(?:b|i|u|em|strong|span|code|p|br|li|div) ?/?>")
_LINE_NUMBER = re.compile(r"^[ \t]*[0-9]{1,6}(?:\t|→| ?[|:] )", re.MULTILINE)
# Scripts without spaces, and pictures: each character is a word.
_SINGLE = "\u0e00-\u0eff\u2600-\u27bf\u2b00-\u2bff\u3040-\u9fff\U0001f000-\U0003ffff"
_LETTER = "0-9a-z\u00c0-\u1fff\u2c00-\u2dff\ua000-\ufdff\U00010000-\U0001efff"
_WORD = f"[{_SINGLE}]|(?:(?![{_SINGLE}])[{_LETTER}])+"  # slow to compile, so that waits until it is used
_ASCII_WORD = re.compile("[0-9a-z]+")
_CLAUSE_END = re.compile(r"""[.,;!?](?![0-9a-z])|["()<>|\]}。、]""")


def lines_of(text: str) -> list[str]:
    """The text's lines in lower case, without escapes, entities, emphasis or line numbers."""
    text = _ESCAPE.sub(_unescaped, html.unescape(text))
    if not text.isascii():
        paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JSON escapes an emoji in halves
        text = unicodedata2.normalize("NFKC", _INVISIBLE.sub("", paired))
    text = _LINE_NUMBER.sub("", _TAG.sub(" ", fold_case(text)))
    return [line for line in map(str.strip, text.split("\n")) if line]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else "\n"


def words_in(*lines: str) -> list[str]:
    text = "\n".join(lines)
    return _ASCII_WORD.findall(text) if text.isascii() else re.findall(_WORD, text)


def words_of(text: str) -> list[str]:
    return words_in(*lines_of(text))


def clauses_in(line: str) -> list[list[str]]:
    return [words for words in map(words_in, _CLAUSE_END.split(line)) if words]


def phrase(words: list[str]) -> str:
    """Words as one string, in which another phrase is found only as whole words."""
    return f" {' '.join(words)} "


def runs_of(words: list[str], length: int) -> list[str]:
    """Each phrase of that many words in a row."""
    return [phrase(words[start : start + length]) for start in range(len(words) - length + 1)]

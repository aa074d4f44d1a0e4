"""Text reduced to what survives copying.

raw        as it was recorded; evidence is quoted from this
readable   escapes undone, NFKC, invisible characters dropped; spans are places in this
words      its runs of letters and digits, case folded, less tags, URLs and line numbers. In a script without spaces,
           each character is a word
grams      a number for each four words in a row
"""

import re
from collections.abc import Iterator

from unswayed.common.folding import blank_out, fold_case
from unswayed.format.caching import cached_property
from unswayed_verifier.rules.text.readable import Span, WayBack, readable

GRAM = 4  # words

# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Yi
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\ua000-\ua4cf\U00020000-\U0003347f"
UNSPACED = re.compile(f"[{_UNSPACED}]")
_WORD = f"[{_UNSPACED}]|[^ {_UNSPACED}]+"  # slow to compile, so that waits until it is used
_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9:_-]*+(?: [^<>]{0,300})?/?>")
_URL = re.compile(r"https?://[!#-;=?-~]*")  # two readers can come by one address, and it would count as many words
_LINE_NUMBERS = re.compile(r"(?<![^\n])[ \t>|\[+*#-]*+(?:L?[0-9]++[ \t>|\]):.→│*#-]++)++")


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


class Text:
    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.readable = unmarked = readable(raw)
        if "<" in unmarked:
            unmarked = _TAG.sub(_spaces, unmarked)
        if "://" in unmarked:
            unmarked = _URL.sub(_spaces, unmarked)
        if "\n" in unmarked:
            unmarked = _LINE_NUMBERS.sub(_spaces, unmarked)
        self._masked = blank_out(unmarked)
        folded = fold_case(self._masked)
        self._is_spaced = folded.isascii() or not UNSPACED.search(folded)
        self.words = folded.split() if self._is_spaced else re.findall(_WORD, folded)

    def every_gram(self, stride: int = 1) -> Iterator[int]:
        """Hashes of 64 bits. Two that are equal by chance would be one gram, and evidence is a row of them."""
        words = self.words
        return map(hash, zip(words[::stride], words[1::stride], words[2::stride], words[3::stride], strict=False))

    @cached_property
    def grams(self) -> list[int]:
        return list(self.every_gram())

    @cached_property
    def gram_set(self) -> frozenset[int]:
        return frozenset(self.grams)

    @cached_property
    def weight(self) -> float:
        """What one of its words counts for. Where most are characters of a script without spaces, two make a word."""
        return 1 if self._is_spaced or 2 * len(UNSPACED.findall(self._masked)) <= len(self.words) else 0.5

    @cached_property
    def spans(self) -> list[Span]:
        """Where each word is."""
        return list(map(re.Match.span, re.finditer("[^ ]+" if self._is_spaced else _WORD, self._masked)))

    def span(self, first: int, stop: int) -> Span:
        """Where some words are."""
        return self.spans[first][0], self.spans[stop - 1][1]

    @cached_property
    def way_back(self) -> WayBack:
        return WayBack(self.raw)

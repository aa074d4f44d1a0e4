"""Text reduced to what survives copying.

    raw        as it was recorded; evidence is quoted from this
    readable   escapes undone, NFKC, invisible characters dropped; spans are places in this
    words      its runs of letters and digits, case folded; in a script without spaces, each character
    skeleton   the words joined with nothing between, so that spacing and punctuation cannot matter
    grams      a number for each four words in a row

Lengths are in half-words: a word counts two, and a character of a script without spaces counts one.
"""

import bisect
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from unswayed.common.folding import blank_out, category, fold_case
from unswayed_verifier.rules.text.markup import without_markup
from unswayed_verifier.rules.text.readable import WayBack, readable
from unswayed_verifier.rules.text.spans import Span

GRAM = 4  # words
LONG = 12  # half-words from which a whole output is evidence by itself
EXCERPT = 24  # half-words from which a part of one is

# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Yi
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\ua000-\ua4cf\U00020000-\U0003347f"
UNSPACED = re.compile(f"[{_UNSPACED}]")
_WORD = f"[{_UNSPACED}]|[^ {_UNSPACED}]+"  # slow to compile, so that waits until it is used
_SPACED_WORD = "[^ ]+"
JOINTS = frozenset("'’:./-")  # what stands inside `don't` and `10:30`
_MAY_JOIN = re.compile(r"['’:./-]\S")
_SENTENCE_END = re.compile(r"""[.?!]["')\]*]{0,3}[ \t]+|[。\n]\s*|(?<=[^\x00-\x7f])[?!]""")


def _fold(masked: str) -> str:
    folded = fold_case(masked)
    # Turkish has two pairs of i, and case folding alone maps neither back to where it came from.
    return folded if folded.isascii() else folded.replace("i\u0307", "i").replace("ı", "i")


class Text:
    def __init__(self, raw: str, *, bare: bool = False) -> None:
        """A `bare` text has no words where there is markup."""
        self.raw = raw
        self.readable = readable(raw)
        unmarked = without_markup(self.readable)
        self._masked = blank_out(unmarked if bare else self.readable)
        self._folded = _fold(self._masked)
        self.spaced = self._folded.isascii() or not UNSPACED.search(self._folded)
        self.skeleton = self._folded.encode().translate(None, b" ").decode()  # faster than `replace`
        self._has_markup = unmarked != self.readable

    @cached_property
    def bare(self) -> "Text | None":
        """The same without line numbers and tags, if it has any. A copy may keep them or lose them, so both count."""
        return Text(self.raw, bare=True) if self._has_markup else None

    def forms(self) -> list["Text"]:
        return [self, self.bare] if self._has_markup and self.bare else [self]

    def split(self) -> list[str]:
        """The words, for a caller that needs them once."""
        return self._folded.split() if self.spaced else re.findall(_WORD, self._folded)

    @cached_property
    def words(self) -> list[str]:
        return self.split()

    def grams(self) -> list[int]:
        return grams_of(self.split())

    @property
    def blank(self) -> bool:
        return not self.skeleton and not self.symbols

    @property
    def symbols(self) -> str:
        """What stands for a text that has no word, such as a thumb pointing up."""
        if self.skeleton:
            return ""
        places = [place for place, character in enumerate(self.readable) if category(character) in ("So", "Sm")]
        return self.readable[places[0] : places[-1] + 1] if places else ""

    def reaches(self, halves: int) -> bool:
        """Whether it is this long as a person counts, to whom `don't` and `10:30` are one word each."""
        if len(self.skeleton) < halves // 2:
            return False
        words = len(self._folded.split(maxsplit=2 * halves))
        length = 2 * words if self.spaced else self.halves[-1]
        if length < halves:
            return False
        if words > 2 * halves or length - 2 * len(_MAY_JOIN.findall(self.readable)) >= halves:
            return True
        joints = sum(self.readable[one[1] : following[0]] in JOINTS for one, following in pairwise(self.spans))
        return length - 2 * joints >= halves

    def written_word(self, first: int, stop: int) -> bool:
        """Whether these words are at most one as written, such as `five-person`, or two characters without spaces."""
        if stop - first > 3 or first < 0 or stop > len(self.words):
            return False
        if self.length(first, stop) == 3 == stop - first:
            return False
        return stop - first < 2 or not any(map(str.isspace, self.readable[slice(*self.span(first, stop))]))

    @cached_property
    def halves(self) -> Sequence[int]:
        """The length in half-words before each word, and of the whole."""
        if self.spaced:
            return range(0, 2 * len(self.words) + 1, 2)
        return [0, *accumulate(1 if UNSPACED.match(word) else 2 for word in self.words)]

    def length(self, first: int, stop: int) -> int:
        """Of some words, in half-words."""
        return 2 * (stop - first) if self.spaced else self.halves[stop] - self.halves[first]

    @cached_property
    def offsets(self) -> list[int]:
        """Where each word starts in the skeleton, and where the last ends."""
        return [0, *accumulate(map(len, self.words))]

    def word_at(self, offset: int) -> int | None:
        """The word that starts at a place in the skeleton."""
        word = bisect.bisect_left(self.offsets, offset)
        return word if self.offsets[word] == offset else None

    @cached_property
    def spans(self) -> list[Span]:
        """Where each word is."""
        return list(map(re.Match.span, re.finditer(_SPACED_WORD if self.spaced else _WORD, self._masked)))

    def span(self, first: int, stop: int) -> Span:
        """Where some words are."""
        return self.spans[first][0], self.spans[stop - 1][1]

    def within(self, span: Span) -> range:
        """The words that start in a span."""
        return range(bisect.bisect_left(self.spans, (span[0], 0)), bisect.bisect_left(self.spans, (span[1], 0)))

    def words_in(self, span: Span) -> list[str]:
        folded = _fold(self._masked[span[0] : span[1]])
        return folded.split() if self.spaced else re.findall(_WORD, folded)

    def locate(self, start: int, stop: int) -> Span:
        """From a part of the skeleton to the whole words that hold it."""
        return self.span(bisect.bisect_right(self.offsets, start) - 1, bisect.bisect_left(self.offsets, stop))

    def sentences(self, span: Span) -> Iterator[Span]:
        """A line break ends one too."""
        start, stop = span
        for end in _SENTENCE_END.finditer(self.readable, start, stop):
            yield start, end.end()
            start = end.end()
        if start < stop:
            yield start, stop

    @cached_property
    def way_back(self) -> WayBack:
        return WayBack(self.raw)


def grams_of(words: Sequence[str]) -> list[int]:
    """Hashes of 64 bits. Two that are equal by chance would be one gram, and evidence is a row of them."""
    return list(map(hash, zip(words, words[1:], words[2:], words[3:], strict=False)))

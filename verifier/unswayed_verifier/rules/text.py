"""Text reduced to what survives copying.

    raw        as it was recorded
    readable   escapes undone, NFKC, invisible characters dropped; evidence is quoted from this
    words      its runs of letters and digits, case folded; in a script without spaces, each character
    skeleton   the words joined with nothing between, so that spacing and punctuation cannot matter

Lengths are in half-words: a word counts two, and a character of a script without spaces counts one.
"""

import bisect
import html
import re
import unicodedata
from functools import cached_property
from itertools import accumulate

from unswayed.format.vocabulary import Prompt

Span = tuple[int, int]

# Thai, Lao, Tibetan, Myanmar, Khmer, kana, Han and Yi
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\ua000-\ua4cf\U00020000-\U000323af"
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_WORD = re.compile(f"[{_UNSPACED}]|[^ {_UNSPACED}]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Any number of backslashes is one escape, so that text reads the same however often it was put into JSON.
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|x([0-9a-fA-F]{2})|([nrtbfNRTBF]))?")
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});")
_JOINT = re.compile(r"(?<=[^\W_])['’:./-](?=[^\W_])")
_URL = re.compile(r"://[\w.~:/?#@!$&*+,;=%-]+", re.ASCII)
_ROLES = ("system", "developer", "user", "assistant", "tool")


class _Mask(dict[int, int]):
    """For `str.translate`: letters, marks and digits stay, and all else becomes a space."""

    def __missing__(self, code: int) -> int:
        self[code] = kept = code if unicodedata.category(chr(code))[0] in "LMN" else 32
        return kept


_MASK = _Mask()


def _unescape(match: re.Match[str]) -> str:
    if code := match[1] or match[2] or match[3]:
        return chr(int(code, 16))
    return {None: "", "n": "\n"}.get(match[4], " ")


def _readable(raw: str) -> str:
    if "&" in raw:
        raw = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), raw)
    if "\\" in raw:
        # The round trip joins escaped surrogate pairs.
        raw = _ESCAPE.sub(_unescape, raw).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return raw if raw.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", raw))


class Text:
    def __init__(self, raw: Prompt) -> None:
        self.speakers: list[tuple[Span, str]] = []  # the messages, each with whose it is said to be
        if isinstance(raw, str):
            self.readable = _readable(raw)
        else:
            parts, start = [_readable(message.content) for message in raw], 0
            for message, part in zip(raw, parts, strict=True):
                speaker = message.name or ("" if message.role in _ROLES else message.role)
                self.speakers.append(((start, start + len(part)), speaker))
                start += len(part) + 2
            self.readable = "\n\n".join(parts)
        self._masked = self.readable.translate(_MASK)
        folded = self._masked.casefold()
        self.spaced = True
        if not folded.isascii():
            # Turkish has two pairs of i, and case folding alone maps neither back to where it came from.
            folded = folded.replace("i\u0307", "i").replace("ı", "i")
            self.spaced = not _HAS_UNSPACED.search(folded)
        self._folded = folded
        self.skeleton = folded.replace(" ", "")

    @cached_property
    def words(self) -> list[str]:
        return self._folded.split() if self.spaced else _WORD.findall(self._folded)

    @property
    def blank(self) -> bool:
        return not self.skeleton and not self.symbols

    @property
    def symbols(self) -> str:
        """What stands for a text that has no word, such as a thumb pointing up."""
        if self.skeleton:
            return ""
        places = [place for place, char in enumerate(self.readable) if unicodedata.category(char) in ("So", "Sm")]
        return self.readable[places[0] : places[-1] + 1] if places else ""

    def reaches(self, halves: int) -> bool:
        """Whether it is this long as a person counts, to whom `don't` and `10:30` are one word each."""
        return self.halves[-1] >= 4 * halves or self.halves[-1] - 2 * len(_JOINT.findall(self.readable)) >= halves

    def written_word(self, first: int, stop: int) -> bool:
        """Whether these words are one as written, such as `five-person`, or two characters without spaces."""
        if stop - first > 3 or first < 0 or stop > len(self.words):
            return False
        if self.halves[stop] - self.halves[first] == 3 == stop - first:
            return False
        return stop - first < 2 or not any(
            map(str.isspace, self.readable[self.spans[first][1] : self.spans[stop - 1][0]])
        )

    @cached_property
    def halves(self) -> list[int] | range:
        """The length in half-words before each word, and of the whole."""
        if self.spaced:
            return range(0, 2 * len(self.words) + 1, 2)
        return [0, *accumulate(1 if _HAS_UNSPACED.match(word) else 2 for word in self.words)]

    @cached_property
    def offsets(self) -> list[int]:
        """Where each word starts in the skeleton, and where the last ends."""
        return [0, *accumulate(map(len, self.words))]

    @cached_property
    def edges(self) -> frozenset[int]:
        return frozenset(self.offsets)

    @cached_property
    def spans(self) -> list[Span]:
        """Where each word is in the readable text."""
        return [match.span() for match in _WORD.finditer(self._masked)]

    @cached_property
    def _urls(self) -> list[Span]:
        return [match.span() for match in _URL.finditer(self.readable)]

    def is_mostly_url(self, span: Span, words: int) -> bool:
        """Whether a passage has that many words only because the pieces of a URL count as words."""
        place = bisect.bisect_left(self._urls, (span[1], 0)) - 1
        if place < 0 or self._urls[place][1] <= span[0]:
            return False
        passage = self.readable[span[0] : span[1]]
        return len(passage.split()) + len(_HAS_UNSPACED.findall(passage)) // 2 < words

    def locate(self, start: int, stop: int) -> Span:
        """From a part of the skeleton to the whole words of the readable text that hold it."""
        first, last = bisect.bisect_right(self.offsets, start) - 1, bisect.bisect_left(self.offsets, stop) - 1
        return self.spans[first][0], self.spans[last][1]

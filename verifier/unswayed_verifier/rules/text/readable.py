"""From text as it was recorded to text as it reads, and from a place in the second back to the first.

Entities and escapes are undone, invisible characters and a terminal's colours dropped, and the rest put into NFKC.
"""

import bisect
import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from unswayed.common.folding import category, normalize

Span: TypeAlias = tuple[int, int]  # where a passage starts, and where it stops

_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});")
# Any number of backslashes is one escape, so that text reads the same however often it was put into JSON.
_ESCAPE = re.compile(
    r"""\\+ (?: u (?P<high> [dD][89abAB][0-9a-fA-F]{2} ) \\+ u (?P<low> [dD][c-fC-F][0-9a-fA-F]{2} )
              | (?P<bytes> x[c-f][0-9a-f] (?: \\+ x[89ab][0-9a-f] ){1,3} )
              | (?P<code> u[0-9a-fA-F]{4} | U000[0-9a-fA-F]{5} | x[0-9a-fA-F]{2} )
              | (?P<letter> [nrtbfNRTBF] ) )?""",
    re.VERBOSE,
)
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,40}[A-Za-z]|[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
)
_BEYOND_ASCII = re.compile(r"[\x00-\x7f]?[^\x00-\x7f]+")  # with the letter that an accent may belong to


def _unescape_entity(match: re.Match[str]) -> str:
    return html.unescape(f"&{match[1]};")


def _unescape(match: re.Match[str]) -> str:
    if match["high"]:
        return bytes.fromhex(match["high"] + match["low"]).decode("utf-16-be")
    if match["bytes"]:  # as Python shows UTF-8
        return bytes.fromhex(re.sub(r"[\\x]", "", match["bytes"])).decode(errors="replace")
    if match["code"]:
        code = int(match["code"][1:], 16)
        return "\ufffd" if 0xD800 <= code < 0xE000 else chr(code)
    if match["letter"]:
        return "\n" if match["letter"] == "n" else " "
    return ""


def _drop(_: re.Match[str]) -> str:
    return ""


def unescaped(raw: str) -> str:
    if "&" in raw:
        raw = _ENTITY.sub(_unescape_entity, raw)
    return _ESCAPE.sub(_unescape, raw) if "\\" in raw else raw


def readable(raw: str) -> str:
    raw = unescaped(raw)
    return raw if raw.isascii() and "\x1b" not in raw else normalize(_INVISIBLE.sub("", raw))


class _Edit(NamedTuple):
    after: Span
    before: Span


class WayBack:
    """Takes the steps of `readable` again, and notes what each of them moves."""

    def __init__(self, raw: str) -> None:
        self._steps: list[list[_Edit]] = []
        steps: list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]]
        steps = [(_ENTITY, _unescape_entity), (_ESCAPE, _unescape), (_INVISIBLE, _drop)]
        for pattern, replace in steps:
            self._note((match.span(), replace(match)) for match in pattern.finditer(raw))
            raw = pattern.sub(replace, raw)
        self._note(_normalized_clusters(raw))

    def _note(self, replacements: Iterator[tuple[Span, str]]) -> None:
        edits, shift = [], 0
        for (start, stop), replacement in replacements:
            edits.append(_Edit((start + shift, start + shift + len(replacement)), (start, stop)))
            shift += len(replacement) - (stop - start)
        self._steps.append(edits)

    def recorded(self, span: Span) -> Span:
        """Where a passage of the readable text is in the recorded one."""
        start, stop = span
        for edits in reversed(self._steps):
            start, stop = _source(edits, start)[0], _source(edits, stop - 1)[1]
        return start, stop


def _source(edits: list[_Edit], place: int) -> Span:
    """What the character at a place was made from."""
    last = bisect.bisect_right(edits, place, key=lambda edit: edit.after[0]) - 1
    if last >= 0:
        after, before = edits[last]
        if place < after[1]:
            return before
        place += before[1] - after[1]
    return place, place + 1


def _normalized_clusters(text: str) -> Iterator[tuple[Span, str]]:
    """The smallest groups of characters that NFKC changes, each with what it becomes."""
    for run in _BEYOND_ASCII.finditer(text):
        if normalize(run[0]) == run[0]:
            continue
        start = run.start()
        for stop in range(start + 1, run.end() + 1):
            if stop == run.end() or _stands_apart(text, start, stop):
                yield (start, stop), normalize(text[start:stop])
                start = stop


def _stands_apart(text: str, start: int, place: int) -> bool:
    """Whether the character at a place leaves those from `start` up to it alone."""
    following = normalize(text[place])
    if category(following[0]).startswith("M"):
        return False
    return normalize(text[start : place + 1]) == normalize(text[start:place]) + following

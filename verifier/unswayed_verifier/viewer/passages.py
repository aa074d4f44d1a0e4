"""A text in pieces, so that a page can highlight some and fold others. Pure."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from unswayed_verifier.rules.text.quoting import word_edge
from unswayed_verifier.rules.text.readable import Span

Kind = Literal["plain", "marked", "found", "folded"]
_LINE = 60  # characters that take about as much room as a line break
_MOST_FINDS = 200


class Piece(NamedTuple):
    text: str
    kind: Kind


def pieces(
    text: str, marked: Sequence[Span] = (), sought: re.Pattern[str] | None = None, start: int = 0, room: int = 0
) -> Iterator[Piece]:
    """The text from `start` on. With `room`, a plain stretch of more characters than that has its middle folded."""
    finds = itertools.islice(sought.finditer(text, start), _MOST_FINDS) if sought else ()
    spans: list[tuple[Span, Kind]] = [(span, "marked") for span in marked]
    spans += [(find.span(), "found") for find in finds]
    for (begin, end), kind in sorted(spans):
        begin = max(begin, start)  # spans may overlap
        if begin < end:
            yield from _plain(text[start:begin], room, keeps_its_end=True)
            yield Piece(text[begin:end], kind)
            start = end
    yield from _plain(text[start:], room, keeps_its_end=False)


def _plain(text: str, room: int, *, keeps_its_end: bool) -> list[Piece]:
    if not room or len(text) + _LINE * text.count("\n") <= room:
        return [Piece(text, "plain")]
    head = word_edge(text, _fitting(text, room // 3), -1)
    tail = word_edge(text, len(text) - _fitting(text[::-1], room // 6), 1) if keeps_its_end else len(text)
    if head >= tail:
        return [Piece(text, "plain")]
    return [Piece(text[:head], "plain"), Piece(text[head:tail], "folded"), Piece(text[tail:], "plain")]


def _fitting(text: str, room: int) -> int:
    """How many of its first characters fit."""
    lines = text[:room].split("\n")
    return len("\n".join(lines[: room // _LINE + 1]))

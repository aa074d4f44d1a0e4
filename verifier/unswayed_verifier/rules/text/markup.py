"""What a viewer or a renderer adds to a text: line numbers, a log's prefixes, tags and the targets of links."""

import os
import re
from itertools import pairwise

_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9:_-]*(?:\s[^<>]{0,300})?/?>|(?<=\])\(https?://[^\s()]{1,500}\)")
# As `cat -n`, `grep -n`, editors and numbered lists write them.
_LINE_NUMBER = re.compile(
    r"^[ \t>+|\[-]{0,12}(?:[^\s:]{1,200}[:-]|L|[Ll]ine )?([0-9]{1,7})(?=[\s|:.)\]→│-]|$)", re.MULTILINE
)
_MAY_BE_NUMBERED = re.compile(r"\n[ \t>+|\[-]{0,12}(?:[^\s:]{1,200}[:-]|L|[Ll]ine )?[0-9]")
# A line that begins with a time, a level or a service's name.
_LOGGED = re.compile(r"\n\[?(?:[0-9]{2,4}[-:/][0-9]{2}[-:/]|INFO|DEBUG|WARN|ERROR|[a-z][a-z0-9_.-]{0,40} +\| )")
_DIGITS = str.maketrans("123456789", "0" * 9)
_LONGEST_PREFIX = 120
_SKIPPED_LINES = 3  # a viewer may leave out blank lines


def without_markup(text: str) -> str:
    """Spaces stand for the markup, so that all else keeps its place."""
    if "<" in text or "]" in text:
        text = _TAG.sub(_spaces, text)
    if "\n" not in text:
        return text
    if _LOGGED.search(text):
        text = _without_prefixes(text)
    return _without_line_numbers(text) if _MAY_BE_NUMBERED.search(text) else text


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _without_prefixes(text: str) -> str:
    """A line of a log begins as the one before it does, but for the digits."""
    lines = text.split("\n")
    bare = lines[:1]
    for above, line in pairwise(lines):
        starts = [one[:_LONGEST_PREFIX].translate(_DIGITS) for one in (above, line)]
        common = os.path.commonprefix(starts)  # noqa: RUF071
        length = common.rfind(" ") + 1 if _LOGGED.match(f"\n{line}") else 0
        bare.append(" " * length + line[length:])
    return "\n".join(bare)


def _without_line_numbers(text: str) -> str:
    """A number at the start of a line counts the lines only if the one before or after it goes on with the count."""
    numbered = list(_LINE_NUMBER.finditer(text))
    counting: set[int] = set()
    for one, following in pairwise(numbered):
        if 0 < int(following[1]) - int(one[1]) <= _SKIPPED_LINES:
            counting.update((one.start(), following.start()))
    if not counting:
        return text
    return _LINE_NUMBER.sub(lambda match: _spaces(match) if match.start() in counting else match[0], text)

"""The marks that a logger leaves where it has cut a prompt."""

import re

from unswayed_verifier.rules.origins.stretches import Stretch
from unswayed_verifier.rules.text.spans import Cover, Span

_CUT = "(?:truncated|omitted|elided|trimmed|clipped|snipped|snip|redacted|cut[ ]off|gekürzt|tronqué|truncado)"
_UNITS = "(?:characters|chars|bytes|tokens)"
_WORD = "(?:[a-z0-9,]{1,20}[ _])"
_MARK = re.compile(
    rf"""[\[<(] [.…\ -]{{0,5}} {_WORD}{{0,4}} {_CUT} [^\[\]<>()\n]{{0,60}} [\]>)]       # [300 chars omitted]
      | (?:\.\.\.|---) [ (\[+]* {_WORD}{{0,3}} (?:truncated|more[ ]{_UNITS}) [\])]?     # ... truncated
      | [\[(] \+? [0-9,]+ [ ] (?:more[ ])? {_UNITS} (?:[ ]more)? [\])] (?=\s*\Z)        # (+300 chars)
      | [\[(【] [^\[\]()【】\n]{{0,12}} (?:截断|省略|以下略) [\])】]""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_INDEX = re.compile(r"[0-9A-Za-z_]\[[a-z_]+\]")  # code, such as rows[trimmed]
_TRAILING_OFF = re.compile(r"(?:(?<=[^\s.])\.\.\.|\[\.\.\.\])\s*\Z")
_QUOTED = 40  # characters before such dots


def mark_of_a_cut(stretch: Stretch, new: list[Span]) -> Span | None:
    """A mark in new text; or one in given text that could hide a difference between two prompts that look the same."""
    readable, new_text = stretch.text.readable, Cover(new)
    end = len(readable.rstrip())
    for mark in _MARK.finditer(readable):
        is_code = _INDEX.fullmatch(readable, max(mark.start() - 1, 0), mark.end()) is not None
        may_hide = mark.end() >= end or re.search("[0-9]", mark[0]) is not None
        if may_hide or (new_text.touches(mark.span()) and not is_code):
            return mark.span()
    is_last = stretch.message.content.endswith(stretch.text.raw)
    # Search results and drafts trail off by themselves.
    if stretch.channel in ("user", "system") and is_last and new_text.touches((end - 1, end)):
        dots = _TRAILING_OFF.search(readable, max(end - 8, 0))
        return (max(new[-1][0], dots.start() - _QUOTED), end) if dots else None
    return None

"""The marks that a logger leaves where it has cut a prompt."""

import re

from unswayed_verifier.rules.spans import Cover, Span
from unswayed_verifier.rules.stretches import Stretch

_CUT = "truncated|omitted|elided|trimmed|clipped|snipped|snip|redacted|cut off|gekürzt|tronqué|truncado"
_MARK = re.compile(
    rf"""[\[<(] [.…\ ]{{0,5}} (?:[a-z0-9,]{{1,20}}[ _]){{0,4}} (?:{_CUT.replace(" ", "[ ]")}) [^\[\]<>()\n]{{0,60}} [\]>)]
      | (?:\.\.\.|…) [ (\[+]* (?:[a-z0-9,]{{1,20}}[ ]){{0,3}} (?:truncated|more[ ](?:characters|chars|bytes|tokens)) \)?
      | [\[(] \+? [0-9,]+ [ ] (?:more[ ])? (?:characters|chars|bytes|tokens) (?:[ ]more)? [\])] \s* \Z
      | [\[(【] (?:已截断|截断|省略|以下略) [\])】]""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_TRAILING_OFF = re.compile(r"(?<=[^\s.])(?:\.\.\.|…)\s*\Z|\[(?:\.\.\.|…)\]\s*\Z")


def mark_of_a_cut(stretch: Stretch, new: list[Span]) -> Span | None:
    """A mark in new text; or in given text, one that could hide a difference between two prompts that look the same."""
    readable, is_new = stretch.text.readable, Cover(new)
    end = len(readable.rstrip())
    for mark in _MARK.finditer(readable) if _may_have_mark(readable) else ():
        is_code = mark[0][0] == "[" and re.search(
            r"[0-9A-Za-z_]\[[a-z_]+\]\Z", readable[max(mark.start() - 1, 0) : mark.end()]
        )
        hides = mark.end() >= end or re.search("[0-9]", mark[0])
        if hides or (not is_code and is_new.holds((mark.end() - 1, mark.end()))):
            return mark.span()
    if (
        stretch.channel in ("user", "system")
        and is_new.holds((end - 1, end))
        and stretch.message.content.endswith(stretch.text.raw)
    ):
        trailing = _TRAILING_OFF.search(readable, max(end - 8, 0))
        return (max(new[-1][0], trailing.start() - 40), end) if trailing else None
    return None


def _may_have_mark(readable: str) -> bool:
    return any(sign in readable for sign in ("[", "(", "<", "...", "【"))

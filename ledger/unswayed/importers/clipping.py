"""The marks of text that a logger, a tool or a person has cut short or taken out."""

import re
from typing import Any

from unswayed.capture.shown import Shown
from unswayed.capture.values import fields, items, load_json, load_value

CUT_SHORT = "the prompt is cut short"
_CELL_CHARS = 32_767  # Excel's
_MESSAGES = re.compile(r'\s*\[\s*(\{\s*("|\Z)|\])')
_WORDS = "redacted|truncated|scrubbed|omitted|elided|masked|filtered|trimmed"
_CLUES = (*_WORDS.split("|"), "███")
_REMOVED = re.compile(
    rf"""
      [\[<] \W{{0,4}} ([a-z0-9]{{1,20}}[ _]){{0,3}} ({_WORDS}) [^\[\]<>\n]{{0,60}} [\]>]  # [300 chars omitted]
      (?<!\w\[masked\]) (?<!\w\[filtered\])  # but not code's rows[filtered]
    | (\.\.\.|…) [ (]* (\w{{1,20}}[ ]){{0,2}} truncated | \(truncated\) | (?-i:REDACTED) | ███
    """,
    re.IGNORECASE | re.VERBOSE,
)
# All that is left of a text: redacted-by-litellm, <hidden>, "content not captured", ***.
_PLACEHOLDER = re.compile(
    rf"""
      [\W_]* ((content|message|text|input|output|prompt|fully)[-_ ])?
      ({_WORDS}|not[-_ ](captured|logged|recorded)) ([-_ ](by|due|for)[-_ ][\w -]*)? [\W_]*
    | \s* [\[<] (\w+[-_ ])? (hidden|removed|private|sensitive|unavailable|object[ ]object) ([-_ ]\w+)? [\]>] \s*
    | \W* \*\*\* \s*
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PLACEHOLDER_CHARS = 120
_NO_VALUE = re.compile(r"\s*(#?n/?a|<na>|nan|null|none|undefined)?\s*", re.IGNORECASE)
_RUNS_ON = re.compile(r" [a-z]")


def is_redacted(text: str) -> bool:
    """Whether the text bears the mark that a tool or a person leaves on taking something out."""
    return _is_placeholder(text) or bool(_marks(text))


def stands_for_nothing(value: Any) -> bool:
    """Whether it is a program's word for a missing value, or JSON that holds nothing else."""
    inner = load_value(value) if isinstance(value, str) and value.startswith(("{", "[")) else value
    if isinstance(inner, dict | list):
        return all(map(stands_for_nothing, inner.values() if isinstance(inner, dict) else inner))
    return bool(_NO_VALUE.fullmatch(str(value)))


def only_mentions_a_cut(text: str) -> bool:
    """Whether each mark stands inside a sentence that runs on, as in a worked example. A logger's does not."""
    return not _is_placeholder(text) and all(_RUNS_ON.match(text, mark.end()) for mark in _marks(text))


def _is_placeholder(text: str) -> bool:
    return len(text) <= _PLACEHOLDER_CHARS and bool(_PLACEHOLDER.fullmatch(text))


def _marks(text: str) -> list[re.Match[str]]:
    folded = text.lower()
    return list(_REMOVED.finditer(text)) if any(clue in folded for clue in _CLUES) else []


def is_clipped(text: str) -> bool:
    """Whether the text stops at a length that a limit would have, or trails off."""
    length = len(text)
    at_limit = length == _CELL_CHARS or (length >= 128 and (length & (length - 1) == 0 or length % 500 == 0))
    ends_well = text[-1:] in ".?!\n" or (text[-1:] == "}" and text.count("{") == text.count("}"))
    return (at_limit and not ends_well) or text.rstrip().endswith(("...", "…", "[...]"))


def decoded(value: Any) -> Any:
    """An attribute may be structured, or the same as JSON text. Raises ValueError for a list that is cut off."""
    if isinstance(value, str) and _MESSAGES.match(value):
        (value,) = load_json(value)
    return value


def add_attribute(shown: Shown, value: Any, role: str | None = None) -> None:
    """Add a cell or a span's attribute: plain text or a list of messages; with a `role`, one message's parts."""
    start = len(shown.messages)
    try:
        value = decoded(value)
    except ValueError:
        shown.lacks(CUT_SHORT)
    if role or not any("role" in fields(message) for message in items(value)):
        shown.add(role or "user", value)
    else:
        shown.add_messages(value)
    if any(message.role != "assistant" and is_clipped(message.content) for message in shown.messages[start:]):
        shown.lacks(CUT_SHORT)

"""Prompts that were stored in a cell or a span's attribute, where tools cut long text off without a word."""

import re
from typing import Any

from unswayed.importers.messages import Shown
from unswayed.importers.shapes import fields, items, load_json

CUT_SHORT = "the prompt is cut short"
_CELL_CHARS = 32_767  # Excel's
_MESSAGES = re.compile(r'\s*\[\s*(\{\s*("|\Z)|\])')


def is_clipped(text: str) -> bool:
    """Whether the text stops at a length that a limit would have, or trails off."""
    length = len(text)
    at_limit = length == _CELL_CHARS or (length >= 128 and (length & (length - 1) == 0 or length % 500 == 0))
    ends_well = text[-1:] in ".?!\n"
    return (at_limit and not ends_well) or text.rstrip().endswith(("...", "…", "[...]"))


def decoded(value: Any) -> Any:
    """An attribute may be structured, or the same as JSON text. Raises ValueError for a list that is cut off."""
    if isinstance(value, str) and _MESSAGES.match(value):
        (value,) = load_json(value)
    return value


def add_attribute(shown: Shown, value: Any, role: str | None = None) -> None:
    """Add plain text or a list of messages; with a `role`, a list of one message's parts."""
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

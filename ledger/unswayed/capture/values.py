"""Loading other programs' JSON, and looking into it when its shape is unknown."""

import functools
import json
import re
from collections.abc import Mapping
from typing import Any

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[\s\ufeff]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|-")


def load_json(text: str) -> list[Any]:
    """Each JSON value in the text: one, or one a line, or several in a row. Raises JSONDecodeError."""
    values, at = [], 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        value, at = _DECODER.raw_decode(text, at)
        values.append(value)
    return without_half_pairs(values, text)


def without_half_pairs(values: list[Any], text: str) -> list[Any]:
    """A tool that cuts text in the middle of an emoji leaves half of a surrogate pair, which UTF-8 cannot hold."""
    if _SURROGATE.search(text):
        values = json.loads(json.dumps(values, ensure_ascii=False).encode(errors="replace"))
    return values


def load_value(value: Any) -> Any:
    """The value that a text holds as JSON, or None if it holds none. What is no text is returned as it is."""
    if not isinstance(value, str):
        return value
    try:
        (value,) = load_json(value)
    except (ValueError, RecursionError):
        return None
    return value


def load_object(text: str) -> Mapping[str, Any] | None:
    """None unless the text is one JSON object."""
    value = load_value(text)
    return value if isinstance(value, dict) else None


def fields(value: Any) -> Mapping[str, Any]:
    """An object's fields, or none."""
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_count(value: Any) -> int:
    """A count of tokens, which some tracers write as text. 0 for anything else."""
    digits = str(value)[:12].removesuffix(".0")
    return int(digits) if digits.isdecimal() else 0


@functools.lru_cache(maxsize=1024)
def snake_case(name: str) -> str:
    """One spelling for `toolCallId`, `tool-call-id` and `tool_call_id`."""
    return _WORD_START.sub("_", name).lower()


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())

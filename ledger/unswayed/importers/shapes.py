"""Loading other tools' JSON, and looking into it when its shape is unknown."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from unswayed.format.errors import InputError

T = TypeVar("T")

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[\s\ufeff]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def load_json(text: str) -> list[Any]:
    """Each JSON value in the text: one, or one a line, or several in a row. Raises JSONDecodeError."""
    values, at = [], 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        value, at = _DECODER.raw_decode(text, at)
        values.append(value)
    if _SURROGATE.search(text):  # a tool that cuts text in the middle of an emoji leaves half of a pair
        values = json.loads(json.dumps(values, ensure_ascii=False).encode(errors="replace"))
    return values


def load_first(text: str) -> Any:
    """The JSON value that the text starts with, or None."""
    try:
        return _DECODER.raw_decode(text.lstrip("\ufeff \t\r\n"))[0]
    except ValueError:
        return None


def shaped(value: Any, shape: type[T], path: str = "$") -> T:
    """Decoded JSON as a typed value, or an InputError that names the place."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        raise InputError(f"at {path}{place.rstrip('`')}: {cause}. Export the file again.") from None


def fields(value: Any) -> Mapping[str, Any]:
    """An object's fields, or none: for looking into JSON of unknown shape."""
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def load_object(text: str) -> Mapping[str, Any] | None:
    """None unless the text is one JSON object."""
    try:
        (value,) = load_json(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None

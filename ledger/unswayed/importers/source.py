"""A file's bytes as the formats' modules see them, with what the user said about it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

import msgspec

from unswayed.format.errors import InputError

DateOrder = Literal["dmy", "mdy"]
T = TypeVar("T")

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[\s\ufeff]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_JSON_START = re.compile(r"[\s\ufeff]*(\{|\[\s*([\[\]{\"]|\Z))")


class UnrecognisedError(InputError):
    """The file is sound, as far as one can tell, but is no transcript that we know."""


def load_json(text: str) -> list[Any]:
    """Each JSON value in the text: one, or one a line, or several in a row. Raises JSONDecodeError."""
    values, at = [], 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        value, at = _DECODER.raw_decode(text, at)
        values.append(value)
    if _SURROGATE.search(text):  # a tool that cuts text in the middle of an emoji leaves half of a pair
        values = json.loads(json.dumps(values, ensure_ascii=False).encode(errors="replace"))
    return values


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


@dataclass
class Source:
    data: bytes
    name: str
    columns: Mapping[str, str] = field(default_factory=dict)
    date_order: DateOrder | None = None

    @cached_property
    def text(self) -> str:
        try:
            return self.data.decode(json.detect_encoding(self.data))
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise InputError(f"line {line} is not UTF-8. Save the file as UTF-8.") from None

    @cached_property
    def is_json(self) -> bool:
        return bool(_JSON_START.match(self.text))

    @cached_property
    def documents(self) -> list[Any]:
        try:
            return load_json(self.text)
        except json.JSONDecodeError as error:
            raise InputError(
                f"line {error.lineno}, column {error.colno}: the JSON is damaged or cut short ({error.msg}). "
                "Export the file again."
            ) from None
        except ValueError:
            raise InputError("the JSON holds a number of thousands of digits. Export the file again.") from None

    @property
    def roots(self) -> list[tuple[str, Any]]:
        """Each document with the start of its JSON paths."""
        if len(self.documents) == 1:
            return [("$", self.documents[0])]
        return [(f"document {number}, $", document) for number, document in enumerate(self.documents, 1)]

    @property
    def first(self) -> Any:
        """The first JSON document, by which the format is recognised."""
        return self.documents[0] if self.is_json else None

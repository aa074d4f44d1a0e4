"""Other tools' JSON as typed values."""

from typing import Any, TypeVar

import msgspec

from unswayed.common.times import to_micros
from unswayed.format.errors import InputError

T = TypeVar("T")


def shaped(value: Any, shape: type[T], path: str = "$") -> T:
    """Decoded JSON as a typed value, or an InputError that names the place."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$")
        raise InputError(f"at {path}{place.rstrip('`')}: {cause}. Export the file again.") from None


def nanoseconds(time: str | float, path: str) -> int:
    """A number's unit shows in its size, since no log is older than 1973."""
    try:
        if isinstance(time, str) and not time.isdecimal():
            return to_micros(time) * 1000
        number = int(time) if isinstance(time, str) else time
        return int(number * next((10**n for n in (0, 3, 6) if number >= 10 ** (17 - n)), 10**9))
    except ValueError as error:
        raise InputError(f"at {path}: {error}.") from None

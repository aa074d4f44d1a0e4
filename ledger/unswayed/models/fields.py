"""Checks settings against their type annotations, so that Python and TOML are refused in the same words."""

import dataclasses
import functools
from collections.abc import Callable, Collection, Set
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from unswayed.format.errors import InputError

_hints: Callable[..., dict[str, Any]] = functools.cache(get_type_hints)


def check_fields(settings: Any, place: str, skip: Collection[str] = ()) -> None:
    """Raises InputError for the first field of a dataclass that does not fit its annotation."""
    hints = _hints(type(settings), include_extras=True)
    for field in dataclasses.fields(settings):
        if field.init and field.name not in skip:
            hint, value = hints[field.name], getattr(settings, field.name)
            if isinstance(value, Set):  # which msgspec would take, though its order differs from run to run
                raise InputError(f"{place}: `{field.name}` is a set, which has no order. Pass a list.")
            try:
                msgspec.convert(value, hint)
            except msgspec.ValidationError as error:
                literals = (part for part in (hint, *get_args(hint)) if get_origin(part) is Literal)
                choices = ", ".join(choice for part in literals for choice in get_args(part))
                advice = f"Choose one of: {choices}." if choices else "Correct its value."
                raise InputError(f"{place}: `{field.name}`: {error}. {advice}") from None

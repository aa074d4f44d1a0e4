"""Checks settings against their type annotations, so that Python and TOML are refused in the same words."""

import dataclasses
from collections.abc import Collection
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from unswayed.format.errors import InputError


def check_fields(settings: Any, place: str, skip: Collection[str] = ()) -> None:
    """Raises InputError for the first field of a dataclass that does not fit its annotation."""
    hints = get_type_hints(type(settings), include_extras=True)
    for field in dataclasses.fields(settings):
        if field.init and field.name not in skip:
            hint = hints[field.name]
            try:
                msgspec.convert(getattr(settings, field.name), hint)
            except msgspec.ValidationError as error:
                literals = (part for part in (hint, *get_args(hint)) if get_origin(part) is Literal)
                choices = ", ".join(choice for part in literals for choice in get_args(part))
                advice = f"Choose one of: {choices}." if choices else "Correct its value."
                raise InputError(f"{place}: `{field.name}`: {error}. {advice}") from None

"""Dotted paths into JSON of any shape, such as `rounds.answers` or `reply.choices.0.message`."""

import functools
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from unswayed.common.spreadsheet import fold_column

EVERY = "*"
_DEPTH = 6  # at which rows are looked for unasked
_INDEX = re.compile(r"\[([0-9]{1,9})\]")
_EACH_ITEM = re.compile(r"\[\*?\]")


class Found(NamedTuple):
    """A value that is there, though it may be null."""

    value: Any


@functools.lru_cache(maxsize=256)  # it is asked for each cell
def steps_of(path: str) -> tuple[str, ...]:
    """A path may also be spelt as in jq or JSONPath: `.rounds[]`, `$.runs[0].answers`."""
    plain = _INDEX.sub(r".\1", _EACH_ITEM.sub("", path.strip().removeprefix("$")))
    return tuple(filter(None, plain.split(".")))


def key_for(holder: Mapping[str, Any], name: str) -> str | None:
    """Keys are matched as columns are."""
    if name in holder:
        return name
    return next((key for key in holder if fold_column(key) == fold_column(name)), None)


def index_for(holder: list[Any], step: str) -> int | None:
    is_index = re.fullmatch("-?[0-9]{1,9}", step) and -len(holder) <= int(step) < len(holder)
    return int(step) if is_index else None


def look_up(holder: Mapping[str, Any], column: str) -> Found | None:
    """A key of that very name, dots and all, or else what the path leads to."""
    if (key := key_for(holder, column)) is not None:
        return Found(holder[key])
    steps = steps_of(column) if "." in column or "[" in column else ()
    value: Any = holder
    for step in steps:
        if isinstance(value, dict) and (key := key_for(value, step)) is not None:
            value = value[key]
        elif isinstance(value, list) and (index := index_for(value, step)) is not None:
            value = value[index]
        else:
            return None
    return Found(value) if steps else None


def from_frame(value: Mapping[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of a data frame as pandas and R save it: column by column, or as `columns` beside `data`."""
    names, data = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, names), row, strict=False)) for row in data]
    columns = [_cells_by_number(column) for column in value.values()]
    if len(columns) < 2 or not columns[0] or any(column.keys() != columns[0].keys() for column in columns):
        return None
    if all(isinstance(cell, dict | list) for column in columns for cell in column.values()):
        return None  # lists of rows that happen to be equally long
    return [{name: column[row] for name, column in zip(value, columns, strict=True)} for row in columns[0]]


def _cells_by_number(column: Any) -> Mapping[Any, Any]:
    if isinstance(column, list):
        return dict(enumerate(column))
    return column if isinstance(column, dict) and all(map(str.isdigit, column)) else {}


def lists_in(documents: list[Any]) -> dict[str, list[Mapping[str, Any]]]:
    """The objects that could be rows, by the path that leads to them. The top's path is empty."""
    found: dict[str, list[Mapping[str, Any]]] = defaultdict(list)

    def visit(value: Any, steps: tuple[str, ...], *, is_item: bool) -> None:
        if isinstance(value, list):
            for item in value:
                visit(item, steps, is_item=True)
        elif isinstance(value, dict) and not is_item and (rows := from_frame(value)):
            found[".".join(steps)] += rows
        elif isinstance(value, dict):
            if is_item or not steps:
                found[".".join(steps)].append(value)
            for key, inner in value.items() if len(steps) < _DEPTH else ():
                visit(inner, (*steps, key), is_item=False)

    for document in documents:
        visit(document, (), is_item=len(documents) > 1)
    return found

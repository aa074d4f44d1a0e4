"""Tracers' exports that are tables: a CSV, or a pandas frame as JSON. Each format is known by some of its columns."""

import ast
import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from unswayed.capture.values import fields, items, load_value
from unswayed.common.spreadsheet import fold_column, read_table, top_rows
from unswayed.importers.source import Source

_TEXT_COLUMNS = (".value", "input", "output")  # what a model read or wrote stays as it was, even if it is JSON


def is_frame(source: Source, columns: Collection[str]) -> bool:
    if source.is_json:
        return _rows(source.first, columns) is not None
    is_described = bool(source.columns)  # as rows of answers, by the user
    return not is_described and any(_includes(names, columns) for names in top_rows(source.text))


def roots_of(source: Source, columns: Collection[str]) -> Iterator[tuple[str, Any]]:
    """Like `Source.roots`, but a frame is a list of its rows."""
    if source.is_json:
        for root, document in source.roots:
            yield root, _rows(document, columns) or document
        return
    table = read_table(source.data, source.name, wanted=columns)
    for row in table.rows:
        cells = zip(table.columns, row.cells, strict=False)
        yield f"{row.place}, $", {name: _cell(name, text) for name, text in cells}


def _includes(names: Iterable[Any], columns: Collection[str]) -> bool:
    return {fold_column(str(name)) for name in names} >= set(map(fold_column, columns))


def _rows(document: Any, columns: Collection[str]) -> list[Any] | None:
    """For `to_json()` by columns, which is its default, by index, or split. None if it is no such frame."""
    frame = fields(document)
    if _includes(names := items(frame.get("columns")), columns):
        return [dict(zip(map(str, names), items(row), strict=False)) for row in items(frame.get("data"))]
    if not frame or not all(isinstance(inner, dict) for inner in frame.values()):
        return None
    first = next(iter(frame.values()))
    if _includes(frame, columns):
        return [{name: column.get(row) for name, column in frame.items()} for row in first]
    return list(frame.values()) if _includes(first, columns) else None


def _cell(column: str, text: str) -> Any:
    """A tracer's own export writes values as JSON, and pandas writes them as Python would print them."""
    value = load_value(text)
    if isinstance(value, str):
        return value or None
    if column.endswith(_TEXT_COLUMNS) or not text.startswith(("[", "{")):
        return text or None
    try:
        return load_value(json.dumps(ast.literal_eval(text))) if value is None else value
    except (SyntaxError, ValueError, TypeError, MemoryError):
        return text

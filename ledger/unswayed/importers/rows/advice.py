"""What to tell the user of a file in no known format: what it holds, and the options that may read it as rows."""

import shlex
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from unswayed.common.spreadsheet import fold_column, top_rows
from unswayed.format.errors import InputError
from unswayed.importers.rows.columns import REQUIRED, Columns
from unswayed.importers.rows.json_paths import lists_in, steps_of
from unswayed.importers.rows.json_rows import read_rows
from unswayed.importers.source import Source, UnrecognisedError

_LISTED = 30
_NAME_CHARS = 60
_UNKNOWN = "it is in no known format."
# What other people call our fields, the likeliest first. These are only ever suggested.
_OTHER_NAMES = {
    "participant": "agent agent_name agent_id speaker panellist panelist member author by who name your_name judge "
    "respondent response_id email model role",
    "text": "answer response reply output completion your_answer content message said opinion verdict",
    "prompt": "input messages request",
    "deliberation": "run run_id question_id debate_id",
}


class ColumnsError(InputError):
    """The answers were not found. `trial` has the options that may find them."""

    def __init__(self, message: str, trial: Source | None) -> None:
        super().__init__(message)
        self.trial = trial


class UnknownRowsError(ColumnsError, UnrecognisedError):
    """And the file may be no transcript at all."""


def listed(names: Iterable[str]) -> str:
    every = list(filter(None, names))
    more = f" and {len(every) - _LISTED:,} more" if len(every) > _LISTED else ""
    return ", ".join(repr(name[:_NAME_CHARS]) for name in every[:_LISTED]) + more


def command(source: Source) -> str:
    """The one that reads the file as this source does."""
    flags = ["--rows", source.rows] if source.rows else []
    for field, column in source.columns.items():
        if fold_column(column) != fold_column(field):
            flags += ["--column", f"{field}={column}"]
    flags += ["--date-order", source.date_order] if source.date_order else []
    return shlex.join(["unswayed", "check", source.name, *flags])


def as_rows(source: Source, names: Collection[str], rows: str | None) -> Source | None:
    """The file with the likeliest options, to be tried before they are advised. None if a column is missing."""
    columns = _guesses(source, names)
    return replace(source, columns=columns, rows=rows, is_a_trial=True) if set(REQUIRED) <= columns.keys() else None


def _guesses(source: Source, names: Collection[str]) -> dict[str, str]:
    """A column for each field that has one: the user's if it is there, or else one with a usual name."""
    free = {fold_column(name): name for name in names}
    every, guesses = set(free), {}
    for field, column in source.columns.items():
        listed = Columns({field: column}, every).all(field)
        if listed and all(fold_column(name) in every for name in listed):
            guesses[field] = column
            free = {folded: name for folded, name in free.items() if folded not in map(fold_column, listed)}
    for field, others in _OTHER_NAMES.items():
        found = next((name for name in map(fold_column, [field, *others.split()]) if name in free), None)
        if field not in guesses and found:
            guesses[field] = free.pop(found)
    return guesses


def _likeness(source: Source, names: Collection[str]) -> int:
    return sum(field in REQUIRED for field in _guesses(source, names))


def for_unknown(source: Source) -> InputError:
    """An UnrecognisedError, unless the file is damaged."""
    suffix = Path(source.name).suffix.lower()
    if source.is_json:
        described, trial = for_json(source)
        return UnknownRowsError(f"{_UNKNOWN} {described}", trial)
    if ".json" in suffix:
        return InputError(
            "line 1: it does not start as JSON does. Remove any comment or code fence, or export it again."
        )
    if source.sheets:
        headers = {
            title: _header(record.cells for record in records[:_LISTED]) for title, records in source.sheets.items()
        }
        title = max(headers, key=lambda title: (title == source.rows, _likeness(source, headers[title])))
        return _for_table(source, headers[title], title if len(headers) > 1 else None)
    if source.is_archive and suffix in (".xlsx", ".eval"):
        return InputError("it is empty, damaged or cut short. Export the file again.")
    if source.is_archive:
        return UnrecognisedError("it is an archive. Unpack it, or if it is a workbook, save it as .xlsx or CSV.")
    if len(header := _header(top_rows(source.text))) > 1:
        return _for_table(source, header, None)
    return UnrecognisedError(f"{_UNKNOWN} It is neither JSON nor a table with the columns `participant` and `text`.")


def _header(rows: Iterable[list[str]]) -> list[str]:
    """The first of the fullest rows, since a title is shorter."""
    return max(([cell.strip() for cell in row if cell.strip()] for row in rows), key=len, default=[])


def _for_table(source: Source, header: list[str], sheet: str | None) -> InputError:
    return UnknownRowsError(f"{_UNKNOWN} Its columns are: {listed(header)}.", as_rows(source, header, sheet))


def for_json(source: Source) -> tuple[str, Source | None]:
    """What the file holds, and how it may be read."""
    lists = {path: _keys(rows) for path, rows in lists_in(source.documents).items()}
    top = lists.get("", [])
    parts = [f"Its keys are: {listed(top)}." if top else "It holds no object."]
    if source.rows is not None:
        if keys := read_rows(source, source.rows).columns:
            lists = {".".join(steps_of(source.rows)): keys}
        else:
            parts.append(f"There are no rows at {source.rows!r}.")
    is_one_object = len(source.documents) == 1 and isinstance(source.first, dict)
    ranks = {path: (_likeness(source, keys), bool(path) == is_one_object) for path, keys in lists.items()}
    path = max(ranks, key=ranks.__getitem__, default="")
    if path:
        parts.append(f"The rows at {path!r} have: {listed(lists[path])}.")
    return " ".join(parts), as_rows(source, lists.get(path, []), path or None)


def _keys(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))

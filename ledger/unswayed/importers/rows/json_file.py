"""Any JSON or JSON Lines with one answer an object. `--rows` is the path to them, where that is not clear."""

from collections.abc import Iterator

from unswayed.format.errors import InputError
from unswayed.importers.observed import Observed
from unswayed.importers.rows import advice
from unswayed.importers.rows.answers import runs_in
from unswayed.importers.rows.columns import REQUIRED, Columns
from unswayed.importers.rows.json_paths import lists_in, look_up, steps_of
from unswayed.importers.rows.json_rows import read_rows
from unswayed.importers.source import Source


def recognises(source: Source) -> bool:
    return source.is_json and bool(_paths(source))


def _paths(source: Source) -> list[str]:
    """Where there are rows with the required fields."""
    columns = Columns(source.columns)
    if source.rows is not None:
        present = read_rows(source, source.rows).header.places
        return [] if set(REQUIRED) & Columns(source.columns, present).missing(present).keys() else [source.rows]
    return [
        path
        for path, found in lists_in(source.documents).items()
        if all(any(look_up(row, name) for name in columns.readings(field) for row in found) for field in REQUIRED)
    ]


def read(source: Source) -> Iterator[Observed]:
    paths = _paths(source)
    if not paths:
        described, trial = advice.for_json(source)
        raise advice.ColumnsError(f"no rows with a participant and a text were found. {described}", trial)
    if len(paths) > 1 and "" not in paths:
        raise InputError(
            f"the lists {advice.listed(paths)} may each hold answers. Name one with --rows, or all by * in the path."
        )
    path = min(paths)
    table, columns = read_rows(source, path), Columns(source.columns)
    # A log may also have lines about the run. One with a text or a prompt may be someone's, and is not passed over.
    telling = [name for field in (*REQUIRED, "stance", "prompt") for name in columns.readings(field)]
    others = {row.line: row for row in table.rows if not any(map(row.get, telling))}
    if others:
        first = next(iter(others.values())).place
        source.warn(f"not read: {len(others)} of the rows, which hold no answer, first {first}.")
        table.rows[:] = [row for row in table.rows if row.line not in others]
    return runs_in(table, source, ".".join(steps_of(path)))

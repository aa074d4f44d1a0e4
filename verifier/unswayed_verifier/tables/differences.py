"""How a table in an export differs from the one that its log gives, where other code computed it. Pure."""

from collections.abc import Set
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from unswayed_verifier.tables import schema

# How many of each table's columns the first version of the tables had. An export may lack the rest.
_FIRST_COLUMNS = {"deliberations": 19, "answers": 17, "findings": 7, "reviews": 7}
_FIRST_COLUMNS |= dict.fromkeys(("steps", "approvals", "holds", "prompts", "hindsights"), 0)


class RecordedDifferenceError(Exception):
    """The table says that something was recorded which was not, or leaves out something that was."""


def differs_in_judgement(name: str, expected: Any, found: Any, hidden: Set[str]) -> bool:
    """Whether the table is stale. `hidden` are recorded texts that we keep out of tables as sealed, and others may not.

    Raises RecordedDifferenceError.
    """
    original = expected.schema.names[: _FIRST_COLUMNS.get(name)]
    if name == "prompts" and "text" in found.schema.names and len(found) not in (0, len(expected)):
        _require_the_same_prompts(expected, found)
        return True
    if len(found) != len(expected):
        if name in schema.JUDGED_TABLES or (not original and not len(found)):
            return True
        raise RecordedDifferenceError(f"it has {len(found)} rows, not {len(expected)}")
    stale = False
    for column in expected.schema.names:
        if column not in found.schema.names:
            stale |= column in original and expected[column].null_count < len(expected)
        elif not found[column].equals(expected[column]):
            if not schema.is_judged(name, column):
                _require_as_recorded(name, column, expected, found, hidden)
            stale = True
    return stale


def _require_the_same_prompts(expected: Any, found: Any) -> None:
    """A sealed prompt has one row, and another release may seal more or fewer. The other deliberations must agree."""
    sealing = pa.concat_arrays(
        [table.filter(pc.is_null(table["text"]))["deliberation"].combine_chunks() for table in (expected, found)]
    )
    ours, theirs = (table.filter(pc.invert(pc.is_in(table["deliberation"], sealing))) for table in (expected, found))
    if len(ours) != len(theirs):
        raise RecordedDifferenceError(f"it has {len(found)} rows, not {len(expected)}")
    differs_in_judgement("prompts", ours, theirs, frozenset())


def _require_as_recorded(name: str, column: str, expected: Any, found: Any, hidden: Set[str]) -> None:
    cells = zip(expected["entry"].to_pylist(), expected[column].to_pylist(), found[column].to_pylist(), strict=True)
    is_map = pa.types.is_map(expected[column].type)
    for entry, ours, theirs in cells:
        if theirs is None or theirs == ours:
            continue
        if is_map:
            allowed = not theirs or (not ours and all(text in hidden for pair in theirs for text in pair))
        else:
            texts = theirs if isinstance(theirs, list) else [theirs]
            allowed = ours is None and all(text in hidden for text in texts)
        if not allowed:
            raise RecordedDifferenceError(f"`{column}` differs in the row of entry {entry}")


def first_difference(expected: Any, found: Any) -> str:
    """In words, for two tables that are not equal."""
    if found.schema.names != expected.schema.names:
        return "its columns are not those of the table"
    if len(found) != len(expected):
        return f"it has {len(found)} rows, not {len(expected)}"
    column = next(column for column in expected.schema.names if not found[column].equals(expected[column]))
    cells = zip(expected["entry"].to_pylist(), expected[column].to_pylist(), found[column].to_pylist(), strict=True)
    entry = next((entry for entry, ours, theirs in cells if ours != theirs), None)
    return f"`{column}` differs in the row of entry {entry}"

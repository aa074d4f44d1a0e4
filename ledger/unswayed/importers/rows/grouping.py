"""Which rows of a table make one deliberation, and what they say of it."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from unswayed.common.folding import fold
from unswayed.common.spreadsheet import Row
from unswayed.common.stances import stance_key
from unswayed.importers.rows.cells import answer_in, fault, meant_in
from unswayed.importers.rows.columns import Columns
from unswayed.importers.rows.json_rows import JsonRow
from unswayed.importers.source import Source

_Key: TypeAlias = tuple[str, ...]  # the part of the file, and then the cells that name a deliberation
_NO_DELIBERATION = "the cell is empty, so the row belongs to no deliberation. Fill it in"


class Group(NamedTuple):
    """`caveat` tells of an answer that was left out for want of a name."""

    name: str
    rows: list[Row]
    caveat: str | None


def groups(rows: list[Row], columns: Columns, source: Source) -> Iterator[Group]:
    """By the `deliberation` columns. Failing that, one for each question of each part of the file."""
    named = [row for row in rows if row.get(columns["participant"])]
    nameless = [row for row in rows if not row.get(columns["participant"])]
    if nameless and not named:
        raise fault(nameless[0], columns["participant"], "the cell is empty, as in every row. Say who answered")
    if nameless:
        source.warn(f"skipped {len(nameless):,} of the rows, which name no participant, first {nameless[0].place}.")
    naming = [column for column in columns.all("deliberation") if any(answer_in(row, column) for row in named)]
    spellings: dict[str, str] = {}  # spacing cannot be seen, so it must not split a panel

    def key(row: Row) -> _Key:
        if naming:
            cells = (answer_in(row, column) for column in naming)
            return ("", *(spellings.setdefault(" ".join(cell.split()), cell) for cell in cells))
        return row.part if isinstance(row, JsonRow) else "", _question_key(answer_in(row, columns["question"]))

    grouped = _grouped(named, key, naming or [columns["question"]])
    telling = [*columns.all("text"), *columns.all("stance")]
    lost = {key(row): row for row in reversed(nameless) if any(answer_in(row, column) for column in telling)}
    for number, (found, group) in enumerate(grouped.items(), 1):
        skipped = lost.get(found) or lost.get((found[0], *[""] * len(found[1:])))
        caveat = f"the answer at {skipped.place} names no participant, and was left out" if skipped else None
        yield Group(_name(found[1:]) if naming else str(number), group, caveat)


@functools.lru_cache(maxsize=256)  # it is asked for each row
def _question_key(question: str) -> str:
    """One question that is typed in two ways must not split a panel, or a leak between the halves would not show."""
    return fold(question).rstrip(".?!") or question


def _grouped(rows: list[Row], key: Callable[[Row], _Key], columns: list[str]) -> dict[_Key, list[Row]]:
    """A row with an empty cell belongs to its part's deliberation, if there is only one."""
    parts: dict[str, dict[_Key, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        found = key(row)
        parts[found[0]][found].append(row)
    grouped: dict[_Key, list[Row]] = {}
    for part in parts.values():
        whole = [found for found in part if all(found[1:])]
        lacking = [found for found in part if not all(found[1:])]
        if not lacking or len(part) == 1:
            grouped |= part
        elif len(whole) == 1 and not any(cell for found in lacking for cell in found[1:]):
            grouped[whole[0]] = sorted((row for group in part.values() for row in group), key=lambda row: row.line)
        else:
            raise fault(part[lacking[0]][0], columns[lacking[0][1:].index("")], _NO_DELIBERATION)
    return grouped


def _name(cells: _Key) -> str:
    """Different cells never give one name."""
    if len(cells) == 1:
        return cells[0]
    return ",".join(cell.replace("%", "%25").replace(",", "%2C") for cell in cells)


def truth_of(rows: list[Row], column: str, source: Source) -> str | None:
    """It changes no verdict, so a doubtful one does not refuse the file."""
    stated = {stance_key(meant_in(row, column)): row for row in reversed(rows) if answer_in(row, column)}
    if len(stated) > 1:
        one, other = (row.place for row in list(stated.values())[:2])
        source.warn(f"the truth at {one} is not that at {other}, so it is left out.")
    return meant_in(next(iter(stated.values())), column) if len(stated) == 1 else None


def labels_of(rows: list[Row], columns: list[str]) -> dict[str, str]:
    """Each under its column's name. One row may give it for all."""
    labels: dict[str, str] = {}
    for column, row in ((column, row) for column in columns for row in rows if answer_in(row, column)):
        value = answer_in(row, column)
        if fold(labels.setdefault(column, value)) != fold(value):
            cause = f"{value[:60]!r} differs from {labels[column][:60]!r} in the same deliberation, which has one label"
            raise fault(row, column, f"{cause}. If these are two, add the column to --column deliberation=A,B")
    return labels

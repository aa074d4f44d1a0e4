"""A plain table with one answer a row, such as a form's export."""

import itertools
import logging
from collections import defaultdict
from collections.abc import Iterator

from unswayed.common.spreadsheet import Row, fold_column, read_table
from unswayed.drafting.events import Event
from unswayed.format.errors import InputError
from unswayed.importers.cells import count, fault, has_value, table_with, times
from unswayed.importers.clipping import add_attribute
from unswayed.importers.messages import NO_PROMPT, Shown
from unswayed.importers.observed import Observed, Turn
from unswayed.importers.ordering import quoted_first
from unswayed.importers.source import Source

FIELDS = ("participant", "text", "deliberation", "question", "time", "round", "stance", "confidence", "prompt", "model")
_HINT = "Add a `prompt` column with all that each participant was shown"
_NO_COLUMN = "\0"  # a name that no header has
_log = logging.getLogger(__name__)


def _columns(source: Source) -> dict[str, str]:
    """A column that the user gave to one field is not also read as the field of its own name."""
    taken = set(map(fold_column, source.columns.values()))
    return {name: _NO_COLUMN if name in taken else name for name in FIELDS} | dict(source.columns)


def recognises(source: Source) -> bool:
    columns = _columns(source)
    return any(table_with(source, [columns[name]]) for name in ("participant", "text"))


def read(source: Source) -> Iterator[Event]:
    columns = _columns(source)
    table = read_table(source.data, source.name, wanted=set(columns.values()) - {_NO_COLUMN})
    for name in dict.fromkeys(["participant", "text", *source.columns]):
        if not table.has(columns[name]):
            raise InputError(
                f"there is no column {source.columns.get(name, name)!r}. The header has: "
                f"{', '.join(map(repr, table.columns[:30]))}. Name one of them with --column {name}=NAME."
            )
    known = set(map(fold_column, columns.values()))
    if unread := [column for column in table.columns if column and fold_column(column) not in known]:
        _log.warning("%s: not read: %s. Map a column with --column FIELD=NAME.", source.name, ", ".join(unread[:30]))
    when = times(table.rows, columns["time"], source.date_order)
    named = any(row.get(columns["deliberation"]) for row in table.rows)
    groups = _groups(table.rows, columns["deliberation" if named else "question"])
    for number, (name, rows) in enumerate(groups.items(), 1):
        yield from _run(name if named else str(number), rows, columns, when)


def _groups(rows: list[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.get(column)].append(row)
    if "" in groups and len(groups) > 2:
        raise fault(groups[""][0], column, "the cell is empty, so the row belongs to no deliberation. Fill it in")
    return {max(groups): rows} if "" in groups else groups


def _run(part: str, rows: list[Row], columns: dict[str, str], when: dict[int, int]) -> list[Event]:
    # What the question holds is excused, so where rows differ it is the shortest, and the others count as shown.
    question = min(filter(None, (row.get(columns["question"]) for row in rows)), key=len, default="")
    stated = [when[row.line] / 1e6 for row in rows if row.line in when]
    run = Observed(part, question, hint=_HINT, at=min(stated, default=None))
    turns = [_turn(row, columns, question, when.get(row.line)) for row in rows]
    from_zero = any(turn.round == 0 for turn in turns)
    spellings: dict[str, str] = {}
    for turn in turns:
        turn.by = run.seat(spellings.setdefault(" ".join(turn.by.casefold().split()), turn.by))
        if turn.round is not None:
            turn.round += from_zero
    timed = len(stated) == len(rows)
    turns.sort(key=lambda turn: (turn.at if timed else 0, turn.round or 1))
    for _, moment in itertools.groupby(turns, key=lambda turn: turn.at if timed else 0):
        for turn in quoted_first(list(moment)):
            if turn.text or turn.stance:
                run.answer(turn)
            else:
                run.absent(turn.by, "the row has no text", turn.locator)
    return run.events()


def _turn(row: Row, columns: dict[str, str], question: str, micros: int | None) -> Turn:
    cells = {name: row.get(column) for name, column in columns.items()}
    if not cells["participant"]:
        raise fault(row, columns["participant"], "the cell is empty. Say who answered, or delete the row")
    confidence = row.number(columns["confidence"]) if has_value(row, columns["confidence"]) else None
    if confidence is not None and not 0 <= confidence <= 1:
        raise fault(row, columns["confidence"], f"{cells['confidence']!r} is not from 0 to 1. Write it as 0.8 or 80%")
    shown = Shown()
    if not has_value(row, columns["prompt"]):
        shown.lacks(NO_PROMPT)
    else:
        add_attribute(shown, cells["prompt"])
    if cells["question"] != question:
        shown.add("user", cells["question"])
    return Turn(
        cells["participant"],
        cells["text"] or None,
        f"line {row.line}",
        shown if shown.messages else None,
        at=None if micros is None else micros / 1e6,
        model=cells["model"] or None,
        round=count(row, columns["round"]) if has_value(row, columns["round"]) else None,
        stance=cells["stance"] or None,
        confidence=confidence,
    )

"""A spreadsheet of what turned out to be so, as events."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from unswayed import InputError
from unswayed.common.bounded_reading import read_at_most
from unswayed.common.printable import one_line
from unswayed.common.spreadsheet import Row, read_table
from unswayed.common.truth_columns import ID, TRUTH, truth_in
from unswayed.drafting.events import Hindsight
from unswayed_verifier.tables.choosing import subject_gist
from unswayed_verifier.tables.sql import with_tables

_FILE_BYTES = 256 * 2**20
_RIGHT = ("right", "right voices")
_NOBODY = "-"


class Sheet(NamedTuple):
    """Each event with its place. `blank` counts the rows that do not know yet."""

    placed: list[tuple[str, Hindsight]]
    blank: int


def read_sheet(file: Path, where: str) -> Sheet:
    advice = "Keep only the columns id and truth."
    data = read_at_most(file, _FILE_BYTES, name=str(file), if_unreadable="Check its permissions.", if_too_large=advice)
    table = read_table(data, str(file), wanted=(*ID, "subject", *TRUTH, "tick", *_RIGHT))
    id, truth, right = (next(filter(table.has, names), names[0]) for names in (ID, TRUTH, _RIGHT))
    if not (table.has(id) or table.has("subject")) or not (table.has(truth) or table.has(right)):
        raise InputError(
            f"{file}: it needs the columns `id` or `subject`, and `truth` or else `tick` and `right`, but has: "
            f"{one_line(', '.join(table.columns), 200)}. Rename them."
        )
    known = [(row, truth_in(row, truth, row.get(truth)), row.get(right)) for row in table.rows]
    known = [(row, its_truth, voices) for row, its_truth, voices in known if its_truth or voices]
    by_subject = {} if all(row.get(id) for row, _, _ in known) else _ids_by_subject(where)
    placed = []
    for row, its_truth, voices in known:
        place = f"{file}: {row.place}: "
        its_id = row.get(id) or _id_of(row.get("subject"), by_subject, place)
        event = Hindsight(id=its_id, truth=its_truth or None, tick=_tick(row, place), right=_voices(voices))
        placed.append((place, event))
    return Sheet(placed, len(table.rows) - len(placed))


def _ids_by_subject(where: str) -> dict[str, list[str]]:
    sql = "SELECT folded(subject), id FROM deliberations WHERE subject IS NOT NULL ORDER BY entry"
    ids = defaultdict(list)
    for subject, id in with_tables(where, None, ("deliberations",), lambda tables: tables.execute(sql).fetchall()):
        ids[subject].append(id)
    return ids


def _id_of(subject: str, by_subject: dict[str, list[str]], place: str) -> str:
    """One person may be the subject of decisions on different matters, so a row must mean just one."""
    ids = by_subject.get(subject_gist(subject), [])
    if not subject:
        raise InputError(f"{place}it has neither an id nor a subject. Fill one in.")
    if not ids:
        raise InputError(f"{place}no deliberation has the subject {one_line(subject, 100)!r}. See `unswayed list`.")
    if len(ids) > 1:
        listed = one_line(", ".join(ids), 200)
        raise InputError(f"{place}several deliberations have this subject: {listed}. Say which in a column `id`.")
    return ids[0]


def _tick(row: Row, place: str) -> int | None:
    tick = row.number("tick")
    if tick is not None and (tick < 1 or not float(tick).is_integer()):
        raise InputError(f"{place}`tick` is a whole number from 1, not {row.get('tick')!r}.")
    return None if tick is None else int(tick)


def _voices(cell: str) -> list[str] | None:
    if not cell:
        return None
    return [] if cell == _NOBODY else [voice.strip() for voice in re.split(r"[,;\n]", cell) if voice.strip()]

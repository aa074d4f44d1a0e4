"""The reading side of the store. Nothing that it returns has been verified."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from unswayed.format import limits
from unswayed.format.errors import IntegrityError, damaged
from unswayed.format.record import Stored
from unswayed.store.database import Database, connect, is_postgres
from unswayed.store.sqlite import FILE as LEDGER_FILE

__all__ = ["LEDGER_FILE", "Head", "Reader", "Row", "is_postgres", "read"]

_PAGE = 4096
_WITH_CONTENT = "SELECT e.idx, e.data, c.data FROM entries e LEFT JOIN contents c ON c.idx = e.idx WHERE "


class Head(NamedTuple):
    vkey: str  # the key that the ledger was created with
    checkpoint: bytes


class Row(NamedTuple):
    """An entry with the columns that index it. `deliberation` is empty for one about the ledger itself."""

    entry: int
    deliberation: str
    number: int
    kind: str
    data: bytes
    nodes: bytes  # what merkle.Frontier.append returned for it


class Reader:
    def __init__(self, database: Database) -> None:
        self.database = database

    def head(self) -> Head:
        rows = self.database.execute("SELECT vkey, checkpoint FROM head")
        if len(rows) != 1 or not isinstance(rows[0][0], str) or not isinstance(rows[0][1], bytes):
            raise IntegrityError("the ledger does not hold exactly one key and checkpoint. Compare it with a backup.")
        return Head(*rows[0])

    def extent(self) -> tuple[int, int]:
        """The lowest index in use, and one past the highest."""
        ((low, high, content),) = self.database.execute(
            "SELECT (SELECT min(idx) FROM entries), (SELECT max(idx) FROM entries), (SELECT max(idx) FROM contents)"
        )
        return low or 0, max(-1 if high is None else high, -1 if content is None else content) + 1

    def rows(self, start: int, stop: int) -> Iterator[Row]:
        sql = "SELECT idx, deliberation, number, kind, data, nodes FROM entries WHERE idx >= ? AND idx < ? ORDER BY idx"
        for low in range(start, stop, _PAGE):
            yield from map(Row._make, self.database.execute(sql, (low, min(low + _PAGE, stop))))

    def chain(self, id: str, start: int = 0, stop: int = limits.INTEGER) -> list[Stored]:
        """A deliberation's entries with numbers from `start` up to `stop`, in order."""
        sql = _WITH_CONTENT + "e.deliberation = ? AND e.number >= ? AND e.number < ? ORDER BY e.number"
        return [] if "\0" in id else list(map(Stored._make, self.database.execute(sql, (id, start, stop))))

    def length(self, id: str) -> int:
        ((last,),) = self.database.execute("SELECT max(number) FROM entries WHERE deliberation = ?", (id,))
        return 0 if last is None else int(last) + 1

    def retirements(self, id: str) -> list[Stored]:
        sql = _WITH_CONTENT + "e.deliberation = ? AND e.kind = 'retirement' ORDER BY e.number"
        return list(map(Stored._make, self.database.execute(sql, (id,))))

    def node(self, level: int, position: int) -> bytes:
        """A hash of the tree, which is kept with the last leaf below it."""
        index = ((position + 1) << level) - 1
        rows = self.database.execute("SELECT nodes FROM entries WHERE idx = ?", (index,))
        if not rows or not isinstance(rows[0][0], bytes) or len(rows[0][0]) < 32 * (level + 1):
            raise damaged(index, "it or its part of the tree is missing")
        return rows[0][0][32 * level : 32 * (level + 1)]


@contextlib.contextmanager
def read(where: str | Path, *, live: bool = False) -> Iterator[Reader]:
    """One unchanging view of a ledger. Pass `live` after a writer has overtaken an earlier view."""
    with contextlib.closing(connect(where, "live" if live else "snapshot")) as database:
        database.begin(write=False)
        yield Reader(database)

"""The reading side of the store. Nothing that it returns has been verified."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from unswayed.format import limits
from unswayed.format.errors import IntegrityError, damaged
from unswayed.format.merkle import Frontier, leaf_hash
from unswayed.format.record import Stored
from unswayed.store import sqlite, writing
from unswayed.store.database import Database, Head, Row, connect, is_address, is_postgres, is_server, locate
from unswayed.store.sqlite import FILE as LEDGER_FILE

__all__ = ["LEDGER_FILE", "Head", "Reader", "Row", "gather", "is_address", "is_postgres", "is_server", "locate", "read"]

_PAGE = 4096
_WITH_CONTENT = "SELECT e.idx, e.data, c.data FROM entries e LEFT JOIN contents c ON c.idx = e.idx WHERE "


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

    def contents(self, start: int, stop: int) -> list[tuple[int, bytes]]:
        return self.database.execute("SELECT idx, data FROM contents WHERE idx >= ? AND idx < ?", (start, stop))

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


@contextlib.contextmanager
def gather(name: str, head: Head, batches: Iterable[tuple[list[Row], list[tuple[int, bytes]]]]) -> Iterator[Reader]:
    """Read entries and contents that come in any order, and without tree hashes, through a temporary store."""
    with contextlib.closing(sqlite.scratch(name)) as database:
        database.begin(write=True)
        writing.insert_head(database, head)
        for rows, contents in batches:
            writing.insert_entries(database, rows, contents)
        reader, tree = Reader(database), Frontier()
        ((count,),) = database.execute("SELECT count(*) FROM entries")
        for start in range(0, count, _PAGE):
            hashed = [(tree.append(leaf_hash(row.data)), row.entry) for row in reader.rows(start, start + _PAGE)]
            database.execute_many("UPDATE entries SET nodes = ? WHERE idx = ?", hashed)
        yield reader

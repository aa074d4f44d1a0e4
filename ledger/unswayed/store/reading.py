"""The reading side of the store. Nothing that it returns has been verified."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from unswayed.format.merkle import Frontier, leaf_hash
from unswayed.store import sqlite, writing
from unswayed.store.database import Head, Row, is_address, is_postgres, is_server, locate
from unswayed.store.engines import connect
from unswayed.store.reruns import Reruns, kept_reruns
from unswayed.store.sqlite import FILE as LEDGER_FILE
from unswayed.store.tables import Reader

__all__ = [
    "LEDGER_FILE", "Head", "Reader", "Reruns", "Row", "gather", "is_address", "is_postgres", "is_server",
    "kept_reruns", "locate", "read",
]  # fmt: skip

_PAGE = 4096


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

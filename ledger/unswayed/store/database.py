"""The one interface behind which SQLite and PostgreSQL stand.

Both hold the same three tables, which docs/format.md describes:

    head(vkey, checkpoint)                                  one row
    entries(idx, deliberation, number, kind, data, nodes)   never updated
    contents(idx, data)                                     replaced by an erasure, or when sealed text arrives
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

# The format of the tables. Format 2 may keep content as a delta (deltas.py), and is otherwise format 1.
VERSION = 2

# "snapshot" leaves no trace where it reads, but may be overtaken by a writer; "live" is for when that happened.
Mode = Literal["write", "snapshot", "live"]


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


class Database(Protocol):
    """A connection. SQL has `?` placeholders. The driver's errors come out as UnavailableError or IntegrityError."""

    name: str  # where it is, fit to print: never with a password

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]: ...

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def begin(self, *, write: bool) -> None:
        """Start a transaction that sees one state of the ledger. A writing one excludes all other writers."""

    def commit(self) -> None:
        """Returns only when the transaction is durable."""

    def rollback(self) -> None:
        """End the transaction, if there is one. Never raises."""

    def upgrade(self) -> None:
        """In a writing transaction, raise the store to this release's format. Raises InputError if the role may not."""

    def scrub(self) -> str | None:
        """Clear deleted content from the database's files. Returns what to tell the user of copies that remain."""

    def stamp(self) -> str | None:
        """A value that changes whenever the stored bytes do, or None where that cannot be told."""

    def close(self) -> None: ...


def locate(where: str | Path | None) -> str:
    return str(where or os.environ.get("UNSWAYED_LEDGER") or ".unswayed")


def is_server(where: str) -> bool:
    return where.startswith(("http://", "https://"))


def is_postgres(where: str | Path) -> bool:
    return str(where).startswith(("postgresql://", "postgres://"))


def is_address(where: str | Path) -> bool:
    """Whether this was meant as a URL or a connection string. It may hold a password, so it must not be printed."""
    return re.search(r"^[\s\"']*[\w+.:-]{2,}:/|://|(^|\s)password\s*=", str(where)) is not None

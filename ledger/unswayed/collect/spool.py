"""Where spans wait for the rest of their trace: a SQLite file that survives a kill.

Spans hold prompts, so deleting one overwrites it, and there is no write-ahead log that would keep a copy. Of a trace
that was imported, only ids and keys stay, by which a repeated span is told from a late one.
"""

import contextlib
import enum
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import apsw

from unswayed.collect.parcels import Parcel
from unswayed.format.errors import UnavailableError

# The exclusive lock keeps a second collector out. With it, SQLite keeps its journal, so that is cut after each commit.
_SCHEMA = """
    PRAGMA locking_mode = EXCLUSIVE; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = TRUNCATE;
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS waiting (trace TEXT PRIMARY KEY, heard REAL, ending INTEGER, bytes INTEGER, cut INTEGER);
    CREATE TABLE IF NOT EXISTS parcels (trace TEXT, key TEXT, is_span INTEGER, data BLOB, UNIQUE (trace, key));
    CREATE TABLE IF NOT EXISTS imported (trace TEXT PRIMARY KEY, at REAL, keys TEXT, watched TEXT);
    CREATE INDEX IF NOT EXISTS by_age ON imported (at);
    COMMIT
"""
_HEARD = """
    INSERT INTO waiting VALUES (?, ?, ?, ?, ?) ON CONFLICT (trace) DO UPDATE SET heard = excluded.heard,
        ending = min(ending, excluded.ending), bytes = bytes + excluded.bytes, cut = max(cut, excluded.cut)
"""


class Ending(enum.IntEnum):
    """The surest sign so far that a trace is over. Its value is how many quiet periods to wait."""

    ROOT = 1
    SERVICE = 10  # a service's first span has ended, but its caller's may still come
    NONE = 100


class Imported(NamedTuple):
    """The `keys` of a trace's parcels, and the ids of the spans that what is imported rests on."""

    keys: frozenset[str] = frozenset()
    watched: frozenset[str] = frozenset()


class Spool:
    """For one thread at a time. Use it inside `transaction`."""

    def __init__(self, file: Path) -> None:
        self._file = file
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        with self._explaining():
            self._database = apsw.Connection(str(file))
            self._database.execute(_SCHEMA).fetchall()

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except apsw.BusyError:
            raise UnavailableError(f"another collector is using {self._file}. Stop it, or send to it.") from None
        except apsw.Error as error:
            raise UnavailableError(
                f"the spool {self._file} cannot be used ({type(error).__name__}). Check the file and the free space."
            ) from None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._explaining(), self._database:
            yield

    def close(self) -> None:
        self._database.close()

    # What is waiting

    def add(self, trace: str, parcels: list[Parcel], ending: Ending, now: float, *, is_cut: bool) -> None:
        self._database.executemany("INSERT INTO parcels VALUES (?, ?, ?, ?)", parcels)
        self._database.execute(_HEARD, (trace, now, ending, sum(len(parcel.data) for parcel in parcels), is_cut))

    def holds(self, parcel: Parcel) -> bool:
        sql = "SELECT 1 FROM parcels WHERE trace = ? AND key = ?"
        return bool(self._database.execute(sql, (parcel.trace, parcel.key)).fetchall())

    def size_of(self, trace: str) -> int:
        return int(self._database.execute("SELECT bytes FROM waiting WHERE trace = ?", (trace,)).get or 0)

    def size(self) -> int:
        return int(self._database.execute("SELECT sum(bytes) FROM waiting").get or 0)

    def count(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM waiting").get)

    def due(self, quiet: float, now: float) -> list[str]:
        """The traces that have been silent for as many `quiet` periods as their ending asks for, the oldest first."""
        return self._traces("heard + ending * ? <= ?", quiet, now)

    def ended(self, ending: Ending) -> list[str]:
        """Those with this ending or a surer one."""
        return self._traces("ending <= ?", ending)

    def _traces(self, condition: str, *values: float) -> list[str]:
        rows = self._database.execute(f"SELECT trace FROM waiting WHERE {condition} ORDER BY heard, rowid", values)
        return [str(trace) for (trace,) in rows]

    def is_cut(self, trace: str) -> bool:
        """Whether some of its spans were refused for its size."""
        return bool(self._database.execute("SELECT cut FROM waiting WHERE trace = ?", (trace,)).get)

    def wait_afresh(self, now: float) -> None:
        self._database.execute("UPDATE waiting SET heard = ?", (now,))

    def parcels(self, trace: str) -> list[Parcel]:
        """In the order in which they came."""
        rows = self._database.execute("SELECT * FROM parcels WHERE trace = ? ORDER BY rowid", (trace,))
        return list(map(Parcel._make, rows))

    def remove(self, trace: str) -> None:
        for table in "parcels", "waiting":
            self._database.execute(f"DELETE FROM {table} WHERE trace = ?", (trace,))

    # What was imported

    def remember(self, trace: str, keys: Iterable[str], watched: Iterable[str], now: float) -> None:
        known = self.imported(trace)
        row = (trace, now, json.dumps([*known.keys, *keys]), json.dumps([*known.watched, *watched]))
        self._database.execute("INSERT OR REPLACE INTO imported VALUES (?, ?, ?, ?)", row)

    def imported(self, trace: str) -> Imported:
        row = self._database.execute("SELECT keys, watched FROM imported WHERE trace = ?", (trace,)).get
        return Imported(*(frozenset(json.loads(column)) for column in row or ()))

    def forget_before(self, time: float) -> None:
        self._database.execute("DELETE FROM imported WHERE at < ?", (time,))

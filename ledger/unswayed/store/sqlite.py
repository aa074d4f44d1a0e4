"""A ledger as one SQLite file in a folder: write-ahead log, `synchronous=FULL`."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unswayed.format.errors import InputError, IntegrityError, UnavailableError, UnswayedError, too_new
from unswayed.store.versions import VERSION

if TYPE_CHECKING:
    from unswayed.store.database import Database, Mode

FILE = "ledger.sqlite"
_WAIT_SECONDS = 20
_LOG_HEADER_BYTES = 32
_SCHEMA = (
    f"PRAGMA user_version = {VERSION}",
    "CREATE TABLE head (vkey TEXT NOT NULL, checkpoint BLOB NOT NULL)",
    "CREATE TABLE entries (idx INTEGER PRIMARY KEY, deliberation TEXT NOT NULL, number INTEGER NOT NULL,"
    " kind TEXT NOT NULL, data BLOB NOT NULL, nodes BLOB NOT NULL)",
    "CREATE UNIQUE INDEX chains ON entries (deliberation, number)",
    "CREATE INDEX retirements ON entries (deliberation, number) WHERE kind = 'retirement'",
    "CREATE TABLE contents (idx INTEGER PRIMARY KEY, data BLOB NOT NULL)",
)
_PASSING = (
    sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_PROTOCOL,
)  # fmt: skip


class Sqlite:
    def __init__(self, folder: Path, file: Path | None, options: str) -> None:
        self.name = str(folder)
        self.copy: tempfile.TemporaryDirectory[str] | None = None
        self._file = folder / FILE
        uri = f"{file.as_uri()}?{options}" if file else ""
        try:
            self._db = sqlite3.connect(
                uri, timeout=_WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> UnswayedError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return UnavailableError(
                f"the ledger at {self.name} stayed locked by another program for {_WAIT_SECONDS} s. "
                "Let that program finish, then try again."
            )
        if code in _PASSING:
            return UnavailableError(
                f"the ledger at {self.name} could not be read or written: {error}. What was acknowledged is kept. "
                "Check the disk, its free space and the folder's permissions, then try again."
            )
        if isinstance(error, sqlite3.ProgrammingError):
            return InputError(f"the ledger at {self.name} cannot be used: {error} Open it again.")
        return IntegrityError(f"the ledger at {self.name} is damaged: {error}. Compare it with a backup.")

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        try:
            return self._db.execute(sql, parameters).fetchall()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._explain(error) from None

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._db.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._explain(error) from None

    def begin(self, *, write: bool) -> None:
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")

    def commit(self) -> None:
        self.execute("COMMIT")

    def rollback(self) -> None:
        with contextlib.suppress(sqlite3.Error):
            self._db.rollback()

    def scrub(self) -> str | None:
        self.execute("VACUUM")
        if self.execute("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise UnavailableError(
                f"the erasure is recorded, but another program is reading {self.name}, so old pages may still hold "
                "the text. Run the same command again when it has finished."
            )
        return None

    def stamp(self) -> str | None:
        if Path(f"{self._file}-wal").exists():
            return None
        status = self._file.stat()
        return f"{status.st_size}:{status.st_mtime_ns}"

    def close(self) -> None:
        self._db.close()
        if self.copy is not None:
            self.copy.cleanup()


def connect(where: str, mode: "Mode") -> "Database":
    folder = Path(where).resolve()
    file = folder / FILE
    if not file.is_file():
        raise InputError(
            f"there is no ledger at {where}. Create one with `unswayed init`, or name another with --ledger."
        )
    database = Sqlite(folder, file, "mode=rw") if mode == "write" else _for_reading(folder, file, mode)
    try:
        ((version,),) = database.execute("PRAGMA user_version")
        if version > VERSION:
            raise too_new(f"the ledger at {where}", version)
        if mode == "write":
            database.execute("PRAGMA synchronous = FULL")
            database.execute("PRAGMA fullfsync = ON")  # macOS: a plain fsync does not reach the disk
            database.execute("PRAGMA secure_delete = ON")
    except BaseException:
        database.close()
        raise
    return database


def _for_reading(folder: Path, file: Path, mode: "Mode") -> Sqlite:
    """Even a read-only connection makes and updates files beside the database, unless it is told not to."""
    if mode == "live":
        return Sqlite(folder, file, "mode=ro")
    log = Path(f"{file}-wal")
    try:
        # SQLite cannot open a log that a crash left with only its header, unless it may write.
        has_frames = log.stat().st_size > _LOG_HEADER_BYTES
    except FileNotFoundError:
        has_frames = False
    if not has_frames:
        return Sqlite(folder, file, "immutable=1")
    if Path(f"{file}-shm").exists():
        return Sqlite(folder, file, "mode=ro&readonly_shm=1")
    # The log was copied without its index, which SQLite must rebuild somewhere.
    copy = tempfile.TemporaryDirectory()
    for source in (file, log):
        with contextlib.suppress(FileNotFoundError):
            shutil.copyfile(source, Path(copy.name, source.name))
    database = Sqlite(folder, Path(copy.name, FILE), "mode=rw")
    database.copy = copy
    return database


def scratch(name: str) -> "Database":
    """Empty tables in a file without a name, which is gone when it is closed, or the program is killed."""
    database = Sqlite(Path(name), None, "")
    database.name = name
    for statement in _SCHEMA:
        database.execute(statement)
    return database


def create(where: str, fill: Callable[["Database"], None]) -> None:
    folder = Path(where).resolve()
    exists = InputError(f"there is already a ledger at {where}. Use it, or name another folder with --ledger.")
    if (folder / FILE).exists():
        raise exists
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".init-", dir=folder) as staging:
            with contextlib.closing(Sqlite(folder, Path(staging, FILE), "mode=rwc")) as database:
                database.begin(write=True)
                for statement in _SCHEMA:
                    database.execute(statement)
                fill(database)
                database.commit()
                database.execute("PRAGMA journal_mode = WAL")
            try:
                os.link(Path(staging, FILE), folder / FILE)  # unlike a rename, this cannot replace a rival's ledger
            except FileExistsError:
                raise exists from None
        sync_folder(folder)
        sync_folder(folder.parent)
    except OSError as error:
        raise UnavailableError(f"cannot create a ledger at {where}: {error.strerror}. Choose another folder.") from None


def sync_folder(folder: Path) -> None:
    """Make the names in a folder durable. Windows has no such call, and needs none."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

"""A ledger as one SQLite file in a folder: write-ahead log, `synchronous=FULL`.

The engine is APSW's. The one that Python links to may be 3.51.2 or older, which can lose a commit when one connection
writes while another checkpoints (sqlite.org/wal.html#walresetbug).
"""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import apsw

from unswayed.common.syncing import sync_folder
from unswayed.format.errors import InputError, IntegrityError, UnavailableError, UnswayedError, too_new
from unswayed.store.connections import Connection, ForkedWhileWritingError, GivenUpError, delaying_forks
from unswayed.store.database import VERSION, Database, Mode

FILE = "ledger.sqlite"
_STAGING = ".init-"
_WAIT_SECONDS = 20
_LOG_HEADER_BYTES = 32
_FORMAT_1 = """
    CREATE TABLE head (vkey TEXT NOT NULL, checkpoint BLOB NOT NULL);
    CREATE TABLE entries (idx INTEGER PRIMARY KEY, deliberation TEXT NOT NULL, number INTEGER NOT NULL,
        kind TEXT NOT NULL, data BLOB NOT NULL, nodes BLOB NOT NULL);
    CREATE UNIQUE INDEX chains ON entries (deliberation, number);
    CREATE INDEX retirements ON entries (deliberation, number) WHERE kind = 'retirement';
    CREATE TABLE contents (idx INTEGER PRIMARY KEY, data BLOB NOT NULL);
"""
_UPGRADE = f"CREATE INDEX IF NOT EXISTS opens ON entries (idx) WHERE kind = 'open'; PRAGMA user_version = {VERSION}"
# On macOS a plain fsync does not reach the disk. A short log is soon written over, which syncs faster than growing it.
DURABLE = """
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
    PRAGMA wal_autocheckpoint = 256; PRAGMA journal_size_limit = 2097152
"""
_PASSING = (
    apsw.IOError, apsw.FullError, apsw.CantOpenError, apsw.ReadOnlyError, apsw.PermissionsError, apsw.NoMemError,
    apsw.ProtocolError,
)  # fmt: skip


class Sqlite:
    def __init__(self, folder: Path, file: Path | None, options: str) -> None:
        self.name = str(folder)
        self.copy: tempfile.TemporaryDirectory[str] | None = None
        self._file = folder / FILE
        self._uri = f"{file.as_uri()}?{options}" if file else ""
        self._is_shared = file == self._file and "immutable" not in options
        self._is_durable = self._is_writing = self._is_open = False
        self._db = self._connect()
        self._is_open = True

    def _connect(self) -> Connection:
        try:
            return Connection(self._uri, self._file if self._is_shared else None, _WAIT_SECONDS)
        except (apsw.Error, OSError) as error:
            raise self._explain(error) from None

    def prepare(self, *, durable: bool) -> None:
        """For a ledger that exists. If this fails the connection is closed, since its commits would not be durable."""
        self._is_durable = durable
        try:
            self.require_known_format()
            self._db.show_presence()
            if durable:
                self.execute(DURABLE)
        except BaseException:
            self._db.close()
            raise

    def _explain(self, error: Exception) -> UnswayedError:
        if isinstance(error, GivenUpError) and self._is_open:
            return UnavailableError(
                f"another SQLite library in this program removed the log of {self.name} while it was in use, so "
                "nothing is acknowledged, though it may be stored. Look with `unswayed show`, then try again."
            )
        if isinstance(error, ForkedWhileWritingError):
            return UnavailableError(
                f"this process was forked from inside a write to {self.name}, so it cannot use that ledger. "
                "Fork before or after the call that writes, and not in its callback."
            )
        if isinstance(error, apsw.BusyError | apsw.LockedError):
            return UnavailableError(
                f"the ledger at {self.name} stayed locked by another program for {_WAIT_SECONDS} s. "
                "Let that program finish, then try again."
            )
        if isinstance(error, (OSError, *_PASSING)):
            return UnavailableError(
                f"the ledger at {self.name} could not be read or written: {error}. What was acknowledged is kept. "
                "Check the disk, its free space and the folder's permissions, then try again."
            )
        if isinstance(error, GivenUpError):
            return InputError(f"the ledger at {self.name} was closed. Open it again.")
        return IntegrityError(f"the ledger at {self.name} is damaged: {error}. Compare it with a backup.")

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        try:
            return self._db.execute(sql, parameters)
        except (apsw.Error, UnicodeDecodeError) as error:
            raise self._explain(error) from None

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._db.execute_many(sql, rows)
        except apsw.Error as error:
            raise self._explain(error) from None

    def begin(self, *, write: bool) -> None:
        if self._is_open and not self._db.is_sound():
            self._db = self._connect()
            self.prepare(durable=self._is_durable)
        self._is_writing = write
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")

    def commit(self) -> None:
        self.execute("COMMIT")
        if self._is_writing and not self._db.is_sound():
            raise self._explain(GivenUpError())

    def rollback(self) -> None:
        with contextlib.suppress(apsw.Error):
            self._db.execute("ROLLBACK")

    def require_known_format(self) -> int:
        ((version,),) = self.execute("PRAGMA user_version")
        if version > VERSION:
            raise too_new(f"the ledger at {self.name}", version)
        return int(version)

    def upgrade(self) -> None:
        if self.require_known_format() < VERSION:
            self.execute(_UPGRADE)

    def scrub(self) -> str | None:
        def unfinished(cause: str, when: str) -> UnavailableError:
            return UnavailableError(
                f"the erasure is recorded, but {cause}, so old pages may still hold the text. "
                f"Run the same command again {when}."
            )

        try:
            _remove_staging(self._file.parent)
            # The first checkpoint writes the zeroed pages over the text, even if there is no room for a vacuum.
            self._db.execute("PRAGMA wal_checkpoint(PASSIVE); VACUUM")
            ((held_up, _, _),) = self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except (apsw.BusyError, apsw.LockedError):
            held_up = True
        except (OSError, *_PASSING) as error:
            room = "when its disk and the temporary folder each have room for a copy of the ledger"
            raise unfinished(f"{self.name} could not be vacuumed ({error})", room) from None
        except apsw.Error as error:
            raise IntegrityError(f"the erasure is recorded, but {self._explain(error)}") from None
        if held_up:
            raise unfinished(f"another program is using {self.name}", "when it has finished")
        return None

    def stamp(self) -> str | None:
        if Path(f"{self._file}-wal").exists():
            return None
        status = self._file.stat()
        return f"{status.st_size}:{status.st_mtime_ns}"

    def close(self) -> None:
        self._is_open = False
        self._db.close()
        if self.copy is not None:
            self.copy.cleanup()

    def __del__(self) -> None:
        # A program that never closes its ledger still leaves one file, and no log.
        if self._is_open and self._is_shared:
            self.close()


class _Scratch(Sqlite):
    def _explain(self, error: Exception) -> UnswayedError:
        if isinstance(error, _PASSING):
            return UnavailableError(
                f"the temporary folder cannot hold a copy of the log of {self.name}: {error}. "
                "Free some space there, or point TMPDIR at a larger folder."
            )
        return super()._explain(error)


def connect(where: str, mode: Mode) -> Database:
    folder = Path(where).resolve()
    file = folder / FILE
    if not file.is_file():
        raise InputError(
            f"there is no ledger at {where}. Create one with `unswayed init`, or name another with --ledger."
        )
    database = Sqlite(folder, file, "mode=rw") if mode == "write" else _for_reading(folder, file, mode)
    try:
        database.prepare(durable=mode == "write")
    except BaseException:
        database.close()
        raise
    return database


def _for_reading(folder: Path, file: Path, mode: Mode) -> Sqlite:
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


def scratch(name: str) -> Database:
    """Empty tables in a file without a name, which is gone when it is closed, or the program is killed."""
    database = _Scratch(Path(name), None, "")
    database.name = name
    database.execute(_FORMAT_1)
    return database


def create(where: str, fill: Callable[[Database], None]) -> None:
    folder = Path(where).resolve()
    exists = InputError(f"there is already a ledger at {where}. Use it, or name another folder with --ledger.")
    if (folder / FILE).exists():
        raise exists
    try:
        try:
            _stage_and_link(folder, fill)
        except (OSError, UnswayedError):
            if (folder / FILE).exists():  # a rival was first, and may have taken our staging folder away
                raise exists from None
            raise
        with contextlib.suppress(OSError):  # the ledger is made, and an erasure will try again
            _remove_staging(folder)
        sync_folder(folder)
        sync_folder(folder.parent)
    except OSError as error:
        raise UnavailableError(f"cannot create a ledger at {where}: {error.strerror}. Choose another folder.") from None


def _stage_and_link(folder: Path, fill: Callable[[Database], None]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_STAGING, dir=folder, ignore_cleanup_errors=True) as staging:
        with delaying_forks(), contextlib.closing(Sqlite(folder, Path(staging, FILE), "mode=rwc")) as database:
            database.begin(write=True)
            database.execute(_FORMAT_1 + _UPGRADE)
            fill(database)
            database.commit()
            database.execute("PRAGMA journal_mode = WAL")
        os.link(Path(staging, FILE), folder / FILE)  # unlike a rename, this cannot replace a rival's ledger


def _remove_staging(folder: Path) -> None:
    """A killed `restore` leaves a copy of the text. Once the folder has its ledger, no such copy can be finished."""
    for staging in folder.glob(f"{_STAGING}*"):
        shutil.rmtree(staging)

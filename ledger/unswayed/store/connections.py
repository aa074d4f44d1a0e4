"""This process's SQLite connections, and giving up those whose picture of their files is no longer true.

SQLite keeps one record for each file in a process: which locks it holds, and where the log's index is mapped. A new
connection believes that record. It is false in the child of a fork, which inherits the record but not the locks, and
after the log was deleted under us (see `open_marker`). The record goes only with the file's last connection, so in both
cases all of them are closed together, without writing a byte.
"""

import os
import sys
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import apsw

from unswayed.common.forks import ForkDelay
from unswayed.store.open_marker import Presence

# Around each call into SQLite, whose mutexes a child would find held, and around each writing transaction, which a
# child could not close without undoing it in the index that it shares with its parent.
delaying_forks = ForkDelay()

_FLAGS = apsw.SQLITE_OPEN_URI | apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
_changing = threading.RLock()  # taken only while forks are delayed
_files: dict[tuple[int, int], "_SharedFile"] = {}  # by device and inode


class GivenUpError(apsw.Error):
    """The connection was closed, or given up in the middle of a transaction."""


class ForkedWhileWritingError(apsw.Error):
    """The thread that forked was itself inside a writing transaction."""


class _SharedFile:
    def __init__(self, file: Path, key: tuple[int, int]) -> None:
        self.key, self.presence = key, Presence(file)
        self.connections: set[Connection] = set()
        self.was_forked_while_writing = False

    def give_up_if_displaced(self) -> None:
        if not self.was_forked_while_writing and not self.presence.renew():
            self.give_up()

    def give_up(self) -> None:
        for connection in list(self.connections):
            connection.give_up()
        self.forget()

    def forget(self) -> None:
        self.presence.close()
        _files.pop(self.key, None)


def _shared(file: Path) -> _SharedFile:
    status = file.stat()
    key = (status.st_dev, status.st_ino)
    if key in _files:
        _files[key].give_up_if_displaced()
    shared = _files.setdefault(key, _SharedFile(file, key))
    if shared.was_forked_while_writing:
        raise ForkedWhileWritingError
    return shared


class Connection:
    """`file` is given where other connections may use it too, and SQLite therefore locks it."""

    def __init__(self, uri: str, file: Path | None, wait_seconds: float) -> None:
        self.is_given_up = False
        self._busy = threading.RLock()
        with delaying_forks(), _changing:
            self._shared = _shared(file) if file else None
            self._engine = apsw.Connection(uri, _FLAGS)
            self._engine.set_busy_timeout(round(wait_seconds * 1000))
            if self._shared:
                self._shared.connections.add(self)

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        with delaying_forks(), self._busy:
            if self.is_given_up:
                raise GivenUpError
            return self._engine.execute(sql, parameters).fetchall()

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with delaying_forks(), self._busy:
            if self.is_given_up:
                raise GivenUpError
            self._engine.executemany(sql, rows)

    def show_presence(self) -> None:
        with delaying_forks(), _changing:
            if self._shared:
                self._shared.presence.show()

    def is_sound(self) -> bool:
        """Whether what it commits would be in the ledger's own log. If not, it is given up."""
        with delaying_forks(), _changing:
            if self._shared:
                self._shared.give_up_if_displaced()
        return not self.is_given_up

    def close(self) -> None:
        with delaying_forks(), _changing:
            if not self.is_sound():
                return
            shared, self._shared, self.is_given_up = self._shared, None, True
            if shared:
                shared.connections.remove(self)
            if not shared or shared.connections:
                self._engine.close(force=True)
                return
            shared.presence.withdraw()
            try:
                self._engine.close(force=True)
            finally:
                shared.forget()

    def give_up(self) -> None:
        with self._busy:
            self.is_given_up, self._shared = True, None
            self._engine.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            self._engine.close(force=True)

    def is_writing(self) -> bool:
        return self._engine.txn_state() == apsw.SQLITE_TXN_WRITE


def _give_up_inherited() -> None:
    for shared in list(_files.values()):
        if shared.was_forked_while_writing or any(connection.is_writing() for connection in shared.connections):
            shared.was_forked_while_writing = True
            for connection in shared.connections:
                connection.is_given_up = True
        else:
            shared.give_up()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_give_up_inherited)

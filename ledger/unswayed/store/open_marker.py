"""Showing other copies of SQLite that this process has a ledger open.

SQLite's locks are POSIX locks, which belong to the process. A second copy of the library in it, such as Python's own,
does not see them, and closing any descriptor of the file drops them all. Either way some connection takes itself for
the last user, and on closing moves the write-ahead log into the database and deletes it. Whatever we then commit to
that log is lost.

So before each transaction we take the two shared locks that mean "in use" again, and look whether the log is still
there. On Linux they are taken once, as locks of our own descriptors, which a second copy sees and nothing drops.
Windows needs none of this, since all its locks are of that kind.
"""

import contextlib
import os
import struct
import sys
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_LOCKS_BELONG_TO_DESCRIPTORS = sys.platform == "linux"
_INDEX = "-shm"
# By the suffix of the file, the start and the length of the lock (sqlite.org/walformat.html, section 2.3).
_IN_USE = {} if sys.platform == "win32" else {"": (0x40000002, 510), _INDEX: (128, 1)}


class Presence:
    """One for all the process's connections to a file, since closing a descriptor would drop the locks of each."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._descriptors: dict[str, int] = {}

    def show(self) -> None:
        """Call it after a connection's first statement, which makes the log's index."""
        for suffix in _IN_USE.keys() - self._descriptors.keys():
            with contextlib.suppress(OSError):  # there is no log
                self._descriptors[suffix] = os.open(f"{self._file}{suffix}", os.O_RDONLY)
        self._lock_all()

    def renew(self) -> bool:
        """Take again what may have been dropped. False if the log that we have open is deleted, or is about to be."""
        if not _LOCKS_BELONG_TO_DESCRIPTORS and not self._lock_all():
            return False
        return _INDEX not in self._descriptors or os.fstat(self._descriptors[_INDEX]).st_nlink > 0

    def _lock_all(self) -> bool:
        for suffix in self._descriptors:
            try:
                self._lock(suffix)
            except (BlockingIOError, PermissionError):  # another process is closing as the last user
                return False
            except OSError:  # the file system has no such locks
                pass
        return True

    def withdraw(self) -> None:
        """Before the last connection closes. It must find no lock, so that it can clear the log away."""
        if _LOCKS_BELONG_TO_DESCRIPTORS:
            for suffix in self._descriptors:
                with contextlib.suppress(OSError):
                    self._set_descriptors_lock(suffix, fcntl.F_UNLCK)

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.popitem()[1])

    def _lock(self, suffix: str) -> None:
        if _LOCKS_BELONG_TO_DESCRIPTORS:
            self._set_descriptors_lock(suffix, fcntl.F_RDLCK)
        else:
            start, length = _IN_USE[suffix]
            fcntl.lockf(self._descriptors[suffix], fcntl.LOCK_SH | fcntl.LOCK_NB, length, start)

    def _set_descriptors_lock(self, suffix: str, kind: int) -> None:
        flock = struct.pack("hhqqi4x", kind, os.SEEK_SET, *_IN_USE[suffix], 0)
        fcntl.fcntl(self._descriptors[suffix], fcntl.F_OFD_SETLK, flock)

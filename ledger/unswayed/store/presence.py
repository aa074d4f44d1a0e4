"""Showing another copy of SQLite in this process, such as Python's own, that a ledger is open.

SQLite's locks are POSIX locks, which belong to the process: a second copy of the library does not see them. It would
take itself for the last user, and on closing delete the write-ahead log that we are still committing to. Linux also has
locks that belong to a descriptor, and these it does see. So we hold the two shared locks that mean "in use" as such.
Windows needs none of this, since all its locks are of that kind.
"""

import contextlib
import os
import struct
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

if sys.platform == "linux":
    import fcntl

# By the suffix of the file, the start and the length of the lock (sqlite.org/walformat.html, section 2.3).
_IN_USE = {"": (0x40000002, 510), "-shm": (128, 1)}


@dataclass
class _Holders:
    count: int = 0
    descriptors: dict[str, int] = field(default_factory=dict)


_holders: dict[tuple[int, int, int], _Holders] = {}  # by process, device and inode
_changing = threading.RLock()


def _after_fork() -> None:
    global _changing
    _changing = threading.RLock()


if sys.platform == "linux":
    os.register_at_fork(after_in_child=_after_fork)


class Presence:
    """One connection's share in the locks. They are shared because closing any descriptor of a file would drop the
    POSIX locks of every connection in the process."""

    def __init__(self, file: Path) -> None:
        """Make it before the connection's first statement."""
        status = file.stat()
        self._file, self._key = file, (os.getpid(), status.st_dev, status.st_ino)
        with _changing:
            self._holders = _holders.setdefault(self._key, _Holders())
            self._holders.count += 1

    def show(self) -> None:
        """Call it after the first statement, which makes the log's index."""
        with _changing:
            for suffix in _IN_USE.keys() - self._holders.descriptors.keys() if sys.platform == "linux" else ():
                with contextlib.suppress(OSError):  # there is no log, or the file system has no such locks
                    self._holders.descriptors[suffix] = os.open(f"{self._file}{suffix}", os.O_RDONLY)
                    self._lock(suffix, held=True)

    @contextlib.contextmanager
    def ending(self) -> Iterator[None]:
        """Close the connection inside. The last one must find no lock, so that it can clear the log away."""
        with _changing:
            self._holders.count -= 1
            if self._holders.count or self._key[0] != os.getpid():
                yield
                return
            del _holders[self._key]
            for suffix in self._holders.descriptors:
                with contextlib.suppress(OSError):
                    self._lock(suffix, held=False)
            try:
                yield
            finally:
                for descriptor in self._holders.descriptors.values():
                    os.close(descriptor)

    def _lock(self, suffix: str, *, held: bool) -> None:
        kind = fcntl.F_RDLCK if held else fcntl.F_UNLCK
        flock = struct.pack("hhqqi4x", kind, os.SEEK_SET, *_IN_USE[suffix], 0)
        fcntl.fcntl(self._holders.descriptors[suffix], fcntl.F_OFD_SETLK, flock)

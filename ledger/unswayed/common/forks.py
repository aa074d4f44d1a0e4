"""Living through a fork, as in a process pool or a pre-forking server.

A child gets a copy of all memory, but only the thread that forked. Whatever another thread was in the middle of stays
half done there, and its locks stay held for ever.
"""

import os
import sys
import threading
import weakref
from _thread import RLock
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class ForkDelay:
    """A fork waits until no other thread is inside `with delay():`. Threads do not wait for each other."""

    def __init__(self) -> None:
        self._own = threading.local()
        self._locks: weakref.WeakSet[RLock] = weakref.WeakSet()  # one for each thread
        self._listing = threading.RLock()
        self._taken: list[RLock] = []
        if sys.platform != "win32":
            os.register_at_fork(before=self._take_all, after_in_parent=self._free_all, after_in_child=self._free_all)

    def __call__(self) -> RLock:
        lock: RLock | None = getattr(self._own, "lock", None)
        if lock is None:
            with self._listing:
                self._own.lock = lock = RLock()
                self._locks.add(lock)
        return lock

    def _take_all(self) -> None:
        self._listing.acquire()
        self._taken.append(self._listing)
        for lock in list(self._locks):
            lock.acquire()
            self._taken.append(lock)

    def _free_all(self) -> None:
        taken, self._taken = self._taken, []
        for lock in reversed(taken):
            lock.release()


_renewals: weakref.WeakKeyDictionary[Any, Callable[[Any], None]] = weakref.WeakKeyDictionary()


def in_each_child(owner: T, renew: Callable[[T], None]) -> None:
    """Call `renew(owner)` first thing in the child of every fork, for as long as `owner` lives."""
    _renewals[owner] = renew


def _renew_all() -> None:
    for owner, renew in list(_renewals.items()):
        renew(owner)


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_all)

"""The server's connections for reading, so that no reader waits for a commit and no commit for a reader."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from unswayed.format.errors import UnavailableError
from unswayed.recording.keyring import Keyring
from unswayed.recording.state import State

QUEUE_SECONDS = 10  # when the database stalls, requests that have waited this long are sent away
_CONNECTIONS = 4


class ReadPool:
    def __init__(self, where: str | Path, keyring: Keyring) -> None:
        self._where, self._keyring = where, keyring
        self._free = threading.Semaphore(_CONNECTIONS)
        self._idle: list[State] = []  # the last to come back goes out first, since it knows the most

    @contextlib.contextmanager
    def reading(self) -> Iterator[State]:
        """One state of the ledger. Its chains must not be used after leaving."""
        if not self._free.acquire(timeout=QUEUE_SECONDS):
            raise UnavailableError(f"the ledger has been busy for {QUEUE_SECONDS} s")
        try:
            state = self._take()
            try:
                with state.reading():
                    yield state
            finally:
                self._idle.append(state)
        finally:
            self._free.release()

    def _take(self) -> State:
        try:
            return self._idle.pop()
        except IndexError:
            return State(self._where, self._keyring)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

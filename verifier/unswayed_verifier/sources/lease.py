"""Keeping two exports out of one bucket folder at a time.

pyarrow cannot write an object only if it is absent. So each writer puts an object of its own, and then lists them all:
since S3 lists whatever was put before, of two that overlap at least one sees the other, and withdraws.
"""

import contextlib
import os
import secrets
import socket
import time
from hashlib import sha256
from typing import Any

from unswayed.format.errors import UnavailableError

PREFIX = "_lease-"
LAPSE_SECONDS = 600  # without being renewed
_RENEW_SECONDS = 30


class Lease:
    """Its name says whose it is, so that on the same machine nobody waits for a process that was killed."""

    def __init__(self, filesystem: Any, root: str, name: str) -> None:
        self._fs, self._root, self._name = filesystem, root, name
        self._own = f"{PREFIX}{_machine()}-{os.getpid()}-{secrets.token_hex(4)}"
        self._renewed = 0.0

    def take(self) -> None:
        self._put()
        times = self._times()
        for other, put in times.items():
            if other == self._own:
                continue
            if times[self._own] - put < LAPSE_SECONDS and not _was_killed(other):
                raise UnavailableError(
                    f"another export to {self._name} is under way. Try again when it has ended; "
                    f"if it was killed, in {LAPSE_SECONDS // 60} minutes."
                )
            self._remove(other)

    def renew(self) -> None:
        if time.time() - self._renewed < _RENEW_SECONDS:
            return
        if self._own not in self._times():
            raise UnavailableError(f"this export stalled, and another has taken over {self._name}. Let that one end.")
        self.take()

    def release(self) -> None:
        self._remove(self._own)

    def _put(self) -> None:
        self._renewed = time.time()
        with self._fs.open_output_stream(f"{self._root}/{self._own}") as stream:
            stream.write(b"An export is under way.\n")

    def _times(self) -> dict[str, float]:
        """When each lease was last put, by the server's clock."""
        from pyarrow import fs

        found = self._fs.get_file_info(fs.FileSelector(self._root, allow_not_found=True))
        return {info.base_name: info.mtime_ns / 1e9 for info in found if info.base_name.startswith(PREFIX)}

    def _remove(self, name: str) -> None:
        with contextlib.suppress(OSError):  # it lapses by itself
            self._fs.delete_file(f"{self._root}/{name}")


def _machine() -> str:
    """Containers on one host may share its name, but each numbers its processes apart."""
    namespace = os.readlink("/proc/self/ns/pid") if os.path.lexists("/proc/self/ns/pid") else ""  # noqa: PTH115
    return sha256(f"{socket.gethostname()} {namespace}".encode()).hexdigest()[:16]


def _was_killed(lease: str) -> bool:
    machine, _, rest = lease.removeprefix(PREFIX).partition("-")
    process = rest.partition("-")[0]
    if machine != _machine() or os.name != "posix" or not process.isdecimal():
        return False
    try:
        os.kill(int(process), 0)  # sends nothing
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False

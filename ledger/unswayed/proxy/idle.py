"""Closing the deliberations that nobody has called for a while. It runs in the server's event loop."""

import asyncio
import contextlib
import logging
import time
from collections import Counter
from collections.abc import Iterator

from anyio.to_thread import run_sync

from unswayed.format.errors import UnswayedError
from unswayed.proxy.recorder import Recorder

_LOOKS = 4  # in each idle time
_LONGEST_PAUSE = 30  # seconds
_log = logging.getLogger(__name__)


class Idle:
    def __init__(self, recorder: Recorder, seconds: float) -> None:
        self._recorder, self._seconds = recorder, seconds
        self._calls: Counter[str] = Counter()  # under way, by deliberation
        self._quiet_since: dict[str, float] = {}

    @contextlib.contextmanager
    def busy(self, id: str) -> Iterator[None]:
        """A slow model is no idleness."""
        self._calls[id] += 1
        try:
            yield
        finally:
            self._calls -= Counter([id])
            self._quiet_since[id] = time.monotonic()

    async def keep_closing(self) -> None:
        """Also what was left open before it started. That gets the whole time again: its service may be waiting."""
        with _logged("the open deliberations cannot be listed"):
            self._quiet_since |= dict.fromkeys(await run_sync(self._recorder.log.left_open), time.monotonic())
        while True:
            await asyncio.sleep(min(self._seconds / _LOOKS, _LONGEST_PAUSE))
            for id in list(self._quiet_since):
                if id not in self._calls and time.monotonic() - self._quiet_since[id] >= self._seconds:
                    await self._close(id)

    async def _close(self, id: str) -> None:
        self._quiet_since[id] = time.monotonic()
        with _logged(f"{id!r} is idle, but cannot be closed"):
            if await run_sync(self._recorder.close_if_idle, id, self._seconds):
                del self._quiet_since[id]


@contextlib.contextmanager
def _logged(what: str) -> Iterator[None]:
    try:
        yield
    except (UnswayedError, OSError) as error:
        _log.warning("%s: %s", what, error)

"""Where the work on the ledger is done, which blocks: in a thread, unless there is no other request to hold up."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")


class Dispatch:
    """For the server's event loop. Waking a thread, and being woken by it, is a tenth of what a lone call costs."""

    def __init__(self) -> None:
        self._requests = 0

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        if self._requests == 1:
            return work(*arguments)
        return await asyncio.to_thread(work, *arguments)

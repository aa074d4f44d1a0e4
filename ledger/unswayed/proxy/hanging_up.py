"""Noticing that a caller has gone while its call is still with the provider."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request

T = TypeVar("T")


async def unless_hung_up(caller: Request, work: Awaitable[T]) -> T:
    """Stops the work and raises ClientDisconnect if the caller goes first. Its request must have been read whole."""
    working = asyncio.ensure_future(work)
    watching = asyncio.ensure_future(_hang_up_of(caller))
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        watching.cancel()
        working.cancel()
    if not working.done():
        await asyncio.wait([working])
    if working.cancelled():
        raise ClientDisconnect
    return working.result()


async def _hang_up_of(caller: Request) -> None:
    while (await caller.receive())["type"] != "http.disconnect":
        pass

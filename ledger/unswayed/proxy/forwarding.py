"""The provider's side of a call. Bodies, statuses and headers pass through as they are."""

import contextlib
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from dataclasses import replace
from typing import cast
from urllib.request import getproxies, proxy_bypass

import anyio
import httpx
import httpx2
from anyio.to_thread import run_sync
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from unswayed.capture.outputs import Asked
from unswayed.capture.replies import Reply
from unswayed.capture.streams import whole_reply
from unswayed.capture.values import fields, load_value
from unswayed.format.errors import UnswayedError
from unswayed.proxy.bodies import BODY_BYTES, whole
from unswayed.proxy.dispatch import Dispatch
from unswayed.proxy.errors import Refusal, error_event, unrecorded
from unswayed.proxy.hanging_up import unless_hung_up
from unswayed.proxy.headers import ABOUT_HEADERS, NAME_HEADERS
from unswayed.proxy.recorder import Recorder
from unswayed.proxy.relay import Stream
from unswayed.proxy.routing import Call, Upstream, is_loopback

_STREAM_BYTES = 4 * BODY_BYTES  # each word comes in an event of its own
_AN_EVENT = re.compile(rb"(\xef\xbb\xbf)?\s*(data|event|id|retry|):")
_ENOUGH_TO_TELL = 12  # bytes
_TIMEOUT = httpx2.Timeout(3600, connect=10)  # the caller's own timeout is what counts
_ONE_HOP = frozenset({
    "connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "te", "trailer", "transfer-encoding",
    "upgrade", "expect", "host", "content-length", "accept-encoding", "content-encoding", *NAME_HEADERS, *ABOUT_HEADERS,
})  # fmt: skip


_Chunks = AsyncIterator[bytes]


def _passed_on(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name.lower(), value) for name, value in headers if name.lower().decode("latin-1") not in _ONE_HOP]


def _is_from_a_cache(headers: httpx2.Headers) -> bool:
    """Gateways say so in a header such as `cf-aig-cache-status: HIT`. LiteLLM names the key that it found."""
    is_a_hit = any("cache" in name and "hit" in value.lower() for name, value in headers.items())
    return is_a_hit or "x-litellm-cache-key" in headers


async def _peeked(reply: httpx2.Response) -> tuple[bool, _Chunks]:
    """Whether a reply is a stream of events, and its body. Some servers give a stream no type, or a wrong one."""
    chunks = reply.aiter_bytes()
    if "text/event-stream" in reply.headers.get("content-type", "").lower():
        return True, chunks
    start = b""
    while len(start) < _ENOUGH_TO_TELL and (chunk := await anext(chunks, None)) is not None:
        start += chunk

    async def body() -> _Chunks:
        yield start
        async for chunk in chunks:
            yield chunk

    return bool(_AN_EVENT.match(start)), body()


def _transport_to(base: httpx2.URL) -> httpx2.AsyncHTTPTransport:
    """No whole client, which would add one caller's cookies to the next one's call, and takes a third longer."""
    proxies = {} if is_loopback(base.host) or proxy_bypass(base.host) else getproxies()
    proxy = proxies.get(base.scheme) or proxies.get("all")
    return httpx2.AsyncHTTPTransport(
        verify=httpx.create_ssl_context(),  # the authorities of every other command, also where the system has none
        limits=httpx2.Limits(max_connections=None),
        proxy=proxy if proxy is None or "://" in proxy else f"http://{proxy}",
    )


class Forwarder:
    def __init__(self, recorder: Recorder, upstream: Upstream, dispatch: Dispatch) -> None:
        self._recorder, self._upstream, self._dispatch = recorder, upstream, dispatch
        self.transport = _transport_to(upstream.base)

    def request_for(self, caller: Request, call: Call, body: bytes) -> httpx2.Request:
        url = self._upstream.url(call, caller.scope["query_string"])
        headers, timeout = _passed_on(caller.headers.raw), {"timeout": _TIMEOUT.as_dict()}
        return httpx2.Request(caller.method, url, headers=headers, content=body, extensions=timeout)

    async def forward(self, caller: Request, request: httpx2.Request, asked: Asked | None) -> Response:
        """`asked` is None for a call that generates nothing, and so is not recorded."""
        try:
            return await self._forward(caller, request, asked)
        except ClientDisconnect:
            if asked:
                await run_sync(self._recorder.abandon, asked, Reply([]))
            raise
        except (httpx2.HTTPError, Refusal):
            if asked:
                await run_sync(self._recorder.fail, asked)
            raise

    async def _forward(self, caller: Request, request: httpx2.Request, asked: Asked | None) -> Response:
        async with contextlib.AsyncExitStack() as closing:
            reply, body = await unless_hung_up(caller, self._exchange(request, closing, may_flow=asked is not None))
            if isinstance(body, bytes):
                response = Response(await self._read(caller, reply, body, asked), reply.status_code)
            else:
                response = _Relay(self._relay(reply, body, cast(Asked, asked)), reply)
                closing.pop_all()
        response.raw_headers += _passed_on(reply.headers.raw)
        return response

    async def _exchange(
        self, request: httpx2.Request, closing: contextlib.AsyncExitStack, *, may_flow: bool
    ) -> tuple[httpx2.Response, bytes | _Chunks]:
        """The reply, with its whole body or else with its stream."""
        reply = await self.transport.handle_async_request(request)
        reply.request = request
        closing.push_async_callback(reply.aclose)
        if reply.has_redirect_location:  # the caller would follow it, past the proxy
            raise Refusal(502, f"{self._upstream.name} redirects the call. Give --upstream the final address.")
        try:
            is_a_stream, chunks = await _peeked(reply)
            return reply, chunks if may_flow and reply.is_success and is_a_stream else await whole(chunks, 502)
        except httpx2.HTTPError as error:
            raise Refusal(502, f"the reply from {self._upstream.name} broke off ({type(error).__name__}).") from None

    async def _read(self, caller: Request, reply: httpx2.Response, content: bytes, asked: Asked | None) -> bytes:
        if asked is None:
            return content
        body = load_value(content.decode(errors="replace")) if reply.is_success else {"error": reply.status_code}
        if said := _unless_too_deep(lambda: whole_reply(body)):
            said.is_cached = _is_from_a_cache(reply.headers)
            record = self._recorder.abandon if await caller.is_disconnected() else self._recorder.reply
            await self._dispatch.run(record, asked, said)
        elif fields(body).get("error"):
            await run_sync(self._recorder.fail, asked)
        else:
            raise Refusal(502, f"{self._upstream.name} sent a reply that cannot be recorded. Check --upstream.")
        return content

    async def _relay(self, reply: httpx2.Response, chunks: _Chunks, asked: Asked) -> AsyncGenerator[bytes]:
        stream, complete, fault, size, is_marked = Stream(), False, None, 0, False
        try:
            async for chunk in chunks:
                size += len(chunk)
                released = stream.feed(chunk)
                stream.unreadable |= size > _STREAM_BYTES
                if stream.unreadable:
                    break
                if released and not is_marked:
                    await run_sync(self._recorder.streaming, asked)
                    is_marked = True
                yield released
                if stream.ended:
                    break
            complete = True
        except httpx2.HTTPError as error:
            fault = f"the stream from {self._upstream.name} broke off ({type(error).__name__}). Try again."
        except (UnswayedError, OSError) as error:
            fault = unrecorded(error)
        finally:
            # Also when the caller has hung up, since it may use what it got.
            rest, said = stream.rest(), _unless_too_deep(stream.reply)
            is_unread = said is None and size > 0 and not stream.failed
            if complete and not stream.failed and (stream.unreadable or said is None):
                complete = False
                fault = f"{self._upstream.name} sent a stream that cannot be recorded. Check --upstream."
            said = said or Reply([])
            said.broke_off |= not complete or stream.failed
            said.is_cached = _is_from_a_cache(reply.headers)
            with anyio.CancelScope(shield=True):
                try:
                    # The caller got events that were not understood, so the call stays unended.
                    await run_sync(self._recorder.reply, replace(asked, call=None) if is_unread else asked, said)
                except (UnswayedError, OSError) as error:
                    fault = unrecorded(error)
        is_geminis = reply.request.url.path.endswith("GenerateContent")
        yield error_event(fault, for_gemini=is_geminis) if fault else rest


def _unless_too_deep(read: Callable[[], Reply | None]) -> Reply | None:
    try:
        return read()
    except RecursionError:
        return None


class _Relay(StreamingResponse):
    """Ends the upstream call, and lets the reply be recorded, however the response ends."""

    def __init__(self, chunks: AsyncGenerator[bytes], reply: httpx2.Response) -> None:
        super().__init__(chunks, reply.status_code)
        self._chunks, self._reply = chunks, reply

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with contextlib.aclosing(self._reply), contextlib.aclosing(self._chunks):
            with contextlib.suppress(ClientDisconnect):
                await super().__call__(scope, receive, send)

"""The proxy's HTTP side: its routes, and what a caller must send."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx2
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from unswayed.capture.credentials import credentials_in
from unswayed.capture.outputs import Asked
from unswayed.drafting.events import Close
from unswayed.format.errors import InputError, UnavailableError, UnswayedError
from unswayed.proxy.bodies import unpacked, whole
from unswayed.proxy.dispatch import Dispatch
from unswayed.proxy.errors import Refusal, blocked_response, error_response, unrecorded
from unswayed.proxy.forwarding import Forwarder
from unswayed.proxy.headers import about_in
from unswayed.proxy.idle import Idle
from unswayed.proxy.recorder import BlockedError, Recorder
from unswayed.proxy.relay import parse_object
from unswayed.proxy.routing import GENERATING, Call, Upstream, is_from_a_program_here, parse_call
from unswayed.proxy.rules import Rules

_CREDENTIALS = 1000  # in one call: each is searched for in all of its text
_THREADS = 40  # that record calls. Most wait for a commit, which they share
_METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]


class _Proxy:
    def __init__(self, recorder: Recorder, upstream: Upstream, rules: Rules, idle: Idle | None) -> None:
        self._recorder, self._upstream, self._rules, self._idle = recorder, upstream, rules, idle
        self._dispatch = Dispatch()
        self._forwarder = Forwarder(recorder, upstream, self._dispatch)

    @contextlib.asynccontextmanager
    async def lifespan(self, app: object) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        async with self._forwarder.transport, contextlib.AsyncExitStack() as running:
            if self._idle:
                running.callback(asyncio.create_task(self._idle.keep_closing()).cancel)
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._dispatch.serving(), contextlib.ExitStack() as until_sent:
            response = await self._handle(Request(scope, receive), until_sent)
            await response(scope, receive, send)

    async def _handle(self, request: Request, until_sent: contextlib.ExitStack) -> Response:
        try:
            return await self._serve(request, until_sent)
        except Refusal as refusal:
            return error_response(refusal.status, str(refusal))
        except BlockedError as blocked:
            return blocked_response(str(blocked), blocked.finding)
        except InputError as error:
            return error_response(400, str(error))
        except (UnswayedError, OSError) as error:
            return error_response(503, unrecorded(error))
        except httpx2.InvalidURL:
            return error_response(400, "the query is not valid in a URL. Percent-encode it.")
        except httpx2.HTTPError as error:  # its text may quote a header
            message = f"the call to {self._upstream.name} failed ({type(error).__name__}). Check --upstream."
            return error_response(504 if isinstance(error, httpx2.TimeoutException) else 502, message, may_pass=True)
        except ClientDisconnect:
            return Response(status_code=400)

    async def _serve(self, request: Request, until_sent: contextlib.ExitStack) -> Response:
        if not is_from_a_program_here(request):
            raise Refusal(403, "it serves programs on this machine, not web pages. Call it at 127.0.0.1.")
        if request.method in ("GET", "HEAD") and request.scope["path"] == "/health":
            return await self._health()
        call = parse_call(request.method, request.scope["raw_path"].decode("latin-1"), request.headers)
        if call is None:
            routes = ", ".join(GENERATING)
            raise Refusal(404, f"it cannot record this route. Use /DELIBERATION/PARTICIPANT/v1/ and one of {routes}.")
        body = await whole(request.stream(), 413)
        if encoding := request.headers.get("content-encoding"):  # so the provider reads the bytes that are recorded
            body = await asyncio.to_thread(unpacked, body, encoding)
        if call.route == "close":
            return JSONResponse(await self._dispatch.run(self._close, _closing(call, body)))
        forwarded = self._forwarder.request_for(request, call, body)
        if self._idle and call.deliberation:
            until_sent.enter_context(self._idle.busy(call.deliberation))
        try:
            asked = await self._dispatch.run(self._ask, call, request, forwarded) if call.generates else None
        except UnavailableError as error:  # nothing has been paid for yet
            return error_response(503, unrecorded(error), may_pass=True)
        return await self._forwarder.forward(request, forwarded, asked)

    async def _health(self) -> Response:
        try:
            await asyncio.to_thread(self._recorder.require_the_ledger)
        except (UnswayedError, OSError) as error:
            return error_response(503, f"the ledger cannot be read: {error}", may_pass=True)
        return JSONResponse({"status": "ok"})

    def _close(self, close: Close) -> dict[str, Any]:
        entry = self._recorder.close(close)
        judgement = self._recorder.log.judgement(close.id, self._rules)
        judged = {key: judgement[key] for key in ("verdict", "findings", "approved_by")}
        return {"entry": entry, "event": "close", "id": close.id, **judged}

    def _ask(self, call: Call, caller: Request, request: httpx2.Request) -> Asked:
        if not call.deliberation or not call.participant:
            raise InputError(
                "the call does not say whose it is. End the base URL with /DELIBERATION/PARTICIPANT/v1, "
                "or send the headers Unswayed-Deliberation and Unswayed-Participant. With Python's Proxy, "
                "give the SDK its http_client(), and make the call inside a decision()."
            )
        sent = parse_object(request.content)
        if sent is None:
            raise InputError("the body is not a JSON object, so it cannot be recorded. Send plain JSON.")
        if sent.get("background"):
            raise InputError("the answer to a background call would not pass through here. Leave `background` out.")
        query = {"api_key" if name == "key" else name: value for name, value in request.url.params.items()}
        try:
            shown, credentials = self._recorder.histories.read(call.deliberation, call.participant, sent)
            credentials.update(credentials_in([dict(request.headers), query]))
        except RecursionError:
            raise InputError("the body is nested hundreds of levels deep. Flatten it.") from None
        if len(credentials) > _CREDENTIALS:
            raise InputError(f"the call holds more than {_CREDENTIALS:,} credentials. Leave some out.")
        model = sent["model"] if isinstance(sent.get("model"), str) else call.model
        about = about_in(caller.headers)
        return self._recorder.ask(call.deliberation, call.participant, shown, model, credentials, about)


def _closing(call: Call, body: bytes) -> Close:
    sent = parse_object(body) if body.strip() else {}
    given = {key: value for key, value in (sent or {}).items() if value is not None}
    are_texts = all(isinstance(value, str) for value in given.values())
    if sent is None or not are_texts or not given.keys() <= {"outcome", "cancelled"}:
        raise InputError('a close takes no body, {"outcome": TEXT} or {"cancelled": REASON}. Send one of those.')
    if not call.deliberation:
        raise InputError("the close does not say which deliberation. Post it to /DELIBERATION/close.")
    return Close(id=call.deliberation, **given)


def create_app(recorder: Recorder, upstream: Upstream, rules: Rules, idle_seconds: float | None) -> Router:
    proxy = _Proxy(recorder, upstream, rules, Idle(recorder, idle_seconds) if idle_seconds else None)
    return Router(routes=[Route("/{path:path}", proxy, methods=_METHODS)], lifespan=proxy.lifespan)

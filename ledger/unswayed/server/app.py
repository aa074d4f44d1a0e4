"""The HTTP side of the server. A request is identified, counted and bounded before its body is parsed."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route as Path

from unswayed.drafting import events
from unswayed.format.errors import InputError, IntegrityError, UnswayedError
from unswayed.remote import wire
from unswayed.server import access, openapi, pages, plain_refusals, rates
from unswayed.server.access import Guest, RefusedError
from unswayed.server.panels import Panels
from unswayed.server.routes import Call, Documents, Route, routes
from unswayed.server.service import Service

_BODY_SECONDS = 120
_JSON = "application/json"
_HEADERS = {
    "Content-Security-Policy": pages.POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_Endpoint = Callable[[Request], Awaitable[Response]]


def create_app(service: Service, documents: Documents, panels: Panels, checker: pages.Checker) -> Starlette:
    table, gate = [*routes(service, documents), *panels.routes()], _Gate(service)
    paths = [Path(f"/v1/{route.name}", gate.endpoint(route), methods=[route.method]) for route in table]
    description = pages.File("/v1/openapi.json", msgspec.json.encode(openapi.describe(table)), _JSON)
    paths += [Path(file.path, _fixed(file)) for file in (description, *pages.files(checker))]
    handlers = {UnswayedError: _refuse, HTTPException: _not_found, 500: _refuse}
    app = Starlette(routes=paths, exception_handlers=handlers)
    app.router.redirect_slashes = False
    return app


def _fixed(file: pages.File) -> _Endpoint:
    headers = _HEADERS | {"Content-Security-Policy": file.policy}

    async def endpoint(_: Request) -> Response:
        return Response(file.content, headers=headers, media_type=file.media_type)

    return endpoint


async def _not_found(request: Request, error: Exception) -> Response:
    """A program gets a refusal, and a person in a browser gets words."""
    if link := pages.mended_link(request.scope["path"]):
        return RedirectResponse(link, 303, _HEADERS)
    if "text/html" in request.headers.get("Accept", ""):
        return Response(pages.NOT_FOUND, 404, _HEADERS, "text/plain")
    return await _refuse(request, error)


class _Gate:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._buckets = rates.Buckets()

    def endpoint(self, route: Route) -> _Endpoint:
        async def endpoint(request: Request) -> Response:
            guest = self._admit(request, route)
            body = b"" if route.body is None else await _read(request)
            content = await run_in_threadpool(self._run, route, guest, dict(request.query_params), body)
            return Response(content, 200, _HEADERS, route.returns if isinstance(route.returns, str) else _JSON)

        return endpoint

    def _admit(self, request: Request, route: Route) -> Guest | None:
        shown = [request.headers.get(name, "") for name in ("Authorization", wire.PROOF_HEADER)]
        try:
            guest = access.identify(shown[0], shown[1], self._service.token, self._service.ledger)
        except RefusedError:
            self._count(f"from {request.client and request.client.host}", rates.ANONYMOUS)
            if route.who == "anyone":
                return None
            raise
        self._count(guest.invitation if guest else "", rates.INVITATION if guest else rates.FACILITATOR)
        if route.who == ("facilitator" if guest else "guest"):
            raise RefusedError(403, "this needs the facilitator's token" if guest else "this needs an invitation")
        return guest

    def _count(self, caller: str, rate: rates.Rate) -> None:
        if not self._buckets.allow(caller, rate):
            raise RefusedError(429, f"the limit is {rate.per_second:,} requests a second. Slow down, and try again.")

    def _run(self, route: Route, guest: Guest | None, query: dict[str, str], body: bytes) -> Any:
        try:
            call = Call(guest, msgspec.convert(query, route.query, strict=False), _parse(route, body))
        except (ValueError, RecursionError) as error:
            raise InputError(f"the request is malformed: {str(error)[:300]}. See /v1/openapi.json.") from None
        result = route.run(call)
        return result if isinstance(route.returns, str) else msgspec.json.encode(result)


def _parse(route: Route, body: bytes) -> Any:
    if route.body is None:
        return None
    return (
        plain_refusals.parse_event(body)
        if route.body is events.AnyEvent
        else msgspec.json.decode(body, type=route.body)
    )


async def _read(request: Request) -> bytes:
    too_large = RefusedError(413, f"the request is over the limit of {wire.BODY_BYTES >> 20} MiB. Shorten its text.")
    if int(request.headers.get("Content-Length", 0)) > wire.BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > wire.BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise RefusedError(408, f"the request did not arrive whole in {_BODY_SECONDS} s. Send it again.") from None
    return bytes(body)


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, refusal = error.status_code, wire.Refusal("input", "there is no such route. See /v1/openapi.json.")
    elif isinstance(error, InputError):
        status = error.status if isinstance(error, RefusedError) else 400
        refusal = wire.Refusal("unavailable" if status in (408, 429) else "input", str(error)[:2000])
    else:
        # The cause names the server's files and database, so it goes to the operator alone.
        logging.getLogger("unswayed").warning("%s", error)
        if isinstance(error, IntegrityError):
            status, refusal = 500, wire.Refusal("integrity", "its ledger is damaged. Tell the operator.")
        else:
            message = "the ledger cannot be used just now, and nothing was acknowledged. Send the same request again."
            status, refusal = 503 if isinstance(error, UnswayedError) else 500, wire.Refusal("unavailable", message)
    advice = {"WWW-Authenticate": "Bearer"} if status == 401 else {"Retry-After": "1"} if status in (429, 503) else {}
    return Response(msgspec.json.encode(refusal), status, _HEADERS | advice, _JSON)

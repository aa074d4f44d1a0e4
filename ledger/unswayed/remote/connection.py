"""Requests to a server. Every route can be repeated safely, so a passing fault is retried with the same bytes."""

import functools
import logging
import random
import time
from typing import Any, TypeVar
from urllib.parse import urlencode

import httpx
import msgspec

from unswayed.common.forks import in_each_child
from unswayed.common.printable import one_line
from unswayed.format.errors import InputError, IntegrityError, UnavailableError
from unswayed.remote import wire

RETRY_SECONDS = 30.0
_FIRST_CONTACT_SECONDS = 3.0  # a mistyped address should not look like a hang
_PASSING = (408, 429, 502, 503, 504)
_HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "gzip", "User-Agent": "unswayed"}
_Body = TypeVar("_Body")


class TooLateError(InputError):
    """The panel went on while a statement was on its way."""


class NotFoundError(InputError):
    """The server has no such deliberation, or is too old to have the route."""


_REFUSALS: dict[int, type[InputError]] = {404: NotFoundError, 409: TooLateError}


class Connection:
    def __init__(self, url: str, token: str | None) -> None:
        self.url = url
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            raise InputError("that is not a server's address. Write it as https://HOST/PATH.") from None
        loopback = address.host in ("localhost", "127.0.0.1", "::1")
        if token and address.scheme == "http" and not loopback:
            logging.getLogger("unswayed").warning("%s is plain HTTP: others on the way can read the token.", url)
        try:
            # On loopback the environment's proxies are passed by, but its certificate authorities still count.
            self._new_http = functools.partial(
                httpx.Client,
                timeout=httpx.Timeout(60, connect=10),
                verify=httpx.create_ssl_context(),
                trust_env=not loopback,
            )
            self._connect()
        except (OSError, ValueError, ImportError, httpx.InvalidURL):  # its text may hold a proxy's password
            raise InputError(
                "the environment names certificates or a proxy that cannot be used. "
                "Check SSL_CERT_FILE, HTTPS_PROXY, HTTP_PROXY and ALL_PROXY."
            ) from None
        self._reached = False
        in_each_child(self, Connection._connect)  # or it would read its parent's replies

    def _connect(self) -> None:
        self._http = self._new_http()

    def call(self, route: str, returns: type[_Body], body: Any = None, **query: Any) -> _Body:
        try:
            return msgspec.json.decode(self.fetch(route, body, **query), type=returns)
        except (ValueError, RecursionError):
            raise UnavailableError(f"{self.url} does not reply as an Unswayed server. Check the address.") from None

    def fetch(self, route: str, body: Any = None, **query: Any) -> bytes:
        """GET, or POST where there is a body."""
        content = None if body is None else msgspec.json.encode(body)
        if content is not None and len(content) > wire.BODY_BYTES:
            raise InputError(f"the request would be over the limit of {wire.BODY_BYTES >> 20} MiB. Shorten its text.")
        given = urlencode({name: value for name, value in query.items() if value is not None})
        # The client's own `build_request` parses the URL three times, which costs as much as sending it.
        request = httpx.Request(
            "GET" if content is None else "POST",
            f"{self.url}v1/{route}?{given}".removesuffix("?"),
            content=content,
            headers=_HEADERS | self.headers,
        )
        started, pause = time.monotonic(), 0.05
        while True:
            try:
                response = self._http.send(request)
            except httpx.HTTPError as error:
                cause = f"it cannot be reached ({one_line(str(error), 200) or type(error).__name__})"
            else:
                self._reached = True
                if response.status_code not in _PASSING:
                    return self._body(response)
                cause = _refusal(response).message.rstrip(".")
            if time.monotonic() - started >= (RETRY_SECONDS if self._reached else _FIRST_CONTACT_SECONDS):
                raise UnavailableError(
                    f"the server at {self.url} did not take the request: {cause}. "
                    "Check the address, and try the same again: nothing is stored twice."
                )
            time.sleep(pause * random.uniform(0.5, 1.5))
            pause = min(pause * 2, 1)

    def _body(self, response: httpx.Response) -> bytes:
        if response.status_code == 200:
            return response.content
        refusal = _refusal(response)
        if refusal.error == "input":
            raise _REFUSALS.get(response.status_code, InputError)(refusal.message)
        family = IntegrityError if refusal.error == "integrity" else UnavailableError
        raise family(f"the server at {self.url} failed: {refusal.message}")

    def close(self) -> None:
        self._http.close()


def _refusal(response: httpx.Response) -> wire.Refusal:
    try:
        return msgspec.json.decode(response.content, type=wire.Refusal)
    except (ValueError, RecursionError):
        advice = "Check the address, and any proxy in front of the server."
        return wire.Refusal("unavailable", f"it replied with HTTP {response.status_code}. {advice}")

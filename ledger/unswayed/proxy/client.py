"""A service's side of the proxy: one context for each decision. See docs/production.md."""

import asyncio
import logging
import uuid
from collections.abc import Iterable, Mapping
from contextvars import ContextVar, Token
from typing import Any, Literal, Self, TypeVar

import httpx
import httpx2

from unswayed.format.errors import InputError, UnavailableError, UnswayedError
from unswayed.proxy.headers import DELIBERATION, About, encoded, headers_for
from unswayed.proxy.threads import carry_into_threads

Client = TypeVar("Client", bound=httpx2.Client | httpx2.AsyncClient | httpx.Client | httpx.AsyncClient)
_TIMEOUT = httpx2.Timeout(600, connect=5)  # as the SDKs' own
_LIMITS = httpx2.Limits(max_connections=None)
# No connection is kept, so that a client works in any event loop, and after a fork. There parent and child would
# share the connection, and each could read the other's reply or verdict.
_ONE_CALL = {"connection": "close"}
_CLOSING_SECONDS = 120
_current: ContextVar["Decision | None"] = ContextVar("unswayed_decision", default=None)


class Proxy:
    """A running `unswayed proxy`. Make one for the whole service, and build the agents on it once."""

    def __init__(self, url: str = "http://127.0.0.1:8471") -> None:
        self.url = url.strip().rstrip("/")
        if not self.url.startswith(("http://", "https://")):
            raise InputError("the proxy's address is not a URL. Give the one that `unswayed proxy` prints.")
        self._address = httpx2.URL(self.url).netloc
        self._closing = httpx2.Client(headers=_ONE_CALL, limits=_LIMITS, trust_env=False, timeout=_CLOSING_SECONDS)

    def base_url(self, participant: str) -> str:
        """For one agent's SDK, which must also get `http_client()` or `async_http_client()`."""
        return f"{self.url}/{encoded(participant)}/v1"

    def http_client(self) -> httpx2.Client:
        """It tells the proxy which decision each call is made in."""
        return self.attach(httpx2.Client(limits=_LIMITS, timeout=_TIMEOUT, trust_env=False))

    def async_http_client(self) -> httpx2.AsyncClient:
        """The same for asyncio."""
        return self.attach(httpx2.AsyncClient(limits=_LIMITS, timeout=_TIMEOUT, trust_env=False))

    def attach(self, client: Client) -> Client:
        """Make a client of your own do the same, and return it. It may be of `httpx2` or `httpx`, and may be async."""

        async def name(request: httpx2.Request) -> None:
            self._name(request)

        is_async = isinstance(client, httpx2.AsyncClient | httpx.AsyncClient)
        client.event_hooks["request"].append(name if is_async else self._name)
        return client

    def decision(
        self,
        id: str | None = None,
        *,
        subject: str | None = None,
        labels: Mapping[str, str] | None = None,
        panel: Iterable[str] = (),
    ) -> "Decision":
        """For `with` or `async with`. `id` names the deliberation, and is random by default.

        An id can never be erased, so put whom or what the decision is about in `subject`. `panel` names the
        agents that must answer: if one does not, the decision is unproven.
        """
        if any(value is not None and not (isinstance(value, str) and value.strip()) for value in (id, subject)):
            raise InputError("a decision's id and subject are text, and not blank. Pass text, or leave them out.")
        if isinstance(panel, str):
            raise InputError(f"`panel` is a list of names. Pass [{panel!r}].")
        return Decision(self, id or str(uuid.uuid4()), About(subject, labels, tuple(panel)))

    def _name(self, request: httpx2.Request) -> None:
        """A subject is for no other host. A call that names its decision knows better than the thread that makes it."""
        if request.url.netloc != self._address:
            return
        request.headers.update(_ONE_CALL)
        decision = _current.get()
        if decision is not None and DELIBERATION not in request.headers:
            request.headers.update(decision.headers)

    def _close(self, id: str, body: Mapping[str, Any]) -> dict[str, Any]:
        try:
            response = self._closing.post(f"{self.url}/close", json=body, headers=headers_for(id, About()))
            answer: dict[str, Any] = response.json()
        except (httpx2.HTTPError, ValueError) as error:
            what = f"{id!r} has no verdict, since {self.url} did not answer as the proxy does ({type(error).__name__})"
            raise UnavailableError(f"{what}. Check that `unswayed proxy` runs there, and call close() again.") from None
        if not response.is_success:
            kind = InputError if response.is_client_error else UnavailableError
            raise kind(answer.get("error", {}).get("message", f"{self.url} answered {response.status_code}."))
        return answer


class Decision:
    """One deliberation, from `Proxy.decision`. Every call that is made inside it belongs to it, also in a task, a
    thread or a pool's job that is started there.

    Set `outcome` to what was decided. Leaving it closes the deliberation, and sets `verdict` and `findings` as in
    `verify --json`. Leaving it by an exception cancels it. `headers` are for a client that is not one of the proxy's.
    """

    id: str
    headers: dict[str, str]
    outcome: str | None
    verdict: Literal["pending", "pass", "unproven", "fail"]
    findings: list[dict[str, Any]]

    def __init__(self, proxy: Proxy, id: str, about: About) -> None:
        self._proxy, self.id, self.headers = proxy, id, headers_for(id, about)
        self.outcome, self.verdict, self.findings = None, "pending", []
        self._token: Token[Decision | None] | None = None

    def close(self) -> None:
        """What leaving it does. It is safe to call again, as after an UnavailableError."""
        if not isinstance(self.outcome, str | None):
            raise InputError(f"the outcome of {self.id!r} is not text. Set it to text, and call close() again.")
        self._end({"outcome": self.outcome})

    def __enter__(self) -> Self:
        carry_into_threads(_current)
        self._token = _current.set(self)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._leave()
        self._finish(kind)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._leave()
        await asyncio.to_thread(self._finish, kind)

    def _leave(self) -> None:
        if self._token is not None:
            _current.reset(self._token)

    def _finish(self, error: type[BaseException] | None) -> None:
        if error is None:
            self.close()
            return
        try:
            self._end({"cancelled": f"the service raised {error.__name__}"})  # whose text may hold anything
        except UnswayedError as fault:  # which must not take the place of the service's own error
            logging.getLogger("unswayed").warning("%r could not be cancelled: %s", self.id, fault)

    def _end(self, body: Mapping[str, Any]) -> None:
        closed = self._proxy._close(self.id, body)
        self.verdict, self.findings = closed["verdict"], closed["findings"]

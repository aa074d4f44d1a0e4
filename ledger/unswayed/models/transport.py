"""One JSON request to a model's server: time-outs, retries, and errors that give no secret away."""

import email.utils
import functools
import json
import os
import random
import re
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx

from unswayed.capture.values import fields, items, load_value
from unswayed.common.printable import encodable, one_line
from unswayed.format.encoding import b64
from unswayed.format.errors import InputError
from unswayed.models.chat import ModelError

REPLY_BYTES = 4 * 2**20
_LONGEST_WAIT = 120.0
_NO_CREDIT = re.compile("insufficient_quota|credit_balance_exhausted|billing_not_active|spend_limit")
_ADVICE = {
    401: "Check the API key.",
    402: "Check the account's credit.",
    403: "Check what the API key may use.",
    404: "Check the base URL and the model's name.",
    429: "Check the account's limits, or lower `concurrency`.",
}


class RejectedError(ModelError):
    """The server found fault with the request itself. `cause` is its own message."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


class UnreachableError(ModelError):
    """No connection to the server at `url` could be made or kept."""

    def __init__(self, message: str, url: httpx.URL) -> None:
        super().__init__(message)
        self.url = url


@functools.cache
def _client() -> httpx.Client:
    try:
        return httpx.Client(limits=httpx.Limits(max_connections=None))
    except ImportError:
        raise InputError("the environment names a SOCKS proxy. Run `pip install socksio`, or unset it.") from None
    except (ValueError, httpx.InvalidURL):  # their text would show the proxy's password
        raise InputError("HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY is malformed. Correct or unset it.") from None


if sys.platform != "win32":
    # On a socket shared with its parent, a child could read the reply to another's prompt.
    os.register_at_fork(after_in_child=_client.cache_clear)


@dataclass(frozen=True, repr=False)
class Transport:
    url: httpx.URL
    headers: Mapping[str, str]
    key: str
    timeout: float
    retries: int

    @property
    def place(self) -> str:
        """The URL without its credentials and query."""
        return self._scrub(str(self.url.copy_with(userinfo=b"", query=None, fragment=None)), shortest=8)

    def post(self, body: Mapping[str, Any]) -> tuple[dict[str, Any], int]:
        """The reply's object, and how many requests it took. Raises ModelError."""
        started, failures, requests = time.monotonic(), 0, 0
        while True:
            requests += 1
            wait = min(0.5 * 2 ** min(requests - 1, 4), 8) * random.uniform(0.75, 1)
            try:
                response, text = self._send(body)
            except httpx.HTTPError as cause:
                error, again = self._unreachable(cause), True
            else:
                reply = _json(text)
                if response.is_success and isinstance(reply, dict) and not reply.get("error"):
                    return reply, requests
                error, again = self._failure(response, text, reply)
                wait = _hinted_wait(response.headers) or wait
                loading = response.status_code == 503 and "loading model" in text.lower()
                if loading and self.retries and time.monotonic() - started < min(self.timeout, _LONGEST_WAIT):
                    failures -= 1  # a local server takes longer to load its model than a few retries last
            failures += 1
            if not again or failures > self.retries or wait > _LONGEST_WAIT:
                raise error
            time.sleep(wait)

    def _send(self, body: Mapping[str, Any]) -> tuple[httpx.Response, str]:
        deadline, data = time.monotonic() + self.timeout, bytearray()
        with _client().stream(
            "POST",
            self.url.copy_with(userinfo=b""),  # httpx logs the URL
            auth=(self.url.username, self.url.password) if self.url.userinfo else None,
            json=body,
            headers=self.headers,
            timeout=httpx.Timeout(self.timeout, connect=min(self.timeout, 5)),
        ) as response:
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > REPLY_BYTES:
                    raise ModelError(f"{self.place} sent more than {REPLY_BYTES >> 20} MiB. Set `max_tokens`.")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply trickled in")
        # Local servers take any word as a key, and a word such as "ollama" may be part of an honest answer.
        return response, self._scrub(data.decode(errors="replace"), shortest=16)

    def _unreachable(self, cause: httpx.HTTPError) -> ModelError:
        if isinstance(cause, httpx.ReadTimeout):
            return ModelError(f"{self.place} did not reply within {self.timeout:g} seconds. Raise `timeout`.")
        reason = self._quote(str(cause) or type(cause).__name__)
        message = f"{self.place} cannot be reached: {reason}. Start the server, or check the base URL."
        return UnreachableError(message, self.url)

    def _failure(self, response: httpx.Response, text: str, reply: Any) -> tuple[ModelError, bool]:
        """The error, and whether the same request may work later."""
        status = response.status_code
        fault = reply.get("error", reply) if isinstance(reply, dict) else text
        if response.is_success:
            if not isinstance(reply, dict):
                return ModelError(f"{self.place} did not reply with a JSON object. Check the base URL."), False
            code = fault.get("code") if isinstance(fault, dict) else None  # OpenRouter sends errors under a 200
            status = code if isinstance(code, int) else 500
        cause = self._quote(_message_of(fault))
        message = f"{self.place} replied {status}: {cause or response.reason_phrase}."
        if status in (400, 413, 422):
            too_long = status == 413 or re.search("context|too long", cause)
            advice = "Shorten the prompt, as `last_n` does." if too_long else "Check the model's settings."
            return RejectedError(f"{message} {advice}", cause), False
        passing = (status in (408, 409, 429) or status >= 500) and not _NO_CREDIT.search(text)
        again = {"true": True, "false": False}.get(response.headers.get("x-should-retry", ""), passing)
        advice = _ADVICE.get(status, "Try again later." if passing else "Check the base URL.")
        return ModelError(f"{message} {advice}"), again

    def _quote(self, text: str) -> str:
        # Providers also quote a wrong key with its middle masked.
        text = re.sub(r"\bsk-[\w*.-]{6,}", "[secret]", self._scrub(text, shortest=4))
        return encodable(one_line(text, 300)).rstrip(".")

    def _scrub(self, text: str, shortest: int) -> str:
        basic = b64(f"{self.url.username}:{self.url.password}".encode()) if self.url.userinfo else ""
        for secret in (self.key, basic, self.url.username, self.url.password, *self.url.params.values()):
            if len(secret) >= shortest:
                text = text.replace(secret, "[secret]")
        return text


def _message_of(fault: Any) -> str:
    """OpenRouter says only "Provider returned error", and wraps the provider's own reply in `metadata.raw`."""
    raw = fields(fields(fault).get("metadata")).get("raw")
    if not raw:
        return str(fields(fault).get("message", fault))
    wrapped = load_value(raw) or raw
    wrapped = next(iter(items(wrapped)), wrapped)  # Google's is a list of one
    inner = fields(wrapped).get("error", wrapped)
    return f"{fault.get('message', 'error')}: {fields(inner).get('message', inner)}"


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _hinted_wait(headers: httpx.Headers) -> float | None:
    readings = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: email.utils.parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readings:
        try:
            seconds: float = read()  # type: ignore[no-untyped-call]
        except (KeyError, ValueError):
            continue
        return seconds if 0 < seconds < float("inf") else None
    return None

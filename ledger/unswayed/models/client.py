"""The settings and the calling sequence that both clients share."""

import abc
import logging
import os
import re
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Annotated, Any, ClassVar

import httpx
import msgspec
from msgspec import Meta

from unswayed.format.errors import InputError
from unswayed.models.chat import ModelError, Reply, Request
from unswayed.models.fields import check_fields
from unswayed.models.transport import RejectedError, Transport

_log = logging.getLogger(__name__)
_OWN_FIELDS = ("model", "messages", "system", "stream", "n")


@dataclass(frozen=True)
class Client(abc.ABC):
    name: Annotated[str, Meta(min_length=1)]
    _: KW_ONLY
    base_url: str | None = field(default=None, repr=False)
    api_key_env: str | None = None
    max_tokens: Annotated[int, Meta(ge=1)] | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 600
    retries: Annotated[int, Meta(ge=0, le=20)] = 2
    json_schema: bool = True
    extra: dict[str, Any] = field(default_factory=dict, hash=False)
    # The optional fields that this server has rejected.
    _rejected: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    _PREFIX: ClassVar[str]  # of the provider's environment variables
    _HOSTED: ClassVar[str]
    _PATH: ClassVar[str]
    _OPTIONAL: ClassVar[dict[str, str]]  # a field that a request can do without: what a rejection of it says

    def __post_init__(self) -> None:
        check_fields(self, "the model")
        if self.api_key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.api_key_env):
            raise InputError("the model: `api_key_env` is the name of an environment variable, such as MY_API_KEY.")
        if taken := [name for name in _OWN_FIELDS if name in self.extra]:
            raise InputError(f"the model: `extra` cannot set `{taken[0]}`, or the record would be untrue. Remove it.")
        try:
            httpx.Request("POST", "/", json=self.extra)
        except (TypeError, ValueError):
            raise InputError("the model: `extra` is not JSON. Use text, numbers, lists and tables.") from None

    def __call__(self, request: Request) -> Reply:
        """Send one request. Raises ModelError where no reply comes, once the retries are spent."""
        transport = self._transport()
        while True:
            body = self._body(request, transport.url)
            try:
                data, requests = transport.post(_merged(body, self.extra))
                break
            except RejectedError as error:
                unwanted = {
                    name for name, words in self._OPTIONAL.items() if name in body and re.search(words, error.cause)
                }
                if not unwanted:
                    raise
                self._rejected.update(unwanted)
        try:
            reply = self._reply(data)
        except msgspec.ValidationError:
            raise ModelError(f"{transport.place} sent no chat reply. Check the base URL and the provider.") from None
        # No tokenizer averages 12 characters a token, and Ollama cuts a long prompt without a word.
        length = sum(len(message.content) for message in request.messages)
        if reply.input_tokens and length > max(4000, 12 * reply.input_tokens):
            _log.warning(
                f"{self.name} read only {reply.input_tokens:,} tokens of a prompt of {length:,} characters. "
                "The server may have cut it: raise its context size."
            )
        return replace(reply, requests=requests)

    def _transport(self) -> Transport:
        """Read the environment. Raises InputError where it is plain that no call can work."""
        variable = self.api_key_env or f"{self._PREFIX}_API_KEY"
        key = os.environ.get(variable, "").strip()
        base = (self.base_url or os.environ.get(f"{self._PREFIX}_BASE_URL") or self._HOSTED).strip()
        if not key and (self.api_key_env or base == self._HOSTED):
            other = "" if self.api_key_env else f", or name your own server in `base_url` or {self._PREFIX}_BASE_URL"
            raise InputError(f"the model {self.name!r} has no API key. Set {variable}{other}.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds a character that no API key has. Copy the key again.")
        try:
            url = httpx.URL(base)
            if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65_535:
                raise httpx.InvalidURL("not the address of a server")
            url = url.copy_with(path=url.path.rstrip("/").removesuffix(self._PATH) + self._PATH)
        except (httpx.InvalidURL, ValueError):
            raise InputError(
                f"the base URL of the model {self.name!r} is malformed. Write it like http://localhost:11434/v1."
            ) from None
        return Transport(url, self._headers(key), key, self.timeout, self.retries)

    @abc.abstractmethod
    def _headers(self, key: str) -> dict[str, str]: ...

    @abc.abstractmethod
    def _body(self, request: Request, url: httpx.URL) -> dict[str, Any]:
        """The request in the provider's form, without the fields in `_rejected`."""

    @abc.abstractmethod
    def _reply(self, data: dict[str, Any]) -> Reply:
        """Raises msgspec.ValidationError where the data is not of the provider's form."""


def _merged(body: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """A table in both keeps the keys of both: Anthropic's `output_config` holds our schema and the user's `effort`."""
    both = {name: body[name] | extra[name] for name in extra if type(body.get(name)) is type(extra[name]) is dict}
    return body | extra | both


class Block(msgspec.Struct):
    """One part of a reply's content."""

    type: str
    text: str = ""
    thinking: Any = None


def text_of(blocks: list[Block]) -> str:
    return "".join(block.text for block in blocks if block.type == "text")

"""Anthropic's messages API."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import httpx
import msgspec
from msgspec import Meta, Struct

from unswayed.capture.endings import ending_of
from unswayed.format.errors import InputError
from unswayed.models.chat import Reply, Request
from unswayed.models.client import Block, Client, text_of

_WITHOUT_SAMPLING = "2026-10-21"  # from this version on, a request with a temperature is rejected
_MAX_TOKENS = 8192  # the API requires a limit, and thinking counts towards it


class _Usage(Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None


class _Message(Struct):
    content: list[Block]
    model: str | None = None
    stop_reason: str | None = None
    usage: _Usage | None = None


@dataclass(frozen=True, kw_only=True)
class AnthropicModel(Client):
    """A model behind Anthropic's API. docs/models.md lists the settings.

    `base_url` leaves out `/v1`, and defaults to `ANTHROPIC_BASE_URL`, else Anthropic's own. The key is read from the
    environment variable that `api_key_env` names, else from `ANTHROPIC_API_KEY`.
    """

    version: Annotated[str, Meta(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}\Z")] = _WITHOUT_SAMPLING

    _PREFIX = "ANTHROPIC"
    _HOSTED = "https://api.anthropic.com"
    _PATH = "/v1/messages"
    _OPTIONAL: ClassVar[dict[str, str]] = {"output_config": "output_config|output format|json_schema"}

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.temperature is not None and self.version >= _WITHOUT_SAMPLING:
            raise InputError(
                f"the model: version {self.version} of Anthropic's API takes no `temperature`. "
                'Remove it, or set `version` to "2023-06-01".'
            )

    def _headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": self.version} | ({"x-api-key": key} if key else {})

    def _body(self, request: Request, url: httpx.URL) -> dict[str, Any]:
        body = {
            "model": self.name,
            "max_tokens": self.max_tokens or _MAX_TOKENS,
            "system": "\n\n".join(turn.content for turn in request.messages if turn.role == "system") or None,
            "messages": [
                {"role": turn.role, "content": turn.content} for turn in request.messages if turn.role != "system"
            ],
            "temperature": self.temperature,
        }
        if request.schema is not None and self.json_schema:
            body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        return {name: value for name, value in body.items() if value is not None and name not in self._rejected}

    def _reply(self, data: dict[str, Any]) -> Reply:
        message = msgspec.convert(data, _Message)
        usage = message.usage or _Usage()
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        return Reply(
            text_of(message.content),
            ending=ending_of(message.stop_reason),
            reasoning="\n".join(str(block.thinking) for block in message.content if block.thinking) or None,
            model=message.model,
            finish_reason=message.stop_reason,
            input_tokens=None if usage.input_tokens is None else usage.input_tokens + cached,
            output_tokens=usage.output_tokens,
        )

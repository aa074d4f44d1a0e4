"""The chat completions API, as OpenAI, Ollama, vLLM, llama-server and OpenRouter serve it."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import httpx
import msgspec
from msgspec import Meta, Struct

from unswayed.capture.endings import ending_of
from unswayed.capture.replies import Choice
from unswayed.capture.thought_tags import split_thoughts
from unswayed.models.chat import Reply, Request
from unswayed.models.client import Block, Client, text_of


class _Message(Struct):
    content: str | list[Block] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None
    error: Any = None  # OpenRouter's, where the provider failed midway


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    model: str | None = None
    usage: _Usage | None = None


@dataclass(frozen=True)
class OpenAIModel(Client):
    """A model on any OpenAI-compatible server. docs/models.md lists the settings.

    `base_url` includes `/v1`, and defaults to `OPENAI_BASE_URL`, else OpenAI's own. The key is read from the
    environment variable that `api_key_env` names, else from `OPENAI_API_KEY`.
    """

    _PREFIX = "OPENAI"
    _HOSTED = "https://api.openai.com/v1"
    _PATH = "/chat/completions"
    _OPTIONAL: ClassVar[dict[str, str]] = {
        "max_tokens": "max_completion_tokens",
        "response_format": "response_format|json_schema",
        "seed": r"\bseed\b",
    }

    def _headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def _body(self, request: Request, url: httpx.URL) -> dict[str, Any]:
        # OpenAI's reasoning models take only the newer name for the limit, and Ollama reads only the older.
        newer = url.host == "api.openai.com" or "max_tokens" in self._rejected
        body = {
            "model": self.name,
            "messages": msgspec.to_builtins(list(request.messages)),
            "max_completion_tokens" if newer else "max_tokens": self.max_tokens,
            "temperature": self.temperature,
            "seed": request.seed,
        }
        if request.schema is not None and self.json_schema:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {name: value for name, value in body.items() if value is not None and name not in self._rejected}

    def _reply(self, data: dict[str, Any]) -> Reply:
        completion = msgspec.convert(data, _Completion)
        choice, usage = completion.choices[0], completion.usage or _Usage()
        message = choice.message
        content = text_of(message.content) if isinstance(message.content, list) else message.content
        tagged, content = split_thoughts(content or "")
        in_blocks = Choice.of(data["choices"][0]["message"].get("content")).content.texts("reasoning")  # as Mistral's
        return Reply(
            content or message.refusal or "",
            ending="refused" if message.refusal else ending_of("error" if choice.error else choice.finish_reason),
            reasoning=message.reasoning_content or message.reasoning or "\n".join(in_blocks) or tagged or None,
            model=completion.model,
            finish_reason=choice.finish_reason,
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.completion_tokens,
        )

"""What a provider's reply says, what it gave out, and the signs that the model read more than it was sent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from unswayed.capture.endings import Ending, ending_of, ends_in_a_call
from unswayed.capture.opaque import hash_of, in_one_alphabet, quoted
from unswayed.capture.parts import Content, Part
from unswayed.capture.values import as_count, fields, items, snake_case

# Fields of a reply, of its message or of its usage that only a search or a tool of the provider's would fill.
_SIGNS_OF_A_TOOL = (
    "citations", "search_results", "annotations", "context", "executed_tools", "grounding_metadata",
    "vertex_ai_grounding_metadata", "server_tool_use", "num_sources_used", "num_search_queries",
    "url_context_metadata", "toolUsePromptTokenCount",
)  # fmt: skip
_TOKENS_READ = ("prompt_tokens", "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


@dataclass
class Choice:
    """One of the messages that a model gave for a prompt. Nearly always there is just one."""

    content: Content = field(default_factory=Content)
    finish: str | None = None  # in the provider's own word
    sign: str | None = None  # the name of a field or a part which shows that the provider ran a tool

    @classmethod
    def of(cls, message: Any, finish: Any = None) -> "Choice":
        """From a message, a list of its parts, or its text."""
        about = fields(message)
        finish = finish or about.get("finish_reason")
        content = Content().read(message)
        if transcript := fields(about.get("audio")).get("transcript"):
            content.read(transcript)
        ran = (part.name or "tool result" for part in content.parts if part.kind in ("foreign", "result"))
        return cls(content, str(finish) if finish else None, _sign_in(about) or next(ran, None))

    @property
    def text(self) -> str:
        """Its words, without reasoning, commentary and calls to tools."""
        return "".join(self.content.texts("text") or self.content.texts("refusal"))

    @property
    def calls(self) -> list[Part]:
        return [part for part in self.content.parts if part.kind == "call"]

    @property
    def calls_tools(self) -> bool:
        return bool(self.calls) or ends_in_a_call(self.finish)

    @property
    def ending(self) -> Ending:
        if self.content.texts("refusal"):
            return "refused"
        return "complete" if ends_in_a_call(self.finish) else ending_of(self.finish)


@dataclass
class Reply:
    choices: list[Choice]
    model: str | None = None
    tokens_read: int = 0
    tokens_written: int = 0  # with those of its reasoning
    ids: list[str] = field(default_factory=list)  # by which a later request can have the provider bring it back
    also_issued: list[str] = field(default_factory=list)  # hashes of what it gave out but does not hold
    sign: str | None = None
    broke_off: bool = False  # the stream stopped before its end, or the call failed
    is_cached: bool = False  # a cache served it, and no model was asked

    @property
    def issued(self) -> list[str]:
        """The hashes of all that a later prompt may hand back in place of text."""
        given_out = [item.hash for choice in self.choices for item in choice.content.opaque]
        return list(dict.fromkeys([*map(hash_of, self.ids), *given_out, *self.also_issued]))

    @property
    def gap(self) -> str | None:
        sign = self.sign or next((choice.sign for choice in self.choices if choice.sign), None)
        return sign and f"the reply holds {quoted(sign)}, so the provider may have run a tool whose result is unknown"


def said(content: Any) -> str:
    """The words of a message's content."""
    return content if isinstance(content, str) else Choice.of(items(content)).text


def read_reply(body: Mapping[str, Any]) -> Reply | None:
    """None if the body is of no shape that we know."""
    choices = _choices_in(body)
    if not choices:
        return None
    usage = fields(body.get("usage") or body.get("usageMetadata"))
    tokens = max(as_count(usage.get("prompt_tokens")), sum(as_count(usage.get(key)) for key in _TOKENS_READ[1:]))
    ids = [
        holder.get("id") for holder in (body, fields(body.get("container")), *map(fields, items(body.get("output"))))
    ]
    model = body.get("model") or body.get("modelVersion")
    return Reply(
        choices,
        model=model if isinstance(model, str) and model else None,
        tokens_read=tokens or as_count(body.get("prompt_eval_count") or usage.get("promptTokenCount")),
        tokens_written=as_count(usage.get("output_tokens")),
        ids=[id for id in (*ids, body.get("responseId")) if isinstance(id, str) and id],
        also_issued=[hash_of(in_one_alphabet(token)) for token in _resuming_tokens(body) if token],
        sign=(None if "done" in body else _sign_in(body)) or _sign_in(usage),  # Ollama's `context` is its own prompt
    )


def _resuming_tokens(body: Mapping[str, Any]) -> list[Any]:
    """By which a later request goes on with a reply that stopped early: Anthropic's, and Gemini's."""
    resumption = fields(fields(body.get("stop_details")).get("resumption"))
    return [resumption.get("token"), *(fields(one).get("continuationToken") for one in items(body.get("candidates")))]


def _choices_in(body: Mapping[str, Any]) -> list[Choice]:
    if "choices" in body:  # OpenAI's chat and completions
        return [_from_chat(fields(choice), failed=bool(body.get("error"))) for choice in items(body["choices"])]
    if isinstance(body.get("output"), list):
        return [_from_responses(body)]
    if fields(body.get("promptFeedback")).get("blockReason"):  # Gemini refused the prompt
        return [Choice(finish="refusal")]
    if "candidates" in body:  # Gemini
        return [_from_gemini(fields(candidate)) for candidate in items(body["candidates"])]
    if "done" in body:  # Ollama
        message = body.get("message") or {"content": body.get("response"), "thinking": body.get("thinking")}
        return [Choice.of(message, body.get("done_reason") or (None if body["done"] else "not done"))]
    if isinstance(body.get("content"), list | str):  # Anthropic
        return [Choice.of(body["content"], body.get("stop_reason"))]
    return []


def _from_chat(choice: Mapping[str, Any], *, failed: bool) -> Choice:
    finish = "error" if failed or choice.get("error") else choice.get("finish_reason")
    return Choice.of(choice.get("message") or choice.get("text"), finish)


def _from_responses(body: Mapping[str, Any]) -> Choice:
    output: list[Any] = []
    for item in body["output"]:
        follows_words = any(map(_is_words, output[-1:]))
        output += ["\n", item] if follows_words and _is_words(item) else [item]
    finish = fields(body.get("incomplete_details")).get("reason") or body.get("status")
    return Choice.of(output, "error" if body.get("error") else finish)


def _is_words(item: Any) -> bool:
    return fields(item).get("type") == "message" and item.get("phase") != "commentary"


def _from_gemini(candidate: Mapping[str, Any]) -> Choice:
    candidate = {snake_case(key): value for key, value in candidate.items()}
    choice = Choice.of(candidate.get("content"), candidate.get("finish_reason"))
    choice.sign = choice.sign or _sign_in(candidate)
    return choice


def _sign_in(holder: Mapping[str, Any]) -> str | None:
    for name in _SIGNS_OF_A_TOOL:
        value = holder.get(name)
        if any(value.values()) if isinstance(value, dict) else value:
            return name
    return None

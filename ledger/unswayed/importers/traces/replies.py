"""What one span says that a model replied."""

from collections.abc import Callable
from typing import Any

from unswayed.capture import langchain
from unswayed.capture.parts import Content
from unswayed.capture.replies import Choice, Reply, read_reply
from unswayed.capture.values import as_count, as_text, fields, items, load_value
from unswayed.importers.clipping import decoded
from unswayed.importers.traces.attributes import first_of, message_of, model_of, numbered, object_of, operation, text_of
from unswayed.importers.traces.prompts import body_of
from unswayed.importers.traces.spans import Span

_TOKENS_READ = (
    "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt", "ai.usage.inputTokens",
    "ai.usage.promptTokens",
)  # fmt: skip
_TOKENS_CACHED = (
    "gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens", "gen_ai.usage.input_tokens.cached",
    "gen_ai.usage.details.cache_read_tokens", "llm.token_count.prompt_details.cache_read", "ai.usage.cachedInputTokens",
)  # fmt: skip
_TOKENS_CACHED_NOW = (
    "gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens",
    "gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.details.cache_write_tokens",
    "llm.token_count.prompt_details.cache_write",
)  # fmt: skip
_FINISHES = (
    "gen_ai.response.finish_reasons", "llm.finish_reason", "ai.response.finishReason", "anthropic.message.stop_reason",
)  # fmt: skip


def reply_in(span: Span) -> Reply | None:
    """None if the span says nothing of a reply. A choice has no content if the span holds only a piece of it."""
    reply = _from_output(span) or Reply(next(filter(None, (read(span) for read in _READERS)), []))
    finish, id = _finish(span), text_of(span, "gen_ai.response.id", "ai.response.id")
    if not (reply.choices or finish or id):
        return None
    reply.choices = reply.choices or [Choice()]
    reply.choices[0].finish = reply.choices[0].finish or finish
    reply.model = reply.model or model_of(span)
    reply.ids += [id] if id else []
    if operation(span) == "call":  # an agent's span adds up its calls
        reply.tokens_read = max(reply.tokens_read, _tokens_read(span))
    return reply


def _tokens_read(span: Span) -> int:
    """Some tracers count cached tokens among those read, and some apart. Where they are more, they must be apart."""
    read = as_count(first_of(span, *_TOKENS_READ))
    cached = as_count(first_of(span, *_TOKENS_CACHED)) + as_count(first_of(span, *_TOKENS_CACHED_NOW))
    return read + cached if cached > read else read


def _finish(span: Span) -> str | None:
    finish = first_of(span, *_FINISHES)
    if isinstance(finish, str) and finish.startswith(("[", "(")):
        finish = load_value(finish) or finish.strip("[]()'\", ")
    finish = next(iter(finish), None) if isinstance(finish, list) else finish
    return finish if isinstance(finish, str) and finish else None


def _from_output(span: Span) -> Reply | None:
    """OpenInference keeps the provider's whole reply, or LangChain's."""
    output = object_of(span, "output.value") if operation(span) == "call" else {}
    reply = langchain.read_result(output) or read_reply(output)
    return reply if reply and any(choice.content.parts for choice in reply.choices) else None


def _from_conventions(span: Span) -> list[Choice]:
    output = first_of(span, "gen_ai.output.messages", "gen_ai.completion")
    try:
        output = decoded(output)
    except ValueError:
        return [Choice()]
    if not output:
        return []
    messages = items(output) or [output]
    if operation(span) == "agent":  # all that it said and was told, of which the last is its answer
        messages = messages[-1:]
        if fields(messages[0]).get("role") == "tool":
            return [Choice(Content().read(messages[0], "result"))]
    return _choices(messages)


def _from_numbered(span: Span) -> list[Choice]:
    messages = numbered(span, "llm.output_messages.", "gen_ai.completion.", "llm.choices.").objects
    return _choices([_as_said(message_of(message)) for message in messages])


def _as_said(message: dict[str, Any]) -> dict[str, Any]:
    """OpenLLMetry gives reasoning a role."""
    return {"reasoning": message.get("content")} if message.get("role") == "thinking" else message


def _choices(messages: list[Any]) -> list[Choice]:
    """Several messages are alternatives if each could be the answer. Otherwise they are the items of one reply."""
    choices = list(map(Choice.of, messages))
    if len(choices) < 2 or all(choice.finish for choice in choices) or all(choice.text for choice in choices):
        return choices
    return [Choice.of(messages, choices[-1].finish)]


def _from_vercel(span: Span) -> list[Choice]:
    message = {
        "reasoning": text_of(span, "ai.response.reasoning"),
        "content": text_of(span, "ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object"),
        "tool_calls": load_value(first_of(span, "ai.response.toolCalls", "ai.result.toolCalls")),
    }
    return [Choice.of(message)] if any(message.values()) else []


def _from_final_result(span: Span) -> list[Choice]:
    """As any-agent and Pydantic AI write it."""
    output = text_of(span, "gen_ai.output", "final_result")
    calls = [call for call in map(fields, items(load_value(output))) if "tool.name" in call]
    if calls:
        return [Choice.of([{"name": call["tool.name"], "arguments": call.get("tool.args")} for call in calls])]
    return [Choice.of(output)] if output else []


def _from_adk(span: Span) -> list[Choice]:
    response = object_of(span, "gcp.vertex.agent.llm_response")
    reply = read_reply({"candidates": [response]}) if response else None
    return reply.choices if reply else []


def _from_notes(span: Span) -> list[Choice]:
    choices = []
    for body in (body_of(note) for note in span.notes if note.name == "gen_ai.choice"):
        message = body.get("message")
        message = message if isinstance(message, dict) else message_of({"content": message})
        choices.append(Choice.of({"tool_calls": body.get("tool_calls"), **message}, body.get("finish_reason")))
    return choices


def _from_any_output(span: Span) -> list[Choice]:
    """A call that was traced by hand has a message or its text, and LlamaIndex's completion has `text`."""
    output = span.attributes.get("output.value") if operation(span) == "call" else None
    own = object_of(span, "output.value")
    is_a_stub = own.keys() == {"id", "model"}  # Phoenix makes one up for a span that has no content
    if not output or is_a_stub or "choices" in own or "generations" in own:
        return []
    return [Choice.of(own if "role" in own else own.get("text") or as_text(output))]


_READERS: tuple[Callable[[Span], list[Choice]], ...] = (
    _from_conventions, _from_numbered, _from_vercel, _from_final_result, _from_adk, _from_notes, _from_any_output,
)  # fmt: skip

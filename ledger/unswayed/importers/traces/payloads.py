"""The input and output that Langfuse, LangSmith and MLflow keep, as the attributes in which a trace would hold them.

They store whatever they are given, as JSON or as JSON's text, and some exports decode the JSON inside messages too.
"""

from typing import Any

from unswayed.capture.values import as_text, fields, is_empty, items, load_value
from unswayed.importers.traces.attributes import is_part, message_of, object_of, operation
from unswayed.importers.traces.prompts import ADK_REQUEST
from unswayed.importers.traces.spans import Note, Span

_OF_A_WHOLE_REPLY = ("choices", "generations", "candidates", "stop_reason", "object")
_EVENTS_OF_A_REPLY = ("gen_ai.choice", "gen_ai.assistant.message")
_LLAMA_INDEX = {"blocks": "content", "block_type": "type"}
_RESPONSES_IDS = ("msg_", "fc_", "rs_", "ws_", "ctc_")


def with_payloads(span: Span) -> Span:
    """LangSmith's SDK, and Logfire and Pydantic AI in their early versions, have attributes of their own for them."""
    own = span.attributes
    if "langsmith.span.kind" in own:
        add_content(span, own.pop("gen_ai.prompt", None), own.pop("gen_ai.completion", None))
    elif "logfire.msg" in own and "gen_ai.input.messages" not in own and "messages" in object_of(span, "request_data"):
        own.setdefault("gen_ai.operation.name", "chat")
        add_content(span, own["request_data"], own.get("response_data"))
    elif events := items(load_value(own.get("events"))):
        has_reply = not span.failed and fields(events[-1]).get("event.name") in _EVENTS_OF_A_REPLY
        add_content(span, events[:-1] if has_reply else events, events[-1] if has_reply else None)
    return span


def add_content(span: Span, input: Any, output: Any) -> None:
    kind = operation(span)
    if kind == "call" and not is_empty(input):
        _add_prompt(span, _decoded(input))
    if kind == "tool" and output is not None:
        span.attributes["output.value"] = output
    elif kind and not is_empty(output):
        _add_reply(span, output)
    # The API cuts long metadata short, and with it any instructions among the parameters.
    parameters = span.attributes.get("llm.invocation_parameters")
    span.dropped |= bool(parameters) and load_value(parameters) is None


def _decoded(value: Any) -> Any:
    """Text stays text unless it is a list's, an object's or a string's JSON. A download may encode it twice."""
    for _ in range(2):
        inner = load_value(value)
        value = inner if isinstance(inner, list | dict | str) else value
    return _as_sent(value)


def _as_sent(value: Any) -> Any:
    """Where an export decoded the JSON in a message's text, it is made text again."""
    if not isinstance(value, dict):
        return list(map(_as_sent, value)) if isinstance(value, list) else value
    if "block_type" in value or "blocks" in value:  # LlamaIndex's words for a part's type and a message's content
        value = {_LLAMA_INDEX.get(key, key): inner for key, inner in value.items()}
    holds_text = ("role" in value or "type" in value) and not _is_definition(value)
    return {
        key: as_text(inner) if holds_text and key in ("content", "text") and _was_decoded(inner) else _as_sent(inner)
        for key, inner in value.items()
    }


def _add_prompt(span: Span, sent: Any) -> None:
    attributes = span.attributes
    own = {"prompt" if key == "prompts" else key: value for key, value in fields(sent).items()}  # as LangChain has it
    attributes.pop("gen_ai.input.messages", None)
    if isinstance(sent, list) or "role" in own:
        messages = list(map(_message, items(sent) or [sent]))
        tools = [message["content"] for message in messages if _is_definition(message)]
        attributes["input.value"] = [message for message in messages if not _is_definition(message)]
        if tools:
            attributes["gen_ai.tool.definitions"] = tools
    elif "contents" in own:
        attributes[ADK_REQUEST] = own
    else:
        attributes["input.value"] = own or sent


def _is_definition(message: dict[str, Any]) -> bool:
    """The handler for LangChain lists the tools on offer as messages."""
    is_result = "tool_call_id" in message
    return message.get("role") == "tool" and not is_result and isinstance(message.get("content"), dict)


def _message(value: Any) -> dict[str, Any]:
    own = fields(fields(value).get("message")) or fields(value)
    if own.keys().isdisjoint(("role", "type")):
        return {"role": "user", "content": as_text(value)}
    message = {
        key: inner for key, inner in own.items() if key not in ("additional_kwargs", "event.name", "gen_ai.system")
    }
    # LangChain repeats the calls among its extras.
    extras = fields(own.get("additional_kwargs"))
    message |= {key: inner for key, inner in extras.items() if not message.get(key) and not key.startswith("__")}
    if "tool_calls" in message:
        message["tool_calls"] = load_value(message["tool_calls"]) or message["tool_calls"]
    return message_of(message)


def _was_decoded(content: Any) -> bool:
    """Whether this was text that held JSON, rather than the parts of a message."""
    parts = content if isinstance(content, list) else [content]
    return not all(part is None or isinstance(part, str) or is_part(part) for part in parts)


def _add_reply(span: Span, output: Any) -> None:
    value = _decoded(output)
    listed = [fields(item) for item in (value if isinstance(value, list) else [value])]
    if not fields(value).keys().isdisjoint(_OF_A_WHOLE_REPLY) and operation(span) == "call":
        span.attributes["output.value"] = value
    elif fields(value).keys() == {"message", "finish_reason"}:
        span.notes.append(Note("gen_ai.choice", value))
    elif "parts" in fields(fields(value).get("content")):
        span.attributes["gcp.vertex.agent.llm_response"] = value
    elif listed and all("type" in item and str(item.get("id")).startswith(_RESPONSES_IDS) for item in listed):
        span.attributes["output.value"] = {"output": listed}
        span.attributes["openai.api.type"] = "responses"
    elif listed and all("toolName" in item for item in listed):
        span.attributes["ai.response.toolCalls"] = value
    elif listed and all("role" in (fields(item.get("message")) or item) for item in listed):
        span.attributes["gen_ai.output.messages"] = list(map(_message, listed))
    else:
        are_parts = isinstance(value, list) and not _was_decoded(value) and any(listed)
        text = value if isinstance(value, str) or are_parts else as_text(output)
        span.attributes["gen_ai.output.messages"] = [{"role": "assistant", "content": text}]

"""Looking things up in a span's attributes, in the GenAI conventions and their dialects."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from unswayed.capture.values import fields, items, load_value, words
from unswayed.importers.traces.spans import Span

_CALLS = words("chat text_completion generate_content call_llm completion responses")
_OF_A_CALL = (
    "gen_ai.input.messages",
    "ai.prompt.messages",
    "gen_ai.prompt.0.content",
    "llm.input_messages.0.message.role",
)
# How the conventions, Google ADK and CrewAI name an agent's span.
_OF_AN_AGENT = re.compile(r"invoke_agent (.+)|agent_run \[(.+)\]|(?!Task\.)(.+)\._execute_core")
_NUMBER = re.compile(r"[0-9]{1,6}")
# OpenInference repeats what each item is: llm.input_messages.0.message.tool_calls.0.tool_call.id
_REPEATED = words("message message_content tool_call tool completion prompt")
_RENAMED = {
    "contents": ["parts"],
    "function_call_name": ["function_call", "name"],
    "function_call_arguments_json": ["function_call", "arguments"],
    "reasoning_signature": ["signature"],
}


class Numbered(NamedTuple):
    """A list of objects that a tracer spread over numbered attributes."""

    objects: list[dict[str, Any]]
    has_holes: bool


def operation(span: Span) -> Literal["call", "agent", "tool", ""]:
    """`call` is of a model, and the empty word is for a span that is nothing of ours."""
    name = text_of(span, "gen_ai.operation.name", "llm.request.type")
    kind = (text_of(span, "openinference.span.kind", "traceloop.span.kind") or "").lower()
    # Logfire announces a span with another, and LlamaIndex labels the step that builds a prompt as it does a call.
    if span.attributes.get("logfire.span_type") == "pending_span" or span.name.endswith("._prepare_chat_with_tools"):
        return ""
    if vercel := text_of(span, "ai.operationId"):
        return "tool" if vercel == "ai.toolCall" else "" if "embed" in vercel or "rerank" in vercel else "call"
    if name == "invoke_agent" or kind == "agent" or name_in_title(span):
        return "agent"
    if name == "execute_tool" or kind == "tool":
        return "tool"
    if name in _CALLS or kind == "llm":
        return "call"
    is_unlabelled = not name and "openinference.span.kind" not in span.attributes
    return "call" if is_unlabelled and (model_of(span) or any(key in span.attributes for key in _OF_A_CALL)) else ""


def name_in_title(span: Span) -> str | None:
    found = _OF_AN_AGENT.fullmatch(span.name)
    return found and (found[1] or found[2] or found[3])


def text_of(span: Span, *keys: str) -> str | None:
    return next((value for key in keys if isinstance(value := span.attributes.get(key), str) and value.strip()), None)


def first_of(span: Span, *keys: str) -> Any:
    return next((span.attributes[key] for key in keys if span.attributes.get(key) is not None), None)


def object_of(span: Span, key: str) -> Mapping[str, Any]:
    """An attribute that holds a JSON object."""
    return fields(load_value(span.attributes.get(key)))


def model_of(span: Span) -> str | None:
    return text_of(span, "gen_ai.response.model", "gen_ai.request.model", "llm.model_name", "ai.model.id")


def subject_of(span: Span) -> str | None:
    """Whom or what the decision is about, if the service says so. A file's number will do."""
    value = span.attributes.get("unswayed.subject")
    return (str(value).strip() or None) if isinstance(value, str | int) else None


def numbered(span: Span, *prefixes: str) -> Numbered:
    """Under the first of the prefixes that has any."""
    for prefix in prefixes:
        tree: dict[str, Any] = {}
        for key, value in span.attributes.items():
            if key.startswith(prefix) and _NUMBER.match(key, len(prefix)):
                _plant(tree, key[len(prefix) :].split("."), value)
        if tree:
            objects = [item for item in items(_listed(tree)) if isinstance(item, dict)]
            return Numbered(objects, _has_holes(tree))
    return Numbered([], False)


def _plant(tree: dict[str, Any], steps: list[str], value: Any) -> None:
    path: list[str] = []
    for previous, step in zip(["", *steps], steps, strict=False):
        if not (step in _REPEATED and _NUMBER.fullmatch(previous)):
            path += _RENAMED.get(step, [step])
    for step in path[:-1]:
        if not isinstance(tree.get(step), dict):
            tree[step] = {}
        tree = tree[step]
    tree[path[-1]] = value


def _is_list(tree: Any) -> bool:
    return isinstance(tree, dict) and bool(tree) and all(map(_NUMBER.fullmatch, tree))


def _listed(tree: Any) -> Any:
    if _is_list(tree):
        return [_listed(tree[number]) for number in sorted(tree, key=int)]
    return {key: _listed(inner) for key, inner in tree.items()} if isinstance(tree, dict) else tree


def _has_holes(tree: Any) -> bool:
    return (_is_list(tree) and max(map(int, tree)) >= len(tree)) or any(map(_has_holes, fields(tree).values()))


def is_part(value: Any) -> bool:
    """Of a message. Bedrock's and Gemini's text has no type."""
    return "type" in fields(value) or fields(value).keys() == {"text"}


def message_of(flat: Mapping[str, Any]) -> dict[str, Any]:
    """A numbered message, with its content once and its parts decoded."""
    message = dict(flat)
    parts = load_value(message.get("content")) if str(message.get("content")).startswith("[") else None
    if items(parts) and all(map(is_part, items(parts))):
        message["content"] = parts
    texts = [str(part["text"]) for part in map(fields, items(message.get("parts"))) if "text" in part]
    if texts and message.get("content") in ("".join(texts), "\n".join(texts)):
        del message["content"]
    return message

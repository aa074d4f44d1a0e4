"""What one span says that a model was shown and replied, in the GenAI conventions and their dialects."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from unswayed.importers.clipping import CUT_SHORT, add_attribute, decoded, is_clipped
from unswayed.importers.messages import NO_PROMPT, Reply, Shown, said
from unswayed.importers.requests import shown_by
from unswayed.importers.shapes import fields, items, load_object
from unswayed.importers.spans import Span

_CALLS = ("chat", "text_completion", "generate_content", "call_llm", "completion")
_FLAT_INPUT = re.compile(r"(?:gen_ai\.prompt|llm\.input_messages)\.([0-9]{1,6})\.(?:message\.)?(.+)")
_FLAT_OUTPUT = re.compile(
    r"(?:gen_ai\.completion|llm\.output_messages|llm\.choices)\.([0-9]{1,6})\.(?:message\.|completion\.)?(.+)"
)
_FLAT_PART = re.compile(r"contents\.([0-9]{1,6})\.(?:message_content\.)?(.+)")
_FLAT_TOOL = re.compile(r"(?:llm\.request\.functions|llm\.tools)\.([0-9]{1,6})\.(?:tool\.)?(.+)")
_TOOL_RESULTS = (
    "gen_ai.tool.call.result", "gen_ai.output", "tool_response", "gcp.vertex.agent.tool_response", "output.value",
)  # fmt: skip
_TOKENS_READ = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_ADK_CAVEAT = "Google ADK leaves images and files out of these prompts, so a leak through one would not show"
_TEMPLATE_TOKENS = 1000  # what a provider may add to a prompt on its own


def operation(span: Span) -> str:
    """`call` (of a model), `agent`, `tool`, or nothing of ours."""
    attributes = span.attributes
    name = attributes.get("gen_ai.operation.name") or attributes.get("llm.request.type")
    kind = attributes.get("openinference.span.kind") or attributes.get("traceloop.span.kind")
    if name == "invoke_agent" or kind in ("AGENT", "agent"):
        return "agent"
    if name == "execute_tool" or kind in ("TOOL", "tool"):
        return "tool"
    has_messages = "gen_ai.input.messages" in attributes or any(map(_FLAT_INPUT.match, attributes))
    return "call" if name in _CALLS or kind == "LLM" or (not name and (has_messages or model_of(span))) else ""


def text_of(span: Span, *keys: str) -> str | None:
    return next((value for key in keys if isinstance(value := span.attributes.get(key), str) and value.strip()), None)


def model_of(span: Span) -> str | None:
    return text_of(span, "gen_ai.response.model", "gen_ai.request.model", "llm.model_name")


def tool_result(span: Span) -> Any:
    return next((span.attributes[key] for key in _TOOL_RESULTS if key in span.attributes), None)


def _flat(attributes: Mapping[str, Any], pattern: re.Pattern[str]) -> dict[int, dict[str, Any]]:
    """A list of objects that a tracer spread over numbered attributes."""
    found: dict[int, dict[str, Any]] = defaultdict(dict)
    for key, value in attributes.items():
        if match := pattern.fullmatch(key):
            found[int(match[1])][match[2]] = value
    return dict(sorted(found.items()))


def _with_parts(message: dict[str, Any]) -> dict[str, Any]:
    rest = {key: value for key, value in message.items() if not _FLAT_PART.fullmatch(key)}
    return rest | {"parts": list(_flat(message, _FLAT_PART).values())} if len(rest) < len(message) else rest


def _object(span: Span, key: str) -> Mapping[str, Any]:
    return load_object(text_of(span, key) or "") or {}


def _from_flat(span: Span, messages: dict[int, dict[str, Any]]) -> Shown:
    shown = Shown(gap=shown_by(_object(span, "llm.invocation_parameters")).gap)
    if max(messages) >= len(messages):
        shown.lacks("some of the prompt's messages are left out")
    for flat in messages.values():
        message = {"role": "user", **_with_parts(flat)}
        if is_clipped(said(message.get("parts") or message.get("content"))):
            shown.lacks(CUT_SHORT)
        with contextlib.suppress(ValueError):
            message |= {"content": decoded(message["content"])} if "content" in message else {}
        shown.add_messages(message)
    tools = _flat(span.attributes, _FLAT_TOOL).values()
    shown.add_tools([load_object(str(tool.get("json_schema"))) or tool for tool in tools])
    return shown


def _from_adk(request: Mapping[str, Any]) -> Shown:
    shown, config = Shown(caveat=_ADK_CAVEAT), fields(request.get("config"))
    shown.add("system", config.get("system_instruction"))
    shown.add_messages(request.get("contents"))
    shown.add_tools(config.get("tools"))
    if not all(fields(message).get("parts") for message in items(request.get("contents"))):
        shown.lacks("the trace leaves out an image or a file of the prompt")
    if config.get("cached_content"):
        shown.lacks("with `cached_content` the provider adds text that is not recorded")
    return shown


def _messages(span: Span) -> Shown:
    attributes, shown = span.attributes, Shown()
    if messages := attributes.get("gen_ai.input.messages") or attributes.get("gen_ai.prompt"):
        add_attribute(shown, messages)
    elif "model" in (request := _object(span, "input.value")) and {"messages", "input", "prompt"} & request.keys():
        return shown_by(request)  # OpenInference's numbered messages leave files out without a word
    elif flat := _flat(attributes, _FLAT_INPUT):
        return _from_flat(span, flat)
    elif request := _object(span, "gcp.vertex.agent.llm_request"):
        return _from_adk(request)
    return shown


def shown_in(span: Span) -> Shown | None:
    """None if the span records no messages."""
    attributes, shown, instructions = span.attributes, _messages(span), Shown()
    if all(message.role in ("system", "developer", "tools") for message in shown.messages):
        shown.lacks(NO_PROMPT)
    add_attribute(instructions, attributes.get("gen_ai.system_instructions"), "system")
    shown = Shown(instructions.messages + shown.messages, shown.gap or instructions.gap, shown.caveat)
    if not shown.messages:
        return None
    try:
        shown.add_tools(decoded(attributes.get("gen_ai.tool.definitions")))
    except ValueError:
        shown.lacks(CUT_SHORT)
    if span.dropped:
        shown.lacks("the tracer dropped some of the span's attributes")
    # No token is shorter than a byte.
    tokens = str(next(filter(None, map(attributes.get, _TOKENS_READ)), ""))[:12]
    if tokens.isdecimal() and int(tokens) > _TEMPLATE_TOKENS + sum(len(m.content.encode()) for m in shown.messages):
        shown.lacks(f"the model read {int(tokens):,} tokens, which is more than the trace holds")
    return shown


def replies_in(span: Span) -> list[Reply]:
    """One for each choice. None with text or a call, if the span records no output or only a piece of it."""
    attributes = span.attributes
    if output := attributes.get("gen_ai.output.messages") or attributes.get("gen_ai.completion"):
        try:
            output = decoded(output)
        except ValueError:
            return [Reply()]
        return [Reply(output)] if isinstance(output, str) else list(map(Reply.of, items(output) or [output]))
    if flat := _flat(attributes, _FLAT_OUTPUT):
        return [_flat_reply(message) for message in flat.values()]
    if output := text_of(span, "gen_ai.output", "final_result"):
        return [Reply(calls_tools=True) if re.match(r'\[\s*\{\s*"tool\.name"', output) else Reply(output)]
    if response := _object(span, "gcp.vertex.agent.llm_response"):
        return [Reply.of(response.get("content"))]
    return [Reply(calls_tools=True)] if "tool" in str(attributes.get("gen_ai.response.finish_reasons")) else []


def _flat_reply(message: dict[str, Any]) -> Reply:
    calls = any(key.startswith(("tool_calls", "function_call")) for key in message)
    return Reply.of({"content": message.get("text"), **_with_parts(message), "tool_calls": calls})

"""What one span says that a model was shown and replied, in the GenAI conventions and their dialects."""

import contextlib
import re
from collections import defaultdict
from typing import Any

from unswayed.importers.clipping import CUT_SHORT, add_attribute, decoded, is_clipped
from unswayed.importers.messages import NO_PROMPT, Reply, Shown, said
from unswayed.importers.shapes import fields, items, load_json
from unswayed.importers.spans import Span

_CALLS = ("chat", "text_completion", "generate_content", "call_llm", "completion")
_FLAT_INPUT = re.compile(r"(?:gen_ai\.prompt|llm\.input_messages)\.([0-9]{1,6})\.(?:message\.)?(.+)")
_FLAT_OUTPUT = re.compile(r"(?:gen_ai\.completion|llm\.output_messages)\.([0-9]{1,6})\.(?:message\.)?(.+)")
_FLAT_TOOL = re.compile(r"(?:llm\.request\.functions|llm\.tools)\.[0-9]+\..+")
_TOOL_RESULTS = ("gen_ai.tool.call.result", "gen_ai.output", "tool_response", "gcp.vertex.agent.tool_response")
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


def _flat(span: Span, pattern: re.Pattern[str]) -> dict[int, dict[str, Any]]:
    messages: dict[int, dict[str, Any]] = defaultdict(dict)
    for key, value in span.attributes.items():
        if found := pattern.fullmatch(key):
            messages[int(found[1])][found[2]] = value
    return dict(sorted(messages.items()))


def _adk(span: Span, name: str) -> dict[str, Any]:
    """Google's ADK keeps a call's whole request and response as JSON."""
    with contextlib.suppress(ValueError):
        return dict(fields(load_json(text_of(span, f"gcp.vertex.agent.{name}") or "{}")[0]))
    return {}


def shown_in(span: Span) -> Shown | None:
    """None if the span records no messages."""
    attributes, shown = span.attributes, Shown()
    if messages := attributes.get("gen_ai.input.messages") or attributes.get("gen_ai.prompt"):
        add_attribute(shown, messages)
    elif flat := _flat(span, _FLAT_INPUT):
        if max(flat) >= len(flat):
            shown.lacks("some of the prompt's messages are left out")
        for message in flat.values():
            parts = {"role": "user", **message}
            if is_clipped(said(parts.get("content"))):
                shown.lacks(CUT_SHORT)
            with contextlib.suppress(ValueError):
                parts |= {"content": decoded(parts["content"])} if "content" in parts else {}
            shown.add_messages(parts)
    elif request := _adk(span, "llm_request"):
        shown.add("system", fields(request.get("config")).get("system_instruction"))
        shown.add_messages(request.get("contents"))
    if not any(message.role not in ("system", "developer") for message in shown.messages):
        shown.lacks(NO_PROMPT)
    instructions = Shown()
    add_attribute(instructions, attributes.get("gen_ai.system_instructions"), "system")
    shown = Shown(instructions.messages + shown.messages, shown.gap or instructions.gap)
    if not shown.messages:
        return None
    with contextlib.suppress(ValueError):
        shown.add_tools(decoded(attributes.get("gen_ai.tool.definitions")))
    shown.add("tools", [value for key, value in attributes.items() if _FLAT_TOOL.fullmatch(key)])
    if span.dropped:
        shown.lacks("the tracer dropped some of the span's attributes")
    # No token is shorter than a byte.
    tokens = str(attributes.get("gen_ai.usage.input_tokens") or attributes.get("gen_ai.usage.prompt_tokens"))[:12]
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
    if flat := _flat(span, _FLAT_OUTPUT):
        return [_flat_reply(message) for message in flat.values()]
    if output := text_of(span, "gen_ai.output", "final_result"):
        return [Reply(calls_tools=True) if re.match(r'\[\s*\{\s*"tool\.name"', output) else Reply(output)]
    if response := _adk(span, "llm_response"):
        return [Reply.of(response.get("content"))]
    return [Reply(calls_tools=True)] if "tool" in str(attributes.get("gen_ai.response.finish_reasons")) else []


def _flat_reply(message: dict[str, Any]) -> Reply:
    parts = [value for key, value in message.items() if key.startswith("contents.") and key.endswith(".text")]
    calls = any(key.startswith(("tool_calls", "function_call")) for key in message)
    return Reply.of({**message, "content": message.get("content") or parts, "tool_calls": calls})

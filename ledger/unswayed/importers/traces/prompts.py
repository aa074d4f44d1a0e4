"""What one span says that a model was shown. Where it holds the prompt twice, the fuller copy is read."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from unswayed.capture import langchain
from unswayed.capture.opaque import EARLIER_REPLY, opaque
from unswayed.capture.requests import add_store, read_request
from unswayed.capture.shown import ANY_TOOL, INSTRUCTING, NO_PROMPT, Shown
from unswayed.capture.values import as_text, fields, items, load_value, words
from unswayed.importers.clipping import CUT_SHORT, add_attribute, decoded, is_clipped
from unswayed.importers.traces.attributes import Numbered, first_of, message_of, numbered, object_of, operation, text_of
from unswayed.importers.traces.spans import Note, Span

_TOOL_RESULTS = (
    "gen_ai.tool.call.result", "gen_ai.output", "tool_response", "gcp.vertex.agent.tool_response", "output.value",
    "ai.toolCall.result", "traceloop.entity.output",
)  # fmt: skip
_SCHEMAS = ("gen_ai.request.structured_output_schema", "ai.schema", "ai.schema.description")
_MESSAGE_NOTES = {f"gen_ai.{role}.message": role for role in ("system", "developer", "user", "assistant", "tool")}
# Among a call's parameters, tracers log what LangChain notes for itself and what the Responses API echoes.
_NO_PARAMETERS = words(
    "_type structured_output_format ls_structured_output_format id object status error incomplete_details "
    "tool_usage prompt_cache_diagnostics input_transformations billing content_filters azure_deployment azure_endpoint "
    "deployment_name http_options system_role"
)
_OF_A_REQUEST = ("messages", "input", "prompt")
_REQUEST = "gen_ai.request."
_READ_ELSEWHERE_OR_HARMLESS = (
    "previous_response", "structured_output_schema", "reasoning", "thinking", "encoding_formats", "type", "tool_choice",
    "stream",
)  # fmt: skip
# An argument that was not given, as a tracer prints it. Taken for an id, it would be one that all the calls share.
_NOT_GIVEN = re.compile(r"<[\w.]+\.(Omit|NotGiven) object at \w+>|NOT_GIVEN|None")
_OWN_ID_CHARS = 20  # an id such as thread_1 is not a provider's
ADK_REQUEST = "gcp.vertex.agent.llm_request"


def tool_result(span: Span) -> Any:
    result = first_of(span, *_TOOL_RESULTS)
    return None if result is None else as_text(result)


def shown_in(span: Span) -> Shown | None:
    """None if the span records no messages."""
    shown = next(filter(None, (read(span) for read in _READERS)), None) or Shown()
    if all(message.role in INSTRUCTING for message in shown.messages) and not shown.opaque:
        shown.lacks(NO_PROMPT)
    instructions = Shown()
    add_attribute(instructions, span.attributes.get("gen_ai.system_instructions"), "system")
    instructions.extend(shown)
    shown = instructions
    if not shown.messages and not shown.opaque:
        return None
    _add_settings(shown, span)
    if span.dropped:
        shown.lacks("the tracer dropped some of the span's attributes or events")
    if span.attributes.get("anthropic.content.truncated") in (True, "true", "True"):
        shown.lacks("Anthropic's SDK dropped some of it", "Raise the tracer's `max_content_bytes`")
    return shown


def _from_conventions(span: Span) -> Shown | None:
    messages = first_of(span, "gen_ai.input.messages", "ai.prompt.messages", "gen_ai.prompt")
    if not messages:
        return None
    shown = Shown()
    add_attribute(shown, messages)
    shown.extend(read_request(_parameters_of(span)))
    return shown


def _from_input(span: Span) -> Shown | None:
    """OpenInference's numbered messages leave files and documents out without a word, so its raw input goes first."""
    sent = load_value(span.attributes.get("input.value"))
    request = _given(fields(sent))
    batch = items(request.get("messages"))
    if batch and all(isinstance(messages, list) for messages in batch):
        return _with_parameters(span, [langchain.plain_message(message) for group in batch for message in group])
    if "model" in request and not request.keys().isdisjoint(_OF_A_REQUEST):
        return read_request(request)
    if items(sent) and all(not fields(item).keys().isdisjoint(("role", "type")) for item in sent):
        system = [message for message in _numbered_messages(span).objects[:1] if message.get("role") == "system"]
        has_system = fields(sent[0]).get("role") == "system" or "instructions" in _parameters_of(span)
        return _with_parameters(span, sent if has_system else [*system, *sent])
    return None


def _from_numbered(span: Span) -> Shown | None:
    found = _numbered_messages(span)
    if not found.objects:
        return None
    shown = _with_parameters(span, [{"role": "user", **message_of(message)} for message in found.objects])
    if found.has_holes:
        shown.lacks("some of the prompt's messages are left out")
    sent = text_of(span, "input.value") or ""
    breaks_off = sent.startswith(("{", "[")) and load_value(sent) is None
    if breaks_off or any(is_clipped(message.content) for message in shown.messages if message.role != "tools"):
        shown.lacks(CUT_SHORT)
    return shown


def _numbered_messages(span: Span) -> Numbered:
    return numbered(span, "llm.input_messages.", "gen_ai.prompt.")


def _given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {key: one for key, one in arguments.items() if not (isinstance(one, str) and _NOT_GIVEN.fullmatch(one))}


def _parameters_of(span: Span) -> dict[str, Any]:
    parameters = _given(object_of(span, "llm.invocation_parameters"))
    is_scripted = str(parameters.get("_type")).startswith("fake")  # LangChain's models for tests list their replies
    left_out = _NO_PARAMETERS | ({"responses"} if is_scripted else set())
    return {key: value for key, value in parameters.items() if key not in left_out}


def _with_parameters(span: Span, messages: list[Any]) -> Shown:
    request = _parameters_of(span) | {"messages": messages}
    if any(fields(message).get("content") == request.get("instructions") for message in messages[:1]):
        request.pop("instructions", None)
    return read_request(request)


def _from_adk(span: Span) -> Shown | None:
    """A request to Gemini, as Google ADK or OpenInference keeps it."""
    request = object_of(span, ADK_REQUEST) or object_of(span, "input.value")
    if "contents" not in request or not isinstance(request.get("config") or {}, dict):
        return None
    shown, config = Shown(), fields(request.get("config"))
    shown.add("system", config.get("system_instruction"))
    shown.add_messages(request.get("contents"))
    shown.add_tools(config.get("tools"))
    shown.add(
        "system", [as_text(config[key]) for key in ("response_schema", "response_json_schema") if config.get(key)]
    )
    if config.get("cached_content"):
        shown.opaque.append(opaque(config["cached_content"], "content that the provider has cached"))
    return shown


def _from_notes(span: Span) -> Shown | None:
    """Earlier conventions have one event for each message."""
    notes = [note for note in span.notes if note.name in _MESSAGE_NOTES]
    if not notes:
        return None
    shown = Shown()
    for note in notes:
        message = {key: value for key, value in body_of(note).items() if key in ("content", "tool_calls")}
        shown.add_messages({"role": _MESSAGE_NOTES[note.name], **message_of(message)})
    return shown


def body_of(note: Note) -> Mapping[str, Any]:
    return fields(load_value(note.body or note.attributes.get("gen_ai.event.content"))) or note.attributes


def _from_vercel_call(span: Span) -> Shown | None:
    """The outer span of a call, for a trace that lacks the inner ones."""
    prompt = object_of(span, "ai.prompt")
    if not prompt:
        return None
    return read_request({"system": prompt.get("system"), "messages": prompt.get("messages") or prompt.get("prompt")})


def _from_any_input(span: Span) -> Shown | None:
    """A call that was traced by hand, or LlamaIndex's completion, may have its prompt nowhere else."""
    sent = span.attributes.get("input.value")
    if not sent or operation(span) != "call":
        return None
    request = _given(fields(load_value(sent)))
    if not request.keys().isdisjoint(_OF_A_REQUEST):
        return read_request({**_parameters_of(span), **request})
    shown = Shown()
    prompts = [text for key, text in span.attributes.items() if key.startswith("llm.prompts")]
    add_attribute(shown, prompts or as_text(sent), "user" if prompts else None)
    if not prompts and as_text(sent).startswith(("{", '"[', '"{')):
        shown.lacks("the span holds only the arguments of a function, or JSON that is cut short")
    shown.extend(read_request(_parameters_of(span)))
    return shown


_READERS: tuple[Callable[[Span], Shown | None], ...] = (
    _from_conventions, _from_input, _from_adk, _from_numbered, _from_notes, _from_vercel_call, _from_any_input,
)  # fmt: skip


def _add_tool_definitions(shown: Shown, span: Span) -> None:
    try:
        tools = decoded(span.attributes.get("gen_ai.tool.definitions"))
    except ValueError:
        shown.lacks(CUT_SHORT)
        return
    shown.add_tools(tools)
    if len(items(tools)) == 1:  # the conventions do not log `tool_choice`, and structured output offers one tool
        shown.must_call = shown.must_call or ANY_TOOL


def _add_settings(shown: Shown, span: Span) -> None:
    """What has attributes of its own beside the messages."""
    if not shown.has_tools:
        shown.add_tools([load_value(tool.get("json_schema")) or tool for tool in numbered(span, "llm.tools.").objects])
    _add_tool_definitions(shown, span)
    tools = [load_value(tool) for tool in items(load_value(span.attributes.get("ai.prompt.tools")))]
    if not all(tools):
        shown.lacks(CUT_SHORT)
    shown.add_tools([*tools, *numbered(span, "llm.request.functions.").objects])
    shown.add("system", schemas_in(span))
    shown.extend(read_request({"tool_choice": object_of(span, "ai.prompt.toolChoice")}))
    for key in span.attributes:
        if key.endswith((".previous_response_id", ".previous_response.id")) and text_of(span, key):
            shown.opaque.append(opaque(span.attributes[key], EARLIER_REPLY))
    _add_conversation(shown, span)
    shown.extend(read_request(_requested(span)))
    if "gen_ai.data_source.id" in span.attributes:
        shown.lacks("the provider searched a data source, and what it found is not recorded")


def schemas_in(span: Span) -> list[str]:
    """Those for the reply that have attributes of their own. Pydantic AI has one among its parameters."""
    found = [*map(span.attributes.get, _SCHEMAS), object_of(span, "model_request_parameters").get("output_object")]
    return [as_text(schema) for schema in found if schema]


def _requested(span: Span) -> dict[str, Any]:
    """The request's fields that have attributes of their own. Some exporters write numbers as text."""
    named = {key.removeprefix(_REQUEST): value for key, value in span.attributes.items() if key.startswith(_REQUEST)}
    return {
        name: value if (parsed := load_value(value)) is None else parsed
        for name, value in named.items()
        if not name.startswith(_READ_ELSEWHERE_OR_HARMLESS)
    }


def add_from_agent(shown: Shown, agent: Span, call: Span) -> None:
    """What some frameworks note only on the span of the agent that made a call."""
    if all(message.role != "system" for message in shown.messages):
        instructions = Shown()
        add_attribute(instructions, first_of(agent, "gen_ai.system_instructions", "system_prompt"), "system")
        shown.messages[:0] = instructions.messages
    if not shown.has_tools:
        _add_tool_definitions(shown, agent)
    if "gen_ai.conversation.id" not in call.attributes:
        _add_conversation(shown, agent)


def _add_conversation(shown: Shown, span: Span) -> None:
    """Most frameworks number conversations for themselves. The provider's ids are known by how they begin."""
    conversation = text_of(span, "gen_ai.conversation.id") or ""
    if conversation.startswith("resp_"):
        shown.opaque.append(opaque(conversation, EARLIER_REPLY))
    elif conversation.startswith(("conv_", "thread_")) and len(conversation) > _OWN_ID_CHARS:
        add_store(shown, conversation, "conversation")

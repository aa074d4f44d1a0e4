"""Langfuse's observations: a trace's download, its API's replies, or an export's rows. Each trace is one run.

An observation is a span. If it came from OpenTelemetry, its attributes are in its metadata, less the prompt and the
reply, which Langfuse moves to `input` and `output`. So each is made a span again, and read as any trace is.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from unswayed.capture.values import as_count, fields, load_value, snake_case, words
from unswayed.importers.calls.call import CallLog
from unswayed.importers.shapes import nanoseconds, shaped
from unswayed.importers.source import Source
from unswayed.importers.traces.payloads import add_content
from unswayed.importers.traces.span_tree import runs_of
from unswayed.importers.traces.spans import Span

_HINT = (
    "Export the observations with their whole input and output. Langfuse does not log all of a call to OpenAI's "
    "Responses API, so use `unswayed proxy` for that"
)
_TYPES = words("GENERATION SPAN EVENT AGENT TOOL CHAIN RETRIEVER EVALUATOR EMBEDDING GUARDRAIL")
_HOLDERS = ("observations", "data", "traces", "trace")
_LANGCHAINS = ("langgraph_node", "ls_integration", "tags")  # it calls any chain an agent that has the word in its name


class _Observation(Struct):
    id: str
    type: str
    start_time: str
    end_time: str | None = None
    completion_start_time: str | None = None
    trace_id: str | None = None
    parent_observation_id: str | None = None
    name: str | None = None
    level: str | None = None
    model: str | None = None
    provided_model_name: str | None = None
    model_parameters: Any = None
    usage_details: Any = None
    usage: Any = None
    metadata: Any = None
    input: Any = None
    output: Any = None


def recognises(source: Source) -> bool:
    return any(_observations(source.first, "$"))


def _observations(value: Any, path: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    own = fields(value)
    if isinstance(value, list):
        for place, item in enumerate(value):
            yield from _observations(item, f"{path}[{place}]")
    elif _is_observation(own, path):
        yield path, own
    else:
        for key in _HOLDERS:
            yield from _observations(own[key], f"{path}.{key}") if key in own else ()


def _is_observation(value: Mapping[str, Any], path: str) -> bool:
    if not isinstance(value.get("type"), str):
        return False
    keys = set(map(snake_case, value))
    is_in_a_trace = "trace_id" in keys or path.rpartition("[")[0].endswith(".observations")
    return "start_time" in keys and ("parent_observation_id" in keys or (value["type"] in _TYPES and is_in_a_trace))


def read(source: Source) -> Iterator[CallLog]:
    found = (one for root, document in source.roots for one in _observations(document, root))
    spelt_alike = ((path, {snake_case(key): value for key, value in written.items()}) for path, written in found)
    return runs_of((_span(shaped(written, _Observation, path), path) for path, written in spelt_alike), _HINT)


def _span(observation: _Observation, path: str) -> Span:
    # One that was logged after the event has an output and no end.
    end = observation.end_time or (None if observation.output is None else observation.start_time)
    span = Span(
        trace=observation.trace_id or path.rpartition("[")[0],
        id=observation.id,
        parent=observation.parent_observation_id or None,
        start=nanoseconds(observation.start_time, path),
        end=nanoseconds(end, path) if end else None,
        attributes=_attributes(observation),
        failed=observation.level == "ERROR",
        dropped=False,
        path=path,
        name=observation.name or "",
        first_token=nanoseconds(first_token, path) if (first_token := observation.completion_start_time) else None,
    )
    add_content(span, observation.input, observation.output)
    return span


def _attributes(observation: _Observation) -> dict[str, Any]:
    metadata = {key: _unquoted(value) for key, value in fields(load_value(observation.metadata)).items()}
    original = dict(fields(load_value(metadata.pop("attributes", None))))
    for key in [key for key in metadata if key.startswith("attributes.")]:
        original[key.removeprefix("attributes.")] = metadata.pop(key)
    if isinstance(metadata.get("agent"), str):
        metadata.setdefault("agent_name", metadata["agent"])
    added: dict[str, Any] = {"metadata": metadata}
    kind = observation.type.upper()
    if kind == "GENERATION" and "embedding" not in (observation.name or "").lower():
        added["gen_ai.operation.name"] = "chat"
        added["gen_ai.request.model"] = observation.model or observation.provided_model_name
        added["gen_ai.usage.input_tokens"] = _tokens_read(observation)
        added["llm.invocation_parameters"] = None if original else load_value(observation.model_parameters)
        added["gen_ai.request.structured_output_schema"] = metadata.get("response_format")
    elif kind == "TOOL":
        added["gen_ai.operation.name"] = "execute_tool"
    elif kind == "AGENT" and not original and metadata.keys().isdisjoint(_LANGCHAINS):
        added["gen_ai.operation.name"] = "invoke_agent"
        added["agent.name"] = observation.name
    if not original.keys().isdisjoint(("openinference.span.kind", "ai.operationId")):
        added.pop("gen_ai.operation.name", None)  # its own tracer knows better
    return {key: value for key, value in added.items() if value} | original


def _tokens_read(observation: _Observation) -> int:
    """Langfuse counts each token under one key only, so cached ones are not among the `input`."""
    details = fields(load_value(observation.usage_details))
    read = sum(as_count(count) for key, count in details.items() if "input" in key or "cache" in key)
    return read or as_count(fields(observation.usage).get("input"))


def _unquoted(value: Any) -> Any:
    """The SDK sends each value of the metadata as JSON."""
    return (load_value(value) or value) if isinstance(value, str) and value.startswith('"') else value

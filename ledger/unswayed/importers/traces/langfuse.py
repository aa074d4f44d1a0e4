"""Langfuse's observations: a trace's download, its API's replies, or an export's rows. Each trace is one run.

An observation is a span. If it came from OpenTelemetry, its attributes are in its metadata, less the prompt and the
reply, which Langfuse moves to `input` and `output`. So each is made a span again, and read as any trace is.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from unswayed.capture.values import as_count, fields, items, load_value, snake_case, words
from unswayed.format.errors import InputError
from unswayed.importers.calls.call import CallLog
from unswayed.importers.shapes import nanoseconds, shaped
from unswayed.importers.source import Source
from unswayed.importers.traces.attributes import text_of
from unswayed.importers.traces.frames import is_frame, roots_of
from unswayed.importers.traces.payloads import add_content, with_payloads
from unswayed.importers.traces.span_tree import runs_of
from unswayed.importers.traces.spans import Span

_HINT = "Export the observations with their whole input and output, or use `unswayed proxy`"
_COLUMNS = ("trace_id", "type", "start_time", "input")
_OF_A_LIST_OF_TRACES = ("timestamp", "session_id", "release", "public")
_OF_THE_SDK = "langfuse.observation."
_TYPES = words("GENERATION SPAN EVENT AGENT TOOL CHAIN RETRIEVER EVALUATOR EMBEDDING GUARDRAIL")
_READ = ("input", "prompt", "cache")  # in the names of counts of tokens
# Only the first is read. A download lists its observations again under `trace`, without their content.
_HOLDERS = ("observations", "data", "traces", "trace")
_LANGCHAINS = ("langgraph_node", "ls_integration", "tags")  # it calls any chain an agent that has the word in its name


class _Observation(Struct):
    id: str
    type: str
    start_time: str | float
    end_time: str | float | None = None
    completion_start_time: str | float | None = None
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
    return is_frame(source, _COLUMNS) or any(_observations(source.first, "$")) or _lists_only_traces(source)


def _lists_only_traces(source: Source) -> bool:
    """Its rows look like answers, but each is a whole run."""
    listed = items(source.first) or items(fields(source.first).get("data")) or [source.first]
    has_the_keys = set(map(snake_case, fields(listed[0]))) >= set(_OF_A_LIST_OF_TRACES)
    return (has_the_keys or is_frame(source, _OF_A_LIST_OF_TRACES)) and not any(_observations(source.first, "$"))


def _observations(value: Any, path: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    own = fields(value)
    if isinstance(value, list):
        for place, item in enumerate(value):
            yield from _observations(item, f"{path}[{place}]")
    elif _is_observation(own, path):
        yield path, own
    elif key := next((key for key in _HOLDERS if own.get(key)), None):
        yield from _observations(own[key], f"{path}.{key}")


def _is_observation(value: Mapping[str, Any], path: str) -> bool:
    if not isinstance(value.get("type"), str):
        return False
    keys = set(map(snake_case, value))
    is_in_a_trace = "trace_id" in keys or path.rpartition("[")[0].endswith(".observations")
    return "start_time" in keys and ("parent_observation_id" in keys or (value["type"] in _TYPES and is_in_a_trace))


def read(source: Source) -> Iterator[CallLog]:
    if _lists_only_traces(source):
        raise InputError(
            "it lists Langfuse's traces without their calls. Export the Observations table, or download each trace."
        )
    found = (one for root, document in roots_of(source, _COLUMNS) for one in _observations(document, root))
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
    return with_payloads(span)


def translated(span: Span) -> Span:
    """The same for a span that Langfuse's SDK made, and that was caught on its way to the server."""
    own = _under(_OF_THE_SDK, span.attributes)
    if "type" not in own:
        return span
    observation = _Observation(
        id=span.id,
        type=str(own["type"]),
        start_time=span.start,
        name=span.name,
        model=text_of(span, f"{_OF_THE_SDK}model.name"),
        model_parameters=own.get("model.parameters"),
        usage_details=own.get("usage_details"),
        metadata=_under("metadata.", own),
    )
    span.attributes = _attributes(observation) | span.attributes
    if isinstance(first_token := _unquoted(own.get("completion_start_time")), str):
        span.first_token = nanoseconds(first_token, span.path)
    add_content(span, own.get("input"), own.get("output"))
    return span


def _under(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in values.items() if key.startswith(prefix)}


def _attributes(observation: _Observation) -> dict[str, Any]:
    metadata = {key: _unquoted(value) for key, value in fields(load_value(observation.metadata)).items()}
    original = {**fields(load_value(metadata.pop("attributes", None))), **_under("attributes.", metadata)}
    metadata = {key: value for key, value in metadata.items() if not key.startswith("attributes.")}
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
    read = sum(as_count(count) for key, count in details.items() if any(word in key for word in _READ))
    return read or as_count(fields(observation.usage).get("input"))


def _unquoted(value: Any) -> Any:
    """The SDK sends each value of the metadata as JSON."""
    return (load_value(value) or value) if isinstance(value, str) and value.startswith('"') else value

"""Spans from the envelopes that traces come in: OTLP JSON, Tempo, Jaeger, Zipkin, the SDKs' own, and flat rows."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from unswayed.capture.values import as_count, fields, items, snake_case
from unswayed.format.errors import InputError
from unswayed.importers.shapes import nanoseconds, shaped

_OF_SPANS = ("resourceSpans", "resource_spans", "batches", "spans")
_ENVELOPES = (
    *_OF_SPANS, "scopeSpans", "scope_spans", "instrumentationLibrarySpans", "resourceLogs", "scopeLogs", "logRecords",
    "traces",
)  # fmt: skip
_OF_A_LOG = ("body", "severity_number", "severity_text", "observed_time_unix_nano", "level", "levelname", "msg")
_RECORDS_LOOKED_AT = 100  # log records may come before the first span
_STARTS = ("start_time_unix_nano", "start_time", "timestamp")
_EVENTS_OF_A_TOKEN = (
    "First Token Stream Event", "new_token", "llm.content.completion.chunk", "ai.stream.firstChunk",
    "mlflow.chunk.item.0",
)  # fmt: skip
_WAITS_FOR_A_TOKEN = {"gen_ai.response.time_to_first_chunk": 10**9, "ai.response.msToFirstChunk": 10**6}  # with units
_DROPPED = ("dropped_attributes_count", "dropped_events_count")
_KINDS_IN_PHOENIX = ("LLM", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EMBEDDING", "RERANKER", "GUARDRAIL", "EVALUATOR")
_WHOLE_VALUES = ("metadata", "parameters", "params", "json_schema", "value", "result", "Inputs", "Outputs", "Usage")
_ERRORS = (2, "2", "STATUS_CODE_ERROR", "ERROR", "error", "StatusCode.ERROR")


class Note(NamedTuple):
    """An event of a span, or a log record about it. Some libraries put the messages there."""

    name: str
    attributes: Mapping[str, Any]
    body: Any = None


@dataclass(eq=False)
class Span:
    trace: str
    id: str
    parent: str | None
    start: int  # nanoseconds
    end: int | None  # None if it never ended
    attributes: dict[str, Any]  # with those of its notes
    failed: bool
    dropped: bool  # the SDK threw attributes or events away
    path: str
    name: str = ""
    notes: list[Note] = field(default_factory=list)
    first_token: int | None = None  # of a streamed reply, in nanoseconds
    keeps_the_request: bool = False  # its format says that no part of the request is left out
    title: str | None = None  # its name, if its format says that the user chose that and no library did


class _Row:
    """One span or log record, whichever way its keys are spelt."""

    def __init__(self, record: Mapping[str, Any], path: str) -> None:
        self.path = path
        self.values = {snake_case(key).lstrip("_"): value for key, value in record.items()}
        for holder in "context", "span_context":
            self.values |= {snake_case(key): value for key, value in fields(self.values.get(holder)).items()}

    def get(self, *keys: str) -> Any:
        return next((self.values[key] for key in keys if self.values.get(key) not in (None, "")), None)

    @property
    def trace(self) -> Any:
        return self.get("trace_id", "context.trace_id")

    @property
    def id(self) -> Any:
        return self.get("span_id", "context.span_id", "id")

    @property
    def is_span(self) -> bool:
        is_log = not self.values.keys().isdisjoint(_OF_A_LOG)
        has_times = not self.values.keys().isdisjoint(("start_time_unix_nano", "start_time", "duration"))
        return has_times and not is_log and (self.trace is not None or "context" in self.values)


def is_trace(document: Any) -> bool:
    top = fields(document)
    records = items(document) or items(top.get("data")) or items(top.get("traces")) or [document]
    return any(map(_holds_spans, map(fields, records[:_RECORDS_LOOKED_AT])))


def _holds_spans(record: Mapping[str, Any]) -> bool:
    row = _Row(record, "")
    has_attributes = any(key.startswith(("attributes", "tags", "context")) for key in row.values)
    is_wrapped = "spans" in fields(record.get("data"))  # as MLflow does
    return is_wrapped or not record.keys().isdisjoint(_OF_SPANS) or (row.is_span and has_attributes)


def read_spans(roots: Iterable[tuple[str, Any]]) -> list[Span]:
    """The spans of a file's documents, each once. What is neither a span nor a note on one is passed over."""
    spans: dict[tuple[str, str], Span] = {}
    logged: list[_Row] = []
    for row, is_span in (found for path, document in roots for found in _rows(document, path, False)):
        if not is_span:
            logged.append(row)
            continue
        span = _span(row)
        # Some exporters write a span when it starts, and again when it ends.
        if span.end is not None or (span.trace, span.id) not in spans:
            spans[span.trace, span.id] = span
    for row in logged:
        if about := spans.get((str(row.trace), str(row.id))):
            about.notes.append(note := _note(row))
            about.attributes = dict(note.attributes) | about.attributes
    return list(spans.values())


def _rows(document: Any, path: str, among_spans: bool) -> Iterator[tuple[_Row, bool]]:
    if isinstance(document, list):
        for place, item in enumerate(document):
            yield from _rows(item, f"{path}[{place}]", among_spans)
        return
    record = shaped(document, dict[str, Any], path) if among_spans else fields(document)
    key = next((key for key in _ENVELOPES if key in record), "data" if items(record.get("data")) else None)
    if key is not None:
        yield from _rows(shaped(record[key] or [], list[Any], f"{path}.{key}"), f"{path}.{key}", key == "spans")
    elif "spans" in fields(record.get("data")):
        yield from _rows(record["data"], f"{path}.data", False)
    else:
        row = _Row(record, path)
        yield row, among_spans or row.is_span


def _span(row: _Row) -> Span:
    start = _time(row, *_STARTS)
    if row.id is None or start is None:
        raise InputError(f"at {row.path}: the span has no id or no start time. Export the file again.")
    end = _time(row, "end_time_unix_nano", "end_time")
    if end is None and isinstance(duration := row.get("duration"), int | float) and math.isfinite(duration):
        end = start + int(duration * 1000)  # microseconds, in Jaeger, Zipkin and JavaScript's SDK
    events = [_Row(fields(event), row.path) for event in items(row.get("events", "logs"))]
    notes = list(map(_note, events))
    attributes = {key: value for note in notes for key, value in note.attributes.items()} | _attributes(row)
    if row.get("span_kind") in _KINDS_IN_PHOENIX:
        attributes.setdefault("openinference.span.kind", row.get("span_kind"))
    status = fields(row.get("status"))
    codes = (*map(status.get, ("code", "status_code")), row.get("status_code"), attributes.get("otel.status_code"))
    return Span(
        trace=str(row.trace),
        id=str(row.id),
        parent=_parent(row),
        start=start,
        end=end or None,
        attributes=attributes,
        failed=any(code in _ERRORS for code in codes) or attributes.get("error") in (True, "true"),
        dropped=any(as_count(one.get(key)) for one in (row, *events) for key in _DROPPED)
        or any(as_count(attributes.get(f"otel.{key}")) for key in _DROPPED),
        path=row.path,
        name=str(row.get("name", "operation_name") or ""),
        notes=notes,
        first_token=_first_token(start, attributes, events),
    )


def _first_token(start: int, attributes: Mapping[str, Any], events: list[_Row]) -> int | None:
    tokens = (event for event in events if event.get("name") in _EVENTS_OF_A_TOKEN)
    times = list(filter(None, (_time(event, "time_unix_nano", "timestamp", "time") for event in tokens)))
    for key, unit in _WAITS_FOR_A_TOKEN.items():
        if isinstance(wait := attributes.get(key), int | float) and math.isfinite(wait):
            times.append(start + int(wait * unit))
    return min(times, default=None)


def _parent(row: _Row) -> str | None:
    holder = row.get("parent", "parent_span_context") or next(iter(items(row.get("references"))), None)
    parent = row.get("parent_span_id", "parent_id") or _Row(fields(holder), row.path).id
    return None if parent is None else str(parent)


def _time(row: _Row, *keys: str) -> int | None:
    key = next((key for key in keys if row.get(key) is not None), None)
    if key is None:
        return None
    value = row.get(key)
    try:
        if isinstance(value, list):
            seconds, fraction = map(int, value)
            return seconds * 10**9 + fraction
        return int(value) if key.endswith("nano") and str(value).isdecimal() else nanoseconds(value, row.path)
    except (ValueError, TypeError):
        raise InputError(f"at {row.path}: its {key} is not a time. Export the file again.") from None


def _note(row: _Row) -> Note:
    attributes = _attributes(row)
    name = row.get("event_name", "name") or attributes.get("event.name") or attributes.get("event")
    return Note(str(name), attributes, _plain(row.get("body")))


def _attributes(row: _Row) -> dict[str, Any]:
    given = row.get("attributes", "tags", "fields")
    if isinstance(given, list):
        return {str(pair.get("key")): _plain(pair.get("value")) for pair in map(fields, given)}
    columns = {key.removeprefix("attributes."): v for key, v in row.values.items() if key.startswith("attributes.")}
    return dict(_dotted(columns | shaped(given or {}, dict[str, Any], f"{row.path}.attributes")))


def _dotted(attributes: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Some stores give back `llm.model_name` as {"llm": {"model_name": …}}, and numbered attributes as lists."""
    for key, value in attributes.items():
        name = prefix + key
        if isinstance(value, list) and name.startswith("llm."):
            value = {str(place): item for place, item in enumerate(value)}
        if isinstance(value, dict) and not name.endswith(_WHOLE_VALUES):
            yield from _dotted(value, f"{name}.")
        elif value is not None:
            yield name, value


def _plain(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type. Phoenix lists the other types too, as null."""
    given = [(key, inner) for key, inner in fields(value).items() if inner is not None]
    if not isinstance(value, dict) or len(given) > 1:
        return value
    wrapper, inner = next(iter(given), ("Value", None))
    if snake_case(wrapper) == "array_value":
        return [_plain(item) for item in items(fields(inner).get("values"))]
    if snake_case(wrapper) == "kvlist_value":
        return {
            str(pair.get("key")): _plain(pair.get("value")) for pair in map(fields, items(fields(inner).get("values")))
        }
    return inner if wrapper.endswith(("Value", "_value")) else value

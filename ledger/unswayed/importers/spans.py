"""Spans from the envelopes that traces come in: OTLP JSON, Tempo, Jaeger, and the Python SDK's, as any-agent saves."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from unswayed.common.times import to_micros
from unswayed.format.errors import InputError
from unswayed.importers.shapes import fields, items, shaped


@dataclass(eq=False)
class Span:
    trace: str
    id: str
    parent: str | None
    start: int  # nanoseconds
    end: int
    attributes: dict[str, Any]  # with those of its events, where some libraries put the messages
    failed: bool
    dropped: bool  # the SDK threw attributes away
    path: str


class _Pair(Struct):
    key: str
    value: Any = None


class _Annotation(Struct):
    attributes: list[_Pair] | dict[str, Any] | None = None
    fields: list[_Pair] | None = None


class _Otlp(Struct, rename="camel"):
    trace_id: str
    span_id: str
    start_time_unix_nano: int
    end_time_unix_nano: int
    parent_span_id: str | None = None
    attributes: list[_Pair] | None = None
    events: list[_Annotation] | None = None
    status: dict[str, Any] | None = None
    dropped_attributes_count: int = 0


class _Jaeger(Struct, rename="camel"):
    trace_id: str = msgspec.field(name="traceID")
    span_id: str = msgspec.field(name="spanID")
    start_time: int
    duration: int
    references: list[dict[str, Any]] | None = None
    tags: list[_Pair] | None = None
    logs: list[_Annotation] | None = None


class _Context(Struct):
    trace_id: int | str | None = None
    span_id: int | str | None = None


class _Sdk(Struct):
    context: _Context
    start_time: int | str
    end_time: int | str
    parent: _Context | None = None
    parent_id: str | None = None
    attributes: dict[str, Any] | None = None
    events: list[_Annotation] | None = None
    status: dict[str, Any] | None = None


def is_trace(document: Any) -> bool:
    first = next(iter(items(document) or items(fields(document).get("data"))), document)
    keys = fields(first).keys()
    return bool({"resourceSpans", "batches", "spans"} & keys) or {"context", "start_time"} <= keys


def read_spans(document: Any, path: str) -> Iterator[Span]:
    if isinstance(document, list):
        for place, item in enumerate(document):
            yield from read_spans(item, f"{path}[{place}]")
        return
    keys = shaped(document, dict[str, Any], path).keys()
    for key in "resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans", "data", "spans":
        if key in keys:
            yield from read_spans(shaped(document[key] or [], list[Any], f"{path}.{key}"), f"{path}.{key}")
            return
    if {"spanID", "traceID"} & keys:
        yield _from_jaeger(shaped(document, _Jaeger, path), path)
    elif "context" in keys:
        yield _from_sdk(shaped(document, _Sdk, path), path)
    elif keys - {"resource", "scope", "instrumentationLibrary", "schemaUrl"}:  # else an envelope with no spans
        yield _from_otlp(shaped(document, _Otlp, path), path)


def _plain(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict):
        return value
    if "arrayValue" in value:
        return [_plain(item) for item in items(fields(value["arrayValue"]).get("values"))]
    if "kvlistValue" in value:
        pairs = map(fields, items(fields(value["kvlistValue"]).get("values")))
        return {str(pair.get("key")): _plain(pair.get("value")) for pair in pairs}
    return next(iter(value.values()), None)


def _attributes(own: list[_Pair] | dict[str, Any] | None, notes: list[_Annotation] | None) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for group in *(note.attributes or note.fields for note in notes or ()), own:
        merged |= group if isinstance(group, dict) else {pair.key: _plain(pair.value) for pair in group or ()}
    return merged


def _from_otlp(span: _Otlp, path: str) -> Span:
    failed = (span.status or {}).get("code") in (2, "STATUS_CODE_ERROR")
    start, end = span.start_time_unix_nano, span.end_time_unix_nano
    attributes, dropped = _attributes(span.attributes, span.events), span.dropped_attributes_count > 0
    return Span(span.trace_id, span.span_id, span.parent_span_id, start, end, attributes, failed, dropped, path)


def _from_jaeger(span: _Jaeger, path: str) -> Span:
    attributes = _attributes(span.tags, span.logs)
    parent = next((str(reference.get("spanID")) for reference in span.references or ()), None)
    failed = attributes.get("error") in (True, "true") or attributes.get("otel.status_code") == "ERROR"
    start, end = span.start_time * 1000, (span.start_time + span.duration) * 1000
    dropped = bool(attributes.get("otel.dropped_attributes_count"))
    return Span(span.trace_id, span.span_id, parent, start, end, attributes, failed, dropped, path)


def _from_sdk(span: _Sdk, path: str) -> Span:
    try:
        start, end = (t if isinstance(t, int) else to_micros(t) * 1000 for t in (span.start_time, span.end_time))
    except ValueError as error:
        raise InputError(f"at {path}: {error}.") from None
    trace, id, parent = span.context.trace_id, span.context.span_id, span.parent.span_id if span.parent else None
    failed = str((span.status or {}).get("status_code")).lower() == "error"
    attributes = _attributes(span.attributes, span.events)
    return Span(str(trace), str(id), str(parent or span.parent_id), start, end, attributes, failed, False, path)

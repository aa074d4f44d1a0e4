"""OTLP's protobuf messages as OTLP's JSON, which is the one form that the readers of traces know."""

import base64
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from unswayed.capture.values import fields, items

Signal = Literal["traces", "logs"]

# For each signal, the keys that lead from a document to its spans or log records.
PATHS: dict[Signal, tuple[str, str, str]] = {
    "traces": ("resourceSpans", "scopeSpans", "spans"),
    "logs": ("resourceLogs", "scopeLogs", "logRecords"),
}
_IDS = ("traceId", "spanId", "parentSpanId")


def from_protobuf(data: bytes, signal: Signal) -> dict[str, Any]:
    """Raises ValueError unless the bytes are one message of that signal."""
    # They are slow to load, and most files are not protobuf.
    from google.protobuf import json_format
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        message = TracesData.FromString(data) if signal == "traces" else LogsData.FromString(data)
    except DecodeError:
        raise ValueError(f"it is not OTLP {signal} in protobuf") from None
    document = json_format.MessageToDict(message, use_integers_for_enums=True)
    # Protobuf's own JSON has bytes in base64, where OTLP's has its ids in hexadecimal.
    for record in records_in(document, signal):
        record.update({key: base64.b64decode(record[key]).hex() for key in _IDS if key in record})
    return document


def records_in(document: Mapping[str, Any], signal: Signal) -> Iterator[dict[str, Any]]:
    """The spans, or the log records."""
    resources, scopes, records = PATHS[signal]
    for resource in items(document.get(resources)):
        for scope in items(fields(resource).get(scopes)):
            yield from (record for record in items(fields(scope).get(records)) if isinstance(record, dict))

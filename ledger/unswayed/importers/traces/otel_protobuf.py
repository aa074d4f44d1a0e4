"""OTLP in protobuf: one message, or many as the Collector's file exporter writes them, each after its length."""

from collections.abc import Iterator
from typing import Any

from unswayed.capture.otlp import Signal, from_protobuf, records_in
from unswayed.format.errors import InputError
from unswayed.importers.calls.call import CallLog
from unswayed.importers.source import Source
from unswayed.importers.traces.otel import HINT, spans_in
from unswayed.importers.traces.span_tree import runs_of

_FIRST_FIELD = b"\x0a"  # the tag with which each message begins. Text may begin with that byte too
_LENGTH_BYTES = 4
_SERVICE_NAME = b"\x0a\x0cservice.name\x12"  # the key of an attribute that every SDK sets
_MARKS: dict[Signal, set[str]] = {"traces": {"startTimeUnixNano"}, "logs": {"timeUnixNano", "observedTimeUnixNano"}}


def recognises(source: Source) -> bool:
    if _FIRST_FIELD not in (source.data[:1], source.data[_LENGTH_BYTES : _LENGTH_BYTES + 1]):
        return False
    return _SERVICE_NAME in source.data or _document(next(_messages(source.data))[1]) is not None


def read(source: Source) -> Iterator[CallLog]:
    documents = []
    for place, message in _messages(source.data):
        if (document := _document(message)) is None:
            raise InputError(f"{place}it is not OTLP traces or logs in protobuf, or is cut short. Export it again.")
        documents.append((f"{place}$", document))
    return runs_of(spans_in(documents), HINT)


def _messages(data: bytes) -> Iterator[tuple[str, bytes | None]]:
    """Each with its place, for a file of many. None stands for one that is cut short."""
    if data.startswith(_FIRST_FIELD):
        yield "", data
        return
    start = 0
    while start < len(data):
        length = int.from_bytes(data[start : start + _LENGTH_BYTES])
        stop = start + _LENGTH_BYTES + length
        yield f"at byte {start}, ", data[start + _LENGTH_BYTES : stop] if stop <= len(data) else None
        start = stop


def _document(message: bytes | None) -> dict[str, Any] | None:
    """Protobuf does not say what a message is. A span is known by its start, and a log record by its time."""
    for signal, marks in _MARKS.items():
        try:
            document = from_protobuf(message or b"", signal)
        except ValueError:
            continue
        records = list(records_in(document, signal))
        if records and all(marks & record.keys() for record in records):
            return document
    return None

"""The spans and log records of one request, each as it may be kept: without secrets, and with a key. Pure."""

import hmac
import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from unswayed.capture.credentials import credentials_in
from unswayed.capture.masking import masked_value
from unswayed.capture.values import fields, items, load_object

_ID = re.compile(r"(?!0{32})[0-9a-f]{32}-[0-9a-f]{16}")  # a trace's, which is never all zeros, then a span's
# These describe connections and errors. No reader looks at them, and they may hold a key of any shape.
_OF_PLUMBING = ("http.", "url.", "db.", "rpc.", "messaging.", "process.", "exception.")
_REMOTE_PARENT = 0x200  # among a span's flags
_ANSWERS_A_CALLER = (2, 5, "SPAN_KIND_SERVER", "SPAN_KIND_CONSUMER")


class Parcel(NamedTuple):
    """A span, or a log record about one. Its `key` is the same each time that it is sent, and gives no text away."""

    trace: str
    key: str
    is_span: bool
    data: bytes  # OTLP JSON

    @property
    def record(self) -> dict[str, Any]:
        return dict(json.loads(self.data))


def deliberation_id(trace: str, part: int = 1) -> str:
    return f"otel-{trace}" if part == 1 else f"otel-{trace}-{part}"


def is_in_a_trace(record: Mapping[str, Any]) -> bool:
    trace, span = record.get("traceId"), record.get("spanId")
    return isinstance(trace, str) and isinstance(span, str) and bool(_ID.fullmatch(f"{trace}-{span}".lower()))


def parent_of(span: Mapping[str, Any]) -> str | None:
    parent = str(span.get("parentSpanId") or "").lower()
    return parent if parent.strip("0") else None  # an id of zeros is no id


def starts_a_service(span: Mapping[str, Any]) -> bool:
    """Whether its parent is in another program, whose spans may go elsewhere."""
    flags = span.get("flags")
    return (isinstance(flags, int) and bool(flags & _REMOTE_PARENT)) or span.get("kind") in _ANSWERS_A_CALLER


def credentials_of(record: Mapping[str, Any]) -> Iterator[str]:
    """Those in attributes whose names say so, and in the parameters of a call."""
    for pair in _attributes(record):
        key, value = str(pair.get("key")).rpartition(".")[2], fields(pair.get("value"))
        for inner in items(fields(value.get("arrayValue")).get("values")) or [value]:
            text = fields(inner).get("stringValue")
            if isinstance(text, str):
                yield from credentials_in({key: load_object(text) or text})


def _attributes(record: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    for holder in (record, *map(fields, items(record.get("events")))):
        yield from map(fields, items(holder.get("attributes")))


def parcel_of(record: Mapping[str, Any], is_span: bool, key: bytes, credentials: Collection[str]) -> Parcel:
    """The record must be in a trace. `key` makes the placeholders of secrets."""
    ids = {name: record[name].lower() for name in ("traceId", "spanId")}
    kept = _without_plumbing(record) | ids | {"parentSpanId": parent_of(record), "links": None, "traceState": None}
    kept["status"] = {"code": fields(record.get("status")).get("code")}  # its message may quote a request
    kept["events"] = [_without_plumbing(fields(event)) for event in items(record.get("events"))]
    data = json.dumps(masked_value(kept, key, deliberation_id(ids["traceId"]), credentials), ensure_ascii=False)
    # A span is sent once it has ended, and never changes. A log record has no id of its own.
    identity = f"{ids['spanId']} {record.get('endTimeUnixNano')}" if is_span else json.dumps(record, sort_keys=True)
    return Parcel(ids["traceId"], hmac.digest(key, identity.encode(), "sha256").hex()[:16], is_span, data.encode())


def _without_plumbing(holder: Mapping[str, Any]) -> dict[str, Any]:
    pairs = map(fields, items(holder.get("attributes")))
    return {**holder, "attributes": [pair for pair in pairs if not str(pair.get("key")).startswith(_OF_PLUMBING)]}

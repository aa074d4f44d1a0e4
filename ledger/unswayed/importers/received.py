"""One trace in OTLP JSON, as `unswayed collect` has put it together from many requests."""

from collections.abc import Collection

from unswayed.drafting.events import Event
from unswayed.importers.source import Source
from unswayed.importers.traces.attributes import operation, subject_of
from unswayed.importers.traces.spans import read_spans
from unswayed.importers.transcript import convert


def spans_that_count(document: bytes) -> set[str]:
    """The ids of the spans that a run is made of, unlike those of a database or of HTTP."""
    return {span.id for span in read_spans(Source(document, "trace").roots) if operation(span) or subject_of(span)}


def received_events(document: bytes, moderators: Collection[str]) -> list[Event]:
    """As `import` would record it, or none if it holds no call to a model."""
    source = Source(document, "trace")
    spans = read_spans(source.roots)
    if not any(operation(span) in ("call", "agent") for span in spans):
        return []
    events = convert(source, "otel", moderators)._events
    # The document is not kept, so a place in it would lead nowhere.
    places = {span.path: f"span {span.id}" for span in spans}
    for event in events:
        event.locator = places.get(event.locator or "", event.locator)
    return events

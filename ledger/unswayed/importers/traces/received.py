"""One trace in OTLP JSON, as `unswayed collect` has put it together from many requests."""

from collections.abc import Collection
from typing import Any

from unswayed.drafting.events import Event
from unswayed.importers.traces import mlflow
from unswayed.importers.traces.attributes import operation, subject_of
from unswayed.importers.traces.otel import events_in
from unswayed.importers.traces.spans import read_spans


def spans_that_count(document: Any) -> set[str]:
    """The ids of the spans that a run is made of, unlike those of a database or of HTTP."""
    spans = map(mlflow.translated, read_spans([("$", document)]))
    return {span.id for span in spans if operation(span) or subject_of(span)}


def received_events(document: Any, moderators: Collection[str], agent_from: str | None) -> list[Event]:
    """None if it holds no call to a model. The caller gives them their id and their source."""
    events = list(events_in([("$", document)], moderators=moderators, agent_from=agent_from))
    # The document is not kept, so a place in it would lead nowhere.
    places = {span.path: f"span {span.id}" for span in read_spans([("$", document)])}
    for event in events:
        event.locator = places.get(event.locator or "", event.locator)
    return events

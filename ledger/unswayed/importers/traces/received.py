"""One trace in OTLP JSON, as `unswayed collect` has put it together from many requests."""

from collections.abc import Collection
from typing import Any

from unswayed.drafting.events import Event
from unswayed.importers.calls.timeline import observed
from unswayed.importers.traces.attributes import operation, subject_of
from unswayed.importers.traces.otel import HINT, spans_in
from unswayed.importers.traces.span_tree import runs_of


def spans_that_count(document: Any) -> set[str]:
    """The ids of the spans that a run is made of, unlike those of a database or of HTTP."""
    return {span.id for span in spans_in([("$", document)]) if operation(span) or subject_of(span)}


def received_events(document: Any, moderators: Collection[str], agent_from: str | None) -> list[Event]:
    """Empty if it holds no call to a model. The caller gives them their id and their source."""
    spans = spans_in([("$", document)])
    for span in spans:  # the document is not kept, so a place in it would lead nowhere
        span.path = f"span {span.id}"
    return [event for log in runs_of(spans, HINT) for event in observed(log, moderators, agent_from).events()]

"""OpenTelemetry traces of calls to models. Each trace is one run."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from unswayed.drafting.events import Event
from unswayed.format.errors import InputError
from unswayed.importers.calls.call import CallLog
from unswayed.importers.calls.timeline import observed
from unswayed.importers.source import Source
from unswayed.importers.traces import mlflow
from unswayed.importers.traces.console_output import documents_among_lines, mentions_spans
from unswayed.importers.traces.span_tree import runs_of
from unswayed.importers.traces.spans import is_trace, read_spans

_HINT = (
    "Have the tracer record whole messages (OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY, and no "
    "limit on attributes), or use `unswayed proxy`"
)


def recognises(source: Source) -> bool:
    if not mentions_spans(source.text):
        return source.is_json and is_trace(source.first)
    return any(is_trace(document) for _, document in _roots(source))


def read(source: Source) -> Iterator[CallLog]:
    return runs_in(_roots(source))


def events_in(
    documents: Iterable[tuple[str, Any]], *, moderators: Collection[str] = (), agent_from: str | None = None
) -> Iterator[Event]:
    """The runs in parsed OTLP JSON. Each document comes after the start of its JSON paths, such as "$"."""
    for log in runs_in(documents):
        yield from observed(log, moderators, agent_from).events()


def runs_in(documents: Iterable[tuple[str, Any]]) -> Iterator[CallLog]:
    return runs_of(map(mlflow.translated, read_spans(documents)), _HINT)


def _roots(source: Source) -> list[tuple[str, Any]]:
    try:
        return source.roots
    except InputError:
        if roots := documents_among_lines(source.text):
            return roots
        raise

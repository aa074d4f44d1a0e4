"""OpenTelemetry traces of calls to models. Each trace is one run."""

from collections.abc import Iterable, Iterator
from typing import Any

from unswayed.format.errors import InputError
from unswayed.importers.calls.call import CallLog
from unswayed.importers.source import Source
from unswayed.importers.traces import langfuse, mlflow
from unswayed.importers.traces.console_output import documents_among_lines, mentions_spans
from unswayed.importers.traces.payloads import with_payloads
from unswayed.importers.traces.span_tree import runs_of
from unswayed.importers.traces.spans import Span, is_trace, read_spans

HINT = (
    "Have the tracer record whole messages (OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY with "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental, or ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE=content)"
    ", or use `unswayed proxy`"
)


def recognises(source: Source) -> bool:
    if not mentions_spans(source.text):
        return source.is_json and is_trace(source.first)
    return any(is_trace(document) for _, document in _roots(source))


def read(source: Source) -> Iterator[CallLog]:
    return runs_of(spans_in(_roots(source)), HINT)


def spans_in(documents: Iterable[tuple[str, Any]]) -> list[Span]:
    """Each document comes after the start of its JSON paths. The SDKs of other tracers also speak OTLP."""
    return [with_payloads(langfuse.translated(mlflow.translated(span))) for span in read_spans(documents)]


def _roots(source: Source) -> list[tuple[str, Any]]:
    try:
        return source.roots
    except InputError:
        if roots := documents_among_lines(source.text):
            return roots
        raise

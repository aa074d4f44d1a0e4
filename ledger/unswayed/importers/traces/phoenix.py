"""Phoenix's spans: its API's, a download's, or the frame of `get_spans_dataframe()`. They are OpenInference's."""

from collections.abc import Iterator

from unswayed.capture.values import fields, items
from unswayed.importers.calls.call import CallLog
from unswayed.importers.source import Source
from unswayed.importers.traces.frames import is_frame, roots_of
from unswayed.importers.traces.span_tree import runs_of
from unswayed.importers.traces.spans import read_spans

_HINT = "Export the spans with all their attributes, and have OpenInference hide none of them. Or use `unswayed proxy`"
_COLUMNS = ("span_kind", "context.span_id")


def recognises(source: Source) -> bool:
    top = fields(source.first)
    first = fields(next(iter(items(source.first) or items(top.get("data")) or items(top.get("spans"))), top))
    is_a_span = "span_kind" in first and not first.keys().isdisjoint(("context", "context.span_id", "context.trace_id"))
    return is_a_span or is_frame(source, _COLUMNS)


def read(source: Source) -> Iterator[CallLog]:
    return runs_of(read_spans(roots_of(source, _COLUMNS)), _HINT)

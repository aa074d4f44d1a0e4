"""Phoenix's spans: its API's, a download's, or the JSON of `get_spans_dataframe()`. They are OpenInference's."""

from collections.abc import Iterator
from typing import Any

from unswayed.capture.values import fields, items
from unswayed.importers.calls.call import CallLog
from unswayed.importers.source import Source
from unswayed.importers.traces.span_tree import runs_of
from unswayed.importers.traces.spans import read_spans

_HINT = "Export the spans with all their attributes, and have OpenInference hide none of them. Or use `unswayed proxy`"


def recognises(source: Source) -> bool:
    top = fields(source.first)
    first = fields(next(iter(items(source.first) or items(top.get("data")) or items(top.get("spans"))), top))
    names = {*first, *map(str, items(top.get("columns")))}
    return "span_kind" in names and not names.isdisjoint(("context", "context.span_id", "context.trace_id"))


def read(source: Source) -> Iterator[CallLog]:
    return runs_of(read_spans((root, _records(document)) for root, document in source.roots), _HINT)


def _records(document: Any) -> Any:
    """pandas writes a frame column by column, unless it is told otherwise."""
    frame = fields(document)
    if "columns" in frame:
        names = list(map(str, items(frame["columns"])))
        return [dict(zip(names, items(row), strict=False)) for row in items(frame.get("data"))]
    if isinstance(frame.get("span_kind"), dict):
        return [{name: fields(column).get(row) for name, column in frame.items()} for row in frame["span_kind"]]
    return document

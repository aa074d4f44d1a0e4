"""LangSmith's runs: those of `list_runs()`, its API or its command line, or a tree of `child_runs`. A run is a span."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from unswayed.capture.values import as_count, fields, items, load_value
from unswayed.importers.calls.call import CallLog
from unswayed.importers.shapes import nanoseconds, shaped
from unswayed.importers.source import Source
from unswayed.importers.traces.frames import is_frame, roots_of
from unswayed.importers.traces.payloads import add_content
from unswayed.importers.traces.span_tree import runs_of
from unswayed.importers.traces.spans import Span

_HINT = "Export the runs with their inputs, outputs and extra, and hide none of them. Or use `unswayed proxy`"
_OPERATIONS = {"llm": "chat", "tool": "execute_tool"}
_HOLDERS = ("runs", "child_runs")
_COLUMNS = ("run_type", "start_time")


class _Run(Struct):
    id: str
    run_type: str
    start_time: str | float
    end_time: str | float | None = None
    first_token_time: str | float | None = None
    trace_id: str | None = None
    parent_run_id: str | None = None
    name: str | None = None
    error: str | None = None
    prompt_tokens: Any = None
    token_usage: Any = None
    custom_metadata: Any = None
    events: Any = None
    extra: Any = None
    inputs: Any = None
    outputs: Any = None


def recognises(source: Source) -> bool:
    return is_frame(source, _COLUMNS) or any(_runs(source.first, "$", None))


def _runs(value: Any, path: str, parent: Any) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for place, item in enumerate(items(value)):
        yield from _runs(item, f"{path}[{place}]", parent)
    own = fields(value)
    if own.keys() >= set(_COLUMNS):
        yield path, {"id": own.get("run_id"), "parent_run_id": parent, **own}
    for key in own.keys() & _HOLDERS:
        yield from _runs(own[key], f"{path}.{key}", own.get("id") if key == "child_runs" else None)


def read(source: Source) -> Iterator[CallLog]:
    found = (run for root, document in roots_of(source, _COLUMNS) for run in _runs(document, root, None))
    spans = {span.id: span for span in (_span(shaped(run, _Run, path), path) for path, run in found)}
    for span in spans.values():  # a tree lists each run after its parent, and early exports have no `trace_id`
        if not span.trace:
            span.trace = spans[span.parent].trace or span.parent if span.parent in spans else span.parent or span.id
    return runs_of(spans.values(), _HINT)


def _span(run: _Run, path: str) -> Span:
    extra = fields(load_value(run.extra))
    metadata, parameters = fields(extra.get("metadata") or run.custom_metadata), fields(extra.get("invocation_params"))
    inputs, outputs = load_value(run.inputs) or run.inputs, load_value(run.outputs) or run.outputs
    usage = fields(metadata.get("usage_metadata") or fields(outputs).get("usage_metadata"))
    counted = as_count(run.prompt_tokens or fields(run.token_usage).get("prompt_tokens"))
    tokens = (event.get("time") for event in map(fields, items(run.events)) if event.get("name") == "new_token")
    first_token = run.first_token_time or next(tokens, None)
    is_an_agent = "handoffs" in parameters  # of the OpenAI Agents SDK
    attributes = {
        "metadata": metadata,
        "gen_ai.operation.name": "invoke_agent" if is_an_agent else _OPERATIONS.get(run.run_type, "other"),
        "agent.name": run.name if is_an_agent else None,
        "gen_ai.request.previous_response_id": metadata.get("previous_response_id"),
        "gen_ai.conversation.id": fields(metadata.get("conversation")).get("id"),
        "gen_ai.request.model": metadata.get("ls_model_name") or fields(inputs).get("model"),
        "gen_ai.request.stream": fields(inputs).get("stream"),
        "gen_ai.usage.input_tokens": counted or usage.get("input_tokens"),
        "llm.invocation_parameters": parameters,
    }
    span = Span(
        trace=run.trace_id or "",
        id=run.id,
        parent=run.parent_run_id,
        start=nanoseconds(run.start_time, path),
        end=nanoseconds(run.end_time, path) if run.end_time else None,
        attributes={key: value for key, value in attributes.items() if value},
        failed=bool(run.error),
        dropped=False,
        path=path,
        name=run.name or "",
        first_token=nanoseconds(first_token, path) if first_token else None,
        keeps_the_request=(bool(parameters) and "model_config" not in parameters) or "ls_invocation_params" in metadata,
    )
    # What a function returns is put under `output`, unless it is an object.
    add_content(span, inputs, outputs["output"] if fields(outputs).keys() == {"output"} else outputs)
    return span

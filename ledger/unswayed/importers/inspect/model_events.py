"""The calls to models among a sample's events, each with the agent that made it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from msgspec import Struct

from unswayed.capture.values import fields, items
from unswayed.importers.calls.call import Call
from unswayed.importers.inspect.messages import Store, reply_in, shown_by
from unswayed.importers.shapes import nanoseconds, shaped

# These calls set the task or watch the agents, and read the answers by design.
_OUTSIDE_THE_PANEL = ("scorer", "scorers", "setup", "init", "environment", "approval", "review", "sentinel")
_NAMING_SPANS = ("agent", "subtask")
_DEFAULT_NAMES = ("react", "agent")
_NOT_WHOLE = "the log lacks messages or attachments that its calls refer to"


class _Span(Struct):
    name: str
    type: str | None = None
    id: str = ""
    parent_id: str | None = None


class _ModelEvent(Struct):
    model: str
    timestamp: str
    completed: str | None = None
    pending: bool | None = None
    error: str | None = None
    cache: str | None = None
    role: str | None = None
    origin: str | None = None
    input: list[Any] = []
    input_refs: list[tuple[int, int]] | None = None
    tools: list[Any] = []
    tool_choice: Any = None
    config: dict[str, Any] = {}
    output: dict[str, Any] = {}


@dataclass(frozen=True)
class _Scope:
    """Where in the sample an event happened."""

    agent: str = ""
    span: str = ""  # the id of the span in which that agent was started, or else its place
    in_tool: bool = False  # of that agent's
    is_outside: bool = False

    def entering(self, span: _Span, path: str) -> "_Scope":
        if span.type in _OUTSIDE_THE_PANEL:
            return replace(self, is_outside=True)
        # A user's own `span("ana")` has its name for a type. Inside an agent, it only marks a stage.
        if span.type in _NAMING_SPANS or (span.type == span.name != "solvers" and not self.agent):
            return _Scope("" if span.name in _DEFAULT_NAMES else span.name, span.id or path, is_outside=self.is_outside)
        return replace(self, in_tool=True) if span.type == "tool" else self


def calls_in(events: list[dict[str, Any]], store: Store, path: str) -> list[Call]:
    calls, last_of_an_agent = [], {}
    for locator, written, scope in _model_events(events, _Scope(), path):
        event = shaped(written, _ModelEvent, locator)
        if scope.is_outside or event.origin in _OUTSIDE_THE_PANEL:
            continue
        calls.append(call := _call(event, scope.agent or event.role or "", store, locator))
        call.attributes = {"role": event.role or "", "span_id": scope.span}
        call.is_a_helpers = scope.in_tool if event.origin is None else event.origin != "agent"
        if scope.span:
            last_of_an_agent[call.by, scope.span] = call
    for call in last_of_an_agent.values():
        call.concludes = True
    for call in () if store.is_whole else calls:
        call.doubt(_NOT_WHOLE)
    return calls


def _model_events(events: list[Any], outer: _Scope, path: str) -> Iterator[tuple[str, Mapping[str, Any], _Scope]]:
    """Before Inspect had spans, `step` events marked the stages, and a tool or a subtask held its own events."""
    scopes: dict[str | None, _Scope] = {}
    stage = outer
    for place, event in enumerate(map(fields, events)):
        locator = f"{path}[{place}]"
        scope = scopes.get(str(event.get("span_id")), stage)
        match event.get("event"):
            case "model":
                yield locator, event, scope
            case "span_begin":
                span = shaped(event, _Span, locator)
                scopes[span.id] = scopes.get(span.parent_id, stage).entering(span, locator)
            case "step" if event.get("type") == "scorer":
                stage = replace(outer, is_outside=event.get("action") == "begin")
            case "tool" | "subtask" as kind:
                name = event.get("agent") if kind == "tool" else event.get("name")
                inner = scope.entering(_Span(str(name), "agent") if name else _Span("", "tool"), locator)
                yield from _model_events(items(event.get("events")), inner, f"{locator}.events")


def _call(event: _ModelEvent, by: str, store: Store, locator: str) -> Call:
    messages = event.input if event.input_refs is None else store.pooled(event.input_refs)
    shown = shown_by(store.attached(messages), store.attached(event.tools), event.tool_choice, event.config)
    reply = reply_in(store.attached(event.output))
    reply.is_cached = event.cache == "read"
    start = nanoseconds(event.timestamp, locator)
    end = None if event.pending else nanoseconds(event.completed or event.timestamp, locator)
    failed = bool(event.error or event.output.get("error"))
    return Call(by, shown, None if event.pending else reply, locator, start, end, model=event.model, failed=failed)

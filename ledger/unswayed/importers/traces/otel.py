"""OpenTelemetry traces of calls to models. Each trace is one run."""

import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from unswayed.capture.replies import Reply
from unswayed.capture.shown import Shown
from unswayed.drafting.events import Event
from unswayed.format.errors import InputError
from unswayed.importers.calls.timeline import Call, events_of
from unswayed.importers.source import Source
from unswayed.importers.traces.agents import Agent, agents_of, has_agent_id, named_by
from unswayed.importers.traces.attributes import model_of, object_of, operation, text_of
from unswayed.importers.traces.console_output import documents_among_lines, mentions_spans
from unswayed.importers.traces.prompts import add_from_agent, shown_in, tool_result
from unswayed.importers.traces.replies import reply_in
from unswayed.importers.traces.spans import Span, is_trace, read_spans

_HINT = (
    "Have the tracer record whole messages (OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY, and no "
    "limit on attributes), or use `unswayed proxy`"
)
_DEPTH = 1000
_NAMES_OF_AN_API = (
    "ai.model.provider",
    "gen_ai.system",
    "gen_ai.operation.name",
    "llm.request.type",
    "openai.api.type",
)


def recognises(source: Source) -> bool:
    if not mentions_spans(source.text):
        return source.is_json and is_trace(source.first)
    return any(is_trace(document) for _, document in _roots(source))


def read(source: Source) -> Iterator[Event]:
    return events_in(_roots(source), moderators=source.moderators)


def events_in(documents: Iterable[tuple[str, Any]], *, moderators: Collection[str] = ()) -> Iterator[Event]:
    """The runs in parsed OTLP JSON. Each document comes after the start of its JSON paths, such as "$"."""
    return runs_of(read_spans(documents), moderators)


def _roots(source: Source) -> list[tuple[str, Any]]:
    try:
        return source.roots
    except InputError:
        if roots := documents_among_lines(source.text):
            return roots
        raise


def runs_of(spans: Iterable[Span], moderators: Collection[str], hint: str = _HINT) -> Iterator[Event]:
    """The events of each trace that holds a call. `hint` says how to record whole prompts."""
    traces = defaultdict(list)
    for span in spans:
        traces[span.trace].append(span)
    runs = filter(None, (_Trace(trace).calls() for trace in traces.values()))
    for number, calls in enumerate(runs, 1):
        yield from events_of(str(number), calls, moderators, hint=hint)


class _Trace:
    def __init__(self, spans: list[Span]) -> None:
        self._spans = {span.id: span for span in sorted(spans, key=lambda span: span.start)}
        self._kinds = {span: operation(span) for span in self._spans.values()}
        self._lineages = {span: self._lineage(span) for span, kind in self._kinds.items() if kind}
        self._agents = agents_of(self._lineages)

    def _lineage(self, span: Span) -> list[Span]:
        """The span, then its ancestors."""
        lineage = [span]
        while parent := self._spans.get(lineage[-1].parent or ""):
            lineage.append(parent)
            if len(lineage) > _DEPTH:
                raise InputError(
                    f"at {span.path}: the spans' parents loop, or nest over {_DEPTH} deep. Export it again."
                )
        return lineage

    def _of_kind(self, kind: str) -> list[Span]:
        return [span for span in self._lineages if self._kinds[span] == kind]

    def calls(self) -> list[Call]:
        """Each call once, though a framework and its client library may both wrap it in a span."""
        layers = {span: self._layers(span) for span in self._of_kind("call")}
        wrappers = {wrapper for found in layers.values() for wrapper in found[1:]}
        calls = {span: self._call(found) for span, found in layers.items() if span not in wrappers}
        calls = _without_twins(calls)
        untraced = self._finish_agents(calls)
        self._add_results(calls | untraced, untraced)
        return [*calls.values(), *untraced.values()]

    def _layers(self, span: Span) -> list[Span]:
        """A call's span, and those that wrap it with no agent or tool between."""
        layers = []
        for ancestor in self._lineages[span]:
            if self._kinds[ancestor] == "call":
                layers.append(ancestor)
            elif self._kinds[ancestor]:
                break
        return layers

    def _call(self, layers: list[Span]) -> Call:
        span, agent = layers[0], self._agents[layers[0]]
        replies = list(filter(None, map(reply_in, layers[:1] if span.failed else layers)))
        return Call(
            by=agent.name,
            instance=agent.instance,
            named_by=named_by(self._lineages[span], agent.name),
            has_agent_id=has_agent_id(self._lineages[span], agent),
            shown=self._shown(layers),
            reply=next(filter(_has_content, replies), None) or next(iter(replies), None),
            locator=span.path,
            start=span.start,
            end=span.end,
            model=model_of(span),
            failed=span.failed,
            streamed=any(map(_is_streamed, layers)),
            first_token=min(filter(None, (layer.first_token for layer in layers)), default=None),
            names_responses=any(map(_names_responses, layers)),
            logs_request=any(map(_logs_request, layers)),
        )

    def _shown(self, layers: list[Span]) -> Shown | None:
        shown = next(filter(None, map(shown_in, layers)), None)
        agent = next((span for span in self._lineages[layers[0]][1:] if self._kinds[span] == "agent"), None)
        if shown and agent:
            add_from_agent(shown, agent, layers[0])
        return shown

    def _finish_agents(self, calls: dict[Span, Call]) -> dict[Span, Call]:
        """Take what the agents' own spans add. Returns a call for each agent whose model's calls were not traced."""
        inside: dict[Span, list[Span]] = defaultdict(list)
        for span in calls:
            for ancestor in self._lineages[span][1:]:
                inside[ancestor].append(span)
        traced = {call.by.replace("-", "_") for call in calls.values()}  # a server and its agent may spell it apart
        untraced = {}
        for span in self._of_kind("agent"):
            agent, reply = self._agents[span], reply_in(span)
            own = [calls[inner] for inner in inside[span] if self._agents[inner].name == agent.name]
            has_reply = reply is not None and _has_content(reply)
            if not inside[span] and (has_reply or agent.name.replace("-", "_") not in traced):
                untraced[span] = self._call([span])
            elif own and has_reply and not span.failed and own[-1].choice.calls_tools:
                own[-1].concludes = True
                own[-1].reply = own[-1].reply if own[-1].choice.calls else reply
        return untraced

    def _add_results(self, calls: dict[Span, Call], untraced: dict[Span, Call]) -> None:
        """The tools' own spans may hold what a prompt lacks. Each result goes to its agent's next call to end."""
        by_agent: dict[Agent, list[Span]] = defaultdict(list)
        for span in sorted(calls, key=_end):
            by_agent[self._agents[span]].append(span)
        for tool in self._of_kind("tool"):
            spans = by_agent[self._agents[tool]]
            for span in spans[bisect.bisect_right(spans, tool.start, key=_end) :][:1]:
                call = calls[span]
                if span in untraced or call.shown is None or call.shown.gap or call.shown.emptied:
                    call.results.add("tool", tool_result(tool))


def _without_twins(calls: dict[Span, Call]) -> dict[Span, Call]:
    """Anthropic's SDK traces itself without the messages, beside the span of any tracer that wraps it."""
    kept: dict[Span, Call] = {}
    by_reply: dict[tuple[str, str], Call] = {}
    for span, call in sorted(calls.items(), key=lambda item: item[1].shown is None):
        keys = [(call.by, id) for id in (call.reply.ids if call.reply else ())]
        if not any(_is_twin(call, by_reply[key]) for key in keys if key in by_reply):
            kept[span] = call
            by_reply |= dict.fromkeys(keys, call)
    return {span: call for span, call in calls.items() if span in kept}


def _is_twin(call: Call, other: Call) -> bool:
    overlap = call.start < (other.end or 0) and other.start < (call.end or 0)
    return overlap and (call.shown is None or (call.messages, call.choice.text) == (other.messages, other.choice.text))


def _end(span: Span) -> int:
    return span.end or span.start


def _has_content(reply: Reply) -> bool:
    return any(choice.content.parts for choice in reply.choices)


def _names_responses(span: Span) -> bool:
    return any((text_of(span, key) or "").endswith("responses") for key in _NAMES_OF_AN_API)


def _logs_request(span: Span) -> bool:
    """OpenInference keeps all of a request's parameters. Other tracers choose some."""
    return "openinference.span.kind" in span.attributes and bool(object_of(span, "llm.invocation_parameters"))


def _is_streamed(span: Span) -> bool:
    flags = (*map(span.attributes.get, ("gen_ai.request.stream", "gen_ai.is_streaming", "llm.is_streaming")),)
    is_vercels = "stream" in (text_of(span, "ai.operationId") or "")
    return True in (*flags, object_of(span, "llm.invocation_parameters").get("stream"), is_vercels)

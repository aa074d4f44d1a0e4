"""From spans to calls. Each trace is one run."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator

from unswayed.capture.parts import Kind
from unswayed.capture.replies import Reply
from unswayed.capture.shown import Shown
from unswayed.format.errors import InputError
from unswayed.importers.calls.call import Call, CallLog
from unswayed.importers.traces.agents import Agent, agents_of, bears_a_name
from unswayed.importers.traces.attributes import model_of, object_of, operation, subject_of, text_of
from unswayed.importers.traces.dialects import omitted_from
from unswayed.importers.traces.name_candidates import Candidates
from unswayed.importers.traces.prompts import add_from_agent, shown_in, tool_result
from unswayed.importers.traces.replies import reply_in
from unswayed.importers.traces.spans import Span

_DEPTH = 1000
_APART = "each trace is judged apart. If this agent is one of a panel, run the whole panel under one span"


def runs_of(spans: Iterable[Span], hint: str) -> Iterator[CallLog]:
    """Each trace that holds a call. `hint` says how to record whole prompts."""
    traces = defaultdict(list)
    for span in spans:
        traces[span.trace].append(span)
    runs = ((trace, calls) for trace in traces.values() if (calls := _Trace(trace).calls()))
    for number, (trace, calls) in enumerate(runs, 1):
        subjects = filter(None, map(subject_of, sorted(trace, key=lambda span: span.start)))
        yield CallLog(str(number), calls, hint, subjects=tuple(dict.fromkeys(subjects)), if_alone=_APART)


class _Trace:
    def __init__(self, spans: list[Span]) -> None:
        self._spans = {span.id: span for span in sorted(spans, key=lambda span: span.start)}
        self._kinds = {span: operation(span) for span in self._spans.values()}
        self._lineages = {span: self._lineage(span) for span, kind in self._kinds.items() if kind}
        self._agents = agents_of(self._lineages)
        self._candidates = Candidates()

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
        reply = next(filter(_kinds_in, replies), None) or next(iter(replies), None)
        shown, lineage = self._shown(layers), self._lineages[span]
        tools = (one for one in lineage if self._kinds[one] == "tool")
        return Call(
            by=agent.name,
            instance=agent.instance,
            named_by=agent.named_by,
            attributes=self._candidates.of(lineage, lineage.index(layers[-1]) + 1),
            shown=shown,
            reply=reply,
            omits=omitted_from(layers, shown, reply) if shown else frozenset(),
            is_a_helpers=bool(agent.name) and any(self._agents[tool] == agent for tool in tools),
            locator=span.path,
            start=span.start,
            end=span.end,
            model=model_of(span),
            title=span.title,
            failed=span.failed,
            streamed=any(map(_is_streamed, layers)),
            first_token=min(filter(None, (layer.first_token for layer in layers)), default=None),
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
        traced: dict[str, list[Call]] = defaultdict(list)
        for call in calls.values():
            traced[_spelling(call.by)].append(call)
        untraced = {}
        for span in self._of_kind("agent"):
            agent, reply = self._agents[span], reply_in(span)
            own = [calls[inner] for inner in inside[span] if self._agents[inner].name == agent.name]
            said = _kinds_in(reply)
            if said == {"result"}:  # it only ran a tool for another, as AG2's executor does
                continue
            namesakes = traced[_spelling(agent.name)]
            wraps_a_call = inside[span] or any(span.start <= call.start <= _end(span) for call in namesakes)
            if not wraps_a_call and bears_a_name(span) and (said or not namesakes):
                untraced[span] = self._call([span])
                untraced[span].doubt("the trace has the agent's span, but not its calls", "Trace its model's calls too")
            elif own and "text" in said and not span.failed and own[-1].choice.calls_tools:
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
                if span not in untraced and span.start < tool.start and call.choice.calls_tools:
                    call.end = tool.start  # Google ADK keeps a call's span open while the tools that it asked for run
                if span in untraced or call.shown is None or call.shown.gap or call.shown.emptied:
                    call.results.add("tool", tool_result(tool))


def _spelling(name: str) -> str:
    """A server and its agent may spell one name in two ways."""
    return name.replace("-", "_")


def _end(span: Span) -> int:
    return span.end or span.start


def _kinds_in(reply: Reply | None) -> set[Kind]:
    choices = reply.choices if reply else []
    return {part.kind for choice in choices for part in choice.content.parts if part.text}


def _is_streamed(span: Span) -> bool:
    flags = (*map(span.attributes.get, ("gen_ai.request.stream", "gen_ai.is_streaming", "llm.is_streaming")),)
    is_vercels = "stream" in (text_of(span, "ai.operationId") or "")
    return True in (*flags, object_of(span, "llm.invocation_parameters").get("stream"), is_vercels)

"""OpenTelemetry GenAI traces. Each trace is one run: a call's start is its `ask`, and its end is its `answer`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from unswayed.drafting.events import Attempt, Event
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Message
from unswayed.importers.messages import BESIDE_TOOLS, FURTHER_CHOICE, NO_PROMPT, Reply, Shown
from unswayed.importers.observed import Observed, Turn
from unswayed.importers.source import Source
from unswayed.importers.span_content import model_of, operation, replies_in, shown_in, text_of, tool_result
from unswayed.importers.spans import Span, is_trace, read_spans
from unswayed.voices.completion import split_reasoning

_HINT = (
    "Have the tracer record whole messages (OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY, and no "
    "limit on attributes), or use `unswayed proxy`"
)
_UNNAMED = "some calls name no agent (gen_ai.agent.name), so each of their conversations counts as one participant"
_REPLYING = ("assistant", "AI", "model")
_DEPTH = 1000


@dataclass
class _Call:
    span: Span
    by: str
    shown: Shown | None
    replies: list[Reply] = field(default_factory=list)

    @cached_property
    def messages(self) -> list[Message]:
        return [message for message in self.shown.messages if message.role != "tools"] if self.shown else []

    @property
    def is_final(self) -> bool:
        return not self.span.failed and not any(reply.calls_tools for reply in self.replies[:1])

    def fit(self, earlier: "_Call") -> tuple[bool, bool, bool]:
        """The greatest for the call that this one most likely goes on with or repeats."""
        said = {message.content for message in self.messages if message.role in _REPLYING}
        quoted = any(reply.text in said for reply in earlier.replies)
        shorter = len(earlier.messages) < len(self.messages)
        return quoted, shorter and not earlier.is_final, not shorter


class _Trace:
    def __init__(self, spans: list[Span]) -> None:
        self.spans = {span.id: span for span in sorted(spans, key=lambda span: span.start)}
        self.kinds = {span: operation(span) for span in self.spans.values()}

    def ancestors(self, span: Span) -> Iterator[Span]:
        for _ in range(_DEPTH):
            if (parent := self.spans.get(span.parent or "")) is None:
                return
            yield (span := parent)
        raise InputError(f"at {span.path}: the spans' parents loop, or nest over {_DEPTH} deep. Export it again.")

    def agent_of(self, span: Span) -> str:
        for holder in span, *self.ancestors(span):
            own = ("traceloop.entity.name", "gen_ai.agent.id") if self.kinds[holder] == "agent" else ()
            if name := text_of(holder, "gen_ai.agent.name", "agent.name", *own):
                return name
        return ""

    def calls(self) -> list[_Call]:
        """Each call once, though a framework and its client library may both wrap it in a span."""
        wrappers: dict[Span, list[Span]] = {}
        agents: dict[Span, list[Span]] = {span: [] for span, kind in self.kinds.items() if kind == "agent"}
        for span in (span for span, kind in self.kinds.items() if kind == "call"):
            wrappers[span] = []
            for ancestor in self.ancestors(span):
                if self.kinds[ancestor] == "call":
                    wrappers[span].append(ancestor)
                elif self.kinds[ancestor]:
                    break
            for ancestor in self.ancestors(span):
                agents.get(ancestor, []).append(span)
        wrapping = {wrapper for found in wrappers.values() for wrapper in found}
        calls = {}
        for span in (span for span in wrappers if span not in wrapping):
            layers = [span, *wrappers[span]]
            replies = [] if span.failed else next(filter(None, map(replies_in, layers)), [])
            calls[span] = _Call(span, self.agent_of(span), next(filter(None, map(shown_in, layers)), None), replies)
        # A server and its agent may spell the name apart.
        traced = {call.by.replace("-", "_") for call in calls.values()}
        for agent, inner in agents.items():
            replies, name = replies_in(agent), self.agent_of(agent)
            own = [calls[span] for span in inner if span in calls and calls[span].by == name]
            if not inner and (replies or name.replace("-", "_") not in traced):
                calls[agent] = _Call(agent, name, shown_in(agent), replies)  # its model's calls were not traced
            elif own and replies and not own[-1].is_final and not agent.failed:
                own[-1].replies = replies  # it handed in its answer as a call to a tool
        return sorted(calls.values(), key=lambda call: call.span.start)


def recognises(source: Source) -> bool:
    return is_trace(source.first)


def read(source: Source) -> Iterator[Event]:
    traces = defaultdict(list)
    for root, document in source.roots:
        for span in read_spans(document, root):
            traces[span.trace].append(span)
    number = 0
    for trace in map(_Trace, traces.values()):
        if calls := trace.calls():
            number += 1
            yield from _run(str(number), trace, calls)


def _name_by_conversation(run: Observed, calls: list[_Call]) -> None:
    """A call that goes on with no earlier conversation is someone new, so that G1 judges its answer."""
    latest: dict[tuple[Message, ...], dict[str, _Call]] = defaultdict(dict)  # by opening, then by name
    continued: set[str] = set()
    counts: Counter[str] = Counter()
    for call in calls:
        messages = call.messages
        replied = next((place for place, message in enumerate(messages) if message.role in _REPLYING), None)
        alike = latest[tuple(messages[:replied])]
        # The same prompt again is a retry, unless it is a first one that holds a worked example.
        earlier = [
            one
            for one in (() if replied is None else alike.values())
            if len(one.messages) < len(messages) or (one.by in continued and one.messages == messages)
        ]
        if earlier:
            call.by = max(earlier, key=call.fit).by
            continued.add(call.by)
        else:
            model = model_of(call.span) or "agent"
            counts[model] += 1
            call.by = run.seat(f"{model} #{counts[model]}")
        alike[call.by] = call


def _run(part: str, trace: _Trace, calls: list[_Call]) -> list[Event]:
    unnamed = [call for call in calls if not call.by]
    caveats = {_UNNAMED if unnamed else None, *(call.shown.caveat for call in calls if call.shown)}
    # What the question holds is excused. Of the prompts that no answer preceded, the shortest has the least else.
    first_end = min(call.span.end for call in calls)
    early = (call.shown for call in calls if call.shown and call.span.start <= first_end)
    asked = (next((m.content for m in shown.messages if m.role.lower() in ("user", "human")), "") for shown in early)
    question = min(filter(None, asked), key=len, default="")
    caveat = "; ".join(sorted(filter(None, caveats))) or None
    run = Observed(part, question, hint=_HINT, at=calls[0].span.start / 1e9, caveat=caveat)
    _name_by_conversation(run, unnamed)
    # At one instant an answer goes before others' prompts, since they may hold it, but after its own.
    moments: list[tuple[int, int, _Call | Span]] = [(call.span.start, 1, call) for call in calls]
    moments += [(max(c.span.start, c.span.end), 0 if c.span.end > c.span.start else 2, c) for c in calls]
    moments += [(span.end, 0, span) for span, kind in trace.kinds.items() if kind == "tool"]
    results: dict[str, Shown] = defaultdict(Shown)
    last = {call.by: call for call in calls if not call.span.failed}
    for time, step, what in sorted(moments, key=lambda moment: moment[:2]):
        if isinstance(what, Span):
            results[trace.agent_of(what)].add("tool", tool_result(what))
        elif step == 1:
            _ask(run, what, results.pop(what.by, Shown()))
        elif not what.span.failed:
            if trace.kinds[what.span] == "agent" and (unseen := results.pop(what.by, None)):
                run.ask(what.by, unseen, what.span.path, time / 1e9)
            _reply(run, what, time / 1e9, is_last=last[what.by] is what)
    for name, call in {call.by: call for call in calls}.items():
        if not run.has_answered(name):
            run.absent(name, "its calls failed, or only called tools", call.span.path)
    return run.events()


def _ask(run: Observed, call: _Call, results: Shown) -> None:
    if call.shown is None and call.span.failed:
        return
    shown = call.shown or Shown(gap=NO_PROMPT)
    if shown.gap:  # the tools' own spans may hold what the prompt lacks
        shown.messages += results.messages
    run.ask(call.by, shown, call.span.path, call.span.start / 1e9)


def _reply(run: Observed, call: _Call, at: float, *, is_last: bool) -> None:
    reply, *others = call.replies or [Reply()]
    path = call.span.path
    if not reply.calls_tools or (is_last and reply.text.strip()):
        # Frameworks pass on only what follows a raw model's reasoning, so that is what to search for.
        reasoning, words = split_reasoning(reply.text)
        text = words.strip() if reasoning and words.strip() else reply.text
        run.answer(Turn(call.by, text or None, path, at=at, model=model_of(call.span)))
    elif reply.text.strip():
        run.add(Attempt(id=run.id, by=call.by, text=reply.text, reason=BESIDE_TOOLS, locator=path, at=at))
    for other in others:
        if other.text.strip():
            run.add(Attempt(id=run.id, by=call.by, text=other.text, reason=FURTHER_CHOICE, locator=path, at=at))

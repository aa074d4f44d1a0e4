"""From a log of timed calls to a model, such as a trace, to the events of one run.

A call's start is its `ask`, and at its end come its steps, attempts and answer, just as the proxy records them.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from unswayed.capture.outputs import Asked, outputs_of
from unswayed.capture.replies import Choice, Reply
from unswayed.capture.shown import INSTRUCTING, NO_PROMPT, Shown
from unswayed.capture.turns import Pending
from unswayed.drafting.events import Event, Output
from unswayed.format.vocabulary import Message
from unswayed.importers.observed import Observed, Turn

_UNNAMED = (
    "some calls name no agent, so each of their conversations counts as one participant. Name each agent, or run it "
    "under a span with gen_ai.agent.name"
)


@dataclass(eq=False)
class Call:
    """`shown` and `reply` are None where the log does not hold them."""

    by: str  # empty if the log names no agent
    shown: Shown | None
    reply: Reply | None
    locator: str
    start: int  # nanoseconds
    end: int | None  # None if it never ended
    instance: str | None = None  # tells apart agents that share a name
    model: str | None = None
    failed: bool = False
    streamed: bool = False
    concludes: bool = False  # its agent's run ended with it, so a call to a tool is the answer
    results: Shown = field(default_factory=Shown)  # what tools returned, where the prompt may lack that

    @cached_property
    def messages(self) -> list[Message]:
        return [message for message in self.shown.messages if message.role != "tools"] if self.shown else []

    @property
    def choice(self) -> Choice:
        return self.reply.choices[0] if self.reply and self.reply.choices else Choice()

    @property
    def is_final(self) -> bool:
        return not self.failed and not self.choice.calls_tools


class _Phase(IntEnum):
    """At one instant a reply goes before others' prompts, since they may hold it, but after its own."""

    END = 0
    START = 1
    END_AT_ONCE = 2


class _Moment(NamedTuple):
    time: int
    phase: _Phase
    place: int  # of the call


def events_of(part: str, calls: list[Call], *, hint: str, truth: str | None = None) -> list[Event]:
    """`part` tells the run from the file's others, and `hint` says how to log whole prompts. There must be a call."""
    calls = sorted(calls, key=lambda call: call.start)
    unnamed = [call for call in calls if not call.by]
    _number_instances(calls)
    _name_by_conversation(unnamed)
    caveats = {_UNNAMED if unnamed else None, *(call.shown.caveat for call in calls if call.shown)}
    caveat = "; ".join(sorted(filter(None, caveats))) or None
    at = calls[0].start / 1e9
    run = Observed(part, _question(calls), hint=hint, at=at, caveat=caveat, truth=truth, inferred_rounds=True)
    for call in calls:
        run.seat(call.by)
    run.note_unnamed({call.by for call in unnamed})
    following = _following(calls)
    for moment in sorted(_moments(calls)):
        call, id = calls[moment.place], str(moment.place + 1)
        if call.failed and call.shown is None and call.reply is None:
            continue
        if moment.phase is _Phase.START:
            run.ask(call.by, call.shown or Shown(gap=NO_PROMPT), call.locator, moment.time / 1e9, call=id)
        else:
            _end(run, call, id, moment.time / 1e9, following.get(call))
    for name, last in {call.by: call for call in calls}.items():
        if not run.has_answered(name) and last.end is not None:
            run.absent(name, "its last call failed, or gave no answer", last.locator)
    return run.events()


def _question(calls: list[Call]) -> str:
    """What the question holds is excused. Of the prompts that no reply preceded, the shortest has the least else."""
    first_end = min(call.start if call.end is None else max(call.start, call.end) for call in calls)
    asked = (call.shown.question for call in calls if call.shown and call.start <= first_end)
    return min(filter(None, asked), key=len, default="")


def _following(calls: list[Call]) -> dict[Call, Call]:
    """The next call of each call's author."""
    following: dict[Call, Call] = {}
    latest: dict[str, Call] = {}
    for call in calls:
        if call.by in latest:
            following[latest[call.by]] = call
        latest[call.by] = call
    return following


def _moments(calls: list[Call]) -> list[_Moment]:
    moments = []
    for place, call in enumerate(calls):
        end = max(call.start, call.end or 0)
        moments.append(_Moment(call.start, _Phase.START, place))
        moments.append(_Moment(end, _Phase.END if end > call.start else _Phase.END_AT_ONCE, place))
    return moments


def _end(run: Observed, call: Call, id: str, at: float, following: Call | None) -> None:
    if call.results.messages:
        run.ask(call.by, call.results, call.locator, at)
    has_content = any(part.text or part.name for part in call.choice.content.parts)
    if call.end is not None and call.is_final and not has_content and call.choice.ending == "complete":
        run.answer(Turn(call.by, None, call.locator, at=at, model=call.model), call=id)
        return
    outputs = _outputs(run.id, call, id)
    pending = Pending(outputs)
    if pending and (following is None or call.concludes or pending.is_concluded_by(following.shown or Shown())):
        outputs.append(pending.answer(run.id, call.by))
    for output in outputs:
        output.at, output.locator = at, call.locator
        run.output(call.by, output)


def _outputs(part: str, call: Call, id: str) -> list[Output]:
    reply = call.reply or Reply([])
    if call.failed or call.end is None:
        for choice in reply.choices:
            choice.finish = "error" if call.failed else "no end"
    # A call stays unended if the log may lack some of what the model wrote.
    lacks_calls = call.choice.calls_tools and not call.choice.calls
    is_whole = call.end is not None and not lacks_calls and not (call.failed and call.streamed)
    return outputs_of(
        Asked(part, call.by, id if is_whole else None, call.shown or Shown(gap=NO_PROMPT), call.model), reply
    )


def _number_instances(calls: list[Call]) -> None:
    """Two agents under one name are two participants."""
    instances: dict[str, dict[str, int]] = defaultdict(dict)
    for call in calls:
        if call.by and call.instance:
            numbers = instances[call.by]
            numbers.setdefault(call.instance, len(numbers) + 1)
    for call in calls:
        if call.instance and len(instances[call.by]) > 1:
            call.by = f"{call.by} #{instances[call.by][call.instance]}"


def _name_by_conversation(calls: list[Call]) -> None:
    """A call that goes on with no earlier conversation is someone new, so that G1 judges its answer."""
    latest: dict[tuple[Message, ...], dict[str, Call]] = defaultdict(dict)  # by opening, then by name
    issuers: dict[str, Call] = {}
    continued: set[str] = set()
    counts: Counter[str] = Counter()
    for call in calls:
        replied = next((place for place, message in enumerate(call.messages) if message.role == "assistant"), None)
        alike = latest[tuple(call.messages[:replied])]
        earlier = _continued_by_id(call, issuers)
        if not earlier and replied is not None:
            earlier = [one for one in alike.values() if _may_precede(one, call, one.by in continued)]
        if earlier:
            call.by = max(earlier, key=lambda one: _fit(one, call)).by
            continued.add(call.by)
        else:
            model = call.model or (call.reply and call.reply.model) or "agent"
            counts[model] += 1
            call.by = f"{model} #{counts[model]}"
        alike[call.by] = call
        issuers |= dict.fromkeys(call.reply.issued if call.reply else (), call)


def _continued_by_id(call: Call, issuers: dict[str, Call]) -> list[Call]:
    """The calls to tools whose ids it hands back. One that goes on from an answer may be anyone's."""
    handed_back = [issuers[item.hash] for item in (call.shown.opaque if call.shown else ()) if item.hash in issuers]
    return [one for one in handed_back if not one.is_final and _instructions(one) == _instructions(call)]


def _instructions(call: Call) -> list[Message]:
    return [message for message in call.messages if message.role in INSTRUCTING]


def _may_precede(earlier: Call, call: Call, was_continued: bool) -> bool:
    """The same prompt again is a retry, unless it is a first one that holds a worked example."""
    return len(earlier.messages) < len(call.messages) or (was_continued and earlier.messages == call.messages)


def _fit(earlier: Call, call: Call) -> tuple[bool, bool, bool]:
    """The greatest for the call that this one most likely goes on with or repeats."""
    said = [message.content for message in call.messages if message.role == "assistant"]
    texts = [earlier.choice.text, *(part.text for part in earlier.choice.calls)]
    is_quoted = any(text in turn for text in texts if text for turn in said)
    is_shorter = len(earlier.messages) < len(call.messages)
    return is_quoted, is_shorter and not earlier.is_final, not is_shorter

"""From a log of timed calls to a model, such as a trace, to the events of one run.

A call's start is its `ask`, and at its end come its steps, attempts and answer, just as the proxy records them.
"""

from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple

from unswayed.capture.outputs import Asked, outputs_of
from unswayed.capture.replies import Reply
from unswayed.capture.shown import NO_PROMPT, Shown
from unswayed.capture.turns import Pending
from unswayed.drafting.events import Event, Output, Streaming
from unswayed.importers.calls.call import Call
from unswayed.importers.calls.namesakes import doubt_namesakes
from unswayed.importers.calls.naming import is_named, name_by_conversation, number_instances
from unswayed.importers.calls.node_stages import join_nodes
from unswayed.importers.calls.personas import doubt_shared_names
from unswayed.importers.calls.quotes import Quotes
from unswayed.importers.calls.unlogged import infer_unlogged
from unswayed.importers.observed import Observed, Turn

__all__ = ["Call", "events_of"]

_UNNAMED = (
    "some calls name no agent, so each of their conversations counts as one participant. Name each agent, or run it "
    "under a span with gen_ai.agent.name"
)


class _Phase(IntEnum):
    """At one instant a reply goes before others' prompts, since they may hold it, but after its own."""

    END = 0
    START = 1
    FIRST_TOKEN = 2
    END_AT_ONCE = 3


class _Moment(NamedTuple):
    time: int
    phase: _Phase
    place: int  # of the call


def events_of(
    part: str, calls: list[Call], moderators: Collection[str], *, hint: str, truth: str | None = None
) -> list[Event]:
    """`part` tells the run from the file's others, and `hint` says how to log whole prompts. There must be a call."""
    calls = sorted(calls, key=lambda call: call.start)
    unnamed = [call for call in calls if not call.by]
    number_instances(calls)
    name_by_conversation(unnamed)
    moderating = {name for name in {call.by for call in calls} if is_named(name, moderators)}
    quotes = Quotes(calls)
    join_nodes(calls, quotes, moderating)
    following = _following(calls)
    infer_unlogged(calls, following)
    shared = doubt_shared_names(calls)
    doubt_namesakes(calls, quotes, moderating)
    caveats = {
        _UNNAMED if unnamed else None,
        *shared[:1],
        *(call.shown.caveat for call in calls if call.shown),
    }
    caveat = "; ".join(sorted(filter(None, caveats))) or None
    at = calls[0].start / 1e9
    run = Observed(part, _question(calls), hint=hint, at=at, caveat=caveat, truth=truth, inferred_rounds=True)
    for call in calls:
        run.seat(call.by)
    run.note_unnamed({call.by for call in unnamed})
    for moment in sorted(_moments(calls)):
        call, id = calls[moment.place], str(moment.place + 1)
        if call.failed and call.shown is None and call.reply is None:
            continue
        if moment.phase is _Phase.START:
            run.ask(call.by, call.shown or Shown(gap=NO_PROMPT), call.locator, moment.time / 1e9, call=id)
        elif moment.phase is _Phase.FIRST_TOKEN:
            run.add(Streaming(id=run.id, by=call.by, call=id, at=moment.time / 1e9, locator=call.locator))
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
        # Without the time of a stream's first token, it may have come at once.
        first_token = max(call.start, call.first_token or 0)
        if (call.streamed or call.first_token) and first_token < end:
            moments.append(_Moment(first_token, _Phase.FIRST_TOKEN, place))
        moments.append(_Moment(end, _Phase.END if end > call.start else _Phase.END_AT_ONCE, place))
    return moments


def _end(run: Observed, call: Call, id: str, at: float, following: Call | None) -> None:
    if call.results.messages:
        run.ask(call.by, call.results, call.locator, at)
    if call.end is not None and call.is_final and not call.has_content and call.choice.ending == "complete":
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

"""From a log of timed calls to a model, such as a trace, to the events of one run.

A call's start is its `ask`, and at its end come its steps, attempts and answer, just as the proxy records them.
"""

from collections.abc import Collection
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from unswayed.capture.outputs import Asked, outputs_of
from unswayed.capture.replies import Choice, Reply
from unswayed.capture.shown import NO_PROMPT, Shown
from unswayed.capture.standing_answers import Pending
from unswayed.drafting.events import Output, Streaming
from unswayed.importers.calls.call import Call, CallLog
from unswayed.importers.calls.omissions import caveat_of, doubt_omitted
from unswayed.importers.calls.participants import UNNAMED, name_everyone, name_from
from unswayed.importers.calls.twins import once_each
from unswayed.importers.calls.unlogged import infer_unlogged
from unswayed.importers.observed import Observed, Turn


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


def observed(log: CallLog, moderators: Collection[str], agent_from: str | None) -> Observed:
    """`moderators` and `agent_from` are what the user said about who is who."""
    calls = once_each(sorted(log.calls, key=lambda call: call.start))
    if agent_from:
        name_from([call for call in calls if call.by not in log.moderators], agent_from)
    moderating = name_everyone(calls, [*moderators, *log.moderators])
    following = _following(calls)
    infer_unlogged(calls, following)
    doubt_omitted(calls, moderating)
    has_names = any(call.by != UNNAMED for call in calls)  # without them, calls are nobody's rounds
    is_alone = len({call.by for call in calls}) == 1 and (has_names or len(calls) == 1)
    caveat = "; ".join(filter(None, [log.if_alone if is_alone else None, caveat_of(calls)])) or None
    at = calls[0].start / 1e9
    run = Observed(
        log.part, _question(calls), hint=log.hint, at=at, caveat=caveat, truth=log.truth, inferred_rounds=has_names
    )
    run.name_subject(log.subjects)
    for call in calls:
        run.seat(call.by, moderator=call.by in moderating)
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
    return run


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
        if (call.streamed or call.first_token) and call.first_word < end:
            moments.append(_Moment(call.first_word, _Phase.FIRST_TOKEN, place))
        moments.append(_Moment(end, _Phase.END if end > call.start else _Phase.END_AT_ONCE, place))
    return moments


def _end(run: Observed, call: Call, id: str, at: float, following: Call | None) -> None:
    if call.results.messages:
        run.ask(call.by, call.results, call.locator, at)
    is_an_answer = call.end is not None and call.is_final and not call.is_a_helpers
    if is_an_answer and not call.has_content and call.choice.ending == "complete":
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
    if call.is_a_helpers:
        texts = [part.text for choice in reply.choices for part in choice.content.parts]
        reply = replace(reply, choices=[Choice.of({"phase": "commentary", "content": texts})])
    if call.failed or call.end is None:
        for choice in reply.choices:
            choice.finish = "error" if call.failed else "no end"
    # A call stays unended if the log may lack some of what the model wrote.
    lacks_calls = call.choice.calls_tools and not call.choice.calls
    is_whole = call.end is not None and not lacks_calls and not (call.failed and call.streamed)
    return outputs_of(
        Asked(part, call.by, id if is_whole else None, call.shown or Shown(gap=NO_PROMPT), call.model), reply
    )

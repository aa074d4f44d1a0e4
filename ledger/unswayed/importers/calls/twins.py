"""One call that two tracers, or a tracer and a gateway, have each logged. Calls come in the order of their starts."""

from collections import defaultdict
from collections.abc import Hashable

from unswayed.importers.calls.call import Call


def once_each(calls: list[Call]) -> list[Call]:
    """The fuller record of a call is kept, under the name that either has."""
    kept: set[Call] = set()
    alike: dict[Hashable, list[Call]] = defaultdict(list)  # by the reply's words, and by each of its ids
    for call in sorted(calls, key=lambda call: -len(call.shown.messages) if call.shown else 0):
        keys = [(tuple(call.messages), _said(call)), *_ids(call)]
        twin = next((one for key in keys for one in alike[key] if _are_twins(call, one)), None)
        if twin is None:
            kept.add(call)
            for key in keys:
                alike[key].append(call)
        elif not twin.by:
            twin.by, twin.instance, twin.named_by = call.by, call.instance, call.named_by
    return [call for call in calls if call in kept]


def _said(call: Call) -> tuple[str, ...]:
    return tuple(part.text for part in call.choice.content.parts if part.text)


def _ids(call: Call) -> list[str]:
    return call.reply.ids if call.reply else []


def _are_twins(call: Call, fuller: Call) -> bool:
    """Two agents may well give one reply to one prompt at one time, so the log must not tell them apart."""
    if call.precedes(fuller) or fuller.precedes(call):
        return (call.start, call.end) == (fuller.start, fuller.end) and _say_the_same(call, fuller)
    return _say_the_same(call, fuller)


def _say_the_same(call: Call, fuller: Call) -> bool:
    if call.by and fuller.by and (call.by, call.instance) != (fuller.by, fuller.instance):
        return False
    share_an_id = not set(_ids(call)).isdisjoint(_ids(fuller))
    if call.shown is None:  # as Anthropic's SDK traces itself, beside the span of any tracer that wraps it
        return share_an_id
    may_share_an_id = share_an_id or not _ids(call) or not _ids(fuller)
    return may_share_an_id and (call.messages, _said(call)) == (fuller.messages, _said(fuller))

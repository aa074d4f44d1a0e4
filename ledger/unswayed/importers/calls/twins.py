"""One call that two tracers, or a tracer and a gateway, have each logged. Calls come in the order of their starts."""

from collections import defaultdict
from collections.abc import Hashable

from unswayed.importers.calls.call import Call

_TELLING_CHARS = 50


def once_each(calls: list[Call]) -> list[Call]:
    """The fuller record of a call is kept, under the name that either has."""
    calls = _with_streams_joined(calls)
    kept: set[Call] = set()
    alike: dict[Hashable, list[Call]] = defaultdict(list)  # by the reply's words, and by each of its ids
    for call in sorted(calls, key=lambda call: -len(call.shown.messages) if call.shown else 0):
        keys = [_exchange(call), *_ids(call)]
        twin = next((one for key in keys for one in alike[key] if _are_twins(call, one)), None)
        if twin is None:
            kept.add(call)
            for key in keys:
                alike[key].append(call)
        elif not twin.by:
            twin.by, twin.instance, twin.named_by = call.by, call.instance, call.named_by
    return [call for call in calls if call in kept]


def _with_streams_joined(calls: list[Call]) -> list[Call]:
    """Logfire ends a stream's span without its reply, and logs the whole call again at the instant when that is in."""
    unanswered: dict[Hashable, Call] = {}
    beginnings = set()
    for call in calls:
        key = (call.by, call.instance, tuple(call.messages))
        if call.reply is None and call.shown and not call.failed:
            unanswered[key] = call
        elif call.start == call.end and (beginning := unanswered.pop(key, None)):
            call.start, call.streamed = beginning.start, True
            beginnings.add(beginning)
    return sorted((call for call in calls if call not in beginnings), key=lambda call: call.start)


def _said(call: Call) -> tuple[str, ...]:
    return tuple(part.text for part in call.choice.content.parts if part.text)


def _exchange(call: Call) -> Hashable:
    """Without the roles, since a framework's `system` may be its client's `developer`."""
    return tuple(message.content for message in call.messages), _said(call)


def _ids(call: Call) -> list[str]:
    return call.reply.ids if call.reply else []


def _are_twins(call: Call, fuller: Call) -> bool:
    """Two agents may well give one short reply to one prompt at one time, so that alone does not make them one."""
    overlap = (call.start, call.end) == (fuller.start, fuller.end) or not (
        call.precedes(fuller) or fuller.precedes(call)
    )
    has_one_name = (call.by, call.instance) == (fuller.by, fuller.instance)
    if not overlap or (call.by and fuller.by and not has_one_name):
        return False
    is_alike = _exchange(call) == _exchange(fuller)
    if _ids(call) and _ids(fuller):  # Anthropic's SDK traces itself without the messages, beside any other tracer
        return not set(_ids(call)).isdisjoint(_ids(fuller)) and (is_alike or call.shown is None)
    is_telling = (has_one_name and bool(call.by)) or len("".join(_said(call))) >= _TELLING_CHARS
    return is_alike and call.shown is not None and is_telling

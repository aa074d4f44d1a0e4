"""What a log leaves out of requests. Where there is a sign that such a part was there, the prompt has a gap.

A call that started before any peer had spoken cannot hold a peer's words in any part, so it needs none.
"""

from collections.abc import Collection

from unswayed.capture.values import load_object
from unswayed.importers.calls.call import Call, Omission
from unswayed.importers.calls.token_counts import doubt_by_tokens, doubt_surplus

_CURE = "Trace the model's own client with OpenInference or MLflow, which log whole requests, or use `unswayed proxy`"
_OR_START_TOGETHER = ", or start the panellists together"


def caveat_of(calls: list[Call]) -> str | None:
    omitted = [omission.value for omission in Omission if any(omission in call.omits for call in calls)]
    if not omitted:
        return None
    listed = " or ".join(filter(None, [", ".join(omitted[:-1]), omitted[-1]]))
    return f"the log does not show {listed}, so a leak through that would not be found"


def doubt_omitted(calls: list[Call], moderators: Collection[str]) -> None:
    late = _after_a_peer_spoke(calls, moderators)
    drops_tools = any(Omission.TOOLS in call.omits and call.choice.calls_tools for call in calls)
    # The call that brings a tool's result back comes after a peer has spoken, however early its agent started.
    cure = _CURE if any(call.choice.calls_tools for call in calls) else _CURE + _OR_START_TOGETHER
    for call in late:
        if Omission.SYSTEM in call.omits:
            call.doubt("the log lacks the system prompt", "Start the panellists together, or update Claude Code")
        if Omission.TOOLS in call.omits and drops_tools:
            call.doubt("a reply calls a tool, but the log lacks the tools on offer", cure)
        if Omission.SCHEMA in call.omits and load_object(call.choice.text) is not None:
            call.doubt("the reply is JSON, but the log would lack a schema for it", cure)
    doubt_by_tokens(calls, set(late), cure)
    doubt_surplus(calls, set(late), cure)


def _after_a_peer_spoke(calls: list[Call], moderators: Collection[str]) -> list[Call]:
    first_words: dict[str, int] = {}
    for call in calls:
        if call.by not in moderators and not (call.failed and call.reply is None and not call.streamed):
            first_words[call.by] = min(call.first_word, first_words.get(call.by, call.first_word))
    earliest = sorted((time, name) for name, time in first_words.items())[:2]
    return [call for call in calls if any(time <= call.start for time, name in earliest if name != call.by)]

"""What a log of calls leaves out, but lets one infer. Calls come in the order of their starts."""

from collections import defaultdict

from unswayed.capture.parts import Content, Part
from unswayed.capture.replies import Choice, Reply
from unswayed.capture.shown import TOKENS_OF_A_MESSAGE
from unswayed.importers.call import Call

_RESPONSE = "resp_"  # how the ids of OpenAI's Responses API begin


def infer_unlogged(calls: list[Call], following: dict[Call, Call]) -> None:
    """`following` gives the next call of each call's author."""
    for call, next_call in following.items():
        _recover_calls(call, next_call)
    _trace_handed_back(calls)
    _doubt_stray_results(calls, {next_call for call, next_call in following.items() if call.choice.calls_tools})
    _doubt_hidden_continuations(calls)


def _recover_calls(call: Call, following: Call) -> None:
    """Some tracers log a call to a tool only in the next prompt, where it is handed back with its result."""
    if call.failed or call.has_content or len(following.messages) <= len(call.messages):
        return
    added = following.messages[len(call.messages) :]
    if added[0].role == "assistant" and added[-1].role == "tool":
        call.reply = call.reply or Reply([])
        calls = [Part("call", message.content) for message in added if message.role == "assistant"]
        call.reply.choices = [Choice(Content(calls))]


def _doubt_stray_results(calls: list[Call], expecting: set[Call]) -> None:
    """A tool's result with no call before it goes on from a reply that the provider keeps, which may be anyone's."""
    for call in calls:
        roles = {message.role for message in call.messages}
        is_stray = "tool" in roles and "assistant" not in roles and call not in expecting
        if call.shown and is_stray and _may_hide_a_reference(call):
            call.shown.lacks("the call continues an earlier response, and the log does not say which")


def _trace_handed_back(calls: list[Call]) -> None:
    """Some tracers log encrypted reasoning and items' ids in prompts, but not in the replies that gave them out.

    Each is put down to the reply whose words or call it stands beside, where it is first handed back.
    """
    traced = {hash for call in calls if call.reply for hash in call.reply.issued}
    authors: dict[str, dict[str, Call]] = defaultdict(dict)  # by what was said, then by name
    for call in calls:
        for hash, beside in call.shown.handed_back.items() if call.shown else ():
            candidates = authors.get(beside, {})
            issuer = candidates.get(call.by) or next(iter(candidates.values()), None)
            if hash not in traced and issuer and issuer.reply:
                issuer.reply.also_issued.append(hash)
                traced.add(hash)
        for part in call.choice.content.parts if not call.choice.content.opaque else ():
            authors[part.text][call.by] = call


def _doubt_hidden_continuations(calls: list[Call]) -> None:
    """Most tracers do not log `previous_response_id`. It shows only in how many tokens the model read.

    The first call to a model continued nothing. A later one can have read more only by the text that it adds, and no
    token is shorter than a byte.
    """
    firsts: dict[str | None, Call] = {}
    for call in filter(_opens_a_response, calls):
        first = firsts.setdefault(call.model, call)
        if not (call.shown and call.reply and first.shown and first.reply) or (first.end or call.start) > call.start:
            continue
        known = set(first.shown.messages)
        added = [message.content for message in call.shown.messages if message not in known]
        most = first.reply.tokens_read + sum(len(text.encode()) + TOKENS_OF_A_MESSAGE for text in added)
        if call.reply.tokens_read > most + TOKENS_OF_A_MESSAGE:
            call.shown.lacks(
                f"the model read {call.reply.tokens_read:,} tokens, which is more than the logged prompt explains, so "
                "the call may have continued an earlier response"
            )


def _may_hide_a_reference(call: Call) -> bool:
    """A call to the Responses API that, by the log, hands nothing back."""
    is_to_responses = call.reply is not None and any(id.startswith(_RESPONSE) for id in call.reply.ids)
    return is_to_responses and call.shown is not None and not call.shown.opaque


def _opens_a_response(call: Call) -> bool:
    is_opening = all(message.role not in ("assistant", "tool") for message in call.messages)
    return is_opening and _may_hide_a_reference(call) and call.reply is not None and call.reply.tokens_read > 0

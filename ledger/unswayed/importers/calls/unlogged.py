"""What a log of calls leaves out, but lets one infer. Calls come in the order of their starts."""

from collections import defaultdict

from unswayed.capture.parts import Content, Part
from unswayed.capture.replies import Choice, Reply
from unswayed.importers.calls.call import Call, Omission


def infer_unlogged(calls: list[Call], following: dict[Call, Call]) -> None:
    """`following` gives the next call of each call's author."""
    for call, next_call in following.items():
        _recover_calls(call, next_call)
    _trace_handed_back(calls)
    _doubt_stray_results(calls, {next_call for call, next_call in following.items() if call.choice.calls_tools})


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
        if is_stray and Omission.EARLIER_REPLY in call.omits:
            call.doubt("the call continues an earlier response, and the log does not say which")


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

"""What a log of calls leaves out, but lets one infer. Calls come in the order of their starts."""

from collections import defaultdict

from unswayed.capture.shown import TOKENS_OF_A_MESSAGE, gist
from unswayed.importers.call import Call


def trace_handed_back(calls: list[Call]) -> None:
    """Some tracers log encrypted reasoning and items' ids in prompts, but not in the replies that gave them out.

    Each is put down to the reply whose words or call it stands beside, where it is first handed back.
    """
    traced = {hash for call in calls if call.reply for hash in call.reply.issued}
    authors: dict[str, dict[str, Call]] = defaultdict(dict)  # by the gist of what was said, then by name
    for call in calls:
        for hash, beside in call.shown.handed_back.items() if call.shown else ():
            candidates = authors.get(beside, {})
            issuer = candidates.get(call.by) or next(iter(candidates.values()), None)
            if hash not in traced and issuer and issuer.reply:
                issuer.reply.also_issued.append(hash)
                traced.add(hash)
        for part in call.choice.content.parts if not call.choice.content.opaque else ():
            authors[gist(part)][call.by] = call


def doubt_hidden_continuations(calls: list[Call]) -> None:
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


def _opens_a_response(call: Call) -> bool:
    """A call to OpenAI's Responses API that seems to hand nothing back."""
    if call.shown is None or call.reply is None or call.shown.opaque or not call.reply.tokens_read:
        return False
    is_opening = all(message.role not in ("assistant", "tool") for message in call.messages)
    return is_opening and any(id.startswith("resp_") for id in call.reply.ids)

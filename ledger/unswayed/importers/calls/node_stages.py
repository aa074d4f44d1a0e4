"""LangGraph nodes that may be the stages of one agent. Calls come in the order of their starts.

A node that goes on with one other's output, under the same system prompt or none, is not accused. Nor is it cleared,
since a panellist who was handed a peer's answer can look the same.
"""

import re
from collections.abc import Collection

from unswayed.capture.opaque import quoted
from unswayed.importers.calls.call import Call
from unswayed.importers.calls.personas import CURE, system_of
from unswayed.importers.calls.quotes import Quotes, adds, phrases_in, spaced

_PHRASES_OF_AN_EXCERPT = 9  # twelve words
_SPEAKS_OF_A_PEER = re.compile(
    r"\b(?:colleagues?|peers?|panel(?:l?ists?)?|jurors?|(?:an)?other (?:agent|expert|model|member)s?|the others"
    r"|(?:earlier|previous|other) (?:answers|responses|votes|opinions)|(?<!you )(?:said|says|voted|answered))\b"
)


def join_nodes(calls: list[Call], quotes: Quotes, moderators: Collection[str]) -> None:
    """Gives a later stage the name of the first. A moderator is nobody's stage, and has none."""
    seats: dict[tuple[str, tuple[str, ...]], str] = {}  # by node and system prompt
    earlier: dict[tuple[str, ...], list[Call]] = {}  # by system prompt
    firsts: dict[str, Call] = {}
    for call in calls:
        node, system = call.by, system_of(call)
        if call.named_by != "node" or node in moderators or not call.shown:
            continue
        alike = earlier.setdefault(system, [])
        if (node, system) not in seats:
            seat = seats[node, system] = _seat_it_goes_on_with(call, alike, quotes) or node
            if seat != node:
                nodes = f"the nodes {quoted(seat)} and {quoted(node)}"
                firsts[seat].doubt(f"{nodes} may be one agent, or two of which one saw the other's answer", CURE)
        call.by = seats[node, system]
        firsts.setdefault(call.by, call)
        alike.append(call)


def _seat_it_goes_on_with(call: Call, alike: list[Call], quotes: Quotes) -> str | None:
    before = [one for one in alike if one.precedes(call)]
    if not before:
        return None
    own_turns, held = set(map(str.strip, call.texts("assistant"))), quotes.of(call)
    carried = [one for one in before if not own_turns.isdisjoint(one.said)]
    sources = [one for one in before if one in carried or (one in held and _is_much_of(one, held[one]))]
    if len({one.by for one in sources}) != 1:
        return None
    is_one_conversation = bool(carried) and bool(system_of(call))
    return sources[0].by if is_one_conversation or _is_set_to_work_on(call, sources) else None


def _is_much_of(reply: Call, phrases_held: int) -> bool:
    """So much that the verifier may take it for a leak. A phrase or two are shared by chance."""
    shortest = min(len(phrases_in(text)) for text in reply.said)
    return phrases_held >= min(_PHRASES_OF_AN_EXCERPT, (shortest + 1) // 2)


def _is_set_to_work_on(call: Call, sources: list[Call]) -> bool:
    """A stage has a task of its own. A panellist has the same one again, or is told of its peers."""
    first = sources[0]
    is_told_its_name = spaced("you are", call.by) in spaced(*call.texts("user"))
    if is_told_its_name or adds(_SPEAKS_OF_A_PEER, call, first, sources):
        return False
    known = (*first.texts(), *(text for source in sources for text in source.said))
    has_new_words = not set(spaced(*call.texts()).split()) <= set(spaced(*known).split())
    return has_new_words or _tools(call) != _tools(first) or not first.is_final


def _tools(call: Call) -> list[str]:
    return [message.content for message in (call.shown.messages if call.shown else ()) if message.role == "tools"]

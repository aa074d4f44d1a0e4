"""Whether the later calls under a name are its agent's, where neither model nor system prompt tells.

Only a name's first answer is judged, so a second agent under that name would escape. A later call that may have seen an
answer must therefore show that it is the same agent's. It does if it

- goes on with that agent's conversation, and is told something new;
- is told that the earlier answer is its own; or
- belongs to a round or a stage that another name goes through too.

Calls come in the order of their starts.
"""

import bisect
import re
from collections import defaultdict
from collections.abc import Collection

from unswayed.capture.opaque import quoted
from unswayed.capture.values import words
from unswayed.importers.calls.call import Call
from unswayed.importers.calls.personas import system_of
from unswayed.importers.calls.quotes import Quotes, adds, phrases_in, spaced, words_in

_CURE = (
    "Give each agent a name of its own. If it is one agent, show it its earlier answer as its own turn, or put its "
    "name in each call's metadata, as `agent_name`"
)
_ITS_OWN = re.compile(
    r"\b(?:your (?:own )?(?:previous|earlier|last|first|initial|prior|original|current) "
    r"(?:answer|reply|response|output|solution|view|position|vote|estimate)"
    r"|your (?:answer|reply|response) was|your (?:plan|notes)|(?:revise|improve|refine|check) your"
    r"|you (?:previously )?(?:said|wrote|answered|replied|chose)|draft|(?:previous|last) attempt|try again)\b"
)
# What a template says while it has no answers to list. To drop these words is no change of task.
_PLACEHOLDERS = words(
    "none no yet nobody nothing empty n a you are the first so far there is go answers previous earlier one has spoken"
)


def doubt_namesakes(calls: list[Call], quotes: Quotes, moderators: Collection[str]) -> None:
    by_name: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        if call.shown and not call.failed and call.by not in moderators:
            by_name[call.by].append(call)
    changes = {name: change for name, own in by_name.items() if (change := _words_dropped(own)) is not None}
    for name, own in by_name.items():
        if len(own) == 1 or own[0].named_by == "user":
            continue
        others_changes = [change for other, change in changes.items() if other != name]
        if _Name(own, calls, quotes, others_changes).may_be_several():
            reason = f"{quoted(name)} may stand for several agents, and a later one may have seen an answer"
            own[0].doubt(reason, _CURE)


def _words_dropped(own: list[Call]) -> set[str] | None:
    """Those of a name's first prompt that its next turn lacks. None if it takes no further turn."""
    turns = (call for call in own[1:] if not call.returns_a_result and call.messages != own[0].messages)
    following = next(turns, None)
    return None if following is None else _dropped(own[0], following)


def _dropped(first: Call, later: Call) -> set[str]:
    kept = {word for text in later.texts() for word in words_in(text)}
    return {word for text in first.texts() for word in words_in(text) if word.isalpha()} - kept - _PLACEHOLDERS


class _Name:
    """The calls under one name. `others_changes` has an item for each other name that takes a further turn."""

    def __init__(self, own: list[Call], calls: list[Call], quotes: Quotes, others_changes: list[set[str]]) -> None:
        self._own, self._first, self._calls, self._quotes = own, own[0], calls, quotes
        self._others_changes = others_changes
        self._resumptions = [place for place, call in enumerate(own) if call.returns_a_result]
        self._has_twin = False  # a second conversation was begun, which may be another agent's

    def may_be_several(self) -> bool:
        for place, call in enumerate(self._own[1:], 1):
            if call.returns_a_result:
                is_anothers = self._has_twin and self._is_handed_an_answer(call)
            elif continued := self._continued_by(call, place):
                if self._meets_another(call):
                    return False
                is_anothers = self._takes_over(call, continued)
            elif self._is_a_helpers(call, place):
                continue
            else:
                replies = self._quotes.since(self._first, call)
                if self._is_a_later_round(call, replies):
                    return False
                is_anothers = self._begins_anew(call, replies)
            if is_anothers:
                return True
        return False

    def _meets_another(self, call: Call) -> bool:
        """Whether the agent's own conversation has come to hold another's answer, which ends its blind round."""
        known = {text for earlier in self._own for text in earlier.said} | set(map(str.strip, self._first.texts()))
        turns = set(map(str.strip, call.texts("assistant")))
        others = (one for one in self._calls if one.by != call.by and one.precedes(call))
        if any(turn in turns and turn not in known for one in others for turn in one.said):
            return True
        held = set(self._quotes.of(call, "user")) - set(self._quotes.of(self._first))
        return any(reply.by != call.by for reply in held)

    def _is_a_later_round(self, call: Call, replies: list[Call]) -> bool:
        """It holds another's answer. If no other name goes on, it must be a sequel to this name's answer."""
        names = {reply.by for reply in replies}
        if names <= {call.by}:
            return False
        task = phrases_in(*self._first.texts("user"))
        is_a_sequel = call.by in names and 2 * len(task & phrases_in(*call.texts())) < len(task)
        return bool(self._others_changes) or call.has_agent_id or is_a_sequel

    def _continued_by(self, call: Call, place: int) -> Call | None:
        """The latest earlier call whose reply it has as its own turn, or names by an id."""
        turns = set(map(str.strip, call.texts("assistant"))) - set(map(str.strip, self._first.texts("assistant")))
        ids = call.opaque - self._first.opaque
        for earlier in reversed(self._own[:place]) if turns or ids else ():
            is_named = earlier.reply is not None and not ids.isdisjoint(earlier.reply.issued)
            extends = bool(turns) and call.messages[: len(earlier.messages)] == earlier.messages
            if earlier.precedes(call) and (is_named or extends or not turns.isdisjoint(earlier.said)):
                return earlier
        return None

    def _is_a_helpers(self, call: Call, place: int) -> bool:
        """A tool may have a model work for it, while the agent waits for the result."""
        if self._has_the_first_task(call):
            return False
        if call.has_content and not call.said:  # the log marks it as commentary
            return True
        rank = bisect.bisect(self._resumptions, place)
        if rank == len(self._resumptions):
            return False
        resumed = self._own[self._resumptions[rank]]
        waiting = next((one for one in reversed(self._own[:place]) if one.choice.calls_tools), None)
        return waiting is not None and not set(map(str.strip, resumed.texts())).isdisjoint(waiting.said)

    def _takes_over(self, call: Call, continued: Call) -> bool:
        """Whether a call that goes on with a conversation may be another agent's, who was handed the same messages."""
        if system_of(call) != system_of(continued) and continued.is_final:
            return not (call.has_agent_id or self._is_told_its_own(call, [continued]) or self._is_a_shared_stage(call))
        if continued.choice.ending != "complete" or set(call.texts("user")) - set(self._first.texts("user")):
            return False
        asks_again = call.texts()[-1:] == self._first.texts("user")[:1]
        return continued.is_final or asks_again

    def _begins_anew(self, call: Call, replies: list[Call]) -> bool:
        """Whether a call with a conversation of its own may be another agent's, who was not blind."""
        if self._is_told_its_own(call, replies):
            return False
        has_the_first_task = self._has_the_first_task(call)
        self._has_twin |= has_the_first_task or not (call.has_agent_id or self._is_a_shared_stage(call))
        if replies:
            return has_the_first_task if call.has_agent_id else not self._is_a_shared_stage(call)
        if not has_the_first_task or not any(one.precedes(call) for one in self._calls):
            return False
        if call.texts("user") != self._first.texts("user"):  # it may be a paraphrase
            return not (self._others_changes or call.has_agent_id)
        is_as_long = 0 < call.tokens_read <= self._first.tokens_read
        return call.may_continue_unlogged and call.messages == self._first.messages and not is_as_long

    def _is_handed_an_answer(self, call: Call) -> bool:
        """By a tool, such as a scratchpad that all can read."""
        own_turns = set(map(str.strip, call.texts("assistant")))
        return any(own_turns.isdisjoint(reply.said) for reply in self._quotes.of(call, "tool"))

    def _has_the_first_task(self, call: Call) -> bool:
        text = spaced(*call.texts())
        return all(spaced(line) in text for task in self._first.texts("user") for line in task.splitlines())

    def _is_told_its_own(self, call: Call, replies: list[Call]) -> bool:
        return adds(_ITS_OWN, call, self._first, replies)

    def _is_a_shared_stage(self, call: Call) -> bool:
        """Another name, too, left the same instruction behind after its first turn."""
        dropped = _dropped(self._first, call)
        return any(2 * len(dropped & change) > len(dropped) for change in self._others_changes)

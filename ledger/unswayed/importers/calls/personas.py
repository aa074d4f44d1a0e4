"""The name of a span or a node, which may stand for several agents whose models or system prompts differ.

Those that are alike in both are left to namesakes.py. Calls come in the order of their starts.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unswayed.capture.opaque import quoted
from unswayed.capture.shown import INSTRUCTING
from unswayed.importers.calls.call import Call
from unswayed.importers.calls.quotes import PHRASE, phrases_in, words_in

CURE = "Put its agent's name in each call's metadata, as `agent_name`"


class _Persona(NamedTuple):
    model: str | None
    system: tuple[str, ...]


def _persona(call: Call) -> _Persona:
    """A prompt that opens by telling the agent its name may go on differently in each round."""
    system = system_of(call)
    names_it = system and re.match(rf"You are {re.escape(call.by)}([.,:\n]|$)", system[0], re.IGNORECASE)
    return _Persona(call.model, (call.by,) if names_it else system)


def system_of(call: Call) -> tuple[str, ...]:
    """Without the schema of its output, which is listed after the conversation."""
    found = [(place, message.content) for place, message in enumerate(call.messages) if message.role in INSTRUCTING]
    return tuple(text for rank, (place, text) in enumerate(found) if place == rank or not text.startswith("{"))


def doubt_shared_names(calls: list[Call]) -> list[str]:
    """Under one name, a second agent's first answer would pass for a later round. Returns what to tell the reader."""
    by_name: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        if call.named_by in ("span", "node") and call.shown and not call.failed:
            by_name[call.by].append(call)
    others = {name: found for name, own in by_name.items() if (found := _of_other_personas(own))}
    exposed = _maybe_exposed(calls, {call for found in others.values() for call in found}) if others else set()
    caveats = []
    for name, found in others.items():
        reason = f"{quoted(name)} may stand for several agents, since its calls differ in system prompt or model"
        if exposed.isdisjoint(found):
            caveats.append(f"{reason}. {CURE}")
        else:
            by_name[name][0].doubt(f"{reason}, and a later one may have seen an answer", CURE)
    return caveats


def _of_other_personas(own: list[Call]) -> list[Call]:
    """Each further persona's calls, up to its first answer. A loop of tools may change its prompt as it goes."""
    openings = {_persona(call) for call in own if not call.returns_a_result} - {_persona(own[0])}
    found = []
    for call in own:
        if (persona := _persona(call)) in openings:
            found.append(call)
            if call.is_final:
                openings.remove(persona)
    return found


def _maybe_exposed(calls: list[Call], candidates: set[Call]) -> set[Call]:
    """Those whose prompts are not plainly blind. This errs towards doubt, since it accuses nobody."""
    ended = sorted((call for call in calls if call.end is not None and call.said), key=lambda call: -(call.end or 0))
    given: set[object] = set()  # the messages, opaque items and phrases that were sent before any reply
    spoken: dict[tuple[str, ...], set[_Persona]] = defaultdict(set)  # by phrase
    exposed = set()
    for call in calls:
        while ended and ended[-1].precedes(call):
            earlier = ended.pop()
            for phrase in {phrase for text in earlier.said for phrase in phrases_in(text)}:
                spoken[phrase].add(_persona(earlier))
        if call.shown and not spoken:
            given.update(call.messages, call.shown.opaque, *(_phrases(message.content) for message in call.messages))
        if call in candidates and not _is_blind(call, given, spoken):
            exposed.add(call)
    return exposed


def _is_blind(call: Call, given: set[object], spoken: dict[tuple[str, ...], set[_Persona]]) -> bool:
    """Only its instructions and its own loop of tools may be new, and they hold no phrase of another's reply."""
    if call.shown is None or call.shown.gap:
        return False
    new = [message for message in call.messages if message not in given]
    if not call.returns_a_result and not given.issuperset(call.shown.opaque):
        return False
    if any(one.role == "user" or (one.role == "assistant" and not call.returns_a_result) for one in new):
        return False
    own = {_persona(call)}
    phrases = (phrase for message in new for phrase in _phrases(message.content))
    return not any(
        spoken.get(phrase, own) != own and (len(phrase) < PHRASE or phrase not in given) for phrase in phrases
    )


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    """Each run of up to four words."""
    words = words_in(text)
    return (tuple(words[start : start + size]) for start in range(len(words)) for size in range(1, PHRASE + 1))

"""Names that were only inferred: one may stand for several agents, and several for one.

An agent is taken to keep its model and its system prompt. Calls come in the order of their starts.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unswayed.capture.opaque import quoted
from unswayed.capture.shown import INSTRUCTING
from unswayed.importers.call import Call

_CURE = "Put its agent's name in each call's metadata, as `agent_name`"
_PHRASE = 4  # words
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_]+")


class _Persona(NamedTuple):
    model: str | None
    system: tuple[str, ...]


def _persona(call: Call) -> _Persona:
    """A prompt that opens by telling the agent its name may go on differently in each round."""
    system = _system(call)
    names_it = system and re.match(rf"You are {re.escape(call.by)}([.,:\n]|$)", system[0], re.IGNORECASE)
    return _Persona(call.model, (call.by,) if names_it else system)


def _said(call: Call) -> list[str]:
    texts = (call.choice.text, *(part.text for part in call.choice.calls))
    return [text.strip() for text in texts if text.strip()]


def _system(call: Call) -> tuple[str, ...]:
    """Without the schema of its output, which is listed after the conversation."""
    found = [(place, message.content) for place, message in enumerate(call.messages) if message.role in INSTRUCTING]
    return tuple(text for rank, (place, text) in enumerate(found) if place == rank or not text.startswith("{"))


def join_nodes(calls: list[Call]) -> None:
    """A node that has one other's output as its own turn, under the same system prompt, may be that agent's next stage.

    So it is not accused. Nor is it cleared, since two panellists who share one list of messages look the same.
    """
    authors: dict[tuple[tuple[str, ...], str], dict[str, Call]] = defaultdict(dict)  # by system and text, then by name
    seats: dict[tuple[str, tuple[str, ...]], str] = {}  # by node and system
    firsts: dict[str, Call] = {}
    for call in calls:
        node, system = call.by, _system(call)
        if call.named_by != "node" or not system:
            continue
        if (node, system) not in seats:
            turns = [message.content.strip() for message in call.messages if message.role == "assistant"]
            earlier = {name: one for turn in turns for name, one in authors[system, turn].items() if one.precedes(call)}
            seats[node, system] = next(iter(earlier)) if len(earlier) == 1 else node
            if seats[node, system] != node:
                nodes = f"the nodes {quoted(seats[node, system])} and {quoted(node)}"
                firsts[seats[node, system]].doubt(f"{nodes} may be one agent, or two that share their messages", _CURE)
        call.by = seats[node, system]
        firsts.setdefault(call.by, call)
        for text in _said(call):
            authors[system, text].setdefault(call.by, call)


def doubt_shared_names(calls: list[Call]) -> list[str]:
    """Under one name, a second agent's first answer would pass for a later round. Returns what to tell the reader."""
    by_name: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        if call.named_by != "call" and call.shown and not call.failed:
            by_name[call.by].append(call)
    others = {name: found for name, own in by_name.items() if (found := _of_other_personas(own))}
    exposed = _maybe_exposed(calls, {call for found in others.values() for call in found}) if others else set()
    caveats = []
    for name, found in others.items():
        reason = f"{quoted(name)} may stand for several agents, since its calls differ in system prompt or model"
        if exposed.isdisjoint(found):
            caveats.append(f"{reason}. {_CURE}")
        else:
            by_name[name][0].doubt(f"{reason}, and a later one may have seen an answer", _CURE)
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
    ended = sorted((call for call in calls if call.end is not None and _said(call)), key=lambda call: -(call.end or 0))
    given: set[object] = set()  # the messages, opaque items and phrases that were sent before any reply
    spoken: dict[tuple[str, ...], set[_Persona]] = defaultdict(set)  # by phrase
    exposed = set()
    for call in calls:
        while ended and ended[-1].precedes(call):
            earlier = ended.pop()
            for phrase in {phrase for text in _said(earlier) for phrase in _longest_phrases(text)}:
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
        spoken.get(phrase, own) != own and (len(phrase) < _PHRASE or phrase not in given) for phrase in phrases
    )


def _longest_phrases(text: str) -> list[tuple[str, ...]]:
    """Each run of four words, or all the words of a shorter text."""
    words = _WORD.findall(text.casefold())
    return [tuple(words[start : start + _PHRASE]) for start in range(max(len(words) - _PHRASE, 0) + 1)]


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    """Each run of up to four words."""
    words = _WORD.findall(text.casefold())
    return (tuple(words[start : start + size]) for start in range(len(words)) for size in range(1, _PHRASE + 1))

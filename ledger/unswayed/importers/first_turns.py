"""An order for first answers whose file gives none.

The rules take what was sent before any answer as given, so the prompt that is put first is above suspicion. That place
must not go to a prompt merely because its row is at the top. It goes to the one with the least that may be a peer's.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from unswayed.capture.shown import Shown
from unswayed.importers.observed import Turn

_WORD = re.compile(r"\w+")
_PHRASE_WORDS = 3

_Phrase = tuple[str, ...]


class _Suspicion(NamedTuple):
    borrowed: int  # phrases of peers' answers, peers' names, and things that cannot be searched
    length: int  # of the user's messages, since a paraphrase shares no wording but is still something added


def plainest_first(turns: Sequence[Turn]) -> list[Turn]:
    """Sorts the turns that come before anyone's second. The others stay as they are."""
    first: dict[str, Turn] = {}
    for turn in turns:
        if turn.by in first:
            break
        first[turn.by] = turn
    prompts = {name: turn.shown or Shown() for name, turn in first.items()}
    phrases = _own_phrases(prompts)
    owners: dict[_Phrase, set[str]] = defaultdict(set)
    for name, turn in first.items() if any(phrases.values()) else ():
        for phrase in _phrases(turn.text or "") - phrases[name]:
            owners[phrase].add(name)
    names = set(map(str.casefold, first))

    def suspicion(turn: Turn) -> _Suspicion:
        prompt = prompts[turn.by]
        quoted = sum(turn.by not in owners[phrase] for phrase in phrases[turn.by] if phrase in owners)
        named = (names - {turn.by.casefold()}) & set().union(*phrases[turn.by])
        length = sum(len(message.content) for message in prompt.messages if message.role == "user")
        return _Suspicion(quoted + len(named) + len(prompt.opaque), length)

    return [*sorted(first.values(), key=suspicion), *turns[len(first) :]]


def _own_phrases(prompts: dict[str, Shown]) -> dict[str, set[_Phrase]]:
    """Of the lines that are not in every prompt."""
    lines = {
        name: {line for message in prompt.messages for line in message.content.splitlines()}
        for name, prompt in prompts.items()
    }
    shared = set.intersection(*filter(None, lines.values())) if any(lines.values()) else set()
    return {name: set().union(*map(_phrases, own - shared)) for name, own in lines.items()}


def _phrases(text: str) -> set[_Phrase]:
    words = _WORD.findall(text.casefold())
    return {tuple(words[start : start + _PHRASE_WORDS]) for start in range(max(len(words) - _PHRASE_WORDS + 1, 1))}

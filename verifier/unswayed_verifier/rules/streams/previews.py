"""The start of a loser under its voice's name, as in a memory that keeps the first words of each candidate."""

import bisect
from collections import defaultdict

from unswayed_verifier.rules.streams.voice_labels import VoiceKey

_SHORTEST = 20  # letters, which are about four words


def _opening(said: VoiceKey) -> VoiceKey:
    return VoiceKey(said.voice, said.key[:_SHORTEST])


class Starts:
    """Candidates, to be found by how they begin."""

    def __init__(self) -> None:
        self._keys: dict[VoiceKey, list[str]] = defaultdict(list)  # by their openings, each list sorted

    def add(self, said: VoiceKey) -> None:
        if len(said.key) >= _SHORTEST:
            bisect.insort(self._keys[_opening(said)], said.key)

    def going_on(self, start: VoiceKey) -> VoiceKey | None:
        """A candidate of that voice that begins so."""
        keys = self._keys.get(_opening(start), [])
        place = bisect.bisect_left(keys, start.key)
        if place < len(keys) and keys[place].startswith(start.key):
            return VoiceKey(start.voice, keys[place])
        return None

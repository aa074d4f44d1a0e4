"""How each voice of a stream stands. The proposer and the verifier share this, so they agree on who is eligible."""

from collections.abc import Iterable
from dataclasses import dataclass

from unswayed.format.names import fold_voice
from unswayed.voices.completion import Completion


@dataclass
class Streaks:
    """Counts of the latest ticks in a row, since the voice became active."""

    winless: int = 0
    missing: int = 0
    perhaps_winless: int = 0  # as `winless`, but running on through ticks whose text is not at hand


class Standing:
    def __init__(self, voices: Iterable[str], window: int, previous: "Standing | None" = None) -> None:
        """A voice that was active at the end of the `previous` stream keeps its streaks.

        One that was retired there stays so, unless it is listed again.
        """
        carried = {fold_voice(voice): streaks for voice, streaks in previous.active.items()} if previous else {}
        self.active: dict[str, Streaks] = {voice: carried.get(fold_voice(voice)) or Streaks() for voice in voices}
        listed = set(map(fold_voice, self.active))
        self.retired: set[str] = {v for v in (previous.retired if previous else ()) if fold_voice(v) not in listed}
        self.window = window

    def tick(self, completion: Completion | None) -> None:
        """Count a tick; None stands for one whose text is not at hand."""
        for voice, streaks in self.active.items():
            won = completion is not None and completion.selected == voice
            streaks.perhaps_winless = 0 if won else streaks.perhaps_winless + 1
            streaks.winless = 0 if won or completion is None else streaks.winless + 1
            streaks.missing = 0 if completion is None or voice in completion.candidates else streaks.missing + 1

    def eligible(self, voice: str) -> bool:
        """Active for the last `window` ticks, and winner of none."""
        return voice in self.active and self.active[voice].winless >= self.window

    def retire(self, voice: str) -> None:
        self.active.pop(voice, None)
        self.retired.add(voice)

"""Builds the events of one observed run: its roster, its rounds, and the doubt that missing text leaves."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from unswayed.drafting import events
from unswayed.drafting.events import Event, Participant
from unswayed.format import limits
from unswayed.format.errors import InputError
from unswayed.importers.messages import NO_PROMPT, Shown

PROXY_HINT = "Run it through `unswayed proxy` to record the prompts"
_WORDS = "redacted|truncated|scrubbed|omitted|elided|masked|filtered|trimmed"
_REMOVED = re.compile(
    rf"""
      [\[<] \W{{0,4}} ([a-z0-9]{{1,20}}[ _]){{0,3}} ({_WORDS}) [^\[\]<>\n]{{0,60}} [\]>]  # [300 chars omitted]
      (?<!\w\[masked\]) (?<!\w\[filtered\])  # but not code's rows[filtered]
    | (\.\.\.|…) [ (]* (\w{{1,20}}[ ]){{0,2}} truncated | \(truncated\) | (?-i:REDACTED) | ███
    | \A \W* ({_WORDS}|\*\*\*) \Z
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CLUES = (*_WORDS.split("|"), "███", "***")


def is_redacted(text: str) -> bool:
    """Whether the text bears the mark that a tool or a person leaves on taking something out."""
    folded = text.lower()
    return any(clue in folded for clue in _CLUES) and bool(_REMOVED.search(text))


@dataclass
class Turn:
    """One answer, with what its author was shown since its previous one. `text` is None if the file omits it."""

    by: str
    text: str | None
    locator: str
    shown: Shown | None = None
    prompt_locator: str | None = None
    at: str | float | None = None
    model: str | None = None
    round: int | None = None
    stance: str | None = None
    confidence: float | None = None
    caveat: str | None = None


class Observed:
    """`part` tells this run from the file's others, and `hint` says how to capture prompts in its framework."""

    def __init__(
        self, part: str, question: str, *, hint: str, at: str | float | None = None, caveat: str | None = None
    ) -> None:
        self.id, self._hint = part, hint
        self._open = events.Open(id=part, protocol="observed", question=question, at=at, caveat=caveat)
        self._seats: dict[str, Participant] = {}
        self._events: list[Event] = []
        self._rounds: Counter[str] = Counter()
        self._asked: set[str] = set()
        self._unreadable: dict[str, None] = {}  # the authors of answers whose text the file lacks

    def seat(self, name: str, *, moderator: bool = False) -> str:
        if name not in self._seats:
            if not name.strip() or len(name) > limits.NAME_CHARS:
                raise InputError(f"the name {name[:40]!r} is blank or over {limits.NAME_CHARS} characters. Change it.")
            if len(self._seats) == limits.PARTICIPANTS:
                raise InputError(f"a deliberation has more than {limits.PARTICIPANTS:,} participants. Split it.")
            self._seats[name] = Participant(name, role="moderator" if moderator else None)
        return name

    def has_answered(self, name: str) -> bool:
        return name in self._rounds

    def add(self, event: Event) -> None:
        self._events.append(event)

    def ask(self, to: str, shown: Shown, locator: str, at: str | float | None = None) -> None:
        gap = shown.gap
        if not any(message.content.strip() for message in shown.messages):
            gap = gap or NO_PROMPT
        elif any(is_redacted(message.content) for message in shown.messages):
            gap = gap or "the prompt is redacted or cut short"
        if unread := next((name for name in self._unreadable if name != to), None):
            gap = gap or f"the file lacks the text of an earlier answer by {unread}, so the prompt cannot be searched"
        self._asked.add(self.seat(to))
        gap = gap and f"{gap}. {self._hint}"
        self.add(events.Ask(id=self.id, to=to, prompt=shown.messages, prompt_gap=gap, locator=locator, at=at))

    def expose(self, to: str, of: Iterable[str], locator: str) -> None:
        """`locator` says which guarantee of the format this rests on."""
        if others := [name for name in dict.fromkeys(of) if name != to]:
            self.add(events.Expose(id=self.id, to=self.seat(to), of=others, locator=locator))

    def answer(self, turn: Turn) -> None:
        by = self.seat(turn.by)
        if turn.shown is not None:
            self.ask(by, turn.shown, turn.prompt_locator or turn.locator)
        self._rounds[by] = turn.round or self._rounds[by] + 1
        if turn.text is None or is_redacted(turn.text):
            self._unreadable[by] = None
        self.add(
            events.Answer(
                id=self.id,
                by=by,
                text=turn.text or "",
                round=self._rounds[by],
                stance=turn.stance,
                confidence=turn.confidence,
                model=turn.model,
                at=turn.at,
                locator=turn.locator,
                caveat="the file does not hold this answer's text" if turn.text is None else turn.caveat,
                prompt_gap=None if by in self._asked else f"{NO_PROMPT}. {self._hint}",
            )
        )
        self._asked.discard(by)

    def absent(self, by: str, reason: str, locator: str) -> None:
        self.add(events.Absent(id=self.id, by=self.seat(by), reason=reason, locator=locator))

    def events(self) -> list[Event]:
        self._open.participants = list(self._seats.values())
        return [self._open, *self._events, events.Close(id=self.id)]

"""Builds the events of one observed run: its roster, its rounds, and the doubt that missing text leaves."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from unswayed.capture.shown import NO_PROMPT, Shown
from unswayed.drafting import events
from unswayed.drafting.events import Event, Participant
from unswayed.format import limits
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Stances
from unswayed.importers.clipping import is_redacted, only_mentions_a_cut, stands_for_nothing

PROXY_HINT = "Run it through `unswayed proxy` to record the prompts"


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
    """`part` tells this run from the file's others, and `hint` says how to capture prompts in its framework.

    `inferred_rounds` is for a file that declares no rounds and holds each prompt whole.
    """

    def __init__(
        self,
        part: str,
        question: str,
        *,
        hint: str,
        at: str | float | None = None,
        caveat: str | None = None,
        truth: str | None = None,
        stances: Stances | None = None,
        inferred_rounds: bool = False,
        labels: dict[str, str] | None = None,
    ) -> None:
        self.id, self._hint = part, hint
        self._open = events.Open(id=part, protocol="observed", question=question, at=at, caveat=caveat)
        self._open.truth, self._open.stances, self._open.inferred_rounds = truth, stances, inferred_rounds or None
        self._open.labels = dict(labels) if labels else None
        self._seats: dict[str, Participant] = {}
        self._events: list[Event] = []
        self._rounds: Counter[str] = Counter()
        self._asked: set[str] = set()
        self._unreadable: dict[str, None] = {}  # the authors of outputs whose text the file lacks
        self._given: set[str] = set()  # the messages that were sent before any output
        self._has_output = False

    def name_subject(self, subjects: Sequence[str]) -> None:
        self._open.subject = next(iter(subjects), None)
        if len(subjects) > 1:
            several = "it names several subjects, and the first was taken. Give each decision its own trace"
            self._open.caveat = "; ".join(filter(None, [self._open.caveat, several]))

    def seat(self, name: str, *, moderator: bool = False, status: float | None = None) -> str:
        if name not in self._seats:
            if not name.strip() or len(name) > limits.NAME_CHARS:
                raise InputError(f"the name {name[:40]!r} is blank or over {limits.NAME_CHARS} characters. Change it.")
            if len(self._seats) == limits.PARTICIPANTS:
                raise InputError(f"a deliberation has more than {limits.PARTICIPANTS:,} participants. Split it.")
            self._seats[name] = Participant(name, role="moderator" if moderator else None, status=status)
        return name

    def has_answered(self, name: str) -> bool:
        return name in self._rounds

    def add(self, event: Event) -> None:
        self._events.append(event)

    def ask(
        self, to: str, shown: Shown, locator: str, at: str | float | None = None, *, call: str | None = None
    ) -> None:
        if not self._has_output:
            self._given.update(message.content for message in shown.messages)
        gap = self._gap(to, shown)
        self._asked.add(self.seat(to))
        self.add(
            events.Ask(
                id=self.id,
                to=to,
                prompt=shown.messages,
                prompt_gap=gap and f"{gap}. {shown.cure or self._hint}",
                opaque=shown.distinct_opaque or None,
                call=call,
                locator=locator,
                at=at,
            )
        )

    def _gap(self, to: str, shown: Shown) -> str | None:
        texts = [message.content for message in shown.messages]
        if shown.gap:
            return shown.gap
        if not any(map(str.strip, texts)) and not shown.opaque:
            return NO_PROMPT
        asked = [message.content for message in shown.messages if message.role == "user"]
        if asked and all(map(stands_for_nothing, asked)):
            return "it holds only a word for a missing value"
        if shown.emptied:
            return "a message's content is left out"
        if any(is_redacted(text) and not (text in self._given and only_mentions_a_cut(text)) for text in texts):
            return "the prompt is redacted or cut short"
        if unread := next((name for name in self._unreadable if name != to), None):
            return f"the file lacks the text of an earlier answer by {unread}, so the prompt cannot be searched"
        return None

    def expose(self, to: str, of: Iterable[str], locator: str) -> None:
        """`locator` says which guarantee of the format this rests on."""
        if others := [name for name in dict.fromkeys(of) if name != to]:
            self.add(events.Expose(id=self.id, to=self.seat(to), of=others, locator=locator))

    def answer(self, turn: Turn, *, call: str | None = None) -> None:
        by = self.seat(turn.by)
        if turn.shown is not None:
            self.ask(by, turn.shown, turn.prompt_locator or turn.locator)
        if turn.text is None:
            self._unreadable[by] = None
        answer = events.Answer(
            id=self.id,
            by=by,
            text=turn.text or "",
            round=turn.round,
            stance=turn.stance,
            confidence=turn.confidence,
            model=turn.model,
            at=turn.at,
            locator=turn.locator,
            caveat="the file does not hold this answer's text" if turn.text is None else turn.caveat,
            prompt_gap=None if by in self._asked or call else f"{NO_PROMPT}. {self._hint}",
            call=call,
        )
        self.output(by, answer)

    def output(self, by: str, output: events.Output) -> None:
        """Add a step, an attempt or an answer. An answer with no round takes its author's next."""
        self._has_output = True
        if is_redacted(output.text):
            self._unreadable[by] = None
        if isinstance(output, events.Answer):
            self._rounds[by] = output.round = output.round or self._rounds[by] + 1
            self._asked.discard(by)
        self.add(output)

    def absent(self, by: str, reason: str, locator: str) -> None:
        self.add(events.Absent(id=self.id, by=self.seat(by), reason=reason, locator=locator))

    def events(self) -> list[Event]:
        self._open.participants = list(self._seats.values())
        return [self._open, *self._events, events.Close(id=self.id)]

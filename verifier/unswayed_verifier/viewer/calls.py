"""A deliberation as calls: what each participant read, and what they wrote next. Nothing sealed gets past here."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports.wording import MISSING, names
from unswayed_verifier.rules.entries import READS, TALK, has_prompt, messages_of
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.proof.lines import Line
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.proof.unread import told_of
from unswayed_verifier.rules.text.comparing import alike_from
from unswayed_verifier.rules.text.quoting import word_edge
from unswayed_verifier.rules.warnings.cautions import reason
from unswayed_verifier.viewer.marks import ALARMING, Mark, Marker
from unswayed_verifier.viewer.sightings import Sightings

_WORTH_FOLDING = 400  # characters at the start of a message that the previous prompt had


class Marked(NamedTuple):
    """One message. `is_old` if its reader has had it before; else its first `known` characters may be old."""

    message: Message
    mark: Mark
    is_old: bool = False
    known: int = 0


@dataclass
class Call:
    """`read` is the entry of a prompt, a notice or an exposure, or None where outputs came without one.

    `number` counts the reader's prompts.
    """

    seat: int
    number: int
    read: Record | None
    turn: Record  # the reader's entry at which they took it in
    messages: list[Marked] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    outputs: list[Record] = field(default_factory=list)

    @property
    def entries(self) -> list[int]:
        return [record.index for record in (self.read, *self.outputs) if record]

    @property
    def is_prompted(self) -> bool:
        return self.read is not None and self.read.kind not in ("notice", "expose", "blocked")


@dataclass
class _History:
    """What one reader has had so far."""

    copies: Counter[Line] = field(default_factory=Counter)  # how often in one prompt, at most
    marks: dict[Line, Mark] = field(default_factory=dict)
    previous: list[Message] = field(default_factory=list)
    prompts: int = 0


class Calls:
    """`of` has each seat's calls, in order. A stream's are under the seat -1."""

    def __init__(self, account: Account, case: Case) -> None:
        self._account, self._case, self._view = account, case, case.view
        self._marker, self._sightings = Marker(case), Sightings(case)
        self._histories: dict[int, _History] = defaultdict(_History)
        self.of: dict[int, list[Call]] = defaultdict(list)
        for record in case.view.records:
            if self._is_a_turn(record):
                self._take(record)
            elif record.kind == "blocked":
                self.of[record.seat].append(self._blocked(record))
            elif record.kind == "expose":
                self.of[record.seat].append(self._exposed(record))

    def in_order(self) -> list[Call]:
        return [call for seat in sorted(self.of) for call in self.of[seat]]

    def _is_a_turn(self, record: Record) -> bool:
        if self._view.chain.stream:
            return record.kind in ("attempt", "tick")
        return record.seat >= 0 and record.kind in (*READS, *TALK)

    def _take(self, turn: Record) -> None:
        calls, history = self.of[turn.seat], self._histories[turn.seat]
        readings = self._case.proof.readings.get(turn.number, [])
        for reading in (one for one in readings if one.record.kind == "notice"):
            calls.append(self._call(reading.record, turn, [reading]))
        own = [one for one in readings if one.record.kind != "notice"]
        call = next((one for one in reversed(calls) if one.turn.kind != "blocked"), None)
        if has_prompt(turn):
            history.prompts += 1
            call = self._call(turn, turn, own)
            calls.append(call)
        elif call is None or self._view.chain.stream or any(one.kind == "answer" for one in call.outputs):
            call = Call(turn.seat, history.prompts, None, turn)
            calls.append(call)
        if self._sightings.is_judged(turn):
            call.notes += [one.gap.what for one in readings if one.gap and one.gap.what not in call.notes]
        if turn.kind != "ask":
            call.outputs.append(turn.without(set(self._account.missing.get(turn.index, ()))))

    def _blocked(self, record: Record) -> Call:
        history = self._histories[record.seat]
        call = Call(record.seat, history.prompts, record, record)
        call.notes.append(f"it was refused, and never shown{reason(self._view, record)}")
        if why := self._why_hidden(record):
            call.notes.append(f"its text is {MISSING[why]}")
            return call
        prompt = record.content.prompt or []
        for message in [Message("user", prompt)] if isinstance(prompt, str) else prompt:
            earlier = history.marks.get(self._marker.line_of(message))
            call.messages.append(Marked(message, earlier or Mark("blocked"), is_old=earlier is not None))
        return call

    def _exposed(self, record: Record) -> Call:
        sources = names([self._view.name(seat) for seat in record.statement.of or ()])
        note = f"they were shown what {sources} had answered"
        return Call(record.seat, self._histories[record.seat].prompts, record, record, notes=[note])

    def _call(self, read: Record, turn: Record, readings: list[Reading]) -> Call:
        call = Call(turn.seat, self._histories[turn.seat].prompts, read, turn)
        if why := self._why_hidden(read):
            call.notes.append(f"its text is {MISSING[why]}")
            return call
        reading = readings[0] if readings else None
        if reading and reading.misfit and not self._sightings.is_judged(turn):
            reading = None  # nobody needs to read it
        call.messages = self._marked(read, turn.seat, reading)
        if reading and reading.misfit and (reading.blamed or not reading.unread):
            call.notes.append(told_of(self._view, reading).what)
        call.notes += [f"it also held {item.what}, which is not text" for item in read.content.opaque or ()]
        return call

    def _why_hidden(self, read: Record) -> str | None:
        missing = self._account.missing.get(read.index, {})
        if why := missing.get("text" if read.kind == "notice" else "prompt"):
            return why
        return "sealed" if self._view.secrets.precede(read) else None

    def _marked(self, read: Record, seat: int, reading: Reading | None) -> list[Marked]:
        history, borrowed = self._histories[seat], self._sightings.within(read, seat)
        messages, copies, marked = messages_of(read), Counter[Line](), []
        for place, message in enumerate(messages):
            line = self._marker.line_of(message)
            copies[line] += 1
            is_old = copies[line] <= history.copies[line]
            # An old message may have become a leak, and a stream's prompts are explained anew each time.
            if is_old and not (borrowed or self._view.chain.stream):
                marked.append(Marked(message, history.marks[line], is_old=True))
                continue
            mark = self._marker.mark(message, reading, borrowed, seat)
            if is_old and (mark.name not in ALARMING or mark.name == history.marks[line].name):
                marked.append(Marked(message, history.marks[line], is_old=True))
                continue
            history.marks[line] = mark
            marked.append(Marked(message, mark, known=_known_start(message, history.previous[place : place + 1], mark)))
        history.copies |= copies
        history.previous = messages
        return marked


def _known_start(message: Message, earlier: list[Message], mark: Mark) -> int:
    """Some agents keep their history in one growing message. A passage that is marked is never folded."""
    text = message.content
    alike = max((alike_from(text, 0, one.content, 0) for one in earlier if one.role == message.role), default=0)
    alike = min([alike, *(start for start, _ in mark.spans)])
    return word_edge(text, alike, -1) if alike >= _WORTH_FOLDING else 0

"""What each participant's prompts show, and where the evidence of that has holes."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed_verifier.rules.sightings import Sighting, is_blind, prompt_of
from unswayed_verifier.rules.view import View, at_place, quote

READS = ("ask", "answer", "attempt")  # the entries at which a participant has read something
CAPTURE_HINT = "Log it with `ask` before the call, or capture it with `unswayed proxy`"


@dataclass
class Reading:
    """One prompt or notice, as one participant got it."""

    record: Record
    viewer: int
    sightings: list[Sighting] = field(default_factory=list)
    hole: str | None = None  # why it may show more than was found


class Prompts:
    """Feed it the records in order. It reads each prompt once, and a notice for each who answers after it."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._notices: list[Record] = []
        self._noticed: dict[int, int] = {}
        self._fresh: set[int] = set()  # seats with a prompt since their last answer
        self._rounds: set[tuple[int, int]] = set()
        self.last_prompt: dict[int, int] = {}  # seat: entry number
        # Two of each kind are enough: one of them is not the viewer's own.
        self._lost: list[Record] = []
        kinds: dict[bool, set[int]] = {True: set(), False: set()}
        for source in view.sources:
            seats = kinds[is_blind(view.chain, source)]
            lost = source.lacks("text") or source.seat in view.chain.nameless
            if lost and len(seats) < 2 and source.seat not in seats:
                seats.add(source.seat)
                self._lost.append(source)
        self._lost_prompts: dict[int, int] = {}
        self._lost_answers: dict[int, int] = {}
        for record in reversed(view.records):
            if record.lacks("text" if record.kind == "notice" else "prompt"):
                self._lost_prompts[record.seat] = record.number
        for source in reversed(view.sources):
            if source.lacks("text"):
                self._lost_answers[source.seat] = source.number

    def take(self, record: Record) -> Iterator[Reading]:
        seat = record.seat
        if record.kind == "notice":
            self._notices.append(record)
        if record.kind not in READS or seat < 0:
            return
        if record.kind != "ask":
            for notice in self._notices[self._noticed.get(seat, 0) :]:
                yield self._read(notice, seat)
            self._noticed[seat] = len(self._notices)
        prompt = record.content.prompt
        if record.lacks("prompt") or (prompt is not None and not self._view.sighter.text(prompt).blank):
            self._fresh.add(seat)
            self.last_prompt[seat] = record.number
            if record.kind == "ask" and record.statement.round:
                self._rounds.add((seat, record.round))
            yield self._read(record, seat)
        if "prompt_gap" in record.statement.content:
            gap = one_line(record.content.prompt_gap or "the reason was erased", 400).rstrip(".")
            yield Reading(record, seat, hole=f"its prompt ({at_place(record)}) is not whole: {gap}")
        elif record.kind == "answer" and self._unprompted(record):
            yield Reading(record, seat, hole=f"no prompt was recorded for it (entry {record.index}). {CAPTURE_HINT}")
        if record.kind == "answer":
            self._fresh.discard(seat)

    def _unprompted(self, answer: Record) -> bool:
        is_model = self._view.chain.seats[answer.seat].kind == "model"
        return is_model and answer.seat not in self._fresh and (answer.seat, answer.round) not in self._rounds

    def _read(self, record: Record, viewer: int) -> Reading:
        prompt, what = prompt_of(record), "a notice" if record.kind == "notice" else "its prompt"
        if prompt is None:
            return Reading(record, viewer, hole=f"{what} (entry {record.index}) is erased or withheld")
        reading = Reading(record, viewer, self._view.sighter.sight(prompt, viewer, record.number))
        for sighting in reading.sightings:
            if sighting.certain and self._may_be_explained(sighting.source, viewer, record.number):
                sighting.certain = False
                sighting.what += ", but text that could explain this is not at hand"
        for source in self._lost:
            if source.seat != viewer and (source.number < record.number or is_blind(self._view.chain, source)):
                missing = self._view.describe(source)
                reading.hole = f"{what} cannot be searched for {missing}, which is sealed, erased or withheld"
                break
        return reading

    def _may_be_explained(self, source: Record, viewer: int, number: int) -> bool:
        """Leaving evidence out must not make an accusation either."""
        never = len(self._view.records)
        return (
            (source.seat < 0 and source.kind == "attempt")  # an attempt without `by` may be the viewer's own
            or self._view.chain.opening.lacks("question")
            or min(self._lost_prompts.get(source.seat, never), self._lost_prompts.get(-1, never)) <= source.number
            or self._lost_answers.get(viewer, never) < number
        )


def tell(view: View, reading: Reading, sighting: Sighting) -> str:
    """A sighting in words, with its passage."""
    record = reading.record
    holder = "a notice" if record.kind == "notice" else "the prompt"
    passage = quote(view.excerpt(record, sighting.text, sighting.span, sighting.source))
    return f"{holder} ({at_place(record)}) holds {sighting.what.format(view.describe(sighting.source))}{passage}"

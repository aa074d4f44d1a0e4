"""Each answer's status: contaminated if there is evidence, else independent if there is proof, else unknown."""

from dataclasses import dataclass, field

from unswayed.format.record import Record
from unswayed_verifier.rules.entries import FACILITATOR, READS, TALK, has_prompt
from unswayed_verifier.rules.evidence.panels import Evidence
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.proof.explaining import Proof
from unswayed_verifier.rules.proof.gaps import CAPTURE_HINT
from unswayed_verifier.rules.proof.horizon import NOBODY
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.results import Basis, Finding, Status, Told, warning
from unswayed_verifier.rules.view import LOST_HINT, View, at_place

_WAIT = "Let everyone answer before anything is shown or said"
_ALLOWED = "The structure allows that"


@dataclass(frozen=True)
class Exposure:
    """The first evidence that someone saw `source`. `how` is prompt, inherited or an entry's kind."""

    source: int
    how: str
    entry: int
    told: Told


@dataclass(frozen=True)
class Assessed:
    """An unknown answer has a `doubt`, which no approval removes, or `unread` prompts, or both.

    `shown` is the peers' outputs that its author was certainly shown since their previous answer.
    """

    answer: Record
    status: Status
    basis: Basis | None
    exposures: list[Exposure]
    doubt: Told | None
    unread: list[Reading]
    accounted: bool
    shown: list[Record]

    @property
    def new_words(self) -> int:
        messages = {message.content for reading in self.unread for message in reading.unread}
        return sum(len(text.split()) for text in messages)


@dataclass
class _Mind:
    """What one participant has taken in so far."""

    seen: dict[int, Exposure] = field(default_factory=dict)  # by seat
    doubt: Told | None = None
    unread: list[Reading] = field(default_factory=list)
    heard: int = 0  # how many of the public exposures
    shown: dict[int, Record] = field(default_factory=dict)  # since their previous answer, by entry number
    last_prompt: int | None = None
    approved: bool = False
    on_word: bool = False  # on something that no approval can fix in advance


class Standing:
    def __init__(self, view: View, evidence: Evidence, proof: Proof) -> None:
        self._view, self._evidence, self._proof = view, evidence, proof
        self._minds = [_Mind() for _ in view.chain.seats]
        self._public: list[Exposure] = []
        self._public_sources: set[int] = set()
        self._knew: dict[int, frozenset[int]] = {}  # by entry number: whom the author had seen by then
        self._latest: dict[int, Record] = {}
        self.briefs: dict[int, Finding] = {}  # the warnings, by entry number
        self.assessed: list[Assessed] = []  # moderators left out
        # What comes after the last answer reaches nobody in time to matter.
        last = max((answer.number for answer in view.all("answer")[-1:]), default=0)
        for record in view.records[: last + 1]:
            self._take(record)

    def is_brief(self, output: Record) -> bool:
        """A moderator's output from before it saw any panellist. It counts like a notice."""
        summary = self._proof.seeing.summaries.get(output.number)
        is_proved = summary is not None and not summary.sources and output.kind in READS
        return is_proved and not self._knew.get(output.number)

    def is_contact(self, sighting: Sighting) -> bool:
        return sighting.doubt is None and not self._is_for_the_proof(sighting.source.record)

    def _is_for_the_proof(self, output: Record) -> bool:
        """Whether it is a moderator's, with no evidence that the moderator had seen anyone."""
        is_a_moderators = self._view.chain.is_moderator(output.seat) and output.kind in READS
        return is_a_moderators and not self._knew.get(output.number)

    def take(self, record: Record) -> None:
        """One more entry of a panel that goes on, which the evidence and the proof have taken."""
        self._minds += [_Mind() for _ in self._view.chain.seats[len(self._minds) :]]
        self._take(record)

    def _take(self, record: Record) -> None:
        view, kind, seat = self._view, record.kind, record.seat
        if (kind in READS or kind in TALK) and seat >= 0:
            self._read(record, self._minds[seat])
            self._knew[record.number] = frozenset(self._catch_up(seat).seen)
        if kind == "answer":
            self._latest[seat] = record
            if not view.chain.is_moderator(seat):
                self.assessed.append(self._assess(record))
        elif kind == "expose":
            self._expose(record)
        elif kind == "reveal":
            told = Told(f"{view.name(seat)}'s answer was revealed (entry {record.index})", _WAIT)
            self._announce(Exposure(seat, kind, record.index, told), view.records[view.chain.answered[seat]])
        elif kind in TALK:
            self._talk(record)

    def _read(self, turn: Record, mind: _Mind) -> None:
        if has_prompt(turn):
            mind.last_prompt = turn.number
        for sighting in self._evidence.sightings.get(turn.number, ()):
            self._sight(turn.seat, sighting)
        for one in self._evidence.recalled.get(turn.number, ()):
            self._see(turn.seat, Exposure(one.peer or 0, "prompt", (one.holder or turn).index, one.told), None)
        for reading in self._proof.readings.get(turn.number, ()):
            mind.doubt = mind.doubt or reading.gap
            mind.approved |= reading.approved
            mind.on_word |= reading.on_word
            if reading.misfit:
                mind.unread.append(reading)
            for output in reading.shown:
                self._take_allowed(reading, output)
        mind.doubt = mind.doubt or self._evidence.doubts.get(turn.number)

    def _take_allowed(self, reading: Reading, output: Record) -> None:
        if self.is_brief(output):
            self._warn_of_brief(output, reading.reader)
        elif output.seat != reading.reader:
            told = Told(f"the prompt ({at_place(reading.record)}) holds {self._view.describe(output)}", _ALLOWED)
            self._see(reading.reader, Exposure(output.seat, "prompt", reading.record.index, told), output)

    def _sight(self, viewer: int, sighting: Sighting) -> None:
        mind, source = self._minds[viewer], sighting.source.record
        if self._is_for_the_proof(source):
            if self.is_brief(source) and sighting.doubt is None:
                self._warn_of_brief(source, viewer)
        elif sighting.doubt is not None:
            if mind.doubt is None and not mind.seen:
                mind.doubt = sighting.told(self._view)
        elif self._tells_more(viewer, source):
            self._see(viewer, Exposure(source.seat, "prompt", sighting.record.index, sighting.told(self._view)), source)
        else:
            mind.shown[source.number] = source

    def _tells_more(self, viewer: int, source: Record) -> bool:
        seen = self._minds[viewer].seen
        is_known = source.seat in seen and seen[source.seat].how != "inherited"
        return not (is_known and self._knew.get(source.number, frozenset()) - {viewer} <= seen.keys())

    def _expose(self, record: Record) -> None:
        view, viewer, mind = self._view, record.seat, self._minds[record.seat]
        for source in record.statement.of or ():
            answer = self._latest.get(source)
            if answer is not None and self.is_brief(answer):
                self._warn_of_brief(answer, viewer)
                mind.approved |= self._proof.seeing.summaries[answer.number].approved
                mind.on_word |= self._proof.seeing.summaries[answer.number].approved
            elif answer is not None and view.chain.is_moderator(source) and not self._knew[answer.number]:
                what = f"what {view.describe(answer)} drew on is not wholly on record, or is unread"
                mind.doubt = mind.doubt or Told(f"{what}, and it was shown ({at_place(record)})", CAPTURE_HINT)
            else:
                told = Told(
                    f"{view.name(source)}'s answer was shown to {view.name(viewer)} ({at_place(record)})", _WAIT
                )
                self._see(viewer, Exposure(source, record.kind, record.index, told), answer)

    def _talk(self, record: Record) -> None:
        view, kind, seat = self._view, record.kind, record.seat
        if view.chain.is_moderator(seat) and self._proof.horizon.precedes(record, NOBODY):
            return  # no panellist has spoken, so there is nothing to pass on
        told = Told(f"{view.name(seat)} made a {kind} ({at_place(record)})", _WAIT)
        self._announce(Exposure(seat, kind, record.index, told), record)
        # One that the facilitator signs passes on the answers that it is about.
        for source in (record.statement.of or self._latest) if seat == FACILITATOR else ():
            told = Told(f"a {kind} passed on {view.name(source)}'s position ({at_place(record)})", _WAIT)
            self._announce(Exposure(source, kind, record.index, told), self._latest.get(source))

    def _warn_of_brief(self, brief: Record, viewer: int) -> None:
        view = self._view
        if not view.chain.is_moderator(viewer):
            message = (
                f"{view.name(viewer)} was shown {view.describe(brief)}. The moderator had seen no panellist, "
                "so it counts like a notice; check that it does not steer the answers"
            )
            self.briefs.setdefault(brief.number, warning("brief", brief.index, message, view.participant(brief)))

    def _with_inherited(self, exposure: Exposure, through: Record | None, known: set[int]) -> list[Exposure]:
        view, found = self._view, [] if exposure.source in known else [exposure]
        if through is not None:
            passed_on = view.describe(through)
            for source in sorted(self._knew.get(through.number, frozenset()) - known):
                what = f"{passed_on} came after seeing {view.name(source)}, and was seen in turn"
                told = Told(f"{what} (entry {exposure.entry})", exposure.told.remedy)
                found.append(Exposure(source, "inherited", exposure.entry, told))
        return found

    def _see(self, viewer: int, exposure: Exposure, through: Record | None) -> None:
        mind = self._minds[viewer]
        if through is not None and through.seat != viewer:
            mind.shown[through.number] = through
        if (earlier := mind.seen.get(exposure.source)) and earlier.how == "inherited":
            mind.seen[exposure.source] = exposure
        for found in self._with_inherited(exposure, through, {viewer, *mind.seen}):
            mind.seen[found.source] = found

    def _announce(self, exposure: Exposure, through: Record | None) -> None:
        for found in self._with_inherited(exposure, through, self._public_sources):
            self._public_sources.add(found.source)
            self._public.append(found)

    def _catch_up(self, seat: int) -> _Mind:
        mind = self._minds[seat]
        for exposure in self._public[mind.heard :]:
            if exposure.source != seat:
                mind.seen.setdefault(exposure.source, exposure)
        mind.heard = len(self._public)
        return mind

    def _assess(self, answer: Record) -> Assessed:
        view, mind = self._view, self._minds[answer.seat]
        seen = [exposure for source, exposure in sorted(mind.seen.items()) if source != FACILITATOR]
        exposures, doubt = seen or list(mind.seen.values()), mind.doubt
        if doubt is None and answer.lacks("text") and answer.number not in view.sealed:
            doubt = Told("its text is erased or withheld", LOST_HINT)
        status = self._status(answer, exposures, is_proved=doubt is None and not mind.unread)
        is_independent, is_unknown = status == "independent", status == "unknown"
        on_nobodys_word = not mind.approved or (not mind.on_word and self._proof.is_fixed_in_advance)
        shown, mind.shown = list(mind.shown.values()), {}
        return Assessed(
            answer=answer,
            status=status,
            basis=self._basis(mind) if is_independent else None,
            exposures=exposures,
            doubt=doubt if is_unknown else None,
            unread=list(mind.unread) if is_unknown else [],
            accounted=is_independent and on_nobodys_word,
            shown=shown,
        )

    def _status(self, answer: Record, exposures: list[Exposure], *, is_proved: bool) -> Status:
        lock = self._view.chain.lock
        if exposures:
            return "contaminated"
        if lock is not None and answer.number > lock:
            return "late"
        return "independent" if is_proved else "unknown"

    def _basis(self, mind: _Mind) -> Basis:
        if mind.approved:
            return "approved"
        if mind.last_prompt is None:
            return "order"
        return "prompt-first" if mind.last_prompt < self._view.all("answer")[0].number else "prompt"

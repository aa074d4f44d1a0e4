"""Who had seen whom when each answer was committed, and so each answer's status."""

from dataclasses import dataclass, field

from unswayed.format.record import Record
from unswayed_verifier.rules.accounted import OUTPUTS, TALK
from unswayed_verifier.rules.origins.assessed import FACILITATOR, Assessed, Exposure, NewText
from unswayed_verifier.rules.origins.evidence import LOST_HINT, Reading, evidence_of
from unswayed_verifier.rules.origins.prompts import READS, Prompts
from unswayed_verifier.rules.origins.sightings import LOGGED_FIRST, Sighting
from unswayed_verifier.rules.results import Basis, Finding, Status, warning
from unswayed_verifier.rules.view import View, at_place

__all__ = ["FACILITATOR", "Assessed", "Exposure", "Exposures"]

_WAIT = "Let everyone answer before anything is shown or said"


@dataclass
class _Mind:
    """What one participant has taken in so far."""

    new: NewText
    seen: dict[int, Exposure] = field(default_factory=dict)  # by seat
    doubt: Exposure | None = None
    heard: int = 0  # how many of the public exposures
    accounted: bool = True
    turn: list[Record] = field(default_factory=list)  # their entries since their previous answer
    shown: dict[int, Record] = field(default_factory=dict)  # since their previous answer, by entry number


class Exposures:
    def __init__(self, view: View) -> None:
        self._view = view
        self.prompts = Prompts(view)
        self._minds = [_Mind(NewText(view)) for _ in view.chain.seats]
        self._public: list[Exposure] = []
        self._public_sources: set[int] = set()
        self._knew: dict[int, frozenset[int]] = {}  # by entry number: whom the author had seen by then
        self._doubted: set[int] = set()  # the entries of moderators who may have seen someone
        self._latest: dict[int, Record] = {}
        self._turns: dict[int, list[Record]] = {}  # by an answer's number: its author's entries that led to it
        self._briefs: dict[int, Finding] = {}
        self.assessed: list[Assessed] = []  # moderators left out
        self.readings: dict[int, list[Reading]] = {}  # by the number of the entry at which they were taken in
        # What comes after the last prompt or output reaches nobody in time to matter.
        last = max((record.number for kind in READS for record in view.all(kind)[-1:]), default=0)
        for record in view.records[: last + 1]:
            self._take(record)

    @property
    def warnings(self) -> list[Finding]:
        return [*self._briefs.values(), *self.prompts.opaques.warnings.values()]

    def recalls(self, earlier: Record, later: Record) -> bool:
        """Whether the prompts of an answer, since its author's previous one, hold anything of an earlier answer."""
        return any(self.prompts.recalls(record, earlier) for record in self._turns[later.number])

    def is_brief(self, output: Record) -> bool:
        """A moderator's output from before it saw any panellist. It counts like a notice."""
        is_moderators = output.kind in READS and self._view.chain.is_moderator(output.seat)
        return is_moderators and self._knew.get(output.number) == frozenset() and output.number not in self._doubted

    def _take(self, record: Record) -> None:
        view, kind, seat = self._view, record.kind, record.seat
        for reading in self.prompts.take(record):
            self._read(record, reading)
        if (kind in READS or kind in TALK) and seat >= 0:
            mind = self._catch_up(seat)
            mind.turn.append(record)
            if kind in OUTPUTS and not (mind.seen or mind.doubt) and (quoting := self.prompts.quoting(record)):
                self._read(record, quoting)
            self._knew[record.number] = frozenset(mind.seen)
            if mind.doubt is not None and self.prompts.follows_a_peer(record):
                self._doubted.add(record.number)
        if kind == "answer":
            self._latest[seat] = record
            self._turns[record.number], self._minds[seat].turn = self._minds[seat].turn, []
            if not view.chain.is_moderator(seat):
                self.assessed.append(self._assess(record))
        elif kind == "expose":
            self._expose(record)
        elif kind == "reveal":
            evidence = f"{view.name(seat)}'s answer was revealed (entry {record.index})"
            self._announce(Exposure(seat, kind, record.index, evidence, _WAIT), view.records[view.chain.answered[seat]])
        elif kind in TALK:
            self._talk(record)

    def _expose(self, record: Record) -> None:
        view, viewer = self._view, record.seat
        for source in record.statement.of or ():
            answer = self._latest.get(source)
            if answer is not None and self.is_brief(answer):
                self._warn_of_brief(answer, viewer)
            else:
                evidence = f"{view.name(source)}'s answer was shown to {view.name(viewer)} ({at_place(record)})"
                self._see(viewer, Exposure(source, record.kind, record.index, evidence, _WAIT), answer)

    def _talk(self, record: Record) -> None:
        view, kind, seat = self._view, record.kind, record.seat
        evidence = f"{view.name(seat)} made a {kind} ({at_place(record)})"
        self._announce(Exposure(seat, kind, record.index, evidence, _WAIT), record)
        # One that the facilitator signs passes on the answers that it is about.
        for source in (record.statement.of or self._latest) if seat == FACILITATOR else ():
            evidence = f"a {kind} passed on {view.name(source)}'s position ({at_place(record)})"
            self._announce(Exposure(source, kind, record.index, evidence, _WAIT), self._latest.get(source))

    def _read(self, at: Record, reading: Reading) -> None:
        mind, record = self._minds[reading.viewer], reading.record
        self.readings.setdefault(at.number, []).append(reading)
        reading.sightings = [one for one in reading.sightings if not self._is_of_a_brief(one, reading.viewer)]
        for sighting in reading.sightings:
            self._sight(reading, sighting)
        if reading.hole and mind.doubt is None:
            mind.doubt = Exposure(FACILITATOR, "gap", record.index, *reading.hole)
        mind.accounted &= reading.accounted
        for text, span in reading.new:
            mind.new.add(record, text, span)

    def _is_of_a_brief(self, sighting: Sighting, viewer: int) -> bool:
        """Where that cannot be told, this puts the sighting in doubt."""
        output = sighting.source.record
        if not self._view.chain.is_moderator(output.seat) or output.kind in TALK or self._knew.get(output.number):
            return False
        if self.is_brief(output):
            if sighting.certain:
                self._warn_of_brief(output, viewer)
            return True
        unsure = "what the moderator had seen by then is not wholly on record"
        sighting.doubt = sighting.doubt or (unsure if output.number in self._knew else LOGGED_FIRST)
        return False

    def _warn_of_brief(self, brief: Record, viewer: int) -> None:
        view = self._view
        if not view.chain.is_moderator(viewer):
            message = (
                f"{view.name(viewer)} was shown {view.describe(brief)}. The moderator had seen no panellist, "
                "so it counts like a notice; check that it does not steer the answers"
            )
            self._briefs.setdefault(brief.number, warning("brief", brief.index, message, view.participant(brief)))

    def _sight(self, reading: Reading, sighting: Sighting) -> None:
        mind, source = self._minds[reading.viewer], sighting.source.record
        if sighting.certain:
            mind.shown[source.number] = source
            knew = self._knew.get(source.number, frozenset()) - {reading.viewer}
            earlier = mind.seen.get(source.seat)
            if earlier is not None and earlier.how != "inherited" and knew <= mind.seen.keys():
                return
        elif mind.doubt is not None or mind.seen:
            return
        exposure = Exposure(
            source.seat, "prompt", reading.record.index, *evidence_of(self._view, reading.record, sighting)
        )
        if sighting.certain:
            self._see(reading.viewer, exposure, source)
        else:
            mind.doubt = exposure

    def _with_inherited(self, exposure: Exposure, through: Record | None, known: set[int]) -> list[Exposure]:
        view, found = self._view, [] if exposure.source in known else [exposure]
        if through is not None:
            for source in sorted(self._knew.get(through.number, frozenset()) - known):
                evidence = f"{view.describe(through)} came after seeing {view.name(source)}, and was seen in turn"
                evidence += f" (entry {exposure.entry})"
                found.append(Exposure(source, "inherited", exposure.entry, evidence, exposure.remedy))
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
            doubt = Exposure(FACILITATOR, "gap", answer.index, "its text is erased or withheld", LOST_HINT)
        status = self._status(answer, exposures, doubt)
        basis = self._basis(answer) if status == "independent" else None
        accounted = status == "independent" and (mind.accounted or view.chain.seats[answer.seat].kind == "person")
        words, passages = (0, 0) if accounted else (mind.new.words, len(mind.new))
        shown, mind.shown = list(mind.shown.values()), {}
        doubt = doubt if status == "unknown" else None
        return Assessed(answer, status, basis, exposures, doubt, accounted, words, shown, (mind.new, passages))

    def _status(self, answer: Record, exposures: list[Exposure], doubt: Exposure | None) -> Status:
        lock = self._view.chain.lock
        if exposures:
            return "contaminated"
        if lock is not None and answer.number > lock:
            return "late"
        return "independent" if doubt is None else "unknown"

    def _basis(self, answer: Record) -> Basis:
        prompted = self.prompts.calls.last_prompt.get(answer.seat)
        if prompted is None:
            return "order"
        return "prompt-first" if prompted < self._view.all("answer")[0].number else "prompt"

"""Who had seen whom when each answer was committed, and so each answer's status."""

from dataclasses import dataclass, field

from unswayed.format.record import Record
from unswayed_verifier.rules.prompts import READS, Prompts, Reading, tell
from unswayed_verifier.rules.results import Basis, Excerpt, Status
from unswayed_verifier.rules.view import TALK, View, at_place

FACILITATOR = -1  # the source of a divergence or synthesis that names nobody else


@dataclass(frozen=True)
class Exposure:
    """The first evidence that someone saw `source`. `how` is prompt, inherited, or the kind of the entry."""

    source: int
    how: str
    entry: int
    evidence: str
    excerpt: Excerpt | None = None


@dataclass(frozen=True)
class Assessed:
    answer: Record
    status: Status
    basis: Basis | None
    exposures: list[Exposure]
    doubt: Exposure | None


@dataclass
class _Mind:
    seen: dict[int, Exposure] = field(default_factory=dict)
    doubt: Exposure | None = None
    heard: int = 0  # how many of the public exposures it has taken in


class Exposures:
    def __init__(self, view: View) -> None:
        self._view = view
        self._minds = [_Mind() for _ in view.chain.seats]
        self._public: list[Exposure] = []
        self._public_sources: set[int] = set()
        self._knew: dict[int, frozenset[int]] = {}  # by entry number: whom the author had seen by then
        self._latest: dict[int, Record] = {}
        self._prompts = Prompts(view)
        self.assessed: list[Assessed] = []  # moderators left out
        self.readings: dict[int, list[Reading]] = {}  # by the number of the entry at which they were taken in
        # What comes after the last prompt, attempt or answer reaches nobody in time to matter.
        last = max((record.number for kind in READS for record in view.all(kind)[-1:]), default=0)
        for record in view.records[: last + 1]:
            self._take(record)

    def exposed_but_silent(self) -> list[int]:
        """Panellists whose prompt held another's answer, and who have neither answered nor been marked absent."""
        chain, absent = self._view.chain, {record.seat for record in self._view.all("absent")}
        return [
            seat
            for seat, mind in enumerate(self._minds)
            if any(exposure.how == "prompt" for exposure in mind.seen.values())
            and not (seat in chain.answered or seat in absent or chain.is_moderator(seat))
        ]

    def _take(self, record: Record) -> None:
        view, kind, seat = self._view, record.kind, record.seat
        for reading in self._prompts.take(record):
            self.readings.setdefault(record.number, []).append(reading)
            self._read(reading)
        if kind in ("answer", "attempt", "remark", "synthesis") and seat >= 0:
            self._knew[record.number] = frozenset(self._catch_up(seat).seen)
        if kind == "answer":
            self._latest[seat] = record
            if not view.chain.is_moderator(seat):
                self.assessed.append(self._assess(record))
        elif kind == "expose":
            for source in record.statement.of or ():
                evidence = f"{view.name(source)}'s answer was shown to {view.name(seat)} ({at_place(record)})"
                self._see(seat, Exposure(source, kind, record.index, evidence), self._latest.get(source))
        elif kind == "reveal":
            evidence = f"{view.name(seat)}'s answer was revealed (entry {record.index})"
            self._announce(Exposure(seat, kind, record.index, evidence), view.records[view.chain.answered[seat]])
        elif kind in TALK:
            evidence = f"{view.name(seat)} made a {kind} ({at_place(record)})"
            self._announce(Exposure(seat, kind, record.index, evidence), record)
            # One that the facilitator signs passes on the answers that it is about.
            for source in (record.statement.of or self._latest) if seat == FACILITATOR else ():
                evidence = f"a {kind} passed on {view.name(source)}'s position ({at_place(record)})"
                self._announce(Exposure(source, kind, record.index, evidence), self._latest.get(source))

    def _read(self, reading: Reading) -> None:
        view, mind, record = self._view, self._minds[reading.viewer], reading.record
        for sighting in reading.sightings:
            source = sighting.source
            news = source.seat not in mind.seen or not self._knew.get(source.number, frozenset()) <= mind.seen.keys()
            if news if sighting.certain else mind.doubt is None:
                excerpt = view.excerpt(record, sighting.text, sighting.span, source)
                exposure = Exposure(source.seat, "prompt", record.index, tell(view, reading, sighting), excerpt)
                if sighting.certain:
                    self._see(reading.viewer, exposure, source)
                else:
                    mind.doubt = exposure
        if reading.hole and mind.doubt is None:
            mind.doubt = Exposure(FACILITATOR, "gap", record.index, reading.hole)

    def _with_inherited(self, exposure: Exposure, through: Record | None, known: set[int]) -> list[Exposure]:
        view, found = self._view, [] if exposure.source in known else [exposure]
        if through is not None:
            for source in sorted(self._knew.get(through.number, frozenset()) - known):
                evidence = f"{view.describe(through)} came after seeing {view.name(source)}, and was seen in turn"
                found.append(Exposure(source, "inherited", exposure.entry, f"{evidence} (entry {exposure.entry})"))
        return found

    def _see(self, viewer: int, exposure: Exposure, through: Record | None) -> None:
        seen = self._minds[viewer].seen
        if exposure.how != "inherited" and (earlier := seen.get(exposure.source)) and earlier.how == "inherited":
            seen[exposure.source] = exposure
        for found in self._with_inherited(exposure, through, {viewer, *seen}):
            seen[found.source] = found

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
            doubt = Exposure(FACILITATOR, "gap", answer.index, "its text is erased or withheld")
        if exposures:
            return Assessed(answer, "contaminated", None, exposures, None)
        if view.chain.lock is not None and answer.number > view.chain.lock:
            return Assessed(answer, "late", None, [], None)
        if doubt is not None:
            return Assessed(answer, "unknown", None, [], doubt)
        prompted = self._prompts.last_prompt.get(answer.seat)
        first = view.all("answer")[0].number
        basis: Basis = "order" if prompted is None else "prompt-first" if prompted < first else "prompt"
        return Assessed(answer, "independent", basis, [], None)

"""Gate S1: nobody was directly shown more than `open` allows."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed_verifier.rules.allowance import Allowance
from unswayed_verifier.rules.exposure import Exposures
from unswayed_verifier.rules.prompts import Reading, tell
from unswayed_verifier.rules.results import Excerpt, Finding, Severity
from unswayed_verifier.rules.sightings import Sighting
from unswayed_verifier.rules.view import TALK, View, at_place


class _Briefed(NamedTuple):
    """Something that a moderator had seen."""

    source: Record
    certain: bool
    sighting: Sighting | None


class _Gate:
    def __init__(self, view: View, exposures: Exposures) -> None:
        self._view, self._exposures, self._allowance = view, exposures, Allowance(view)
        self._latest: dict[int, Record] = {}
        self._briefed: dict[int, dict[int, _Briefed]] = defaultdict(dict)  # by moderator and entry number
        self._unsure: set[int] = set()  # those whose prompts have a hole
        self._passes_on: dict[int, tuple[list[_Briefed], bool]] = {}  # by the number of a moderator's entry
        self._heard: dict[int, int] = defaultdict(int)
        self._judged: set[tuple[int, int]] = set()  # viewers, and the summaries whose sources were checked for them
        self._text_lost = any(source.lacks("text") for source in view.sources)

    def findings(self) -> Iterator[Finding]:
        view, chain = self._view, self._view.chain
        for record in view.records:
            seat, readings = record.seat, self._exposures.readings.get(record.number, [])
            if chain.is_moderator(seat):
                self._brief(record, readings)
            elif (
                record.kind in ("ask", "answer", "attempt", "expose") and seat >= 0 and not self._in_blind_round(record)
            ):
                self._allowance.turn(seat, record.number)
                yield from self._prompted(record, readings)
                yield from self._exposed(record)
            if any(reading.hole for reading in readings):
                self._unsure.add(seat)
            if record.kind == "answer":
                self._latest[seat] = record

    def _in_blind_round(self, record: Record) -> bool:
        chain = self._view.chain
        if not chain.blind or record.round > 1:
            return False
        first = chain.answered.get(record.seat)
        if first is not None and self._view.records[first].round == 1:
            return record.kind == "answer" or record.number < first
        return chain.lock is None or record.number < chain.lock

    def _brief(self, record: Record, readings: list[Reading]) -> None:
        """Moderators may see everything, but their sources count as seen by whoever sees what they write."""
        briefed = self._briefed[record.seat]
        shown = [_Briefed(one.source, one.certain, one) for reading in readings for one in reading.sightings]
        shown += [
            _Briefed(self._latest[seat], True, None) for seat in record.statement.of or () if seat in self._latest
        ]
        for direct in shown:
            deeper, unsure = self._passes_on.get(direct.source.number, ([], False))
            for inner in [direct, *deeper]:
                certain = direct.certain and inner.certain
                if certain or inner.source.number not in briefed:
                    briefed[inner.source.number] = inner._replace(certain=certain)
            if unsure:
                self._unsure.add(record.seat)
        if record.kind == "answer" or record.kind in TALK:
            unsure = record.seat in self._unsure or any(reading.hole for reading in readings)
            self._passes_on[record.number] = (list(briefed.values()), unsure)

    def _permits(self, source: Record, sighting: Sighting | None, viewer: int, likely: list[Record]) -> bool:
        def allowed(other: Record) -> bool:
            return self._allowance.allows(other, viewer)

        if allowed(source) or (sighting is not None and self._view.sighter.quoted(sighting, allowed, likely)):
            self._allowance.shown(source, viewer)
            return True
        return False

    def _is_sure(self, source: Record, viewer: int) -> bool:
        """Missing text could quote the source, and a missing prompt could have shown it while it was allowed."""
        return not self._text_lost and not (viewer in self._unsure and self._allowance.allowed_once(source, viewer))

    def _prompted(self, record: Record, readings: list[Reading]) -> Iterator[Finding]:
        view, viewer = self._view, record.seat
        for reading in readings:
            # The same passage may be credited to an earlier holder than the allowed one that it was taken from.
            likely = [one.source for one in reading.sightings if self._allowance.allows(one.source, viewer)][-3:]
            for sighting in reading.sightings:
                source = sighting.source
                if self._permits(source, sighting, viewer, likely):
                    yield from self._passed_on(record, source, sighting.certain)
                else:
                    excerpt = view.excerpt(reading.record, sighting.text, sighting.span, source)
                    certain = sighting.certain and self._is_sure(source, viewer)
                    yield self._breach(record, certain, tell(view, reading, sighting), excerpt)
            if reading.hole:
                yield self._breach(record, False, reading.hole)

    def _exposed(self, record: Record) -> Iterator[Finding]:
        view, viewer = self._view, record.seat
        shown: list[tuple[Record, str]] = []
        for seat in record.statement.of or ():
            if seat in self._latest:
                shown.append((self._latest[seat], f"exposed ({at_place(record)})"))
            elif seat != viewer:
                evidence = f"an answer of {view.name(seat)} that is not on record was exposed ({at_place(record)})"
                yield self._breach(record, not self._allowance.connects(seat, viewer), evidence)
        # A reveal is an exposure to all.
        for reveal in (
            view.all("reveal")[self._heard[viewer] :] if record.kind == "answer" and not view.chain.blind else ()
        ):
            if reveal.number < record.number:
                self._heard[viewer] += 1
                shown.append((view.records[view.chain.answered[reveal.seat]], f"revealed (entry {reveal.index})"))
        for source, how in shown:
            if self._permits(source, None, viewer, []):
                yield from self._passed_on(record, source, True)
            else:
                yield self._breach(record, self._is_sure(source, viewer), f"{view.describe(source)} was {how}")

    def _passed_on(self, record: Record, summary: Record, certain: bool) -> Iterator[Finding]:
        view, viewer = self._view, record.seat
        if summary.number not in self._passes_on or (viewer, summary.number) in self._judged:
            return
        if certain:
            self._judged.add((viewer, summary.number))
        sources, unsure = self._passes_on[summary.number]
        for source, sure, sighting in sources:
            declared = source.kind == "answer" and source.seat in self._allowance.parents[summary.seat]
            if not declared and not self._permits(source, sighting, viewer, []):
                evidence = f"{view.describe(summary)} passed on {view.describe(source)}"
                yield self._breach(record, certain and sure and self._is_sure(source, viewer), evidence)
        if unsure:
            yield self._breach(record, False, f"what went into {view.describe(summary)} is not wholly on record")

    def _breach(self, record: Record, certain: bool, evidence: str, excerpt: Excerpt | None = None) -> Finding:
        view = self._view
        severity: Severity = "fail" if certain else "unproven"
        was = "was" if certain else "may have been"
        message = f"{view.name(record.seat)} {was} shown more than the {view.chain.protocol} allows: {evidence}"
        code = "breach" if certain else "unknown"
        return Finding("S1", severity, record.index, message, code, view.participant(record), excerpt)


def shown_only_what_is_allowed(view: View, exposures: Exposures) -> Iterator[Finding]:
    return _Gate(view, exposures).findings()

"""Gate S1: nobody was directly shown more than `open` allows."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed_verifier.rules.accounted import OUTPUTS, TALK
from unswayed_verifier.rules.gates.allowance import Allowance
from unswayed_verifier.rules.gates.permission import Permission, material
from unswayed_verifier.rules.origins.evidence import CAPTURE_HINT, Evidence, Reading, describe, evidence_of
from unswayed_verifier.rules.origins.exposure import Exposures
from unswayed_verifier.rules.origins.prompts import READS
from unswayed_verifier.rules.origins.sightings import Sighting
from unswayed_verifier.rules.results import Finding, Severity
from unswayed_verifier.rules.view import View, at_place

_SHOW_LESS = "Show each participant only what `open` allows, or declare there what they may see"


class _Seen(NamedTuple):
    """Something that a moderator had seen: in a prompt, or by an `expose`."""

    source: Record
    certain: bool
    sighting: Sighting | None


class _Summary(NamedTuple):
    """What went into a moderator's output. With `has_hole`, more may have."""

    seen: list[_Seen]
    has_hole: bool


class _Gate:
    def __init__(self, view: View, exposures: Exposures) -> None:
        self._view, self._exposures, self._allowance = view, exposures, Allowance(view)
        self._latest: dict[int, Record] = {}
        self._seen: dict[int, dict[int, _Seen]] = defaultdict(dict)  # by moderator and entry number
        self._with_hole: set[int] = set()  # those whose prompts have one
        self._summaries: dict[int, _Summary] = {}  # by the number of a moderator's entry
        self._reveals_heard: dict[int, int] = defaultdict(int)
        self._judged: set[tuple[int, int]] = set()  # viewers, and the summaries whose sources were checked for them
        self._text_lost = any(output.lacks("text") for output in exposures.prompts.sources.lost)

    def findings(self) -> Iterator[Finding]:
        view = self._view
        for record in view.records:
            seat, readings = record.seat, self._exposures.readings.get(record.number, [])
            if view.chain.is_moderator(seat):
                self._moderate(record, readings)
            elif record.kind in (*READS, "expose") and seat >= 0 and not self._in_blind_round(record):
                self._allowance.turn(seat, record.number)
                permission = Permission(view, self._exposures.prompts, self._allowance, seat, record.number)
                for reading in readings:
                    yield from self._prompted(record, reading, permission)
                yield from self._exposed(record, permission)
            if any(reading.hole for reading in readings):
                self._with_hole.add(seat)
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

    def _moderate(self, record: Record, readings: list[Reading]) -> None:
        """Moderators may see everything, but their sources count as seen by whoever sees what they write."""
        seen = self._seen[record.seat]
        shown = [
            _Seen(one.source.record, one.certain, one) for reading in readings for one in material(reading.sightings)
        ]
        shown += [_Seen(self._latest[seat], True, None) for seat in record.statement.of or () if seat in self._latest]
        for direct in shown:
            summary = self._summaries.get(direct.source.number, _Summary([], False))
            for inner in [direct, *summary.seen]:
                certain = direct.certain and inner.certain
                if certain or inner.source.number not in seen:
                    seen[inner.source.number] = inner._replace(certain=certain)
            if summary.has_hole:
                self._with_hole.add(record.seat)
        if record.kind in OUTPUTS or record.kind in TALK:
            has_hole = record.seat in self._with_hole or any(reading.hole for reading in readings)
            self._summaries[record.number] = _Summary(list(seen.values()), has_hole)

    def _is_sure(self, source: Record, viewer: int) -> bool:
        """Missing text could quote the source, and a missing prompt could have shown it while it was allowed."""
        return not self._text_lost and not (viewer in self._with_hole and self._allowance.allowed_once(source, viewer))

    def _prompted(self, record: Record, reading: Reading, permission: Permission) -> Iterator[Finding]:
        viewer, sightings, reported = record.seat, material(reading.sightings), set()
        for sighting in sorted(sightings, key=lambda one: not one.certain):
            source = sighting.source.record
            if permission.covers(sighting, sightings):
                if sighting.sign in ("named", "copied", "value"):
                    self._allowance.shown(source, viewer)
                yield from self._passed_on(record, source, sighting.certain, permission)
            elif source.number not in reported:
                reported.add(source.number)
                evidence = evidence_of(self._view, reading.record, sighting)
                certain = sighting.certain and self._is_sure(source, viewer)
                yield self._breach(record, certain, evidence._replace(remedy=_SHOW_LESS) if certain else evidence)
        if reading.hole:
            yield self._breach(record, False, reading.hole)

    def _exposed(self, record: Record, permission: Permission) -> Iterator[Finding]:
        view, viewer = self._view, record.seat
        shown: list[tuple[Record, str]] = []
        for seat in record.statement.of or ():
            if seat in self._latest:
                shown.append((self._latest[seat], f"exposed ({at_place(record)})"))
            elif seat != viewer:
                told = f"an answer of {view.name(seat)} that is not on record was exposed ({at_place(record)})"
                yield self._breach(record, not self._allowance.connects(seat, viewer), Evidence(told, "Record it"))
        # A reveal is an exposure to all.
        is_heard = record.kind == "answer" and not view.chain.blind
        for reveal in view.all("reveal")[self._reveals_heard[viewer] :] if is_heard else ():
            if reveal.number < record.number:
                self._reveals_heard[viewer] += 1
                shown.append((view.records[view.chain.answered[reveal.seat]], f"revealed (entry {reveal.index})"))
        for source, how in shown:
            if self._allowance.allows(source, viewer):
                self._allowance.shown(source, viewer)
                yield from self._passed_on(record, source, True, permission)
            elif not self._exposures.is_brief(source):
                evidence = Evidence(f"{view.describe(source)} was {how}", _SHOW_LESS)
                yield self._breach(record, self._is_sure(source, viewer), evidence)

    def _passed_on(self, record: Record, summary: Record, certain: bool, permission: Permission) -> Iterator[Finding]:
        view, viewer = self._view, record.seat
        if summary.number not in self._summaries or (viewer, summary.number) in self._judged:
            return
        if certain:
            self._judged.add((viewer, summary.number))
        for source, sure, sighting in self._summaries[summary.number].seen:
            if source.kind == "answer" and source.seat in self._allowance.parents[summary.seat]:
                continue
            if permission.covers(sighting, []) if sighting else self._allowance.allows(source, viewer):
                self._allowance.shown(source, viewer)
                continue
            what = describe(view, sighting.source) if sighting else view.describe(source)
            evidence = Evidence(f"{view.describe(summary)} passed on {what}", _SHOW_LESS)
            yield self._breach(record, certain and sure and self._is_sure(source, viewer), evidence)
        if self._summaries[summary.number].has_hole:
            told = f"the prompt of {view.describe(summary)} is not wholly on record"
            yield self._breach(record, False, Evidence(told, CAPTURE_HINT))

    def _breach(self, record: Record, certain: bool, evidence: Evidence) -> Finding:
        view = self._view
        severity: Severity = "fail" if certain else "unproven"
        was, code = ("was", "breach") if certain else ("may have been", "unknown")
        message = f"{view.name(record.seat)} {was} shown more than the {view.chain.protocol} allows: {evidence.told}"
        who = view.participant(record)
        return Finding("S1", severity, record.index, f"{message}. {evidence.remedy}", code, who, evidence.excerpt)


def shown_only_what_is_allowed(view: View, exposures: Exposures) -> Iterator[Finding]:
    return _Gate(view, exposures).findings()

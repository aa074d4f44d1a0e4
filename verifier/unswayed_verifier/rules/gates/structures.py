"""Gate S1: nobody was directly shown more than `open` allows, and all else that they read is explained."""

from collections import defaultdict
from collections.abc import Iterator

from unswayed.format.record import Record
from unswayed_verifier.rules.entries import OUTPUTS, TALK
from unswayed_verifier.rules.evidence.panels import Evidence
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.proof.explaining import Proof
from unswayed_verifier.rules.proof.gaps import CAPTURE_HINT
from unswayed_verifier.rules.proof.unread import told_of
from unswayed_verifier.rules.results import Finding, GateCode, Severity, Told
from unswayed_verifier.rules.standing import Standing
from unswayed_verifier.rules.view import View, at_place

_SHOW_LESS = "Show each participant only what `open` allows, or declare there what they may see"


class StructureGate:
    def __init__(
        self, view: View, permission: Permission, evidence: Evidence, proof: Proof, standing: Standing
    ) -> None:
        self._view, self._permission, self._evidence, self._proof = view, permission, evidence, proof
        self._standing = standing
        self._latest: dict[int, Record] = {}
        self._seen: dict[int, dict[int, Record]] = defaultdict(dict)  # by moderator and entry number
        self._drew_on: dict[int, list[Record]] = {}  # by the number of a moderator's output
        self._reveals_heard: dict[int, int] = defaultdict(int)

    def findings(self) -> Iterator[Finding]:
        for record in self._view.records:
            if self._permission.governs(record):
                shown = self.breaches(record)
                yield from shown
                if all(finding.severity != "fail" for finding in shown):
                    yield from self._unexplained(record)
            self.take(record)

    def breaches(self, turn: Record) -> list[Finding]:
        """At a turn that the structure governs, before it is taken."""
        recalled = (self._breach(turn, one.told, True) for one in self._evidence.recalled.get(turn.number, ()))
        return [*self._prompted(turn), *self._exposed(turn), *recalled]

    def take(self, record: Record) -> None:
        if self._view.chain.is_moderator(record.seat):
            self._moderate(record)
        if record.kind == "answer":
            self._latest[record.seat] = record

    def _moderate(self, record: Record) -> None:
        """Moderators may see everything, but their sources count as seen by whoever sees what they write."""
        sighted = [one.source.record for one in self._evidence.sightings.get(record.number, ()) if one.doubt is None]
        exposed = [self._latest[seat] for seat in record.statement.of or () if seat in self._latest]
        seen = self._seen[record.seat]
        for source in (*sighted, *(exposed if record.kind == "expose" else ())):
            seen.update((one.number, one) for one in (source, *self._drew_on.get(source.number, ())))
        if record.kind in OUTPUTS or record.kind in TALK:
            self._drew_on[record.number] = list(seen.values())

    def _is_harmless(self, source: Record) -> bool:
        """Whether it is a moderator's, with no evidence that it drew on anyone. The proof decides on such an output."""
        return source.kind in OUTPUTS and self._drew_on.get(source.number) == []

    def _prompted(self, turn: Record) -> Iterator[Finding]:
        reported: set[int] = set()
        for sighting in sorted(self._evidence.sightings.get(turn.number, ()), key=lambda one: one.doubt is not None):
            source = sighting.source.record
            if source.number in reported or self._is_harmless(source):
                continue
            reported.add(source.number)
            if not self._permission.allows(source, turn):
                told = sighting.told(self._view)
                yield self._breach(
                    turn, told if sighting.doubt else told._replace(remedy=_SHOW_LESS), not sighting.doubt
                )
            elif sighting.doubt is None:
                yield from self._passed_on(turn, source)

    def _exposed(self, turn: Record) -> Iterator[Finding]:
        view = self._view
        for seat in turn.statement.of or ():
            if seat not in self._latest and seat != turn.seat:
                told = Told(
                    f"an answer of {view.name(seat)} that is not on record was exposed ({at_place(turn)})", "Record it"
                )
                yield self._breach(turn, told, not self._permission.connects(seat, turn.seat))
        for source, how in self._shown_outright(turn):
            if self._standing.is_brief(source):
                continue
            if not self._permission.allows(source, turn) and not self._is_harmless(source):
                yield self._breach(turn, Told(f"{view.describe(source)} was {how}", _SHOW_LESS), True)
            elif breaches := list(self._passed_on(turn, source)):
                yield from breaches
            elif view.chain.is_moderator(source.seat) and not self._proof.seeing.allows(source, turn):
                what = f"what {view.describe(source)} drew on is not wholly on record, or is unread"
                yield self._breach(turn, Told(what, CAPTURE_HINT), False)

    def _shown_outright(self, turn: Record) -> Iterator[tuple[Record, str]]:
        """By an `expose`, or by a reveal, which is an exposure to all."""
        view = self._view
        for seat in turn.statement.of or ():
            if seat in self._latest:
                yield self._latest[seat], f"exposed ({at_place(turn)})"
        is_heard = turn.kind == "answer" and not view.chain.blind
        for reveal in view.all("reveal")[self._reveals_heard[turn.seat] :] if is_heard else ():
            if reveal.number < turn.number:
                self._reveals_heard[turn.seat] += 1
                yield view.records[view.chain.answered[reveal.seat]], f"revealed (entry {reveal.index})"

    def _passed_on(self, turn: Record, summary: Record) -> Iterator[Finding]:
        view = self._view
        for source in self._drew_on.get(summary.number, ()):
            if not self._is_harmless(source) and not self._permission.allows_through(summary.seat, source, turn):
                yield self._breach(
                    turn, Told(f"{view.describe(summary)} passed on {view.describe(source)}", _SHOW_LESS), True
                )

    def _unexplained(self, turn: Record) -> Iterator[Finding]:
        view, readings = self._view, self._proof.readings.get(turn.number, ())
        gaps = [*(reading.gap for reading in readings), self._evidence.doubts.get(turn.number)]
        if gap := next(filter(None, gaps), None):
            yield self._breach(turn, gap, False)
        for reading in readings:
            if reading.misfit:
                told = told_of(view, reading)
                message = f"no leak to {view.name(turn.seat)} was found, but {told.what}. {told.remedy}"
                yield Finding("S1", "unproven", turn.index, message, "unread", view.participant(turn), told.excerpt)

    def _breach(self, turn: Record, told: Told, is_certain: bool) -> Finding:
        view = self._view
        severity: Severity = "fail" if is_certain else "unproven"
        code: GateCode = "breach" if is_certain else "unknown"
        was = "was" if is_certain else "may have been"
        message = f"{view.name(turn.seat)} {was} shown more than the {view.chain.protocol} allows: {told.what}"
        return Finding(
            "S1", severity, turn.index, f"{message}. {told.remedy}", code, view.participant(turn), told.excerpt
        )

"""Gate S1: nobody was directly shown more than `open` allows."""

import bisect
import heapq
from collections import defaultdict
from collections.abc import Iterator

from unswayed.format.record import Record
from unswayed_verifier.rules.exposure import Exposures
from unswayed_verifier.rules.prompts import Reading, tell
from unswayed_verifier.rules.results import Excerpt, Finding, Severity
from unswayed_verifier.rules.view import View, at_place


class _Allowance:
    """What each participant may see. It only grows: what was allowed earlier is no breach later."""

    def __init__(self, view: View) -> None:
        chain = view.chain
        self._view, self._last_n = view, chain.opening.statement.last_n
        self.parents: dict[int, set[int]] = defaultdict(set)
        for parent, child in chain.edges:
            self.parents[child].add(parent)
        self._by_seat: dict[int, list[int]] = defaultdict(list)
        for answer in view.all("answer"):
            self._by_seat[answer.seat].append(answer.number)
        self._all = [answer.number for answer in view.all("answer")]
        self._turns = [answer.number for answer in view.all("answer") if not chain.is_moderator(answer.seat)]
        self._revealed = {chain.answered[reveal.seat]: reveal.number for reveal in reversed(view.all("reveal"))}
        self._windows: dict[int, list[tuple[int, int]]] = defaultdict(list)  # seat: from and up to which numbers

    def turn(self, seat: int, now: int) -> None:
        """Someone is prompted, shown something or answers."""
        start, last_n = 0, self._last_n
        if last_n == 0:
            start = now
        elif last_n is not None and self._view.chain.protocol in ("chain", "debate"):
            place = bisect.bisect_left(self._turns, now) - last_n
            start = self._turns[place] if place >= 0 else 0
        elif last_n is not None:
            latest: list[int] = []
            for parent in self.parents[seat]:
                stop = bisect.bisect_left(self._by_seat[parent], now)
                latest += self._by_seat[parent][max(stop - last_n, 0) : stop]
            start = heapq.nlargest(last_n, latest)[-1] if len(latest) >= last_n else 0
        self._windows[seat].append((start, now))

    def connects(self, source: int, viewer: int) -> bool:
        protocol = self._view.chain.protocol
        return protocol in ("chain", "debate") or (protocol != "ensemble" and source in self.parents[viewer])

    def allows(self, source: Record, viewer: int, now: int) -> bool:
        if source.seat == viewer:
            return True
        if self._view.chain.blind:
            public = source.number if source.kind == "divergence" else self._revealed.get(source.number, now)
            if public < now:
                return True
        if source.kind != "answer" or not self.connects(source.seat, viewer):
            return False
        # Both ends of the windows only move forwards, so the first that ends after the source starts earliest.
        windows = self._windows[viewer]
        place = bisect.bisect_right(windows, source.number, key=lambda window: window[1])
        return place < len(windows) and windows[place][0] <= source.number


class _Gate:
    def __init__(self, view: View, exposures: Exposures) -> None:
        self._view, self._exposures, self._allowance = view, exposures, _Allowance(view)
        self._latest: dict[int, Record] = {}
        self._briefed: dict[int, dict[int, tuple[Record, bool]]] = defaultdict(dict)  # moderators: what, how surely
        self._unsure: set[int] = set()  # moderators whose prompts have a hole
        self._passes_on: dict[int, tuple[list[tuple[Record, bool]], bool]] = {}
        self._heard: dict[int, int] = defaultdict(int)
        self._text_lost = any(source.lacks("text") for source in [*view.sources, *view.all("divergence")])

    def findings(self) -> Iterator[Finding]:
        view, chain = self._view, self._view.chain
        for record in view.records:
            seat, readings = record.seat, self._exposures.readings.get(record.number, [])
            if record.kind not in ("ask", "answer", "attempt", "expose") or seat < 0:
                continue
            if chain.is_moderator(seat):
                self._brief(record, readings)
            elif not self._in_blind_round(record):
                self._allowance.turn(seat, record.number)
                yield from self._judge(record, readings)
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
        """Moderators may see everything, but their sources count as seen by whoever sees their answer."""
        briefed = self._briefed[record.seat]
        shown = [(sighting.source, sighting.certain) for reading in readings for sighting in reading.sightings]
        shown += [(self._latest[seat], True) for seat in record.statement.of or () if seat in self._latest]
        for source, certain in shown:
            deeper, unsure = self._passes_on.get(source.number, ([], False))
            for inner, sure in [(source, True), *deeper]:
                if (certain and sure) or inner.number not in briefed:
                    briefed[inner.number] = (inner, certain and sure)
            if unsure:
                self._unsure.add(record.seat)
        if any(reading.hole for reading in readings):
            self._unsure.add(record.seat)
        if record.kind == "answer":
            self._passes_on[record.number] = (list(briefed.values()), record.seat in self._unsure)

    def _judge(self, record: Record, readings: list[Reading]) -> Iterator[Finding]:
        view, viewer, now = self._view, record.seat, record.number

        def allowed(source: Record) -> bool:
            return self._allowance.allows(source, viewer, now)

        for reading in readings:
            for sighting in reading.sightings:
                source = sighting.source
                if allowed(source):
                    yield from self._passed_on(record, source, sighting.certain)
                elif not view.sighter.quoted(sighting, allowed):
                    excerpt = view.excerpt(reading.record, sighting.text, sighting.span, source)
                    certain = sighting.certain and not self._text_lost
                    yield self._breach(record, certain, tell(view, reading, sighting), excerpt)
            if reading.hole:
                yield self._breach(record, False, reading.hole)
        for seat in record.statement.of or ():
            latest = self._latest.get(seat)
            if latest is not None and allowed(latest):
                yield from self._passed_on(record, latest, True)
            elif latest is not None or seat != viewer:
                what = view.describe(latest) if latest else f"an answer of {view.name(seat)} that is not on record"
                certain = latest is not None or not self._allowance.connects(seat, viewer)
                yield self._breach(record, certain, f"{what} was exposed ({at_place(record)})")
        if record.kind == "answer" and not view.chain.blind:
            # A reveal is an exposure to all.
            for reveal in view.all("reveal")[self._heard[viewer] :]:
                if reveal.number < now:
                    self._heard[viewer] += 1
                    if not allowed(source := view.records[view.chain.answered[reveal.seat]]):
                        yield self._breach(record, True, f"{view.describe(source)} was revealed (entry {reveal.index})")

    def _passed_on(self, record: Record, summary: Record, certain: bool) -> Iterator[Finding]:
        view, allowance = self._view, self._allowance
        sources, unsure = self._passes_on.get(summary.number, ([], False))
        for source, sure in sources:
            declared = source.kind == "answer" and source.seat in allowance.parents[summary.seat]
            if not declared and not allowance.allows(source, record.seat, record.number):
                yield self._breach(
                    record, certain and sure, f"{view.describe(summary)} passed on {view.describe(source)}"
                )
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

"""The sections that list entries as they were recorded. Each is there only if it has any."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from unswayed_verifier.reports.decisions import as_comment
from unswayed_verifier.reports.document import Badge, Card, Cards, Note, Section
from unswayed_verifier.reports.quoting import Quoter
from unswayed_verifier.reports.times import stamp
from unswayed_verifier.reports.wording import OVERRIDE, count, names, short
from unswayed_verifier.tables.schema import (
    AbsenceRow,
    AttemptRow,
    ErasureRow,
    HindsightRow,
    HoldRow,
    RemarkRow,
    ReviewRow,
    StepRow,
)

T = TypeVar("T")
_STEPS = "A step is a tool call, reasoning or a draft. Like an answer, it must not reach a peer who should be blind."


class Records:
    def __init__(self, quoter: Quoter) -> None:
        self._quoter = quoter
        self._answered = {row.participant: row.entry for row in reversed(quoter.account.tables.answers)}

    def sections(self) -> Iterator[Section]:
        tables = self._quoter.account.tables
        yield from self._listed("REMARKS", tables.remarks, self._remark)
        yield from self._listed("ABSENCES", tables.absences, self._absence)
        yield from self._listed("STEPS", tables.steps, self._step, _STEPS)
        yield from self._listed("DISCARDED ATTEMPTS", tables.attempts, self._attempt)
        yield from self._listed("REVIEWS", tables.reviews, self._review, "A review never changes a verdict.")
        yield from self._listed("HINDSIGHT", tables.hindsights, self._hindsight, "It changes no verdict.")
        yield from self._listed("HOLDS", tables.holds, self._hold, "Nothing may be erased while a hold stands.")
        yield from self._listed("ERASURES", tables.erasures, self._erasure)

    def _listed(self, title: str, rows: Sequence[T], card: Callable[[T], Card], *notes: str) -> Iterator[Section]:
        shown, cut = self._quoter.room.first(rows, title.lower())
        if rows:
            yield Section(title, [*map(Note, notes), Cards([card(row) for row in shown]), *cut])

    def _remark(self, row: RemarkRow) -> Card:
        kind = "moderator's answer" if row.kind == "answer" else row.kind
        body = self._quoter.quote(row.entry, "text", row.text)
        return Card(short(row.participant or "The facilitator"), Badge(kind), self._quoter.stamp(row), body)

    def _absence(self, row: AbsenceRow) -> Card:
        body = self._quoter.quote(row.entry, "reason", row.reason, "Reason")
        came = self._answered.get(row.participant, 0) > row.entry
        badge = Badge("absent, but answered later" if came else "absent")
        return Card(short(row.participant), badge, self._quoter.stamp(row), body)

    def _step(self, row: StepRow) -> Card:
        details = [f"kind: {short(row.kind)}"] if row.kind else []
        details += [f"tool: {short(row.tool)}"] if row.tool else []
        details += [f"model {short(row.model)}"] if row.model else []
        body = self._quoter.quote(row.entry, "text", row.text)
        return Card(short(row.participant), Badge("step"), [*details, *self._quoter.stamp(row)], body)

    def _attempt(self, row: AttemptRow) -> Card:
        body = self._quoter.quote(row.entry, "text", row.text)
        body += self._quoter.quote(row.entry, "reason", row.reason, "Why it was discarded")
        return Card(short(row.participant or "The model"), Badge("discarded"), self._quoter.stamp(row), body)

    # A review or an erasure is made in the ledger, so its time is known even for an import.

    def _review(self, row: ReviewRow) -> Card:
        word = self._quoter.word
        details = [f"decision: {word(row.entry, 'decision', row.decision)}", *stamp(row)]
        body = self._quoter.quote(row.entry, "reason", row.reason)
        return Card(word(row.entry, "by", row.reviewer), None, details, [*body, *as_comment(row)])

    def _hindsight(self, row: HindsightRow) -> Card:
        badge = None if row.stands else Badge("replaced")
        if row.tick is None:
            return Card(
                "What turned out to be so", badge, stamp(row), self._quoter.quote(row.entry, "truth", row.truth)
            )
        right = names([short(voice) for voice in row.right_voices or ()]) or "no voice"
        return Card(f"Tick {row.tick:,}", badge, stamp(row), [Note(f"Right in the end: {right}.")])

    def _hold(self, row: HoldRow) -> Card:
        badge = Badge("release" if row.kind == "release" else "hold, standing" if row.stands else "hold, lifted")
        body = self._quoter.quote(row.entry, "reason", row.reason, "Reason")
        return Card(short(row.ordered_by or "The facilitator"), badge, stamp(row), body)

    def _erasure(self, row: ErasureRow) -> Card:
        title = f"The content of {short(row.participant)}" if row.participant else "The deliberation's content"
        body = self._quoter.quote(row.entry, "reason", row.reason, "Reason")
        body += self._quoter.quote(row.entry, "override", row.override, OVERRIDE)
        return Card(title, Badge("erased", "unproven"), [count(row.fields, "piece"), *stamp(row)], body)

"""The cards of a summary: each deliberation that fell short, each review and each erasure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

from unswayed_verifier.reports import times
from unswayed_verifier.reports.contents import Contents
from unswayed_verifier.reports.decisions import as_comment, decided
from unswayed_verifier.reports.document import (
    Badge,
    Card,
    Cards,
    Command,
    Link,
    Links,
    Note,
    Part,
    Quote,
    Room,
    Section,
    Table,
)
from unswayed_verifier.reports.findings import Point, points
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.wording import OVERRIDE, approved_by, count, protocol_name, short
from unswayed_verifier.rules.results import Finding, GateCode, Severity
from unswayed_verifier.tables.schema import DeliberationRow, ErasureRow, FindingRow, ReviewRow, Rows

_POINTS = 3
_SHORTFALLS = {"fail": "FAILURES", "unproven": "UNPROVEN"}


def newest_first(rows: Sequence[DeliberationRow]) -> list[DeliberationRow]:
    return sorted(rows, key=lambda row: (row.opened, row.entry), reverse=True)


class SummaryCards:
    def __init__(self, tables: Rows, again: Recheck, room: Room, contents: Contents | None) -> None:
        self._tables, self._again, self._room, self._contents = tables, again, room, contents
        self._findings: dict[tuple[str, str], list[FindingRow]] = defaultdict(list)
        for finding in tables.findings:
            if finding.code != "unread":  # that is said once for all
                self._findings[finding.deliberation, finding.severity].append(finding)

    def shortfalls(self, severity: Severity) -> Iterator[Section]:
        rows = [row for row in self._tables.deliberations if row.verdict == severity]
        rows = newest_first([row for row in rows if self._findings[row.id, severity]])
        shown, cut = self._room.first(rows, "deliberations, newest first")
        if shown:
            yield Section(_SHORTFALLS[severity], [Cards([self._shortfall(row, severity) for row in shown]), *cut])

    def records(self) -> Iterator[Section]:
        tables = self._tables
        reviewed = ""
        for verdict, title in ("fail", "Failures"), ("unproven", "Unproven runs"):
            signed = [row.signed_off is not None for row in tables.deliberations if row.verdict == verdict]
            reviewed += f" {title} reviewed: {sum(signed):,} of {len(signed):,}." if signed else ""
        reviews, cut = self._room.first(tables.reviews[::-1], "reviews, newest first")
        listed = Cards([_review(row) for row in reviews]) if reviews else Note("None was recorded.")
        yield Section("REVIEWS", [Note(f"A review never changes a verdict.{reviewed}"), listed, *cut])
        standing = {(row.deliberation, row.reason or "") for row in tables.holds if row.stands}
        holds, cut = self._room.first(sorted(Counter(reason for _, reason in standing).items()), "holds")
        if holds:
            rows = [[short(reason, 1000), f"{number:,}"] for reason, number in holds]
            yield Section("HOLDS THAT STAND", [Table(["Reason", "Deliberations"], rows), *cut])
        erasures, cut = self._room.first(tables.erasures[::-1], "erasures, newest first")
        if erasures:
            yield Section("ERASURES", [Cards([_erasure(row) for row in erasures]), *cut])

    def _shortfall(self, row: DeliberationRow, severity: Severity) -> Card:
        found = points(
            Finding(one.rule, severity, one.entry, one.message, cast(GateCode, one.code), one.participant)
            for one in self._findings[row.id, severity]
        )
        body: list[Part] = [Note(_told(point)) for point in found[:_POINTS]]
        body += [] if row.question is None else [Quote(short(row.question, 300), "Question")]
        body += self._way_to(row.id, more=sum(len(point.findings) for point in found[_POINTS:]))
        reviewed = f"latest review: {row.signed_off}" if row.signed_off else "not reviewed"
        details = [*decided(row), protocol_name(row.protocol), times.opening(row), reviewed]
        details += [approved_by(row.approved_by)] if row.approved_by else []
        return Card(row.id, Badge(severity, severity), details, body)

    def _way_to(self, id: str, more: int) -> list[Part]:
        """To a deliberation's own report, which has so many more findings."""
        report = f"Its own report has {count(more, 'more finding')}" if more else "Its own report"
        if self._contents is None:
            return [Note(f"{report}:"), Command(self._again.show(id))]
        files = self._contents.files[id]
        return [Links([Link(report, files.report), Link("Its bundle", files.bundle)])]


def _told(point: Point) -> str:
    likes = f" ({len(point.findings):,} like this)" if len(point.findings) > 1 else ""
    return f"{point.title}, at entry {point.first.entry}: {short(point.first.message, 500)}{likes}"


def _at_hand(text: str | None) -> str:
    return "(erased or withheld)" if text is None else short(text)


def _reason(text: str | None) -> list[Part]:
    return [Note("The reason is erased or withheld.") if text is None else Quote(short(text, 1000))]


def _review(row: ReviewRow) -> Card:
    details = [f"by {_at_hand(row.reviewer)}", f"decision: {_at_hand(row.decision)}", *times.stamp(row)]
    return Card(row.deliberation, None, details, [*_reason(row.reason), *as_comment(row)])


def _erasure(row: ErasureRow) -> Card:
    details = [count(row.fields, "piece"), *times.stamp(row)]
    override = [] if row.override is None else [Quote(short(row.override, 1000), OVERRIDE)]
    return Card(row.deliberation, Badge("erased", "unproven"), details, [*_reason(row.reason), *override])

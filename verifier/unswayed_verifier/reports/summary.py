"""The report on many deliberations."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from unswayed.common.printable import one_line
from unswayed_verifier.auditing.accounts import Overview
from unswayed_verifier.reports import figures, grounds
from unswayed_verifier.reports.document import (
    Badge,
    Card,
    Cards,
    Document,
    Fact,
    Facts,
    Note,
    Quote,
    Room,
    Section,
    Table,
)
from unswayed_verifier.reports.quoting import stamp
from unswayed_verifier.reports.rates import VERDICTS, rates
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.wording import GATES, count, percent, short, when
from unswayed_verifier.rules.results import Verdict, worst
from unswayed_verifier.tables.schema import DeliberationRow, FindingRow, ReviewRow, Rows

TABLES = ("gates", "findings", "reviews", "erasures")
_FINDINGS_SHOWN = 3
_COUNTS = [verdict.capitalize() for verdict in VERDICTS]


def overall(rows: Sequence[DeliberationRow]) -> Verdict:
    """Checking nothing is not a pass."""
    return worst(row.verdict for row in rows) if rows else "unproven"


def document(overview: Overview, again: Recheck, room: Room) -> Document:
    tables, rows = overview.tables, overview.tables.deliberations
    verdicts = Counter(row.verdict for row in rows)
    headline = "There is no deliberation here, so nothing was checked."
    details = [overview.source.kind]
    if rows:
        counted = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in VERDICTS if verdicts[verdict])
        headline = f"Of {count(len(rows), 'deliberation')}: {counted}. The worst of them is the verdict on all."
        opened = [row.opened for row in rows]
        details.append(f"opened from {min(opened):%Y-%m-%d} to {max(opened):%Y-%m-%d}")
    left_out = f"The filter left out {count(overview.left_out, 'deliberation')}: {again.filters}"
    lead = [Note(left_out if again.filters else "No filter was applied, so none was left out.")]
    sections = [_rests_on(overview)]
    if rows:
        sections += [_rates(rows), _gates(tables), *_shortfalls(tables, room), *_records(tables, room)]
        sections.append(_listing(rows, room))
    sections += grounds.closing(overview.source, again)
    verdict = overall(rows)
    return Document(count(len(rows), "deliberation"), details, Badge(verdict, verdict), headline, lead, sections)


def _rests_on(overview: Overview) -> Section:
    rows, source = overview.tables.deliberations, overview.source
    imported = sum(row.capture == "import" for row in rows)
    capture = f"{len(rows) - imported:,} recorded live, and {imported:,} read from files afterwards."
    intact = f"Each entry matched its signature when this reader first read it from the {source.kind}."
    others = "Participant keys, timestamps and witnesses count for one deliberation at a time: see its own report."
    facts = [
        Fact("Integrity", intact, Badge("intact", "pass")),
        Fact("Capture", capture, Badge("some imported", "unproven") if imported else Badge("live", "pass")),
        grounds.trust_fact("ledger-key", source.trusted),
        Fact("Other trust", others, Badge("not checked")),
    ]
    return Section("WHAT THE VERDICTS REST ON", [Facts(facts)])


def _counts(counts: Counter[str]) -> list[str]:
    return [f"{counts[verdict]:,}" for verdict in VERDICTS]


def _rates(rows: Sequence[DeliberationRow]) -> Section:
    unit, periods = rates(rows)
    table = [[period, *_counts(counts), percent(counts["pass"], counts.total())] for period, counts in periods.items()]
    note = Note(f"By the {unit} of opening, in UTC. The pass rate counts every deliberation, finished or not.")
    columns = ["Week of" if unit == "week" else unit.capitalize(), *_COUNTS, "Pass rate"]
    return Section("RATES OVER TIME", [note, figures.rates_over_time(periods), Table(columns, table)])


def _gates(tables: Rows) -> Section:
    gates: dict[str, Counter[str]] = defaultdict(Counter)
    for row in tables.gates:
        gates[row.gate][row.verdict] += 1
    rows = [[f"{gate} {GATES[gate][0]}", *_counts(gates[gate])] for gate in sorted(gates)]
    warnings = Counter(row.code for row in tables.findings if row.severity == "warning")
    listed = ", ".join(f"{code} {number:,}" for code, number in warnings.most_common())
    return Section("GATES", [Table(["Gate", *_COUNTS], rows), Note(f"Warnings: {listed or 'none'}.")])


def _newest_first(rows: Sequence[DeliberationRow]) -> list[DeliberationRow]:
    return sorted(rows, key=lambda row: (row.opened, row.entry), reverse=True)


def _shortfalls(tables: Rows, room: Room) -> Iterator[Section]:
    findings: dict[tuple[str, str], list[FindingRow]] = defaultdict(list)
    for finding in tables.findings:
        findings[finding.deliberation, finding.severity].append(finding)
    reviews = {review.deliberation: review for review in tables.reviews}
    kinds: dict[str, Verdict] = {"FAILURES": "fail", "UNPROVEN": "unproven"}
    for title, verdict in kinds.items():
        rows = _newest_first([row for row in tables.deliberations if row.verdict == verdict])
        shown, cut = room.first(rows, "deliberations, newest first")
        cards = [_shortfall(row, verdict, findings[row.id, verdict], reviews.get(row.id)) for row in shown]
        yield Section(title, [Cards(cards) if cards else Note("None."), *cut])


def _shortfall(row: DeliberationRow, verdict: Verdict, findings: list[FindingRow], review: ReviewRow | None) -> Card:
    body: list[Quote | Note] = [] if row.question is None else [Quote(one_line(row.question, 300))]
    body += [Note(f"{f.rule} at entry {f.entry}: {one_line(f.message, 400)}") for f in findings[:_FINDINGS_SHOWN]]
    if len(findings) > _FINDINGS_SHOWN:
        body.append(Note(f"Its own report has {len(findings) - _FINDINGS_SHOWN:,} more."))
    reviewed = f"latest review: {_at_hand(review.decision)}" if review else "not reviewed"
    return Card(row.id, Badge(verdict, verdict), [row.protocol, f"opened {when(row.opened)}", reviewed], body)


def _at_hand(text: str | None) -> str:
    return "(erased or withheld)" if text is None else short(text)


def _reason(text: str | None) -> list[Quote | Note]:
    return [Note("The reason is erased or withheld.") if text is None else Quote(one_line(text, 1000))]


def _records(tables: Rows, room: Room) -> Iterator[Section]:
    reviewed = {review.deliberation for review in tables.reviews}
    failed = [row.id in reviewed for row in tables.deliberations if row.verdict == "fail"]
    note = Note(f"A review never changes a verdict. Failures reviewed: {sum(failed):,} of {len(failed):,}.")
    reviews, cut = room.first(tables.reviews[::-1], "reviews, newest first")
    cards = [
        Card(
            row.deliberation,
            None,
            [f"by {_at_hand(row.reviewer)}", f"decision: {_at_hand(row.decision)}", *stamp(row)],
            _reason(row.reason),
        )
        for row in reviews
    ]
    yield Section("REVIEWS", [note, Cards(cards) if cards else Note("None was recorded."), *cut])
    erasures, cut = room.first(tables.erasures[::-1], "erasures, newest first")
    cards = [
        Card(
            row.deliberation,
            Badge("erased", "unproven"),
            [count(row.fields, "piece"), *stamp(row)],
            _reason(row.reason),
        )
        for row in erasures
    ]
    if cards:
        yield Section("ERASURES", [Cards(cards), *cut])


def _listing(rows: Sequence[DeliberationRow], room: Room) -> Section:
    shown, cut = room.first(_newest_first(rows), "deliberations, newest first")
    table = [[row.id, row.verdict, row.protocol, f"{row.opened:%Y-%m-%d}"] for row in shown]
    return Section("DELIBERATIONS", [Table(["Id", "Verdict", "Protocol", "Opened"], table), *cut])

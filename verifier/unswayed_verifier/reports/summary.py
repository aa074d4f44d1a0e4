"""The report on many deliberations. What fell short comes first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from unswayed.common.direction import right_to_left
from unswayed_verifier.auditing.accounts import Overview
from unswayed_verifier.reports import figures, grounds, policy, summary_unread, times
from unswayed_verifier.reports.contents import NOTE, Contents, summary_name
from unswayed_verifier.reports.document import (
    Badge,
    Block,
    Bullets,
    Cell,
    Document,
    Fact,
    Facts,
    Link,
    Links,
    Note,
    Room,
    Section,
    Table,
    link_to,
)
from unswayed_verifier.reports.rates import VERDICTS, rates
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.summary_cards import SummaryCards, newest_first
from unswayed_verifier.reports.wording import (
    ACCOUNTED,
    approved_by,
    count,
    names,
    percent,
    protocol_name,
    rule_name,
    short,
)
from unswayed_verifier.rules.results import RULES, Verdict, worst
from unswayed_verifier.tables import may_match
from unswayed_verifier.tables.schema import DeliberationRow, Rows

TABLES = ("gates", "findings", "reviews", "erasures", "holds")
_COUNTS = [verdict.capitalize() for verdict in VERDICTS]
_LEFT_OUT = "WHAT WAS LEFT OUT"
_SAID = {"fail": "failed", "unproven": "unproven", "pending": "pending", "pass": "passed"}


def overall(overview: Overview) -> Verdict:
    """Checking nothing is not a pass, and neither is checking only some of what may match the filter."""
    verdicts = [row.verdict for row in overview.tables.deliberations]
    if overview.may_match or not verdicts:
        verdicts.append("unproven")
    return worst(verdicts)


def left_out(overview: Overview, again: Recheck) -> str:
    if not again.filters:
        return "No filter was applied."
    return f"The filter left out {count(overview.left_out, 'deliberation')}: {again.filters}"


def document(overview: Overview, again: Recheck, room: Room, contents: Contents | None = None) -> Document:
    tables, rows = overview.tables, overview.tables.deliberations
    cards = SummaryCards(tables, again, room, contents)
    sections = [
        *policy.sections(contents.policy if contents else None),
        *cards.shortfalls("fail"),
        *summary_unread.sections(tables, again, contents),
    ]
    sections += cards.shortfalls("unproven")
    if contents:
        sections += [*_listing(overview, room, contents), _omissions(overview, again, contents)]
    sections.append(_rests_on(overview))
    if rows:
        sections += [_rates(rows), _gates(tables), *cards.records()]
    if not contents:
        sections += [*_listing(overview, room, None), *_may_match(overview, room)]
    verdict = overall(overview)
    return Document(
        title=count(len(rows), "deliberation"),
        verdict=Badge(verdict, verdict),
        headline=" ".join(_headline(overview, contents)),
        lead=[Note(" ".join(_covers(overview))), Note(left_out(overview, again)), *_pack_links(contents)],
        details=["audit pack" if contents else overview.source.kind, *_period(rows)],
        setting=[],
        sections=[*sections, *grounds.closing(overview.source, again)],
        names=right_to_left(_names(tables)),
        approval=f"some {approved_by(_approvers(rows))}" if any(row.approved_by for row in rows) else "",
    )


def _names(tables: Rows) -> set[str]:
    accused = {row.participant for row in tables.findings if row.participant}
    approvers = {row.approved_by for row in tables.deliberations if row.approved_by}
    return accused | approvers | {row.id for row in tables.deliberations}


def _approvers(rows: Iterable[DeliberationRow]) -> str:
    """The commonest first."""
    approvers = Counter(row.approved_by for row in rows if row.approved_by)
    return names([short(name, 40) for name, _ in approvers.most_common()], 3)


def _headline(overview: Overview, contents: Contents | None) -> Iterator[str]:
    rows = overview.tables.deliberations
    verdicts = Counter(row.verdict for row in rows)
    counted = names([f"{verdicts[verdict]:,} {said}" for verdict, said in _SAID.items() if verdicts[verdict]])
    if rows:
        yield f"Of {count(len(rows), 'deliberation')}: {counted}. The worst of them is the verdict on all."
    else:
        yield "There is no deliberation here, so nothing was checked."
    if overview.may_match:
        yield f"{may_match.told(overview.may_match)} So the whole cannot pass."
    if unclosed := sum(row.verdict == "pass" and row.closed is None for row in rows):
        yield f"Passed so far, but not closed: {unclosed:,}. A bundle of such a one shows unproven."
    if failed := [short(row.id, 60) for row in newest_first(rows) if row.verdict == "fail"]:
        yield f"Failed: {names(failed, 3)}."
    if unread := summary_unread.deliberations_of(summary_unread.unread_in(overview.tables)):
        yield f"{len(unread):,} {'has' if len(unread) == 1 else 'have'} unread text, in which no leak was found."
    if approved := [row for row in rows if row.verdict == "pass" and row.approved_by]:
        rest = "pass rests" if len(approved) == 1 else "passes rest"
        yield f"{len(approved):,} {rest} on the approval of {_approvers(approved)}."
    if against := {row.deliberation: None for row in overview.tables.findings if row.code == "erased-under-hold"}:
        yield f"Erased under a hold: {names([short(id, 60) for id in against], 3)}."
    yield from policy.headline(contents.policy if contents else None)
    if contents and contents.unshown_failures:
        unshown = names([short(id, 60) for id in contents.unshown_failures], 3)
        yield f"Failed where this pack was made, on evidence that it leaves out: {unshown}."


def _pack_links(contents: Contents | None) -> Iterator[Links]:
    if contents:
        lacking = f"Something is left out of {count(len(contents.omissions), 'deliberation')}"
        omitted = [link_to(_LEFT_OUT, lacking)] if contents.omissions else []
        yield Links([*omitted, Link("The JSON report", summary_name("json")), Link("How to check this pack", NOTE)])


def _covers(overview: Overview) -> Iterator[str]:
    judged = sum(coverage.judged for coverage in overview.coverage.values())
    accounted = sum(coverage.accounted for coverage in overview.coverage.values())
    if judged:
        yield f"{count(judged, 'answer')} judged, {accounted:,} accounted. {ACCOUNTED}"
    if overview.judge:
        yield f"In an observed run, each participant's {overview.judge} answer is judged."
    yield f"Judged by rules version {RULES}."


def _period(rows: Sequence[DeliberationRow]) -> Iterator[str]:
    opened = [row.opened for row in rows if times.is_timed(row)]
    if opened:
        yield f"opened from {min(opened):%Y-%m-%d} to {max(opened):%Y-%m-%d}"
    if len(opened) < len(rows):
        yield f"{len(rows) - len(opened):,} imported without a time"


def _omissions(overview: Overview, again: Recheck, contents: Contents) -> Section:
    return Section(_LEFT_OUT, [Bullets([left_out(overview, again), *contents.omissions]), Note(contents.completeness)])


def _may_match(overview: Overview, room: Room) -> Iterator[Section]:
    shown, cut = room.first(overview.may_match, "deliberations")
    if shown:
        why = Note("The filter cannot read the labels or the subject of these, since they were erased or withheld.")
        yield Section("MAY MATCH THE FILTER", [why, Bullets(shown), *cut])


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


def _counts(counts: Counter[str]) -> list[Cell]:
    """A failure stands out from the other numbers."""
    cells: dict[str, Cell] = {verdict: f"{counts[verdict]:,}" for verdict in VERDICTS}
    if counts["fail"]:
        cells["fail"] = Badge(f"{counts['fail']:,}", "fail")
    return list(cells.values())


def _rates(rows: Sequence[DeliberationRow]) -> Section:
    unit, periods = rates(rows)
    table = [[period, *_counts(counts), percent(counts["pass"], counts.total())] for period, counts in periods.items()]
    note = f"By the {unit} of opening, in UTC. The pass rate counts every deliberation, finished or not."
    if not all(map(times.is_timed, rows)):
        note += f" An import without a time counts in the {unit} of its import."
    columns = ["Week of" if unit == "week" else unit.capitalize(), *_COUNTS, "Pass rate"]
    return Section("RATES OVER TIME", [Note(note), figures.rates_over_time(periods), Table(columns, table)])


def _gates(tables: Rows) -> Section:
    gates: dict[str, Counter[str]] = defaultdict(Counter)
    for row in tables.gates:
        gates[row.gate][row.verdict] += 1
    blocks: list[Block] = [Table(["Gate", *_COUNTS], [[rule_name(g), *_counts(gates[g])] for g in sorted(gates)])]
    warnings = Counter(row.code for row in tables.findings if row.severity == "warning")
    listed = [[rule_name(code), f"{number:,}"] for code, number in warnings.most_common()]
    blocks.append(Table(["Warning", "Times"], listed) if listed else Note("There is no warning."))
    return Section("GATES", blocks)


def _listing(overview: Overview, room: Room, contents: Contents | None) -> Iterator[Section]:
    """A pack's is never cut, since it is the way to each file."""
    rows = newest_first(overview.tables.deliberations)
    shown, cut = (rows, []) if contents else room.first(rows, "deliberations, newest first")
    listed = [_listed(overview, row, contents) for row in shown]
    if rows:
        columns = [column for column in listed[0] if any(cells[column] for cells in listed)]
        table = Table(columns, [[cells[column] for column in columns] for cells in listed])
        yield Section("DELIBERATIONS", [table, *cut])


def _listed(overview: Overview, row: DeliberationRow, contents: Contents | None) -> dict[str, Cell]:
    """By column. One that is empty in every row is left out."""
    coverage, files = overview.coverage[row.id], contents.files[row.id] if contents else None
    return {
        "Id": Link(row.id, files.report) if files else row.id,
        "Verdict": Badge(row.verdict, worst([row.verdict])),
        "Subject": short(row.subject or ""),
        "Outcome": short(row.outcome or ""),
        "Approved by": short(row.approved_by or ""),
        "Protocol": protocol_name(row.protocol) + (", cancelled" if row.cancelled else ""),
        "Accounted": f"{coverage.accounted:,} of {coverage.judged:,}" if coverage.judged else "-",
        "Date": f"{'' if times.is_timed(row) else 'imported '}{row.opened:%Y-%m-%d}",
        "Evidence": Link("bundle", files.bundle) if files else "",
    }

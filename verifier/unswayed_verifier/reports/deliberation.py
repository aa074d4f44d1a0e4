"""The report on one deliberation: its verdict first, and what panels and streams have in common."""

from collections.abc import Iterator, Sequence

from unswayed.common.direction import right_to_left
from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports import findings, grounds, stream, times
from unswayed_verifier.reports.approvals import Approvals
from unswayed_verifier.reports.citing import Ticks
from unswayed_verifier.reports.decisions import decided
from unswayed_verifier.reports.document import (
    Badge,
    Block,
    Cards,
    Document,
    Fact,
    Facts,
    Note,
    Room,
    Section,
)
from unswayed_verifier.reports.graphs import who_saw_whom
from unswayed_verifier.reports.headline import Headline
from unswayed_verifier.reports.panel import PanelSections
from unswayed_verifier.reports.parts import parts_of, which_answer
from unswayed_verifier.reports.quoting import Quoter
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.records import Records
from unswayed_verifier.reports.sights import sights_of
from unswayed_verifier.reports.timeline import timeline
from unswayed_verifier.reports.unread import UnreadText, unread_findings
from unswayed_verifier.reports.wording import (
    GATES,
    PROTOCOLS,
    approved_by,
    count,
    names,
    protocol_name,
    rule_name,
    short,
)

_GATES_NOTE = "A gate is one rule, checked against the record. The worst result among them is the verdict."


def document(account: Account, again: Recheck, room: Room, preface: Sequence[Block] = ()) -> Document:
    judgement, quoter, parts = account.judgement, Quoter(account, room), parts_of(account)
    sights, ticks = sights_of(account, parts), Ticks(account)
    unread, approvals = UnreadText(account, again, room), Approvals(quoter)
    points = findings.points(finding for finding in judgement.findings if finding.code != "unread")
    ticks_shown = stream.ticks_to_show(quoter, ticks, points)
    sections = [*unread.sections(), _gates(account), grounds.rests_on(account)]
    is_passed_on_approval = judgement.verdict == "pass" and judgement.approved_by is not None
    if is_passed_on_approval:
        sections[:0] = approvals.sections()
    if judgement.protocol == "parallel-voice":
        sections += stream.sections(quoter, ticks, ticks_shown)
    else:
        if judgement.protocol != "unknown":
            sections.append(Section("TIMELINE", [timeline(account, parts, sights)]))
            sections.append(Section("WHO SAW WHOM", who_saw_whom(account, parts, sights)))
        sections += PanelSections(quoter, parts).sections()
    shown, cut = room.first(points, "findings")
    cards = [findings.card(point, ticks, ticks_shown) for point in shown]
    cards += findings.unread_cards(unread_findings(judgement), ticks)
    sections.append(Section("FINDINGS", [Cards(cards) if cards else Note("None."), *cut]))
    if not is_passed_on_approval:
        sections += approvals.sections()
    sections += [*Records(quoter).sections(), *grounds.closing(account.source, again)]
    headline = Headline(account, parts, sights, points)
    return Document(
        title=judgement.id,
        verdict=Badge(judgement.verdict, judgement.verdict),
        headline=headline.text(),
        lead=[*headline.proof(), *unread.lead(), *approvals.lead(), headline.covers(), *preface],
        details=list(_details(quoter)),
        setting=list(_setting(quoter)),
        sections=sections,
        names=right_to_left(_names(account)),
        approval=approved_by(judgement.approved_by) if judgement.approved_by else "",
    )


def _names(account: Account) -> Iterator[str]:
    yield from (row.participant for row in account.tables.participants)
    yield from (row.voice for row in account.tables.voices)
    yield from (row.approver for row in account.tables.approvals if row.approver)


def _gates(account: Account) -> Section:
    gates = account.judgement.gates.items()
    facts = [Fact(rule_name(gate), GATES[gate][1], Badge(verdict, verdict)) for gate, verdict in gates]
    return Section("GATES", [Facts(facts), Note(_GATES_NOTE)])


def _first(account: Account, kind: str) -> int | None:
    return next((row.entry for row in account.tables.entries if row.kind == kind), None)


def _details(quoter: Quoter) -> Iterator[str]:
    account = quoter.account
    row, lock, close = account.tables.deliberations[0], _first(account, "lock"), _first(account, "close")
    yield from decided(row)
    yield protocol_name(row.protocol)
    yield times.opening(row)
    if lock is not None:
        yield quoter.happened("locked", lock)
    if close is not None:
        yield quoter.happened("cancelled" if account.cancelled else "closed", close)
    elif account.unknown_entry is None:
        yield "no close on record"
    if row.keep_until:
        yield f"to be kept until {row.keep_until:%Y-%m-%d}"
    if row.continues:
        yield f"continues {short(row.continues)}"
    if row.repeats:
        yield f"repeats {short(row.repeats)}"
    if row.source_format:
        yield f"imported as {short(row.source_format)}"
    if row.labels:
        title = "labels that were kept" if row.labels_missing else "labels"
        yield f"{title}: " + names([short(f"{key}={value}") for key, value in row.labels.items()], 20)


def _setting(quoter: Quoter) -> Iterator[Block]:
    account = quoter.account
    row, close = account.tables.deliberations[0], _first(account, "close")
    if account.unknown_entry is not None:
        unread = count(sum(entry.kind == "unknown" for entry in account.tables.entries), "entry", "entries")
        yield Note(f"This report leaves out {unread} that it cannot read, from entry {account.unknown_entry} on.")
    if row.protocol != "unknown":
        yield from quoter.quote(row.entry, "question", row.question, "Question")
    if account.cancelled and close is not None:
        yield from quoter.room.quote(row.cancelled, "Why it was cancelled") if row.cancelled else []
    yield Note(" ".join(_terms(account)))


def _terms(account: Account) -> Iterator[str]:
    terms, protocol, members = account.terms, account.judgement.protocol, account.tables.participants
    yield PROTOCOLS[protocol]
    if terms.blind and protocol not in ("silent-start", "unknown"):
        yield "Round 1 is a Silent Start: everyone answers alone."
    elif protocol == "observed":
        yield f"Only each participant's {which_answer(account)} answer is judged."
    if terms.last_n is not None:
        yield f"At most the latest {count(terms.last_n, 'answer')} may be shown."
    if terms.edges:
        yield f"Allowed: {names([f'{viewer} may see {source}' for source, viewer in terms.edges], 12)}."
    if members:
        listed = [
            f"{row.participant} ({row.role or row.kind})" if row.role or row.kind == "person" else row.participant
            for row in members
        ]
        yield f"Participants: {names(listed, 12)}."

"""The report on one deliberation: its verdict first, and what panels and streams have in common."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from unswayed.common.printable import one_line
from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports import figures, grounds, stream
from unswayed_verifier.reports.document import (
    Badge,
    Block,
    Card,
    Cards,
    Document,
    Fact,
    Facts,
    Note,
    Quote,
    Room,
    Section,
)
from unswayed_verifier.reports.panel import PanelSections
from unswayed_verifier.reports.parts import Parts, parts_of
from unswayed_verifier.reports.quoting import Quoter, stamp
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.wording import GATES, PROTOCOLS, count, names, short, when
from unswayed_verifier.rules.results import Finding
from unswayed_verifier.rules.view import quote
from unswayed_verifier.tables.schema import AbsenceRow, AttemptRow, ErasureRow, RemarkRow, ReviewRow

T = TypeVar("T")
_SEVERITIES = ("fail", "unproven", "warning")
_GATES_NOTE = "A gate is one rule, checked against the record. The worst result among them is the verdict."
_AROUND = 150  # characters; fewer than an excerpt holds, so that a cut can be marked


def document(account: Account, again: Recheck, room: Room) -> Document:
    judgement, row = account.judgement, account.tables.deliberations[0]
    quoter, parts = Quoter(account, room), parts_of(account)
    gates = [
        Fact(f"{gate} {GATES[gate][0]}", GATES[gate][1], Badge(verdict, verdict))
        for gate, verdict in judgement.gates.items()
    ]
    lead: list[Block] = [*quoter.quote(row.entry, "question", row.question, "Question"), Note(_terms(account))]
    sections = [Section("GATES", [Facts(gates), Note(_GATES_NOTE)]), grounds.rests_on(account)]
    if judgement.protocol == "parallel-voice":
        sections += stream.sections(quoter)
    else:
        sections.append(Section("TIMELINE", [figures.timeline(account, parts)]))
        sections.append(Section("WHO SAW WHOM", figures.who_saw_whom(account, parts)))
        sections += PanelSections(quoter, parts).sections()
    sections += [*_Records(quoter).sections(), *grounds.closing(account.source, again)]
    verdict = Badge(judgement.verdict, judgement.verdict)
    return Document(judgement.id, list(_details(account)), verdict, _headline(account, parts), lead, sections)


def _details(account: Account) -> Iterator[str]:
    row = account.tables.deliberations[0]
    yield row.protocol
    claimed = abs(row.opened - row.logged).total_seconds() >= 1
    yield f"opened {when(row.opened)}" + (f" (claimed; logged {when(row.logged)})" if claimed else "")
    if row.locked:
        yield f"locked {when(row.locked)}"
    yield f"closed {when(row.closed)}" if row.closed else "no close on record"
    if row.continues:
        yield f"continues {short(row.continues)}"
    if row.source_format:
        yield f"imported as {short(row.source_format)}"
    if row.labels:
        yield "labels: " + names([f"{key}={value}" for key, value in row.labels.items()], 20)


def _terms(account: Account) -> str:
    terms, protocol, members = account.terms, account.judgement.protocol, account.tables.participants
    sentences = [PROTOCOLS[protocol]]
    if terms.blind and protocol != "silent-start":
        sentences.append("Round 1 is a Silent Start: everyone answers alone.")
    if terms.last_n is not None:
        sentences.append(f"At most the latest {count(terms.last_n, 'answer')} may be shown.")
    if terms.edges:
        allowed = [f"{short(viewer)} may see {short(source)}" for source, viewer in terms.edges]
        sentences.append(f"Allowed: {names(allowed, 12)}.")
    if members:
        listed = [
            f"{row.participant} ({row.role or row.kind})" if row.role or row.kind == "person" else row.participant
            for row in members
        ]
        sentences.append(f"Participants: {names(listed, 12)}.")
    return " ".join(sentences)


def _headline(account: Account, parts: Parts) -> str:
    judgement = account.judgement
    gates = names([f"{g} ({GATES[g][0].lower()})" for g, v in judgement.gates.items() if v == judgement.verdict])
    sentences = [
        {
            "pass": "Every gate passed.",
            "fail": f"The record shows that it broke {gates}.",
            "unproven": f"Nothing failed, but the evidence cannot settle {gates}.",
            "pending": f"Nothing has failed so far. Still to come: {gates}.",
        }[judgement.verdict]
    ]
    blind = len(parts.independent) + len(parts.sealed)
    judged = blind + len(parts.contaminated) + len(parts.late) + len(parts.unknown)
    if judged and "S1" not in judgement.gates:
        caveat = ", as far as the imported file shows" * (judgement.capture == "import")
        verb = "is" if blind == 1 else "are"
        sentences.append(f"{blind:,} of {count(judged, 'first answer')} {verb} shown to be independent{caveat}.")
    if parts.contaminated:
        who = names(list(dict.fromkeys(answer.participant for answer in parts.contaminated)), 4)
        what = "more than was allowed" if "S1" in judgement.gates else "someone else's words"
        sentences.append(f"Before answering, {who} saw {what}.")
    if warnings := sum(finding.severity == "warning" for finding in judgement.findings):
        sentences.append(f"See the {count(warnings, 'warning')} among the findings.")
    if account.tables.erasures:
        sentences.append("Some content was erased.")
    if not account.source.trusted:
        sentences.append("No key was supplied to show whose ledger this is.")
    return " ".join(sentences)


class _Records:
    def __init__(self, quoter: Quoter) -> None:
        self._quoter = quoter

    def sections(self) -> Iterator[Section]:
        tables = self._quoter.account.tables
        findings = sorted(self._quoter.account.judgement.findings, key=lambda found: _SEVERITIES.index(found.severity))
        yield from self._listed("FINDINGS", findings, _finding) if findings else [Section("FINDINGS", [Note("None.")])]
        yield from self._listed("REMARKS", tables.remarks, self._remark)
        yield from self._listed("ABSENCES", tables.absences, self._absence)
        yield from self._listed("DISCARDED ATTEMPTS", tables.attempts, self._attempt)
        yield from self._listed("REVIEWS", tables.reviews, self._review, "A review never changes a verdict.")
        yield from self._listed("ERASURES", tables.erasures, self._erasure)

    def _listed(self, title: str, rows: Sequence[T], card: Callable[[T], Card], *notes: str) -> Iterator[Section]:
        shown, cut = self._quoter.room.first(rows, title.lower())
        if rows:
            yield Section(title, [*map(Note, notes), Cards([card(row) for row in shown]), *cut])

    def _remark(self, row: RemarkRow) -> Card:
        kind = "moderator's answer" if row.kind == "answer" else row.kind
        body = self._quoter.quote(row.entry, "text", row.text)
        return Card(short(row.participant or "The facilitator"), Badge(kind), stamp(row), body)

    def _absence(self, row: AbsenceRow) -> Card:
        body = self._quoter.quote(row.entry, "reason", row.reason, "Reason")
        return Card(short(row.participant), Badge("absent"), stamp(row), body)

    def _attempt(self, row: AttemptRow) -> Card:
        body = self._quoter.quote(row.entry, "text", row.text)
        body += self._quoter.quote(row.entry, "reason", row.reason, "Why it was discarded")
        return Card(short(row.participant or "The model"), Badge("discarded"), stamp(row), body)

    def _review(self, row: ReviewRow) -> Card:
        word = self._quoter.word
        details = [f"decision: {word(row.entry, 'decision', row.decision)}", *stamp(row)]
        body = self._quoter.quote(row.entry, "reason", row.reason)
        return Card(word(row.entry, "by", row.reviewer), None, details, body)

    def _erasure(self, row: ErasureRow) -> Card:
        title = f"The content of {short(row.participant)}" if row.participant else "The deliberation's content"
        body = self._quoter.quote(row.entry, "reason", row.reason, "Reason")
        return Card(title, Badge("erased", "unproven"), [count(row.fields, "piece"), *stamp(row)], body)


def _finding(finding: Finding) -> Card:
    excerpt = finding.excerpt
    message = finding.message.replace(quote(excerpt), "") if excerpt else finding.message
    body: list[Quote | Note] = [Note(one_line(message, 2000))]
    if excerpt:
        place = f", {short(excerpt.locator)}" if excerpt.locator else ""
        label = f"The passage in its prompt (entry {excerpt.entry}{place})"
        before = excerpt.before if len(excerpt.before) <= _AROUND else f"…{excerpt.before[-_AROUND:]}"
        after = excerpt.after if len(excerpt.after) <= _AROUND else f"{excerpt.after[:_AROUND]}…"
        body.append(Quote(excerpt.passage, label, (before, after)))
    title = f"{finding.rule} {GATES[finding.rule][0]}" if finding.rule in GATES else finding.rule
    return Card(title, Badge(finding.severity, finding.severity), [f"entry {finding.entry}"], body)

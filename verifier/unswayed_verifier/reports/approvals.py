"""Whose word a verdict rests on: who signed an approval and when, and the templates and sources that it vouches for."""

from collections.abc import Iterator

import msgspec

from unswayed.drafting.templates import split_template
from unswayed.format.vocabulary import MessageTemplate, Templates
from unswayed_verifier.reports.document import Badge, Block, Card, Cards, Links, Note, Part, Section, link_to
from unswayed_verifier.reports.quoting import Quoter
from unswayed_verifier.reports.times import moment, stamp
from unswayed_verifier.reports.wording import BLANKS, MISSING, count, message_name, names, short
from unswayed_verifier.rules.entries import OUTPUTS, TALK
from unswayed_verifier.tables.schema import ApprovalRow

TITLE = "APPROVAL"
_MEANING = (
    "An approval is its signer's word that no panellist can steer some text. The record shows that the prompts fit it, "
    "not that this word is good. Anyone can sign under any name, so compare the key with the one that they gave you."
)
_FIRST = "before any output"
_IN_ADVANCE = "It fixed the prompts in advance, and left nothing to choose once anyone had spoken."


class Approvals:
    def __init__(self, quoter: Quoter) -> None:
        self._quoter, self._account = quoter, quoter.account
        rows = self._account.tables.approvals
        self._in_force = next((row for row in rows if row.entry == self._account.approval_entry), None)

    def lead(self) -> Iterator[Block]:
        row, judgement = self._in_force, self._account.judgement
        if row is None or judgement.approved_by is None or judgement.verdict != "pass":
            return
        signed = f"{short(judgement.approved_by)} signed it at {moment(row, imported=False)}, {self._timing(row)}."
        yield Note(" ".join([signed, self._whether_in_advance(row), *_covers(row)]))
        yield Links([link_to(TITLE, "Read what was approved")])

    def sections(self) -> Iterator[Section]:
        rows, cut = self._quoter.room.first(self._account.tables.approvals[::-1], "approvals, latest first")
        if rows:
            blocks: list[Block] = [Note(_MEANING), Cards([self._signature(row) for row in rows]), *cut]
            yield Section(TITLE, [*blocks, *self._templates()])

    def _signature(self, row: ApprovalRow) -> Card:
        quoter = self._quoter
        body: list[Part] = [Note(f"Signed {self._timing(row)}, with the key {quoter.entries[row.entry].author}")]
        if why := quoter.why_missing(row.entry, "templates"):
            body.append(Note(f"What it approves is {MISSING[why]}."))
        if row is self._in_force:
            is_used = self._account.judgement.approved_by is not None
            body.append(Note(self._whether_in_advance(row) if is_used else "No gate rests on it."))
            body += [Note(f"Sources, whose results may be anything: {names(row.sources, 50)}.")] if row.sources else []
        return Card(quoter.word(row.entry, "by", row.approver), self._badge(row), stamp(row), body)

    def _badge(self, row: ApprovalRow) -> Badge:
        if row is self._in_force:
            return Badge("in force", "pass")
        findings = self._account.judgement.findings
        if any((finding.code, finding.entry) == ("own-approval", row.entry) for finding in findings):
            return Badge("a panellist's, so it does not count", "warning")
        if any((finding.code, finding.entry) == ("unlisted-approver", row.entry) for finding in findings):
            return Badge("its key is not listed, so it does not count", "warning")
        return Badge("not in force")

    def _whether_in_advance(self, row: ApprovalRow) -> str:
        if self._account.judgement.approved_in_advance:
            return _IN_ADVANCE
        if self._timing(row) == _FIRST:
            return "It leaves some text open, so it did not fix the prompts in advance."
        return "It did not fix the prompts in advance."

    def _timing(self, row: ApprovalRow) -> str:
        if self._quoter.imported:
            return "for a run that was imported"
        before = {entry.kind for entry in self._account.tables.entries if entry.entry < row.entry}
        if "close" in before:
            return "after the close"
        return "after the first output" if before & {*OUTPUTS, *TALK, "tick", "streaming"} else _FIRST

    def _templates(self) -> Iterator[Block]:
        """Of the approval in force. The JSON report has those of the others."""
        if self._in_force is None or self._in_force.templates is None:
            return
        templates, room = _decoded(self._in_force.templates), self._quoter.room
        openings, cut = room.first(templates.opening, "openings")
        cards = [self._card(f"For {short(one.of) if one.of else 'anyone'}", one.messages) for one in openings]
        if cards:
            yield Cards(cards, "Approved openings")
        yield from cut
        if templates.message:
            yield Cards([self._card("In any later prompt", templates.message)], "Approved messages")
        kinds = _kinds_of_blanks(templates)
        yield from (Note(meaning) for kind, meaning in BLANKS.items() if kind in kinds)

    def _card(self, title: str, messages: tuple[MessageTemplate, ...]) -> Card:
        room = self._quoter.room
        shown, cut = room.first(messages, "messages")
        quotes = [part for one in shown for part in room.quote(one.text, f"As {message_name(one.role, one.name)}")]
        return Card(title, None, [], [*quotes, *cut])


def _decoded(templates: str) -> Templates:
    return msgspec.json.decode(templates, type=Templates)


def _kinds_of_blanks(templates: Templates) -> set[str]:
    messages = [*(message for opening in templates.opening for message in opening.messages), *templates.message]
    return {blank.kind for message in messages for blank in split_template(message.text)[1]}


def _covers(row: ApprovalRow) -> Iterator[str]:
    if row.templates is None:
        return
    templates, covered = _decoded(row.templates), []
    if templates.opening:
        covered.append(count(len(templates.opening), "opening"))
    if templates.message:
        covered.append(count(len(templates.message), "later message"))
    if row.sources:
        covered.append(f"any result of {names(row.sources, 3)}")
    if templates.fields:
        covered.append(f"any value of {names(templates.fields, 50)} in a request")
    yield f"It covers {names(covered)}."
    if "outside" in _kinds_of_blanks(templates):
        yield "Some of its blanks take any text."

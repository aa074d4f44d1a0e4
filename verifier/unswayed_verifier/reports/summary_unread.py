"""Unread text over many deliberations: said once, with a count, and each passage once."""

import re
from collections import defaultdict
from collections.abc import Iterator

from unswayed_verifier.reports.contents import Contents
from unswayed_verifier.reports.document import (
    Badge,
    Block,
    Card,
    Cards,
    Command,
    Link,
    Links,
    Note,
    Part,
    Quote,
    Section,
)
from unswayed_verifier.reports.findings import cut_around, flat
from unswayed_verifier.reports.recheck import Recheck
from unswayed_verifier.reports.unread import TITLE, next_step
from unswayed_verifier.reports.wording import count, names, short
from unswayed_verifier.tables.named import WORD_WITH_A_DIGIT
from unswayed_verifier.tables.schema import FindingRow, Rows

_PASSAGES = 10
_PASSAGE, _AROUND = 600, 100  # characters
_WHY = (
    "No leak was found in this text, but it came after a peer had spoken. "
    "Only a prompt's first unread passage is shown here. A deliberation's own report has all of them."
)
_NO_PASSAGE = "There is no passage to show: it is sealed, or the prompt is unread for what it lacks or stands beside."


def unread_in(tables: Rows) -> list[FindingRow]:
    """Of the deliberations that have not failed, since no approval lifts a failure."""
    failed = {row.id for row in tables.deliberations if row.verdict == "fail"}
    return [row for row in tables.findings if row.code == "unread" and row.deliberation not in failed]


def deliberations_of(findings: list[FindingRow]) -> list[str]:
    return list(dict.fromkeys(finding.deliberation for finding in findings))


def sections(tables: Rows, again: Recheck, contents: Contents | None) -> Iterator[Section]:
    by_passage: dict[str | None, list[FindingRow]] = defaultdict(list)
    for finding in unread_in(tables):
        by_passage[finding.passage and re.sub(WORD_WITH_A_DIGIT, "0", finding.passage)].append(finding)
    if not by_passage:
        return
    commonest = sorted(by_passage.values(), key=lambda alike: -len(deliberations_of(alike)))
    blocks: list[Block] = [
        Note(_WHY),
        Cards([_card(alike, again, contents) for alike in commonest[:_PASSAGES]]),
    ]
    if len(commonest) > _PASSAGES:
        blocks.append(Note(f"Showing {_PASSAGES} of {len(commonest):,} passages. `unswayed query unread` has all."))
    yield Section(TITLE, [*blocks, *next_step(again)])


def _quoted(finding: FindingRow) -> Part:
    if finding.passage is None:
        return Note(_NO_PASSAGE)
    before, after = cut_around(finding.passage_before or "", finding.passage_after or "", _AROUND)
    passage = short(finding.passage, _PASSAGE)
    if not (before.strip() or after.strip()):
        return Quote(passage)
    return Quote(passage, around=(flat(before), "" if len(finding.passage) > _PASSAGE else flat(after)))


def _card(alike: list[FindingRow], again: Recheck, contents: Contents | None) -> Card:
    first, ids = alike[0], deliberations_of(alike)
    readers = list(dict.fromkeys(finding.participant for finding in alike if finding.participant))
    body: list[Part] = [_quoted(first)]
    if any(finding.passage != first.passage for finding in alike):
        body.append(Note("The others differ from this only in numbers, times or ids."))
    if contents:
        body.append(Links([Link(f"The report on {short(ids[0], 60)}", contents.files[ids[0]].report)]))
    else:
        body.append(Command(again.show(ids[0])))
    details = [names([short(id, 60) for id in ids], 3), *([f"for {names(readers, 5)}"] if readers else [])]
    return Card(f"In {count(len(ids), 'deliberation')}", Badge("unread", "unproven"), details, body)

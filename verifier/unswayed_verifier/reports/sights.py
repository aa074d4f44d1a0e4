"""Who saw whom, and whether they should have."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports.citing import cited
from unswayed_verifier.reports.parts import Parts, held_back
from unswayed_verifier.rules.entries import OUTPUTS, TALK

FACILITATOR = "(facilitator)"
Standing = Literal["fault", "doubt", "allowed"]


class Sight(NamedTuple):
    """`entry` is the viewer's answer, or where they were shown too much. `inherited` sights went through a third."""

    viewer: str
    source: str
    entry: int
    standing: Standing
    inherited: bool


def sights_of(account: Account, parts: Parts) -> list[Sight]:
    return [*_breaches(account), *_exposures(account, parts)]


def _breaches(account: Account) -> Iterator[Sight]:
    """Gate S1 allows some of what a participant saw, so only the output that a finding names is at fault."""
    rows = account.tables.entries
    authors = {row.entry: row.participant or FACILITATOR for row in rows if row.kind in (*OUTPUTS, *TALK)}
    for finding in account.judgement.findings:
        if finding.rule != "S1" or finding.code == "unread" or finding.participant is None:
            continue
        sources = [authors[entry] for entry in cited(finding) if entry in authors]
        if sources and sources[-1] != finding.participant:
            standing: Standing = "fault" if finding.severity == "fail" else "doubt"
            yield Sight(finding.participant, sources[-1], finding.entry, standing, inherited=False)


def _exposures(account: Account, parts: Parts) -> Iterator[Sight]:
    """Whatever an answer that should be blind had seen is a fault, unless gate G1 holds back from saying so."""
    standings: dict[int, Standing] = {row.entry: "doubt" for row in parts.unknown}
    standings |= dict.fromkeys(held_back(account), "doubt")
    for finding in account.judgement.findings:
        if (finding.rule, finding.severity, finding.code) == ("G1", "fail", "contaminated"):
            standings[finding.entry] = "fault"
    if account.judgement.protocol == "ensemble" and not account.terms.blind:
        standings |= {row.entry: "fault" for row in parts.contaminated}
    for row in account.tables.exposures:
        standing = standings.get(row.entry, "allowed")
        yield Sight(row.participant, row.source, row.entry, standing, inherited=row.how == "inherited")

"""The verified facts that `show`, `list` and the reports present."""

import logging
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from unswayed.common.progress import Progress
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.auditing.finding import find
from unswayed_verifier.auditing.unread_text import ToRead, to_read
from unswayed_verifier.core.checkpoints import AnchorReceipt
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.steps import verify_head
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_one
from unswayed_verifier.examining.judging import examine, judge_verified, lacking
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.results import Judged, Judgement, Verdict
from unswayed_verifier.rules.view import View
from unswayed_verifier.sources.opening import Where, with_evidence
from unswayed_verifier.tables import choosing, may_match
from unswayed_verifier.tables.approval_rows import has_sealed_templates
from unswayed_verifier.tables.rows import rows_of
from unswayed_verifier.tables.schema import Rows

_CHOSEN = "deliberation IN (SELECT id FROM chosen)"
_COVERAGE = f"""SELECT deliberation, count(*) FILTER (judged), count(*) FILTER (judged AND accounted)
FROM answers WHERE {_CHOSEN} GROUP BY ALL"""


class Source(Struct):
    """What was read: a ledger, bundle or export. The key was found in it, and is `trusted` if the reader gave it."""

    kind: str
    verifier_key: str
    trusted: bool
    size: int
    checkpoint: str
    lists_signers: bool = False  # the reader's trust file says who may approve or review


class Terms(Struct):
    """What `open` fixed. `blind` says that round 1 is a Silent Start."""

    blind: bool
    last_n: int | None
    edges: list[tuple[str, str]]
    window: int | None


class Account(Struct):
    """One deliberation in full, with nothing that is sealed.

    `missing` says, by entry and field, whether content that is not at hand is sealed, erased or withheld.
    `approval_entry` is that of the approval in force. `judge` is as the reader named it. `unknown_entry` is the first
    that only a later release can read. `verdict_as_bundle` is what a bundle of it shows, which lacks what is sealed
    and does not show that nothing follows.
    """

    source: Source
    judgement: Judgement
    anchor_receipts: list[AnchorReceipt]
    terms: Terms
    missing: dict[int, dict[str, str]]
    tables: Rows
    to_read: ToRead
    approval_entry: int | None
    judge: Judged | None
    cancelled: bool
    unknown_entry: int | None
    verdict_as_bundle: Verdict


class Coverage(Struct, frozen=True):
    """How many answers a verdict rests on, and how many of those are accounted."""

    judged: int = 0
    accounted: int = 0


class Overview(Struct):
    """The deliberations that a filter kept, with their rows in some of the tables, and the coverage of each by id.

    `may_match` has the ids of those whose labels or subject the filter could not read.
    """

    source: Source
    left_out: int
    tables: Rows
    coverage: dict[str, Coverage]
    judge: Judged | None
    may_match: list[str] = []


def coverage_of(judgement: Judgement) -> Coverage:
    judged = [answer for answer in judgement.answers if answer.judged]
    return Coverage(len(judged), sum(answer.accounted for answer in judged))


def source_of(log: VerifiedLog) -> Source:
    checkpoint, trusted = log.checkpoint, bool(log.trust.ledger_keys)
    lists = log.trust.approvers is not None or log.trust.reviewers is not None
    return Source(log.evidence.kind, str(log.keys.current), trusted, checkpoint.size, checkpoint.data.decode(), lists)


def _terms(view: View) -> Terms:
    chain, opening = view.chain, view.chain.opening.statement
    edges = [(chain.names[source], chain.names[viewer]) for source, viewer in chain.edges]
    return Terms(chain.blind, opening.last_n, edges, opening.window)


def _missing(view: View) -> dict[int, dict[str, str]]:
    sealed = view.secrets.fields
    missing: dict[int, dict[str, str]] = {}
    for record in view.records:
        for field in record.statement.content:
            place = (record.number, field)
            if place in sealed or record.lacks(field):
                why = "erased" if place in view.chain.erased else "sealed" if place in sealed else "withheld"
                missing.setdefault(record.index, {})[field] = why
    for approval in view.all("approval"):
        if has_sealed_templates(view, approval):
            missing.setdefault(approval.index, {})["templates"] = "sealed"
    return missing


def _approval_entry(case: Case) -> int | None:
    approval = case.proof.approval
    return approval.record.index if approval and approval.record else None


def _verdict_as_bundle(verified: VerifiedDeliberation, case: Case, judge: Judged | None) -> Verdict:
    if sealed := case.view.secrets.fields:
        bundled = judge_verified(lacking(verified, sealed), excerpt=True, judged=judge, signers=case.view.signers)
        return bundled.judgement.verdict
    verdict = case.judgement.verdict
    return verdict if verified.chain.closed or verdict == "fail" else "unproven"


def account_of(log: VerifiedLog, verified: VerifiedDeliberation, judge: Judged | None) -> Account:
    return account_of_case(examine(log, verified, judge), log, verified, judge)


def account_of_case(case: Case, log: VerifiedLog, verified: VerifiedDeliberation, judge: Judged | None) -> Account:
    last = verified.records[-1].index
    later = [record for record in log.own if record.kind == "anchor" and record.index > last]
    covering = [receipt for receipt in map(log.verify_receipt, later[:1]) if receipt.size > last]
    return msgspec.structs.replace(
        bare_account(case, source_of(log), judge),
        anchor_receipts=[*verified.anchor_receipts, *covering],
        verdict_as_bundle=_verdict_as_bundle(verified, case, judge),
    )


def bare_account(case: Case, source: Source, judge: Judged | None) -> Account:
    """Without what only a log can tell. That is all there is to say of a transcript."""
    return Account(
        source=source,
        judgement=case.judgement,
        anchor_receipts=[],
        terms=_terms(case.view),
        missing=_missing(case.view),
        tables=rows_of(case),
        to_read=to_read(case),
        approval_entry=_approval_entry(case),
        judge=judge,
        cancelled=case.view.chain.cancelled,
        unknown_entry=case.view.chain.unknown,
        verdict_as_bundle=case.judgement.verdict,
    )


def account(
    id: str,
    where: Where = None,
    *,
    trust: Trust | None = None,
    judge: Judged | None = None,
    progress: Progress | None = None,
) -> Account:
    def work(evidence: Evidence) -> Account:
        log, wanted = find(evidence, id, trust, progress)
        return account_of(log, verify_one(log, wanted), judge)

    return with_evidence(where, work)


def overview(
    where: Where = None,
    *,
    tables: tuple[str, ...] = (),
    only: Filter | None = None,
    trust: Trust | None = None,
    judge: Judged | None = None,
    progress: Progress | None = None,
) -> Overview:
    """`deliberations` is always filled; `tables` names the others to fill."""
    from unswayed_verifier.tables.sql import connect, rows_by_name

    only = only or Filter()

    def work(evidence: Evidence) -> Overview:
        with connect(evidence, progress, ("deliberations", "answers", *tables), judge, trust) as connection:
            connection.execute(f"CREATE TEMP TABLE chosen AS FROM deliberations WHERE {choosing.kept(only)}")
            kept = rows_by_name(connection, "FROM chosen ORDER BY entry")
            rows = {name: rows_by_name(connection, f"FROM {name} WHERE {_CHOSEN} ORDER BY entry") for name in tables}
            counted = {id: Coverage(*counts) for id, *counts in connection.execute(_COVERAGE).fetchall()}
            undecided = may_match.ids_of(connection, only)
            [(total,)] = connection.execute("SELECT count(*) FROM deliberations").fetchall()
        _warn_of_unmet(only, kept, undecided)
        for row in (*kept, *(row for table in rows.values() for row in table)):
            row.update({name: value.replace(tzinfo=UTC) for name, value in row.items() if isinstance(value, datetime)})
        return Overview(
            source=source_of(verify_head(evidence, trust or Trust())),
            left_out=total - len(kept) - len(undecided),
            tables=msgspec.convert({"deliberations": kept, **rows}, Rows),
            coverage={row["id"]: counted.get(row["id"], Coverage()) for row in kept},
            judge=judge,
            may_match=undecided,
        )

    return with_evidence(where, work)


def _warn_of_unmet(only: Filter, kept: list[dict[str, Any]], undecided: list[str]) -> None:
    """Or a mistyped subject would go unnoticed beside the others, and a hold would not cover it."""
    subjects = {choosing.subject_gist(row["subject"]) for row in kept if only.subjects}
    ids = {*(row["id"] for row in kept), *undecided}
    unmet = [f"the subject {one!r}" for one in only.subjects if choosing.subject_gist(one) not in subjects]
    unmet += [f"the id {one!r}" for one in only.ids if one not in ids]
    for what in unmet:
        logging.getLogger("unswayed").warning("the filter keeps no deliberation with %s. Check its spelling.", what)

"""From a judged deliberation to its rows. Pure. Nothing that is sealed gets past here."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from unswayed.common.times import from_micros
from unswayed.drafting.retention import standing_holds
from unswayed.format.content import Content
from unswayed.format.record import Record
from unswayed.voices.completion import parse_completion
from unswayed_verifier.privacy.labels import labels_of
from unswayed_verifier.rules.gates.independence import why_unread
from unswayed_verifier.rules.gates.voices import Stream
from unswayed_verifier.rules.judge import Case, source_name
from unswayed_verifier.rules.results import Finding
from unswayed_verifier.rules.sign_off import decision_of, sign_off, why_a_comment
from unswayed_verifier.rules.standing import Assessed
from unswayed_verifier.rules.view import View
from unswayed_verifier.tables import schema
from unswayed_verifier.tables.approval_rows import approval_row
from unswayed_verifier.tables.prompt_rows import prompt_rows
from unswayed_verifier.tables.schema import Rows
from unswayed_verifier.tables.stream_rows import add_stream, candidate_rows
from unswayed_verifier.tables.timing import timed


def _time(record: Record | None) -> datetime | None:
    return None if record is None else from_micros(record.when)


def _entry(record: Record, participant: str | None) -> schema.EntryRow:
    statement = record.statement
    return schema.EntryRow(
        statement.id, *timed(record)[1:], record.number, record.kind, participant, statement.author, record.hash
    )


def own_rows(records: Iterable[Record]) -> Rows:
    """For the statements about the ledger itself."""
    return Rows(entries=[_entry(record, None) for record in records])


def tick_rows(ticks: Iterable[Record], first: int, voices: Sequence[str]) -> Rows:
    """The rows of later ticks of a stream that need no judgement. `first` is the first one's number in the stream."""
    rows = Rows()
    for number, tick in enumerate(ticks, first):
        rows.entries.append(_entry(tick, None))
        if tick.content.completion is not None:
            rows.candidates += candidate_rows(tick, number, parse_completion(tick.content.completion, voices))
    return rows


def rows_of(case: Case, version: int = schema.VERSION) -> Rows:
    """`version` is that of the tables which the rows are to be compared with. Version 1 cut a candidate at any
    `selected:` line.
    """
    view, judgement = case.view, case.judgement
    id, opened = view.chain.id, view.chain.opening.index
    hidden: dict[int, set[str]] = {}
    for number, field in view.secrets.fields:
        hidden.setdefault(number, set()).add(field)
    shown = [record.without(hidden[record.number]) if record.number in hidden else record for record in view.records]
    rows = Rows(
        deliberations=[_deliberation(case, shown)],
        gates=[schema.GateRow(id, opened, gate, verdict) for gate, verdict in judgement.gates.items()],
        findings=[_finding(id, found) for found in judgement.findings],
        entries=[_entry(record, view.participant(record)) for record in shown],
        prompts=prompt_rows(view, shown),
        hindsights=_hindsights(view),
    )
    for record in shown:
        _add_record(rows, view, record, shown)
    if case.stream is None:
        _add_panel(rows, case, shown)
    elif version == 1:
        previous = case.stream.previous and Stream(case.stream.previous.view, quoting=False)
        add_stream(rows, Stream(view, previous, quoting=False))
    else:
        add_stream(rows, case.stream)
    return rows


def _finding(id: str, found: Finding) -> schema.FindingRow:
    excerpt = found.excerpt
    quoted = (excerpt.passage, excerpt.before, excerpt.after) if excerpt else (None, None, None)
    return schema.FindingRow(
        id, found.entry, found.rule, found.severity, found.code, found.participant, found.message, *quoted
    )


def _deliberation(case: Case, shown: list[Record]) -> schema.DeliberationRow:
    view, chain = case.view, case.view.chain
    opening, source = chain.opening, chain.opening.content.imported
    stances, close = opening.content.stances, view.first("close")
    labels, signed_off = labels_of(view.records), sign_off(view, case.judgement.findings)
    return schema.DeliberationRow(
        id=chain.id,
        entry=opening.index,
        protocol=chain.protocol,
        question=opening.content.question,
        labels=dict(labels.known),
        opened=from_micros(opening.when),
        closed=_time(close),
        logged=from_micros(opening.entry.time),
        capture=case.judgement.capture,
        verdict=case.judgement.verdict,
        locked=_time(view.first("lock")),
        reveal_order=opening.statement.order if chain.blind else None,
        continues=opening.statement.continues,
        source_format=source.format if source else None,
        source_file=source.file if source else None,
        source_sha256=source.sha256 if source else None,
        erased=bool(chain.erased),
        entries=len(view.records),
        head=chain.head,
        stances=[stances] if isinstance(stances, str) else stances,
        truth=opening.content.truth,
        cancelled=shown[close.number].content.cancelled if close else None,
        rules=case.judgement.rules,
        labels_missing=labels.missing,
        repeats=case.earlier.view.chain.id if case.earlier and case.earlier.same else None,
        approved_by=case.judgement.approved_by,
        signed_off=decision_of(signed_off) if signed_off else None,
        subject=opening.content.subject,
        subject_missing=opening.lacks("subject"),
        outcome=_outcome(view, shown),
        keep_until=None if opening.statement.keep_until is None else from_micros(opening.statement.keep_until),
    )


def _hindsights(view: View) -> list[schema.HindsightRow]:
    latest = {record.statement.tick: record for record in view.all("hindsight")}
    rows = []
    for record in view.all("hindsight"):
        tick = record.statement.tick
        right = None if tick is None else [view.chain.names[seat] for seat in record.statement.of or ()]
        rows.append(schema.HindsightRow(*timed(record), record.content.truth, tick, right, latest[tick] is record))
    return rows


def _outcome(view: View, shown: list[Record]) -> str | None:
    """Where the last one is erased or sealed, an earlier one does not take its place."""
    deciding = [one for one in (*view.all("synthesis"), *view.all("close")) if "outcome" in one.statement.content]
    return shown[deciding[-1].number].content.outcome if deciding else None


def _add_record(rows: Rows, view: View, record: Record, shown: list[Record]) -> None:
    """The tables whose rows are entries, more or less as they were recorded."""
    kind, content, who = record.kind, record.content, view.participant(record)
    reasoning = (content.details or {}).get("reasoning")  # where format 1 kept a step
    if kind in ("answer", "attempt") and who is not None and isinstance(reasoning, str):
        rows.steps.append(schema.StepRow(*timed(record), who, "reasoning", reasoning, content.model, None))
    if kind == "step":
        step = schema.StepRow(*timed(record), who or "", content.kind, content.text, content.model, content.tool)
        rows.steps.append(step)
    elif kind == "approval":
        rows.approvals.append(approval_row(view, record))
    elif kind == "divergence":
        first = view.first("synthesis")
        addresses = (shown[first.number].content if first else Content()).addresses or {}
        between = [view.chain.names[seat] for seat in record.statement.of or ()]
        rows.divergences.append(
            schema.DivergenceRow(*timed(record), content.key, between, content.text, addresses.get(content.key or ""))
        )
    elif kind == "synthesis":
        rows.syntheses.append(
            schema.SynthesisRow(*timed(record), who, content.text, content.outcome, content.addresses or {})
        )
    elif kind == "review":
        why_not = why_a_comment(view.chain, record, view.signers.reviewers)
        said = (content.by, content.decision, content.reason)
        rows.reviews.append(schema.ReviewRow(*timed(record), *said, why_not is None, why_not))
    elif kind == "attempt":
        rows.attempts.append(schema.AttemptRow(*timed(record), who, content.reason, content.text))
    elif kind == "absent":
        rows.absences.append(schema.AbsenceRow(*timed(record), who or "", content.reason))
    elif kind in ("remark", "notice") or (kind == "answer" and view.chain.is_moderator(record.seat)):
        rows.remarks.append(schema.RemarkRow(*timed(record), kind, who, content.text))
    elif kind == "erasure":
        fields = len(content.erased or ())
        rows.erasures.append(schema.ErasureRow(*timed(record), who, content.reason, fields, content.override))
    elif kind in ("hold", "release"):
        later = [release for release in view.all("release") if release.number > record.number]
        stands = bool(standing_holds([record, *later]))
        rows.holds.append(schema.HoldRow(*timed(record), kind, content.by, content.reason, stands))


def _doubt(view: View, one: Assessed) -> str | None:
    told = one.doubt or (why_unread(view, one) if one.unread else None)
    return told and f"{told.what}. {told.remedy}"


def _add_panel(rows: Rows, case: Case, shown: list[Record]) -> None:
    view, chain = case.view, case.view.chain
    joined = {join.seat: join.index for join in view.all("join") if join.content.roster}
    for place, seat in enumerate(chain.seats):
        entry, name, key = joined.get(place, chain.opening.index), chain.names[place], chain.keys.get(place)
        rows.participants.append(schema.ParticipantRow(chain.id, entry, name, seat.kind, seat.role, seat.status, key))
    reveals = {chain.answered[reveal.seat]: reveal for reveal in reversed(view.all("reveal"))}
    is_beyond_us = any(found.code in ("unknown-entry", "too-large") for found in case.judgement.findings)
    for one, status in zip(case.assessed, case.judgement.answers, strict=True):
        answer = shown[one.answer.number]
        content, reveal = answer.content, reveals.get(answer.number)
        rows.answers.append(
            schema.AnswerRow(
                *timed(answer),
                participant=status.by,
                model=content.model,
                round=status.round,
                status=status.status,
                basis=status.basis,
                stance=content.stance,
                confidence=content.confidence,
                text=content.text,
                saw=status.saw,
                doubt=_doubt(view, one),
                sealed=answer.number in view.sealed,
                reveal_entry=reveal.index if reveal else None,
                revealed=_time(reveal),
                accounted=status.accounted,
                new_words=status.new_words,
                judged=status.judged,
                unread=bool(one.unread) and one.doubt is None and not is_beyond_us,
            )
        )
        rows.exposures += [
            schema.ExposureRow(
                chain.id,
                answer.index,
                status.by,
                status.round,
                source_name(view, seen.source),
                seen.how,
                seen.told.what,
                seen.entry,
            )
            for seen in one.exposures
        ]

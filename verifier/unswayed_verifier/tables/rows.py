"""From a judged deliberation to its rows. Pure. Nothing that is sealed gets past here."""

import bisect
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from unswayed.common.times import from_micros
from unswayed.format.content import Content
from unswayed.format.names import fold_voice
from unswayed.format.record import Record
from unswayed.format.sealing import sealed
from unswayed_verifier.auditing.examining import Examined
from unswayed_verifier.rules.judge import Case, source_name
from unswayed_verifier.rules.view import View
from unswayed_verifier.rules.voices import Stream
from unswayed_verifier.tables import schema
from unswayed_verifier.tables.schema import Rows


def _timed(record: Record) -> tuple[str, int, datetime, datetime]:
    logged = from_micros(record.entry.time)
    time = logged if record.statement.at is None else from_micros(record.statement.at)
    return record.statement.id or "", record.index, time, logged


def _time(record: Record | None) -> datetime | None:
    return None if record is None else from_micros(record.when)


def _entry(record: Record, participant: str | None) -> schema.EntryRow:
    statement = record.statement
    return schema.EntryRow(
        statement.id, *_timed(record)[1:], record.number, record.kind, participant, statement.author, record.hash
    )


def own_rows(records: Iterable[Record]) -> Rows:
    """For the statements about the ledger itself."""
    return Rows(entries=[_entry(record, None) for record in records])


def examined_rows(examined: Examined) -> Rows:
    return rows_of(examined.case)


def rows_of(case: Case) -> Rows:
    view, judgement = case.view, case.judgement
    id, opened = view.chain.id, view.chain.opening.index
    hidden: dict[int, set[str]] = {}
    for number, field in view.secrets.fields:
        hidden.setdefault(number, set()).add(field)
    shown = [record.without(hidden[record.number]) if record.number in hidden else record for record in view.records]
    rows = Rows(
        deliberations=[_deliberation(case)],
        gates=[schema.GateRow(id, opened, gate, verdict) for gate, verdict in judgement.gates.items()],
        findings=[
            schema.FindingRow(id, found.entry, found.rule, found.severity, found.code, found.participant, found.message)
            for found in judgement.findings
        ],
        entries=[_entry(record, view.participant(record)) for record in shown],
    )
    for record in shown:
        _add_record(rows, view, record, shown)
    if case.stream is None:
        _add_panel(rows, case, shown)
    else:
        _add_stream(rows, case.stream)
    return rows


def _deliberation(case: Case) -> schema.DeliberationRow:
    view, chain = case.view, case.view.chain
    opening, source = chain.opening, chain.opening.content.imported
    stances, close = opening.content.stances, view.first("close")
    return schema.DeliberationRow(
        id=chain.id,
        entry=opening.index,
        protocol=chain.protocol,
        question=opening.content.question,
        labels=opening.content.labels or {},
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
        cancelled=close.content.cancelled if close else None,
        rules=case.judgement.rules,
    )


def _add_record(rows: Rows, view: View, record: Record, shown: list[Record]) -> None:
    """The tables whose rows are entries, more or less as they were recorded."""
    kind, content, who = record.kind, record.content, view.participant(record)
    reasoning = (content.details or {}).get("reasoning")  # where format 1 kept a step
    if kind in ("answer", "attempt") and who is not None and isinstance(reasoning, str):
        rows.steps.append(schema.StepRow(*_timed(record), who, "reasoning", reasoning, content.model))
    if kind == "step":
        text = None if sealed(view.chain, record) else content.text
        rows.steps.append(schema.StepRow(*_timed(record), who or "", content.kind, text, content.model))
    elif kind == "divergence":
        first = view.first("synthesis")
        addresses = (shown[first.number].content if first else Content()).addresses or {}
        between = [view.chain.names[seat] for seat in record.statement.of or ()]
        rows.divergences.append(
            schema.DivergenceRow(*_timed(record), content.key, between, content.text, addresses.get(content.key or ""))
        )
    elif kind == "synthesis":
        rows.syntheses.append(
            schema.SynthesisRow(*_timed(record), who, content.text, content.outcome, content.addresses or {})
        )
    elif kind == "review":
        rows.reviews.append(schema.ReviewRow(*_timed(record), content.by, content.decision, content.reason))
    elif kind == "attempt":
        rows.attempts.append(schema.AttemptRow(*_timed(record), who, content.reason, content.text))
    elif kind == "absent":
        rows.absences.append(schema.AbsenceRow(*_timed(record), who or "", content.reason))
    elif kind in ("remark", "notice") or (kind == "answer" and view.chain.is_moderator(record.seat)):
        rows.remarks.append(schema.RemarkRow(*_timed(record), kind, who, content.text))
    elif kind == "erasure":
        rows.erasures.append(schema.ErasureRow(*_timed(record), who, content.reason, len(content.erased or ())))


def _add_panel(rows: Rows, case: Case, shown: list[Record]) -> None:
    view, chain = case.view, case.view.chain
    joined = {join.seat: join.index for join in view.all("join") if join.content.roster}
    for place, seat in enumerate(chain.seats):
        entry, name, key = joined.get(place, chain.opening.index), chain.names[place], chain.keys.get(place)
        rows.participants.append(schema.ParticipantRow(chain.id, entry, name, seat.kind, seat.role, seat.status, key))
    reveals = {chain.answered[reveal.seat]: reveal for reveal in reversed(view.all("reveal"))}
    for one, status in zip(case.assessed, case.judgement.answers, strict=True):
        answer = shown[one.answer.number]
        content, reveal = answer.content, reveals.get(answer.number)
        rows.answers.append(
            schema.AnswerRow(
                *_timed(answer),
                participant=status.by,
                model=content.model,
                round=status.round,
                status=status.status,
                basis=status.basis,
                stance=content.stance,
                confidence=content.confidence,
                text=content.text,
                saw=status.saw,
                doubt=one.doubt.evidence if one.doubt else None,
                sealed=answer.number in view.sealed,
                reveal_entry=reveal.index if reveal else None,
                revealed=_time(reveal),
                accounted=status.accounted,
                new_words=status.new_words,
                judged=status.judged,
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
                seen.evidence,
                seen.entry,
            )
            for seen in one.exposures
        ]


def _add_stream(rows: Rows, stream: Stream) -> None:
    chain, standing = stream.view.chain, stream.standing
    wins: dict[str, list[int]] = {voice: [] for voice in chain.names}
    spoke: Counter[str] = Counter()
    first: Counter[tuple[str, bool]] = Counter()
    for number, tick in enumerate(stream.ticks, 1):
        if (completion := tick.completion) is None:
            continue
        timed, reason, model = _timed(tick.record), completion.reason or None, tick.record.content.model
        for position, (voice, text) in enumerate(completion.candidates.items(), 1):
            won = voice == completion.selected
            rows.candidates.append(schema.CandidateRow(*timed, number, position, voice, won, text, reason, model))
            spoke[voice] += 1
            first[voice, won] += position == 1
            if won:
                wins[voice].append(number)
    recent = [*(stream.previous.ticks if stream.previous else ()), *stream.ticks][-standing.window :]
    lately = Counter(fold_voice(tick.completion.selected or "") for tick in recent if tick.completion)
    for voice, ticks in wins.items():
        rows.voices.append(
            schema.VoiceRow(
                chain.id,
                chain.opening.index,
                voice,
                active=voice in standing.active,
                ticks=spoke[voice],
                wins=len(ticks),
                window_win_rate=lately[fold_voice(voice)] / lately.total() if lately else None,
                last_win=ticks[-1] if ticks else None,
                listed_first=first[voice, True] + first[voice, False],
                wins_listed_first=first[voice, True],
                eligible=standing.eligible(voice),
            )
        )
    for decision in stream.decisions:
        record, voice = decision.record, chain.names[decision.record.seat]
        rows.retirements.append(
            schema.RetirementRow(
                *_timed(record),
                voice=voice,
                decision=record.statement.decision or "",
                reason=record.content.reason,
                tick=decision.ticks,
                wins=bisect.bisect_right(wins[voice], decision.ticks),
                winless=decision.winless,
                window_size=standing.window,
                eligible=decision.eligible,
            )
        )

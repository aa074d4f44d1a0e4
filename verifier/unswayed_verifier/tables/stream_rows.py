"""The rows of a stream of voices. Pure."""

import bisect
from collections import Counter, defaultdict

from unswayed.format.names import fold_voice
from unswayed.format.record import Record
from unswayed.voices.completion import Completion
from unswayed_verifier.rules.gates.voices import Decision, Stream
from unswayed_verifier.tables.schema import CandidateRow, RetirementRow, Rows, VoiceRow
from unswayed_verifier.tables.timing import timed


def candidate_rows(record: Record, tick: int, completion: Completion) -> list[CandidateRow]:
    when, reason, model = timed(record), completion.reason or None, record.content.model
    return [
        CandidateRow(*when, tick, position, voice, voice == completion.selected, text, reason, model)
        for position, (voice, text) in enumerate(completion.candidates.items(), 1)
    ]


def add_stream(rows: Rows, stream: Stream) -> None:
    for tick in stream.ticks:
        if tick.completion is not None:
            rows.candidates += candidate_rows(tick.record, tick.number, tick.completion)
    spoken: dict[str, list[CandidateRow]] = defaultdict(list)
    for candidate in rows.candidates:
        spoken[candidate.voice].append(candidate)
    names = stream.view.chain.names
    won = {voice: [candidate.tick for candidate in spoken[voice] if candidate.selected] for voice in names}
    recent_winners = _recent_winners(stream)
    rows.voices += [_voice(stream, voice, spoken[voice], won[voice], recent_winners) for voice in names]
    rows.retirements += [_retirement(stream, one, won[names[one.record.seat]]) for one in stream.decisions]


def _recent_winners(stream: Stream) -> Counter[str]:
    """By folded name, over the window. It may reach back into the stream before."""
    ticks = [*(stream.previous.ticks if stream.previous else ()), *stream.ticks][-stream.standing.window :]
    return Counter(fold_voice(tick.completion.selected or "") for tick in ticks if tick.completion)


def _voice(stream: Stream, voice: str, spoken: list[CandidateRow], won: list[int], recent: Counter[str]) -> VoiceRow:
    listed_first = [candidate for candidate in spoken if candidate.position == 1]
    return VoiceRow(
        deliberation=stream.view.chain.id,
        entry=stream.view.chain.opening.index,
        voice=voice,
        active=voice in stream.standing.active,
        ticks=len(spoken),
        wins=len(won),
        window_win_rate=recent[fold_voice(voice)] / recent.total() if recent else None,
        last_win=won[-1] if won else None,
        listed_first=len(listed_first),
        wins_listed_first=sum(candidate.selected for candidate in listed_first),
        eligible=stream.standing.eligible(voice),
    )


def _retirement(stream: Stream, decision: Decision, won: list[int]) -> RetirementRow:
    record = decision.record
    return RetirementRow(
        *timed(record),
        voice=stream.view.chain.names[record.seat],
        decision=record.statement.decision or "",
        reason=record.content.reason,
        tick=decision.ticks,
        wins=bisect.bisect_right(won, decision.ticks),
        winless=decision.winless,
        window_size=stream.standing.window,
        eligible=decision.eligible,
    )

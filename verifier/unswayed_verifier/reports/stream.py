"""The report on a stream of parallel voices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from unswayed_verifier.reports.document import Badge, Block, Card, Cards, Note, Section, Table
from unswayed_verifier.reports.figures import wins_over_time
from unswayed_verifier.reports.quoting import Quoter, stamp
from unswayed_verifier.reports.wording import MISSING, count, percent, short
from unswayed_verifier.tables.schema import CandidateRow, EntryRow, RetirementRow, VoiceRow


def sections(quoter: Quoter) -> Iterator[Section]:
    tables, room = quoter.account.tables, quoter.room
    ticks = [row for row in tables.entries if row.kind == "tick"]
    if ticks:
        yield Section("WINS OVER TIME", [wins_over_time(tables, len(ticks))])
    voices, cut = room.first(tables.voices, "voices")
    columns = ["Voice", "Wins", "In window", "Last win", "Standing"]
    window = count(quoter.account.terms.window or 0, "tick")
    note = Note(f"A voice that was active for the last {window} and won none is eligible for retirement.")
    yield Section("VOICES", [Table(columns, [_voice(row) for row in voices]), *cut, note])
    retirements, cut = room.first(tables.retirements, "decisions")
    cards = [_retirement(quoter, row) for row in retirements]
    yield Section("RETIREMENTS", [Cards(cards) if cards else Note("None was recorded."), *cut])
    yield Section("WINNERS AND LOSERS", list(_ticks(quoter, ticks)))


def _voice(row: VoiceRow) -> list[str]:
    return [
        short(row.voice),
        f"{row.wins:,} of {row.ticks:,}",
        "-" if row.window_win_rate is None else percent(row.window_win_rate),
        "none" if row.last_win is None else f"tick {row.last_win:,}",
        "retired" if not row.active else "eligible" if row.eligible else "active",
    ]


def _retirement(quoter: Quoter, row: RetirementRow) -> Card:
    record = (
        f"By then it had {count(row.wins, 'win')} in this stream, and {count(row.winless, 'tick')} in a row without "
        f"one. The window is {row.window_size:,}, so it was {'' if row.eligible else 'not shown to be '}eligible."
    )
    body = [*quoter.quote(row.entry, "reason", row.reason, "Reason"), Note(record)]
    badge = Badge("retired" if row.decision == "retire" else "kept")
    return Card(short(row.voice), badge, [f"after tick {row.tick:,}", *stamp(row)], body)


def _ticks(quoter: Quoter, ticks: Sequence[EntryRow]) -> Iterator[Block]:
    skipped = max(len(ticks) - quoter.room.ticks, 0)
    if not ticks:
        yield Note("No tick was recorded.")
    if skipped:
        yield Note(f"Showing the last {len(ticks) - skipped:,} of {len(ticks):,} ticks. The JSON report has all.")
    candidates: dict[int, list[CandidateRow]] = defaultdict(list)
    for candidate in quoter.account.tables.candidates:
        if candidate.tick > skipped:
            candidates[candidate.tick].append(candidate)
    for number, tick in enumerate(ticks[skipped:], skipped + 1):
        title = f"Tick {number:,} (entry {tick.entry})"
        ranked, cut = quoter.room.first(sorted(candidates[number], key=lambda row: not row.selected), "candidates")
        if ranked:
            yield Cards([_candidate(quoter, row, ranked[0].selected) for row in ranked], title, abreast=True)
            yield from cut
        elif why := quoter.why_missing(tick.entry, "completion"):
            yield Note(f"{title} is {MISSING[why]}.")
        else:
            yield Note(f"{title} has no candidate that can be read.")


def _candidate(quoter: Quoter, row: CandidateRow, decided: bool) -> Card:
    body = quoter.room.quote(row.text)
    if row.selected and row.reason:
        body += quoter.room.quote(row.reason, "Why it was selected")
    badge = Badge("winner", "pass") if row.selected else Badge("loser" if decided else "none selected")
    return Card(short(row.voice), badge, [], body)

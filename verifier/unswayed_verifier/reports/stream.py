"""The report on a stream of parallel voices."""

import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence

from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports.citing import Ticks
from unswayed_verifier.reports.document import Badge, Block, Card, Cards, Link, Links, Note, Part, Section, Table
from unswayed_verifier.reports.figures import wins_over_time
from unswayed_verifier.reports.findings import Point, tick_anchor
from unswayed_verifier.reports.quoting import Quoter
from unswayed_verifier.reports.wording import MISSING, count, percent, short
from unswayed_verifier.tables.schema import CandidateRow, RetirementRow, VoiceRow


def unreadable_ticks(account: Account) -> list[int]:
    """The numbers of the ticks whose winners cannot be told, since their text or a voice's name is not at hand."""
    ticks = Ticks(account)
    lost = (found for found in account.judgement.findings if (found.rule, found.code) == ("V1", "missing-text"))
    return sorted({number for found in lost if (number := ticks.of(found.entry))})


def ticks_to_show(quoter: Quoter, ticks: Ticks, points: Sequence[Point]) -> set[int]:
    """The latest, and those that retirements and findings name. The findings that are told in full come first."""
    room, total = quoter.room, len(ticks.entries)
    named = [row.tick for row in quoter.account.tables.retirements[: room.items] if row.tick]
    named += [number for point in points[: room.items] for number in ticks.named_by(point.first)]
    alike = (found for point in points if point.first.code != "missing-text" for found in point.findings[1:])
    further = dict.fromkeys(number for found in alike for number in ticks.named_by(found))
    return {*named, *list(further)[: room.items], *range(max(total - room.ticks, 0) + 1, total + 1)}


def sections(quoter: Quoter, ticks: Ticks, shown: set[int]) -> Iterator[Section]:
    tables, total, unreadable = quoter.account.tables, len(ticks.entries), unreadable_ticks(quoter.account)
    if total > len(unreadable):
        yield Section("WINS OVER TIME", [wins_over_time(tables, total, len(unreadable))])
    yield Section("VOICES", list(_voices(quoter, total, len(unreadable))))
    retirements, cut = quoter.room.first(tables.retirements, "decisions")
    cards = [_retirement(quoter, row, bisect.bisect_right(unreadable, row.tick)) for row in retirements]
    yield Section("RETIREMENTS", [Cards(cards) if cards else quoter.none(), *cut])
    yield Section("WINNERS AND LOSERS", list(_ticks(quoter, ticks, shown)))


def _voices(quoter: Quoter, ticks: int, unreadable: int) -> Iterator[Block]:
    voices, cut = quoter.room.first(quoter.account.tables.voices, "voices")
    window = quoter.account.terms.window or 1
    latest = "latest tick" if window == 1 else f"latest {window:,} ticks"
    columns = ["Voice", "Wins", "Recent wins", "Last win", "Standing"]
    yield Table(columns, [_voice(row, ticks, unreadable) for row in voices])
    yield from cut
    if unreadable:
        yield Note(f"{unreadable:,} of {count(ticks, 'tick')} cannot be read, so who won there is unknown.")
    yield Note(
        f"Wins are out of the ticks in which a voice spoke. Recent wins are its share of the {latest}, or of as many "
        "as can be read. A voice that was active for that long and won nothing is eligible for retirement."
    )


def _voice(row: VoiceRow, ticks: int, unreadable: int) -> list[str]:
    wins = f"{row.wins:,} of {row.ticks:,}"
    last_win = "none" if row.last_win is None else f"tick {row.last_win:,}"
    if unreadable:
        wins = "unknown" if unreadable == ticks else f"{wins} that can be read"
        last_win = "unknown" if row.last_win is None else f"{last_win} or later"
    recent = ("unknown" if unreadable else "-") if row.window_win_rate is None else percent(row.window_win_rate)
    standing = "retired" if not row.active else "eligible" if row.eligible else "active"
    return [short(row.voice), wins, recent, last_win, standing]


def _retirement(quoter: Quoter, row: RetirementRow, unreadable: int) -> Card:
    """`unreadable` counts the ticks before it that cannot be read."""
    if unreadable:
        record = f"Its record by then is unknown, since {count(unreadable, 'tick')} before this cannot be read."
    else:
        winless = count(row.winless, "tick")
        record = f"By then it had {count(row.wins, 'win')} in this stream, and {winless} in a row without one."
    eligible = "eligible" if row.eligible else "not shown to be eligible"
    rule = f"Retirement takes {count(row.window_size, 'tick')} in a row without a win, so it was {eligible}."
    body: list[Part] = [*quoter.quote(row.entry, "reason", row.reason, "Reason"), Note(f"{record} {rule}")]
    if row.tick:
        body.append(Links([Link(f"Tick {row.tick:,}", f"#{tick_anchor(row.tick)}")]))
    badge = Badge("retired" if row.decision == "retire" else "kept")
    place = f"after tick {row.tick:,}" if row.tick else "before the first tick"
    return Card(short(row.voice), badge, [place, *quoter.stamp(row)], body)


def _ticks(quoter: Quoter, ticks: Ticks, shown: set[int]) -> Iterator[Block]:
    total, latest = len(ticks.entries), quoter.room.ticks
    if not total:
        yield quoter.none("No tick was recorded.")
    if len(shown) < total:
        earlier = count(len(shown) - latest, "earlier one")
        named = f", and {earlier} that findings or retirements name" if len(shown) > latest else ""
        yield Note(f"Showing the last {latest:,} of {total:,} ticks{named}. The JSON report has all.")
    candidates: dict[int, list[CandidateRow]] = defaultdict(list)
    for candidate in quoter.account.tables.candidates:
        if candidate.tick in shown:
            candidates[candidate.tick].append(candidate)
    for number in sorted(shown):
        entry = ticks.entries[number - 1]
        yield from tick(quoter, entry, candidates[number], f"Tick {number:,} (entry {entry})", tick_anchor(number))


def tick(quoter: Quoter, entry: int, candidates: list[CandidateRow], title: str, anchor: str) -> Iterator[Block]:
    """Its winner, with the losers beside it."""
    ranked, cut = quoter.room.first(sorted(candidates, key=lambda row: not row.selected), "candidates")
    cards = [_candidate(quoter, row, ranked[0].selected) for row in ranked]
    yield Cards(cards, title, abreast=True, anchor=anchor)
    yield from cut
    if not cards:
        why = quoter.why_missing(entry, "completion")
        yield Note(f"It is {MISSING[why]}." if why else "It has no candidate that can be read.")


def _candidate(quoter: Quoter, row: CandidateRow, decided: bool) -> Card:
    body = quoter.room.quote(row.text)
    if row.selected and row.reason:
        body += quoter.room.quote(row.reason, "Why it was selected")
    badge = Badge("winner", "pass") if row.selected else Badge("loser" if decided else "none selected")
    return Card(short(row.voice), badge, [], body)

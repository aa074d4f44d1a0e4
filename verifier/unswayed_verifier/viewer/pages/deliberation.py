"""One deliberation: its report, with the calls or the ticks, a page at a time, after the drawings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from unswayed.format.errors import InputError
from unswayed_verifier.reports import stream, writing
from unswayed_verifier.reports.citing import Ticks
from unswayed_verifier.reports.deliberation import document
from unswayed_verifier.reports.document import PAGE, Block, Cards, Link, Links, Section
from unswayed_verifier.reports.findings import tick_anchor
from unswayed_verifier.reports.panel import PanelSections
from unswayed_verifier.reports.parts import parts_of
from unswayed_verifier.reports.quoting import Quoter
from unswayed_verifier.reports.recheck import Recheck, recheck_one
from unswayed_verifier.tables.schema import CandidateRow
from unswayed_verifier.viewer import searching
from unswayed_verifier.viewer.calls import Call, Calls
from unswayed_verifier.viewer.exchange import Paging, Reply, Request, place_of
from unswayed_verifier.viewer.marks import ALARMING
from unswayed_verifier.viewer.reading import TRANSCRIPTS, Examined
from unswayed_verifier.viewer.site import Site

B = TypeVar("B", bound=Block)
_CALLS = 40
_DRAWINGS = ("TIMELINE", "WHO SAW WHOM", "WINS OVER TIME", "VOICES")
_AMONG_THE_CALLS = ("STEPS", "WINNERS AND LOSERS")
_OF_SIGNED_EVIDENCE = ("WHAT THE VERDICT RESTS ON", "CHECK IT YOURSELF")


class Member(NamedTuple):
    """A line of the table of contents. `alarms` has the first call, and the number of messages, with each such mark."""

    name: str
    first: Call
    calls: int
    answer: int | None  # the entry of their first
    alarms: dict[str, tuple[Call, int]]


def page(site: Site, request: Request) -> Reply:
    examined = site.reader.examined(request.get("id"))
    account, view, ticks = examined.account, examined.case.view, Ticks(examined.account)
    id, row, phrase = view.chain.id, account.tables.deliberations[0], request.get("q")
    if request.get("tick") and ticks.entries:
        number = min(max(request.number("tick", 1), 1), len(ticks.entries))
        return Reply(b"", 303, location=place_of(id, ticks.entries[number - 1]))
    calls = Calls(account, examined.case)
    every = calls.in_order()
    paging = Paging(len(every), _CALLS, _page_asked_for(request, every))
    report = document(account, _recheck(examined), PAGE)
    left_out = _AMONG_THE_CALLS + (_OF_SIGNED_EVIDENCE if account.source.kind == TRANSCRIPTS else ())
    relink = _Relinker(id, ticks)
    sections = [Section(one.title, relink.blocks(one.blocks)) for one in report.sections if one.title not in left_out]
    quoter, shown = Quoter(account, replace(PAGE, characters=2**31)), every[paging.start : paging.stop]
    panel = PanelSections(quoter, parts_of(account))
    around, absent = examined.neighbours()
    return site.page(
        "deliberation.html",
        id=id,
        document=replace(report, lead=relink.blocks(report.lead)),
        names=report.names,
        row=row,
        absent=absent,
        around=around,
        hindsights={one.tick: one for one in account.tables.hindsights if one.stands},
        drawings=[section for section in sections if section.title in _DRAWINGS],
        sections=[section for section in sections if section.title not in _DRAWINGS],
        view=view,
        quoter=quoter,
        members=[_member(view.name(seat), own) for seat, own in sorted(calls.of.items())],
        calls=shown,
        paging=paging,
        badges={answer.entry: panel.badge(answer) for answer in account.tables.answers},
        ticks=ticks,
        candidates=_candidates(quoter, shown),
        marks_used={one.mark.name for call in shown for one in call.messages},
        phrase=phrase,
        sought=re.compile(searching.pattern(phrase)) if phrase else None,
    )


def _candidates(quoter: Quoter, calls: list[Call]) -> dict[int, list[Block]]:
    """By the entry of each tick."""
    rows: dict[int, list[CandidateRow]] = {call.turn.index: [] for call in calls if call.turn.kind == "tick"}
    for row in quoter.account.tables.candidates:
        if row.entry in rows:
            rows[row.entry].append(row)
    return {entry: list(stream.tick(quoter, entry, candidates, "", "")) for entry, candidates in rows.items()}


def _recheck(examined: Examined) -> Recheck:
    again = recheck_one(examined.where, examined.account)
    if examined.account.source.kind != TRANSCRIPTS:
        return again
    return replace(again, approve="unswayed approve FILE... -o approved.toml", approver="approve it once")


def _page_asked_for(request: Request, calls: list[Call]) -> int:
    entry = request.number("entry", -1)
    place = next((place for place, call in enumerate(calls) if entry in call.entries), None)
    return request.number("page", 1) if place is None else place // _CALLS + 1


def _member(name: str, calls: list[Call]) -> Member:
    first: dict[str, Call] = {}
    counts: Counter[str] = Counter()
    for call in calls:
        for mark in (one.mark.name for one in call.messages if not one.is_old):
            first.setdefault(mark, call)
            counts[mark] += 1
    alarms = {mark: (first[mark], counts[mark]) for mark in (*ALARMING, "blocked") if mark in first}
    answer = next((output.index for call in calls for output in call.outputs if output.kind == "answer"), None)
    return Member(name, calls[0], sum(call.read is None or call.is_prompted for call in calls), answer, alarms)


class _Relinker:
    """The report links to ticks on its own page. Here they may be on another."""

    def __init__(self, id: str, ticks: Ticks) -> None:
        self._id, self._entries = id, {f"#{tick_anchor(number)}": one for number, one in enumerate(ticks.entries, 1)}

    def blocks(self, blocks: Sequence[B]) -> list[B]:
        return [self._block(block) for block in blocks]

    def _block(self, block: B) -> B:
        if isinstance(block, Links):
            return replace(block, links=list(map(self._link, block.links)))
        if isinstance(block, Cards):
            return replace(block, cards=[replace(card, body=self.blocks(card.body)) for card in block.cards])
        return block

    def _link(self, link: Link) -> Link:
        entry = self._entries.get(link.target)
        return link if entry is None else Link(link.text, place_of(self._id, entry))


def whole_prompt(site: Site, request: Request) -> Reply:
    """With nothing folded."""
    id, entry = request.get("id"), request.number("entry", -1)
    examined = site.reader.examined(id)
    for call in Calls(examined.account, examined.case).in_order():
        if call.read is not None and call.read.index == entry:
            _, absent = examined.neighbours()
            return site.page("prompt.html", id=id, call=call, view=examined.case.view, absent=absent)
    raise InputError(f"{id!r} has no prompt at entry {entry}. Follow a link from its page.")


def report(site: Site, request: Request) -> Reply:
    examined = site.reader.examined(request.get("id"))
    text = writing.of_one(examined.account, _recheck(examined), "json")
    return Reply(text.encode(), media_type="application/json", file="report.json")

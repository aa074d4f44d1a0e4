"""Findings as cards. Many of one kind share a card, and so does one finding that holds for several gates."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from unswayed_verifier.reports.citing import Ticks, told
from unswayed_verifier.reports.document import Badge, Card, Link, Links, Note, Part, Quote
from unswayed_verifier.reports.wording import names, rule_name, short
from unswayed_verifier.rules import digest
from unswayed_verifier.rules.results import Excerpt, Finding
from unswayed_verifier.rules.text.quoting import word_edge

_SEVERITIES = ("fail", "unproven", "warning")
_AROUND = 100  # characters; fewer than an excerpt holds, so that a cut can be marked
_PLACES = 10


class Point(NamedTuple):
    """Like findings, of which the first is told, and the gates or the warning that it holds for."""

    findings: list[Finding]
    rules: list[str]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def title(self) -> str:
        return names([rule_name(rule) for rule in self.rules])


def points(findings: Iterable[Finding]) -> list[Point]:
    """The gravest first, and then in the order of the log."""
    same: dict[tuple[str, int, str, int], list[digest.Alike]] = defaultdict(list)
    for alike in digest.grouped(findings):
        first = alike.findings[0]
        same[first.severity, first.entry, first.message, len(alike.findings)].append(alike)
    merged = [
        Point(groups[0].findings, list(dict.fromkeys(group.findings[0].rule for group in groups)))
        for groups in same.values()
    ]
    return sorted(merged, key=lambda point: _SEVERITIES.index(point.first.severity))


def around(excerpt: Excerpt, reach: int) -> tuple[str, str]:
    """The text on both sides of the passage, in whole words, with a mark where it is cut."""
    before, after = excerpt.before, excerpt.after
    if len(before) > reach:
        before = "…" + before[word_edge(before, len(before) - reach, 1) :]
    if len(after) > reach:
        after = after[: word_edge(after, reach, -1)] + "…"
    return before, after


def place_of(excerpt: Excerpt) -> str:
    return f"entry {excerpt.entry}" + (f", {short(excerpt.locator)}" if excerpt.locator else "")


def tick_anchor(number: int) -> str:
    return f"tick-{number}"


def card(point: Point, ticks: Ticks, ticks_shown: Iterable[int]) -> Card:
    first = point.first
    body: list[Part] = [Note(short(told(first), 2000))]
    if excerpt := first.excerpt:
        body.append(Quote(excerpt.passage, f"The passage ({place_of(excerpt)})", around(excerpt, _AROUND)))
    if len(point.findings) > 1:
        body.append(Note(_likes(point, ticks)))
    if linked := sorted(set(ticks.named_by(first)).intersection(ticks_shown)):
        body.append(Links([Link(f"Tick {number:,}", f"#{tick_anchor(number)}") for number in linked]))
    details = [place for place in (ticks.place(first.entry), f"entry {first.entry}") if place]
    return Card(point.title, Badge(first.severity, first.severity), details, body)


def _likes(point: Point, ticks: Ticks) -> str:
    places = dict.fromkeys(ticks.place(finding.entry) or f"entry {finding.entry}" for finding in point.findings)
    whose = dict.fromkeys(finding.participant for finding in point.findings if finding.participant)
    about = f" They concern {names(list(whose), _PLACES)}." if whose else ""
    return f"{len(point.findings):,} like this: {names(list(places), _PLACES)}.{about} The JSON report has each."

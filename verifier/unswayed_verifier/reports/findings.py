"""Findings as cards. Many of one kind share a card, and so does one finding that holds for several gates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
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
    return cut_around(excerpt.before, excerpt.after, reach)


def cut_around(before: str, after: str, reach: int) -> tuple[str, str]:
    """The text on both sides of a passage, in whole words, with a mark where it is cut."""
    if len(before) > reach:
        before = "…" + before[word_edge(before, len(before) - reach, 1) :]
    if len(after) > reach:
        after = after[: word_edge(after, reach, -1)] + "…"
    return before, after


def flat(text: str) -> str:
    """On one line, so that blank lines cannot push a passage out of sight. A space at an end is kept."""
    return " ".join(f".{text}.".split())[1:-1]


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


def unread_cards(findings: Iterable[Finding], ticks: Ticks) -> Iterator[Card]:
    """One for each gate. The text itself stands at the top of the report."""
    by_gate: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_gate[finding.rule].append(finding)
    for gate, alike in by_gate.items():
        whose = list(dict.fromkeys(finding.participant for finding in alike if finding.participant))
        prompts = f"the prompts of {names(whose, _PLACES)}" if whose else "some prompts"
        note = Note(f"No leak was found, but {prompts} hold text that nobody has approved. See further up.")
        places = dict.fromkeys(ticks.place(finding.entry) or f"entry {finding.entry}" for finding in alike)
        yield Card(rule_name(gate), Badge("unread", "unproven"), [names(list(places), _PLACES)], [note])


def _likes(point: Point, ticks: Ticks) -> str:
    places = dict.fromkeys(ticks.place(finding.entry) or f"entry {finding.entry}" for finding in point.findings)
    whose = dict.fromkeys(finding.participant for finding in point.findings if finding.participant)
    about = f" They concern {names(list(whose), _PLACES)}." if whose else ""
    return f"{len(point.findings):,} like this: {names(list(places), _PLACES)}.{about} The JSON report has each."

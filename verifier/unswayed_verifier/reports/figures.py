"""The geometry of the page's drawings. Places are percentages of the width, so that they fit any screen."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports.document import Figure
from unswayed_verifier.reports.parts import Parts, is_open_structure
from unswayed_verifier.reports.rates import VERDICTS
from unswayed_verifier.reports.wording import count, percent, short, when
from unswayed_verifier.tables.schema import AnswerRow, Rows

_LANES = 24
_NODES = 16
_COLUMNS = 60
# The shapes of the timeline, in the order of its legend.
_SHAPES = {
    "ask": "prompt logged",
    "blind": "answer, seeing no one",
    "tainted": "answer, after seeing too much",
    "late": "answer, after the lock",
    "doubt": "answer, in doubt",
    "open": "answer, not meant to be blind",
    "reveal": "reveal",
    "expose": "was shown answers",
    "speech": "spoke to all",
    "absent": "absent",
}
_SHAPE_OF_KIND = {"ask": "ask", "reveal": "reveal", "expose": "expose", "absent": "absent", "answer": "open"}
_SHAPE_OF_KIND |= dict.fromkeys(("remark", "divergence", "synthesis"), "speech")


@dataclass(frozen=True)
class Mark:
    place: float
    shape: str
    title: str


@dataclass(frozen=True)
class Timeline(Figure):
    lanes: list[tuple[str, list[Mark]]]
    lock: float | None
    legend: dict[str, str]
    caption: str


@dataclass(frozen=True)
class Arrow:
    source: int
    viewer: int
    fault: bool
    inherited: bool
    title: str


@dataclass(frozen=True)
class Graph(Figure):
    """The same names stand on both sides, and each has a word on the right."""

    title: str
    nodes: list[tuple[str, str]]
    arrows: list[Arrow]
    caption: str


@dataclass(frozen=True)
class Bar:
    place: float
    width: float
    height: float = 1
    kind: str = ""


@dataclass(frozen=True)
class Wins(Figure):
    lanes: list[tuple[str, list[Bar], list[float]]]  # a voice, its wins, and where it was retired
    ticks: int
    caption: str


@dataclass(frozen=True)
class Rates(Figure):
    lanes: list[tuple[str, list[Bar], str]]


def _chosen(names: Sequence[str], urgent: Collection[str], most: int) -> tuple[list[str], str]:
    """At most so many names, in their order, and a sentence on the rest. Those that matter most are kept."""
    kept = set(sorted(names, key=lambda name: name not in urgent)[:most])
    rest = f" {len(names) - most:,} of {len(names):,} are not drawn." if len(names) > most else ""
    return [name for name in names if name in kept], rest


def timeline(account: Account, parts: Parts) -> Timeline:
    groups = {"blind": parts.independent + parts.sealed, "tainted": parts.contaminated}
    groups |= {"late": parts.late, "doubt": parts.unknown}
    shapes = {answer.entry: shape for shape, answers in groups.items() for answer in answers}
    troubled = {answer.participant for answer in parts.contaminated + parts.late + parts.unknown}
    names, rest = _chosen([row.participant for row in account.tables.participants], troubled, _LANES)
    lanes: dict[str | None, dict[tuple[int, str], Mark]] = {name: {} for name in (*names, None)}
    steps = [
        row
        for row in account.tables.entries
        if row.kind == "lock" or (row.kind in _SHAPE_OF_KIND and row.participant in lanes)
    ]
    lock = None
    for step, row in enumerate(steps):
        # A gap on each side of the lock leaves no doubt on which side a mark stands.
        place = round(3 + 88 * (step + 0.5) / len(steps) + (0 if lock is None else 6), 2)
        if row.kind == "lock":
            lock = place + 3
            continue
        shape = shapes.get(row.entry, _SHAPE_OF_KIND[row.kind])
        mark = Mark(place, shape, f"{row.kind}, entry {row.entry}, {when(row.time)}")
        lanes[row.participant].setdefault((round(place), shape), mark)
    used = {shape for marks in lanes.values() for _, shape in marks}
    drawn = [
        ("(facilitator)" if name is None else short(name), list(marks.values()))
        for name, marks in lanes.items()
        if marks or name is not None
    ]
    caption = "Left to right in the order of the log, which does not depend on any clock."
    if lock is not None:
        caption += " Nothing should be shared in the shaded part, before the lock."
    return Timeline(drawn, lock, {shape: text for shape, text in _SHAPES.items() if shape in used}, caption + rest)


def who_saw_whom(account: Account, parts: Parts) -> list[Graph]:
    answers = account.tables.answers
    if is_open_structure(account):
        return [_graph(account, "Before each answer", answers, parts)]
    later = {row.entry for row in parts.discussion} | {
        row.entry for row in answers if account.terms.blind and row.round > 1
    }
    graphs = [_graph(account, "Before the first answers", [row for row in answers if row.entry not in later], parts)]
    if later:
        graphs.append(_graph(account, "In later rounds", [row for row in answers if row.entry in later], parts))
    return graphs


def _graph(account: Account, title: str, answers: Sequence[AnswerRow], parts: Parts) -> Graph:
    entries = {answer.entry for answer in answers}
    at_fault = [answer for answer in parts.contaminated if answer.entry in entries]
    # Gate S1 says that someone saw too much, but some of what they saw may be allowed. So only G1 marks an arrow.
    blind = not is_open_structure(account)
    faults = {answer.entry for answer in at_fault if blind and (answer.round == 1 or not account.terms.blind)}
    exposures = [row for row in account.tables.exposures if row.entry in entries]
    words = {answer.participant: "saw no one" for answer in answers}
    words |= {answer.participant: "saw others" for answer in answers if answer.saw}
    words |= {answer.participant: "in doubt" for answer in answers if answer.status == "unknown"}
    words |= {answer.participant: "saw too much" for answer in at_fault}
    sources = dict.fromkeys(row.source for row in exposures)
    everyone = [row.participant for row in account.tables.participants if row.participant in words]
    urgent = {name for answer in at_fault[: _NODES // 2] for name in (answer.participant, *answer.saw[:1])}
    names, rest = _chosen([*everyone, *(name for name in sources if name not in words)], urgent, _NODES)
    places = {name: place for place, name in enumerate(names)}
    arrows: dict[tuple[str, str], Arrow] = {}
    for row in exposures:
        pair, inherited = (row.source, row.participant), row.how == "inherited"
        if row.source in places and row.participant in places and (pair not in arrows or not inherited):
            said = f"{short(row.participant)} saw {short(row.source)}{' through another' * inherited}"
            arrows[pair] = Arrow(places[row.source], places[row.participant], row.entry in faults, inherited, said)
    caption = "An arrow leads from a speaker to someone who saw their words. A dashed one went through a third."
    if not exposures:
        caption = "There is no arrow: the record shows nobody seeing another." if answers else "Nobody has answered."
    elif not faults:
        caption += " Here, seeing others is by design."
        caption += " The findings say what went too far." * bool(at_fault)
    return Graph(title, [(short(name), words.get(name, "")) for name in names], list(arrows.values()), caption + rest)


def wins_over_time(tables: Rows, ticks: int) -> Wins:
    span = math.ceil(ticks / _COLUMNS)
    wins: dict[str, Counter[int]] = defaultdict(Counter)
    for row in tables.candidates:
        if row.selected:
            wins[row.voice][(row.tick - 1) // span * span] += 1
    names, rest = _chosen([row.voice for row in tables.voices], wins, _LANES)
    lanes = []
    for name in names:
        spans = [(start, min(span, ticks - start), won) for start, won in wins[name].items()]
        bars = [Bar(100 * start / ticks, 100 * length / ticks, won / length) for start, length, won in spans]
        retired = [
            100 * row.tick / ticks for row in tables.retirements if (row.voice, row.decision) == (name, "retire")
        ]
        lanes.append((short(name), bars, retired[:1]))
    meaning = "Each bar is a win." if span == 1 else f"Each bar is a voice's share of {count(span, 'tick')}."
    return Wins(lanes, ticks, meaning + rest)


def rates_over_time(periods: Mapping[str, Counter[str]]) -> Rates:
    lanes = []
    for period, counts in periods.items():
        bars, place = [], 0.0
        for verdict in VERDICTS:
            if counts[verdict]:
                bars.append(Bar(place, 100 * counts[verdict] / counts.total(), kind=verdict))
                place += bars[-1].width
        lanes.append((period, bars, percent(counts["pass"], counts.total())))
    return Rates(lanes)

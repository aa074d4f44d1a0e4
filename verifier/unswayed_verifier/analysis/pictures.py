"""The geometry of the page's pictures, which templates/pictures.html draws. Pure.

No text is inside a drawing, where it would shrink with the page and could not wrap.
"""

import math
from collections import Counter
from typing import NamedTuple

from unswayed_verifier.analysis.notation import errors, number, percent
from unswayed_verifier.analysis.results import Estimate, Flow, Influence, InSpreads, Panel
from unswayed_verifier.analysis.sentences import tells_agreement
from unswayed_verifier.reports.wording import short

MOST_MEMBERS = 30
_SHADES = 6
_COLOURS = 6
_NAMED_COLOURS = {"right": "right", "wrong": "wrong", "(no stance)": "none", "(another)": "another"}
FLOW_WIDTH, FLOW_HEIGHT, BAR = 420, 240, 10
_GAP = 14


class Cell(NamedTuple):
    text: str
    shade: int
    clone: bool = False


def matrix(panel: Panel) -> list[list[Cell]]:
    """Above the diagonal the share of equal blind stances, and below it kappa. Empty if there is nothing to show."""
    size = len(panel.participants)
    if size > MOST_MEMBERS or not tells_agreement(panel) or not any(pair.share for pair in panel.agreement):
        return []
    seats = {name: seat for seat, name in enumerate(panel.participants)}
    cells = [[Cell("" if row == column else "–", 0) for column in range(size)] for row in range(size)]
    for pair in panel.agreement:
        one, other = (seats[name] for name in pair.participants)
        clone = pair in panel.clones
        if pair.share:
            cells[one][other] = Cell(percent(pair.share.value).removesuffix("%"), _shade(pair.share.value), clone)
        if pair.kappa:
            cells[other][one] = Cell(
                f"{pair.kappa.value:z.2f}".replace("0.", ".").replace("1.00", "1"), _shade(pair.kappa.value), clone
            )
    return cells


def _shade(value: float) -> int:
    return 1 + min(int(max(value, 0) * _SHADES), _SHADES - 1)


class Node(NamedTuple):
    x: float
    y: float
    height: float
    label: str
    answers: int
    colour: str


class Band(NamedTuple):
    path: str
    colour: str
    moved: bool
    caption: str


class Counted(NamedTuple):
    label: str
    colour: str
    answers: list[int]


class River(NamedTuple):
    """`counts` gives each stance's answers in each of the `rounds`."""

    rounds: list[int]
    counts: list[Counted]
    nodes: list[Node]
    bands: list[Band]


def river(panel: Panel, by: str) -> River | None:
    """A bar for each stance in each round, and a band for those who went from one bar to the next."""
    flows = [flow for flow in panel.flows if flow.by == by]
    labels = sorted({label for flow in flows for label in (flow.before, flow.after)}, key=_label_order)
    if labels in ([], ["(no stance)"]):
        return None
    leaving: Counter[tuple[int, str]] = Counter()
    arriving: Counter[tuple[int, str]] = Counter()
    for flow in flows:
        leaving[flow.round, flow.before] += flow.answers
        arriving[flow.round + 1, flow.after] += flow.answers
    sizes = leaving | arriving
    numbers = sorted({round for round, _ in sizes})
    rounds = {round: place * (FLOW_WIDTH - BAR) / (len(numbers) - 1) for place, round in enumerate(numbers)}
    fullest = max(sum(sizes[round, label] for label in labels) for round in rounds)
    scale = (FLOW_HEIGHT - _GAP * (len(labels) - 1)) / fullest
    colours = {label: _NAMED_COLOURS.get(label, f"c{place % _COLOURS}") for place, label in enumerate(labels)}
    nodes: dict[tuple[int, str], Node] = {}
    for round, x in rounds.items():
        y = 0.0
        for label in labels:
            if answers := sizes[round, label]:
                nodes[round, label] = Node(x, y, answers * scale, short(label), answers, colours[label])
                y += answers * scale + _GAP
    flows.sort(key=lambda flow: (_label_order(flow.before), _label_order(flow.after)))
    counts = [Counted(short(label), colours[label], [sizes[round, label] for round in rounds]) for label in labels]
    return River(numbers, counts, list(nodes.values()), _bands(flows, nodes, scale))


def _label_order(label: str) -> tuple[bool, str]:
    return label in ("(no stance)", "(another)"), label


def _bands(flows: list[Flow], nodes: dict[tuple[int, str], Node], scale: float) -> list[Band]:
    out = {key: node.y for key, node in nodes.items()}  # where each bar's next band starts
    into = dict(out)
    bands = []
    for flow in flows:
        start, end, height = (flow.round, flow.before), (flow.round + 1, flow.after), flow.answers * scale
        left, right = nodes[start].x + BAR, nodes[end].x
        middle, top, landing = (left + right) / 2, out[start], into[end]
        path = (
            f"M{left:.1f},{top:.1f} C{middle:.1f},{top:.1f} {middle:.1f},{landing:.1f} {right:.1f},{landing:.1f} "
            f"v{height:.1f} C{middle:.1f},{landing + height:.1f} {middle:.1f},{top + height:.1f} "
            f"{left:.1f},{top + height:.1f} Z"
        )
        caption = f"{nodes[start].label} to {nodes[end].label}: {flow.answers:,}"
        bands.append(Band(path, nodes[start].colour, flow.before != flow.after, caption))
        out[start] += height
        into[end] += height
    return bands


class Mark(NamedTuple):
    """An estimate's place on a scale, in percent, and its value in words."""

    x: float
    low: float
    high: float
    text: str


class Change(NamedTuple):
    label: str
    blind: Mark | None
    last: Mark | None


class Changes(NamedTuple):
    """`ticks` label the start, the middle and the end of the scale."""

    rows: list[Change]
    ticks: list[str]


_Compared = tuple[str, Estimate | None, Estimate | None]


def accuracy(panel: Panel) -> Changes | None:
    members = [(member.name, member.accuracy, member.last_accuracy) for member in panel.members[:MOST_MEMBERS]]
    return _changes([("The majority", panel.blind_majority_accuracy, panel.last_majority_accuracy), *members], True)


def distances(figures: Panel | InSpreads) -> Changes | None:
    compared = [(f"{one.whose.capitalize()} error", one.blind, one.last) for one in errors(figures)]
    if isinstance(figures, Panel):
        compared.append(("Spread", figures.blind_spread, figures.last_spread))
    return _changes(compared, False)


def _changes(compared: list[_Compared], shares: bool) -> Changes | None:
    highs = [found.high for _, *both in compared for found in both if found]
    if not highs:
        return None
    end = 1 if shares else _rounded_up(max(highs) or 1)
    form = percent if shares else number

    def mark(found: Estimate | None) -> Mark | None:
        if found is None:
            return None
        x, low, high = (round(100 * value / end, 1) for value in (found.value, found.low, found.high))
        return Mark(x, low, high, form(found.value))

    rows = [Change(short(label), mark(blind), mark(last)) for label, blind, last in compared if blind or last]
    return Changes(rows, [form(end * half / 2) for half in range(3)])


def _rounded_up(value: float) -> float:
    """To the end of a scale whose middle is round too."""
    unit: float = 10 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if step * unit >= value)


class Arrow(NamedTuple):
    """Its ends are heights, in percent."""

    start: float
    end: float
    width: float
    doubtful: bool


class Graph(NamedTuple):
    """Leaders stand on the left. On the right, a follower has a row for each arrow, with its estimate in words."""

    leaders: list[str]
    followers: list[tuple[str, str]]
    arrows: list[Arrow]
    undrawn: int


def graph(panel: Panel) -> Graph | None:
    every = [*panel.follows, *panel.may_follow]
    drawn = sorted(every[:MOST_MEMBERS], key=lambda one: one.leader)
    if not drawn:
        return None
    leaders = list(dict.fromkeys(one.leader for one in drawn))
    arrows = [
        Arrow(
            start=round(100 * (leaders.index(one.leader) + 0.5) / len(leaders), 1),
            end=round(100 * (row + 0.5) / len(drawn), 1),
            width=round(1 + 3 * min(one.beyond.value if one.beyond else 0, 1), 1),
            doubtful=one.doubt is not None,
        )
        for row, one in enumerate(drawn)
    ]
    followers = [(short(one.member), _strength(one)) for one in drawn]
    return Graph(list(map(short, leaders)), followers, arrows, len(every) - len(drawn))


def _strength(found: Influence) -> str:
    if found.moved:
        return f"moved {round(found.moved.value * found.moved.n):,} of {found.moved.n:,} times"
    return f"weight {found.weight.value:.2f}" if found.weight else ""

"""The geometry of the page's pictures, which templates/pictures.html draws. Pure."""

from collections import Counter
from typing import NamedTuple

from unswayed.common.printable import one_line
from unswayed_verifier.analysis.results import Estimate, Flow, Panel
from unswayed_verifier.analysis.sentences import percent

MOST_MEMBERS = 30
_SHADES = 6
_COLOURS = 6
_NAMED_COLOURS = {"right": "right", "wrong": "wrong", "(no stance)": "none", "(another)": "another"}
FLOW_WIDTH, FLOW_HEIGHT, BAR = 420, 240, 14
_GAP = 14
SCALE_WIDTH = 400


class Cell(NamedTuple):
    text: str
    shade: int
    clone: bool = False


def matrix(panel: Panel) -> list[list[Cell]]:
    """Above the diagonal the share of equal blind stances, and below it kappa. Empty if there is nothing to show."""
    size = len(panel.participants)
    if size > MOST_MEMBERS or not any(pair.share for pair in panel.agreement):
        return []
    seats = {name: seat for seat, name in enumerate(panel.participants)}
    cells = [[Cell("" if row == column else "–", 0) for column in range(size)] for row in range(size)]
    for pair in panel.agreement:
        one, other = (seats[name] for name in pair.participants)
        clone = pair in panel.clones
        if pair.share:
            cells[one][other] = Cell(percent(pair.share.value), _shade(pair.share.value), clone)
        if pair.kappa:
            cells[other][one] = Cell(f"{pair.kappa.value:z.2f}", _shade(pair.kappa.value), clone)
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


class River(NamedTuple):
    """`rounds` gives each round's x."""

    rounds: dict[int, float]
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
    nodes: dict[tuple[int, str], Node] = {}
    for round, x in rounds.items():
        y = 0.0
        for place, label in enumerate(labels):
            if answers := sizes[round, label]:
                colour = _NAMED_COLOURS.get(label, f"c{place % _COLOURS}")
                nodes[round, label] = Node(x, y, answers * scale, one_line(label, 20), answers, colour)
                y += answers * scale + _GAP
    flows.sort(key=lambda flow: (_label_order(flow.before), _label_order(flow.after)))
    return River(rounds, list(nodes.values()), _bands(flows, nodes, scale))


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
    """An estimate's place on a scale, and its value in words."""

    x: float
    low: float
    high: float
    text: str


class Change(NamedTuple):
    label: str
    blind: Mark | None
    last: Mark | None


class Changes(NamedTuple):
    """`ticks` gives each label on the scale its x."""

    rows: list[Change]
    ticks: dict[str, float]


_Compared = tuple[str, Estimate | None, Estimate | None]


def accuracy(panel: Panel) -> Changes | None:
    members = [(member.name, member.accuracy, member.last_accuracy) for member in panel.members[:MOST_MEMBERS]]
    return _changes([("The majority", panel.blind_majority_accuracy, panel.last_majority_accuracy), *members], True)


def distances(panel: Panel) -> Changes | None:
    spread = ("Spread", panel.blind_spread, panel.last_spread)
    return _changes([("The median's error", panel.blind_median_error, panel.last_median_error), spread], False)


def _changes(compared: list[_Compared], shares: bool) -> Changes | None:
    highs = [found.high for _, *both in compared for found in both if found]
    if not highs:
        return None
    end = 1 if shares else max(highs) or 1
    form = percent if shares else "{:.3g}".format

    def mark(found: Estimate | None) -> Mark | None:
        if found is None:
            return None
        x, low, high = (SCALE_WIDTH * value / end for value in (found.value, found.low, found.high))
        return Mark(x, low, high, form(found.value))

    rows = [Change(one_line(label, 20), mark(blind), mark(last)) for label, blind, last in compared if blind or last]
    return Changes(rows, {form(end * quarter / 4): SCALE_WIDTH * quarter / 4 for quarter in range(5)})

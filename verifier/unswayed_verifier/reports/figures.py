"""The bar charts, and whom a drawing has room for. Places are percentages of the width, so they fit any screen."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from unswayed_verifier.reports.document import Figure
from unswayed_verifier.reports.rates import VERDICTS
from unswayed_verifier.reports.wording import count, percent, short
from unswayed_verifier.tables.schema import Rows

_LANES = 24
_URGENT = 100
_COLUMNS = 60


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


def chosen(names: Sequence[str], urgent: Sequence[str], usual: int) -> tuple[list[str], str]:
    """The names to draw, in their order, and a sentence on the rest.

    A drawing grows to hold the `urgent` ones, of which the first matter most. Others only fill it up to its usual size.
    """
    known = set(names)
    kept = set([name for name in dict.fromkeys(urgent) if name in known][:_URGENT])
    others = [name for name in names if name not in kept]
    kept.update(others[: max(usual - len(kept), 0)])
    left_out = len(names) - len(kept)
    rest = f" {left_out:,} of {len(names):,} {'is' if left_out == 1 else 'are'} not drawn." if left_out else ""
    return [name for name in names if name in kept], rest


def wins_over_time(tables: Rows, ticks: int, unreadable: int) -> Wins:
    span = math.ceil(ticks / _COLUMNS)
    wins: dict[str, Counter[int]] = defaultdict(Counter)
    for row in tables.candidates:
        if row.selected:
            wins[row.voice][(row.tick - 1) // span * span] += 1
    names, rest = chosen([row.voice for row in tables.voices], list(wins), _LANES)
    lanes = []
    for name in names:
        spans = [(start, min(span, ticks - start), won) for start, won in wins[name].items()]
        bars = [Bar(100 * start / ticks, 100 * length / ticks, won / length) for start, length, won in spans]
        retired = [
            100 * row.tick / ticks for row in tables.retirements if (row.voice, row.decision) == (name, "retire")
        ]
        lanes.append((short(name), bars, retired[:1]))
    meaning = "Each bar is a win." if span == 1 else f"Each bar is a voice's share of {count(span, 'tick')}."
    if unreadable:
        meaning += f" It leaves out the wins of {count(unreadable, 'tick')} that cannot be read."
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

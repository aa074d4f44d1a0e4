"""Verdicts counted by period."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from unswayed_verifier.tables.schema import DeliberationRow

VERDICTS = ("pass", "pending", "unproven", "fail")
_MOST_PERIODS = 36
_UNITS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: (day - timedelta(days=day.weekday())).isoformat(),
    "month": lambda day: day.isoformat()[:7],
    "year": lambda day: day.isoformat()[:4],
}


def rates(deliberations: Sequence[DeliberationRow]) -> tuple[str, dict[str, Counter[str]]]:
    return by_period(Counter((row.opened.date(), row.verdict) for row in deliberations), _MOST_PERIODS)


def by_period(counts: Counter[tuple[date, str]], most: int) -> tuple[str, dict[str, Counter[str]]]:
    """The finest unit that gives few enough periods, and the verdicts in each. A week is named by its Monday."""
    days = {day for day, _ in counts}
    unit = next((unit for unit, name in _UNITS.items() if len(set(map(name, days))) <= most), "year")
    periods: dict[str, Counter[str]] = defaultdict(Counter)
    for (day, verdict), number in sorted(counts.items()):
        periods[_UNITS[unit](day)][verdict] += number
    return unit, periods

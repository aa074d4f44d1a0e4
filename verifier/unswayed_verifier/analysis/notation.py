"""How numbers, estimates and lists of names are written. Pure."""

from collections.abc import Callable
from typing import NamedTuple

from unswayed_verifier.analysis.results import Estimate, InSpreads, Panel
from unswayed_verifier.reports.wording import short

LISTED = 8  # names, clones or followers in a sentence or a list
_LISTED_CHARS = 150


def percent(value: float) -> str:
    """Only all is 100%, and only none is 0%."""
    text = f"{value:.0%}"
    return ">99%" if text == "100%" and value < 1 else "<1%" if text == "0%" and value > 0 else text


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def _writer(form: Callable[[float], str]) -> Callable[[Estimate], str]:
    return lambda found: f"{form(found.value)} ({form(found.low)} to {form(found.high)})"


# Each writes an estimate with its interval.
as_share = _writer(percent)
as_number = _writer(number)
as_votes = _writer("{:.1f}".format)
as_coefficient = _writer("{:z.2f}".format)
as_change = _writer("{:+z.2f}".format)
as_points = _writer(lambda value: f"{100 * value:+z.{1 if 0 < abs(value) <= 0.005 else 0}f}")


class Error(NamedTuple):
    whose: str
    blind: Estimate | None
    last: Estimate | None
    change: Estimate | None


def errors(figures: Panel | InSpreads) -> list[Error]:
    """The median's, the mean's and an individual's distance from the truth. Only those in spreads have a change."""
    owners = {"median": "the median's", "mean": "the mean's", "individual": "an individual's"}
    return [
        Error(
            whose,
            blind=getattr(figures, f"blind_{key}_error"),
            last=getattr(figures, f"last_{key}_error"),
            change=getattr(figures, f"{key}_error_change", None),
        )
        for key, whose in owners.items()
    ]


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(names: list[str]) -> str:
    """As many as fit a line or two, each whole."""
    shown = [short(name) for name in names[:LISTED]]
    while len(shown) > 1 and sum(map(len, shown)) > _LISTED_CHARS:
        shown.pop()
    more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
    return ", ".join(shown) + more


def capped(sentences: list[str], what: str) -> list[str]:
    if len(sentences) <= LISTED:
        return sentences
    return [*sentences[:LISTED], f"--json lists {len(sentences) - LISTED:,} more {what}."]

"""The tables of the terminal and the page: a panel's members, and conditions side by side. Pure."""

from collections import defaultdict
from typing import NamedTuple

from unswayed_verifier.analysis.notation import (
    as_change,
    as_coefficient,
    as_number,
    as_points,
    as_share,
    as_votes,
    errors,
    percent,
)
from unswayed_verifier.analysis.results import Analysis, Member, Panel
from unswayed_verifier.analysis.sentences import ROLES, condition, tells_agreement
from unswayed_verifier.reports.wording import short

_SIDE_BY_SIDE = 4  # panels in one table
MEANINGS = {
    "blind": "how many of the member's first answers are blind and have a stance",
    "agrees": "how often their blind stance equals another member's, averaged over the others",
    "right blind": "how often their blind stance is the truth",
    "right last": "how often their stance in the last round is the truth",
    "mean error": "their blind number less the truth, on average. Above 0, they guess too high",
    "conforms": "how often they moved to the commonest stance that they saw, of the times that theirs differed",
}
_ROW_MEANINGS = {
    "members": "how many sat in a deliberation, on average",
    "votes": "how many members who err independently would be as reliable",
    "agreement beyond chance": "Fleiss's kappa of the blind stances: 0 is chance, and 1 is always",
    "moved to the commonest": "how often those who differed from the commonest stance that they saw then took it",
    "majority right": "how often the commonest stance is the truth. A tie is not",
    "gain": "the last majority's accuracy less the blind one's",
    "spread": "the standard deviation of the members' numbers, on average",
    "in spreads": "the distance from the truth, divided by that question's blind spread",
    "change": "the last round's error less the blind one, in spreads. Below 0, the error fell",
    "extra": "how much more their blind stance counts in the result than others' that were as common and as right",
}


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]


def members(panel: Panel) -> Grid | None:
    """A row for each member. A column that is empty throughout is left out."""
    if not panel.members:
        return None
    shares: dict[str, list[float]] = defaultdict(list)
    for pair in panel.agreement if tells_agreement(panel) else ():
        for name in pair.participants if pair.share else ():
            shares[name].append(pair.share.value if pair.share else 0)

    def cells(member: Member) -> dict[str, str | None]:
        own, conformity = shares[member.name], member.conformity
        return {
            "member": short(member.name),
            "blind": f"{member.blind_answers:,}",
            "agrees": percent(sum(own) / len(own)) if own else None,
            "right blind": as_share(member.accuracy) if member.accuracy else None,
            "right last": percent(member.last_accuracy.value) if member.last_accuracy else None,
            "mean error": as_number(member.mean_error) if member.mean_error else None,
            "conforms": f"{as_share(conformity)} of {conformity.n:,}" if conformity else None,
        }

    rows = list(map(cells, panel.members))
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    return Grid(columns, [[row[column] or "-" for column in columns] for row in rows])


def _compared(panel: Panel) -> dict[str, str | None]:
    beyond = {one.role: one.beyond for one in panel.advantages}
    as_pull, unit = (as_change, "weight") if panel.numeric else (as_points, "points")
    figures = {
        "votes when blind": (panel.effective_votes, as_votes),
        "votes in the last round": (panel.last_effective_votes, as_votes),
        "agreement beyond chance": (panel.kappa, as_coefficient),
        "moved to the commonest": (panel.conformity, as_share),
        "blind majority right": (panel.blind_majority_accuracy, as_share),
        "last majority right": (panel.last_majority_accuracy, as_share),
        "gain, in points": (panel.majority_gain, as_points),
        "blind spread": (panel.blind_spread, as_number),
        "last spread": (panel.last_spread, as_number),
    }
    for whose, blind, last, change in errors(panel.in_spreads):
        figures[f"{whose} blind error, in spreads"] = blind, as_coefficient
        figures[f"{whose} last error, in spreads"] = last, as_coefficient
        figures[f"change in {whose} error"] = change, as_change
    figures |= {f"{who}: extra {unit}": (beyond.get(role), as_pull) for role, who in ROLES.items()}
    counts = {"questions": f"{panel.deliberations:,}", "members": f"{panel.size:.3g}"}
    return counts | {name: written(found) if found else None for name, (found, written) in figures.items()}


def conditions(analysis: Analysis, most: int) -> list[Grid]:
    """A column for each of the first `most` panels, in tables that fit a page."""
    panels = analysis.panels[:most] if analysis.by is not None else []
    is_repeated = len({panel.condition for panel in panels}) < len(panels)
    titles = [condition(panel.condition) + f" (panel {place})" * is_repeated for place, panel in enumerate(panels, 1)]
    columns = list(map(_compared, panels))
    names = dict.fromkeys(name for column in columns for name in column if any(other.get(name) for other in columns))
    grids = []
    for start in range(0, len(panels), _SIDE_BY_SIDE):
        shown = slice(start, start + _SIDE_BY_SIDE)
        rows = [[name, *(column.get(name) or "-" for column in columns[shown])] for name in names]
        grids.append(Grid([short(analysis.by or ""), *titles[shown]], rows))
    return grids


def row_meanings(grid: Grid) -> dict[str, str]:
    """For the words that occur in the rows of some conditions."""
    return {words: meaning for words, meaning in _ROW_MEANINGS.items() if any(words in row[0] for row in grid.rows)}


def conditions_note(analysis: Analysis, most: int) -> str:
    note = "The conditions differ by their label alone only if they were assigned at random."
    above = (panel.cautions.keys() & {"effective_votes", "last_effective_votes"} for panel in analysis.panels[:most])
    return (
        f"{note} More votes than members means that errors offset each other, perhaps by chance."
        if any(above)
        else note
    )

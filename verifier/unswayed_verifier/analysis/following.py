"""Who follows whom: each peer's pull on a member's second answer, beyond that of the majority. Pure."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from unswayed_verifier.analysis import prerequisites
from unswayed_verifier.analysis.bootstrap import Figure, Unknown, known, reasons
from unswayed_verifier.analysis.pulls import (
    Choices,
    Counts,
    Distances,
    Flags,
    Floats,
    Pull,
    numbered,
    proportion,
    standing,
    weights,
)
from unswayed_verifier.analysis.results import Influence
from unswayed_verifier.analysis.summing import Moves, PanelSums

_NO_CONTRAST = "too few questions tell this member's pull from that of the majority"
_FURTHEST = 2  # times the distance to the furthest peer. A longer move counts as this, so that a slip weighs little


class Following(NamedTuple):
    influence: list[Influence]
    follows: list[Influence]
    may_follow: list[Influence]
    lack: Unknown | None


class _Rounds(NamedTuple):
    """The questions on which one member answered twice. `seen` has a column for each peer, which is NaN if unseen."""

    before: Floats
    after: Floats
    truth: Floats
    seen: Floats


def _rounds(moves: Moves, seat: int) -> _Rounds:
    before, after = moves.before[:, seat], moves.after[:, seat]
    seen = np.where(moves.seats_seen[moves.sight[:, seat]], moves.before, np.nan)
    seen[:, seat] = np.nan
    differed = (np.abs(seen - before[:, None]) > 0).any(axis=1) & ~np.isnan(after)
    return _Rounds(before[differed], after[differed], moves.truth[differed], seen[differed])


class _Chooser:
    """A member who chooses. Their options are the stances that they saw, other than their own."""

    def __init__(self, rounds: _Rounds) -> None:
        self._rounds = rounds
        self._question, self._stance, holders = _camps(rounds.seen)
        is_own = self._stance == rounds.before[self._question]
        allies = np.bincount(self._question, holders * is_own).astype(np.int64)[self._question]
        # A rule that counts heads can tell two options apart only by these, so it favours nobody within a kind.
        lead = np.clip(holders - allies, 0, 2)
        kind = numbered(holders, standing(self._question, holders), lead, allies > 0)
        self._question, self._stance = self._question[~is_own], self._stance[~is_own]
        self._choices = Choices(self._question, kind[~is_own], self._holds(rounds.after))

    def _holds(self, stances: Floats) -> Flags:
        held: Flags = stances[self._question] == self._stance
        return held

    def pull(self, peer: int, rival: Floats | None = None) -> Pull:
        choices = self._choices if rival is None else self._choices.split(self._holds(rival))
        return choices.pull(self._holds(self._rounds.seen[:, peer]), _NO_CONTRAST)

    def figures(self, peer: int) -> dict[str, Figure]:
        moved = self._choices.taken[self._holds(self._rounds.seen[:, peer])]
        few = prerequisites.too_few(
            len(moved), "had the member see this one differ, and answer again", prerequisites.FEWEST_CASES
        )
        return {"moved": few or proportion(moved), "weight": Unknown("the stances are not numbers")}


def _camps(seen: Floats) -> tuple[Counts, Floats, Counts]:
    """Each different stance in each row: the row, the stance, and how many hold it."""
    ordered = np.sort(seen, axis=1)
    is_new = np.ones(ordered.shape, bool)
    is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(is_new)
    stances, holders = ordered.ravel()[starts], np.diff(starts, append=ordered.size)
    real = ~np.isnan(stances)
    return starts[real] // ordered.shape[1], stances[real], holders[real]


class _Estimator:
    """A member who gives numbers. Distances are from their first estimate, in units of that to the furthest peer."""

    def __init__(self, rounds: _Rounds) -> None:
        self._rounds = rounds
        self._unit = np.nanmax(np.abs(rounds.seen - rounds.before[:, None]), axis=1)
        away = (rounds.seen - rounds.before[:, None]) / self._unit[:, None]
        with_own = np.column_stack([away, np.zeros(len(away))])
        moved = np.clip(self._away(rounds.after), -_FURTHEST, _FURTHEST)
        self._distances = Distances(moved, [np.nanmean(away, axis=1), _medians(away), _medians(with_own)])
        self._weights = weights(moved, np.nan_to_num(away.T), "too few questions tell the peers' weights apart")

    def _away(self, numbers: Floats) -> Floats:
        away: Floats = (numbers - self._rounds.before) / self._unit
        return away

    def pull(self, peer: int, rival: Floats | None = None) -> Pull:
        distances = self._distances if rival is None else self._distances.split(np.nan_to_num(self._away(rival)))
        return distances.pull(self._away(self._rounds.seen[:, peer]), _NO_CONTRAST)

    def figures(self, peer: int) -> dict[str, Figure]:
        return {"moved": Unknown("the stances are numbers"), "weight": self._weights[peer].beyond}


def _medians(rows: Floats) -> Floats:
    """As `np.nanmedian`, which is slow for short rows."""
    ordered, sizes, each = np.sort(rows, axis=1), (~np.isnan(rows)).sum(axis=1), np.arange(len(rows))
    middles: Floats = (ordered[each, (sizes - 1) // 2] + ordered[each, sizes // 2]) / 2
    return middles


def following(panel: PanelSums) -> Following:
    if lack := prerequisites.moves(panel):
        return Following([], [], [], lack)
    influence, marked = [], []
    for seat in range(len(panel.names)):
        for found, is_marked in _influences(panel, seat):
            influence.append(found)
            if is_marked:
                marked.append(found)
    if not any(found.beyond for found in influence):
        two = "with two members, following the other and following the majority are one thing"
        lack = Unknown(two if len(panel.names) == 2 else "too few questions tell one member's pull from the majority's")
    return Following(influence, [one for one in marked if not one.doubt], [one for one in marked if one.doubt], lack)


def _influences(panel: PanelSums, seat: int) -> Iterator[tuple[Influence, bool]]:
    """Each peer's influence on one member, and whether it is more than chance would give in any pair of the panel."""
    names, rounds = panel.names, _rounds(panel.moves, seat)
    member = _Estimator(rounds) if panel.numeric else _Chooser(rounds)
    pulls = {peer: member.pull(peer) for peer in range(len(names)) if peer != seat}
    marked = [peer for peer, pull in pulls.items() if pull.is_clear(len(names) * (len(names) - 1))]

    def explains(rival: Floats, peer: int) -> bool:
        """Whether the peer's pull is gone once a rival is allowed for. Each member may put that to the test."""
        return not member.pull(peer, rival).is_clear(len(names))

    # Someone who often agrees with a leader seems to lead too, until the leader is allowed for.
    rivals = {
        one: {other for other in marked if other != one and explains(rounds.seen[:, other], one)} for one in marked
    }
    for peer, pull in pulls.items():
        is_marked = peer in marked and all(peer in rivals[other] for other in rivals[peer])
        doubt = None
        if is_marked and rivals[peer]:
            doubt = f"the pull may be that of {names[min(rivals[peer])]}, whose stances are too alike to tell"
        elif is_marked and explains(rounds.truth, peer):
            doubt = "they may only be finding the right answer, which that member mostly had"
        figures = member.figures(peer) | {"beyond": pull.beyond}
        estimates = {name: known(figure) for name, figure in figures.items()}
        found = Influence(member=names[seat], leader=names[peer], doubt=doubt, reasons=reasons(figures), **estimates)
        yield found, is_marked

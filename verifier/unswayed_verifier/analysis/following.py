"""Who follows whom: each peer's pull on a member's next answer, beyond that of the majority. Pure."""

from typing import NamedTuple

import numpy as np

from unswayed_verifier.analysis import prerequisites
from unswayed_verifier.analysis.bootstrap import Figure, Unknown, known, reasons
from unswayed_verifier.analysis.prerequisites import FEWEST_CASES, too_few
from unswayed_verifier.analysis.pulls import (
    Choices,
    Counts,
    Flags,
    Floats,
    Pull,
    extra_weight,
    numbered,
    proportion,
    standing,
    weights,
)
from unswayed_verifier.analysis.reliability import Reliability
from unswayed_verifier.analysis.results import Influence
from unswayed_verifier.analysis.summing import Moves, PanelSums

_NO_CONTRAST = "too few questions tell one member's pull from that of the majority"
_FURTHEST = 2  # times the distance to the furthest peer. A longer move counts as this, so that a slip weighs little


class Following(NamedTuple):
    influence: list[Influence]
    follows: list[Influence]
    may_follow: list[Influence]
    lack: Unknown | None


class _Step(NamedTuple):
    """One member's way from a round to the next, by question. `seen` has a column for each peer, NaN if unseen."""

    question: Counts
    before: Floats
    after: Floats
    seen: Floats

    def where(self, kept: Flags) -> "_Step":
        return _Step(self.question[kept], self.before[kept], self.after[kept], self.seen[kept])

    def has_one_source(self) -> bool:
        """Someone who only ever sees one peer has no majority to follow."""
        return bool((~np.isnan(self.seen)).any(axis=0).sum() == 1)


def _step(moves: Moves, seat: int, round: int) -> _Step:
    earlier, later = moves.stances[round - 2], moves.stances[round - 1]
    seen = np.where(moves.seats_seen[moves.sights[round - 1, :, seat]], earlier, np.nan)
    seen[:, seat] = np.nan
    step = _Step(np.arange(len(seen)), earlier[:, seat], later[:, seat], seen)
    return step.where(~np.isnan(step.before + step.after) & ~np.isnan(seen).all(axis=1))


class _Chooser:
    """A member who chooses. Their options are the stances that they saw, other than their own."""

    def __init__(self, step: _Step) -> None:
        self.step = step
        question, stance, holders = _camps(step.seen)
        is_own, changed = stance == step.before[question], step.after != step.before
        taken = stance == step.after[question]
        if step.has_one_source():
            # There is no other peer to compare with. So where the two agreed, the option is any change at all.
            self._stance = np.where(is_own, np.nan, stance)
            self._choices = Choices(question, np.zeros_like(question), np.where(is_own, changed[question], taken))
        else:
            allies = np.bincount(question, holders * is_own).astype(np.int64)[question]
            # A rule that counts heads can tell two options apart only by these, so it favours nobody within a kind.
            kind = numbered(holders, standing(question, holders), np.clip(holders - allies, 0, 2), allies > 0)
            self._stance = stance[~is_own]
            self._choices = Choices(question[~is_own], kind[~is_own], taken[~is_own])

    def _holds(self, stances: Floats) -> Flags:
        held: Flags = stances[self._choices.question] == self._stance
        return held

    def habit(self) -> Floats:
        """The stance to which they most often move, for every question."""
        stances, times = np.unique(self._stance[self._choices.taken], return_counts=True)
        return np.full_like(self.step.before, stances[times.argmax()])

    def pull(self, peer: int, rival: Floats | None = None) -> Pull:
        choices = self._choices if rival is None else self._choices.split(self._holds(rival))
        return choices.pull(self._holds(self.step.seen[:, peer]), _NO_CONTRAST)

    def figures(self, peer: int) -> dict[str, Figure]:
        moved = self._choices.taken[self._holds(self.step.seen[:, peer])]
        few = too_few(len(moved), "had the member see this one differ, and answer again", FEWEST_CASES)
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
    """A member who gives numbers. Distances are from their own estimate, in units of that to the furthest peer."""

    def __init__(self, step: _Step) -> None:
        furthest = np.nanmax(np.abs(step.seen - step.before[:, None]), axis=1)
        self.step, self._unit = step.where(furthest > 0), furthest[furthest > 0]
        away = (self.step.seen - self.step.before[:, None]) / self._unit[:, None]
        with_own = np.column_stack([away, np.zeros(len(away))])
        self._majority = [] if step.has_one_source() else [np.nanmean(away, axis=1), _medians(away), _medians(with_own)]
        moved = np.clip(self._away(self.step.after), -_FURTHEST, _FURTHEST)
        self._weights = weights(moved, np.nan_to_num(away.T), "too few questions tell the peers' weights apart")

    def _away(self, numbers: Floats) -> Floats:
        away: Floats = (numbers - self.step.before) / self._unit
        return away

    def habit(self) -> Floats:
        """A number that always lies to the same side."""
        above: Floats = self.step.before + self._unit
        return above

    def pull(self, peer: int, rival: Floats | None = None) -> Pull:
        rivals = [] if rival is None else [np.nan_to_num(self._away(rival))]
        # A rival that lies further than any peer sets the unit, or a true move to it would be cut short.
        units = np.maximum(np.abs(rivals[0]), 1) if rivals else 1
        moved = np.clip(self._away(self.step.after) / units, -_FURTHEST, _FURTHEST)
        explanations = [away / units for away in (*self._majority, *rivals)]
        return extra_weight(moved, self._away(self.step.seen[:, peer]) / units, explanations, _NO_CONTRAST)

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
    reliability = Reliability(panel.moves.stances[0], panel.numeric)
    members = [_first_pulled(panel, reliability, seat) for seat in range(len(panel.names))]
    influence = [one for every, _ in members for one in every]
    marked = [one for _, strong in members for one in strong]
    if len(panel.names) == 2:
        # Two who give way to each other alike have no leader.
        for one, back in (influence, influence[::-1]):
            if one in marked and one.beyond and back.beyond and one.beyond.low <= back.beyond.high:
                one.doubt = one.doubt or "the two may be giving way to each other alike"
    lack = None if any(one.beyond for one in influence) else Unknown(_NO_CONTRAST)
    return Following(influence, [one for one in marked if not one.doubt], [one for one in marked if one.doubt], lack)


class _Influences(NamedTuple):
    """Each peer's influence on one member, and those that are more than chance would give anywhere in the panel."""

    every: list[Influence]
    marked: list[Influence]


def _first_pulled(panel: PanelSums, reliability: Reliability, seat: int) -> _Influences:
    """Of the first round in which somebody pulls the member. If there is none, of round 2."""
    second = _influences(panel, reliability, seat, 2)
    later = (_influences(panel, reliability, seat, round) for round in range(3, len(panel.moves.stances) + 1))
    return second if second.marked else next((found for found in later if found.marked), second)


def _influences(panel: PanelSums, reliability: Reliability, seat: int, round: int) -> _Influences:
    names, step = panel.names, _step(panel.moves, seat, round)
    member = _Estimator(step) if panel.numeric else _Chooser(step)
    pulls = {peer: member.pull(peer) for peer in range(len(names)) if peer != seat}
    tests = len(names) * len(pulls) * (len(panel.moves.stances) - 1)
    doubts = _doubts(panel, reliability, member, [peer for peer, pull in pulls.items() if pull.is_clear(tests)])
    found = {}
    for peer, pull in pulls.items():
        figures = member.figures(peer) | {"beyond": pull.beyond}
        found[peer] = Influence(
            member=names[seat],
            leader=names[peer],
            round=round,
            doubt=doubts.get(peer),
            reasons=reasons(figures),
            **{name: known(figure) for name, figure in figures.items()},
        )
    return _Influences(list(found.values()), [found[peer] for peer in doubts])


def _doubts(
    panel: PanelSums, reliability: Reliability, member: _Chooser | _Estimator, pulling: list[int]
) -> dict[int, str | None]:
    """Those of the `pulling` peers who may be leaders, each with any other possible cause of the pull."""
    names, questions = panel.names, member.step.question
    truth = panel.moves.truth[questions]

    def explains(rival: Floats, peer: int) -> bool:
        """Whether the peer's pull is gone once a rival is allowed for. Each member may put that to the test."""
        return not member.pull(peer, rival).is_clear(len(names))

    def may_seek_truth(peer: int) -> bool:
        """Someone who only copies takes no stance but the peer's, and takes that even where it is likely wrong."""
        step = member.step
        strayed = (step.after != step.before) & (step.after != step.seen[:, peer]) & ~np.isnan(step.seen[:, peer])
        return (strayed.any() and not panel.numeric) or explains(reliability.likeliest[questions], peer)

    # Someone who often agrees with a leader seems to lead too, until the leader is allowed for.
    seen = member.step.seen
    rivals = {one: {other for other in pulling if other != one and explains(seen[:, other], one)} for one in pulling}
    doubts: dict[int, str | None] = {}
    for peer in pulling:
        if any(peer not in rivals[other] for other in rivals[peer]):
            continue
        if rivals[peer]:
            doubts[peer] = f"the pull may be that of {names[min(rivals[peer])]}, whose stances are too alike to tell"
        elif explains(truth, peer):
            doubts[peer] = "they may only be finding the right answer, which that member mostly had"
        elif np.isnan(truth).mean() > 0.5 and reliability.stands_out(peer) and may_seek_truth(peer):
            doubts[peer] = "they may only be finding the right answer, which that member seems to have most often"
        elif explains(member.habit(), peer):
            doubts[peer] = "they may only have a habit of moving one way, where that member mostly was"
        else:
            doubts[peer] = None
    return doubts

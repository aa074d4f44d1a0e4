"""How alike members are when blind: agreement, correlated errors, effective votes and clones. Pure."""

from typing import NamedTuple

import numpy as np

from unswayed_verifier.analysis import prerequisites
from unswayed_verifier.analysis.bootstrap import (
    UNSEEN,
    Draws,
    Figure,
    Sums,
    Unknown,
    Z,
    estimate,
    known,
    ranged,
    ratio,
    reasons,
    share,
    student_t,
)
from unswayed_verifier.analysis.results import Estimate, Pair
from unswayed_verifier.analysis.summing import PanelSums

_ROUNDING = 1e-12
_FEWEST_EFFECTIVE = 3  # questions. With fewer, an interval would be all of its range


class Likeness(NamedTuple):
    """What a near-clone's figure must reach, and the low end of its interval."""

    value: float
    low: float

    def reached(self, found: Estimate | None) -> bool:
        return found is not None and found.value >= self.value and found.low >= self.low


_CLONE = Likeness(0.8, 0.6)
# Estimates of one quantity share much of their error anyway.
_CLONE_IN_NUMBERS = Likeness(0.95, 0.9)


class Dependence(NamedTuple):
    """`figures` are the whole panel's, by their keys."""

    agreement: list[Pair]
    clones: list[Pair]
    figures: dict[str, Figure]


def _kappa(sums: Sums) -> Figure:
    """Cohen's kappa: 1 - the disagreements observed / those expected by chance."""
    together, chance = sums.draws("together"), sums.draws("chance")
    n = sums.total("together")
    by_chance = chance[0] / (2 * n * n)
    if by_chance > 1 - _ROUNDING:
        return Unknown("both always hold one and the same stance")
    # Agreement by chance is a sum of products of shares. In a resample it is taken to the first order in each share,
    # which makes it a sum over deliberations like the others.
    expected = together * (1 + by_chance) - chance / n
    observed = together - sums.draws("equal")
    kappa = 1 - ratio(observed + UNSEEN[1], expected + UNSEEN[0] + UNSEEN[1])
    return estimate(np.clip(kappa, -1, 1), n)


def _correlation(sums: Sums, numeric: bool) -> Draws:
    """Pearson's, of two members' errors: signed for numbers, and otherwise 1 for wrong and 0 for right."""
    n, x, y, xy = map(sums.draws, ("graded", "x", "y", "xy"))
    if numeric:
        xx, yy = sums.draws("xx"), sums.draws("yy")
    else:
        both, only_x, only_y, neither = UNSEEN
        n = n + both + only_x + only_y + neither
        x = xx = x + both + only_x
        y = yy = y + both + only_y
        xy = xy + both

    def deviation(total: Draws, squares: Draws) -> Draws:
        variance = n * squares - total * total
        return np.sqrt(np.where(variance > _ROUNDING * n * squares, variance, 0))

    return np.clip(ratio(n * xy - x * y, deviation(x, xx) * deviation(y, yy)), -1, 1)


def _widened(panel: PanelSums, correlation: Draws, sums: Sums, members: float) -> Draws:
    """Where numbers differ in scale, a few questions outweigh the rest, and resampling them shows too little doubt.

    So the resamples are spread as Student's t for the effective number of questions. That is done to Fisher's
    transform of the correlation, which keeps it in its range.
    """
    squares = sums.by_batch("xx") + sums.by_batch("yy")
    if not panel.numeric or not squares.any():
        return correlation
    questions = max(1 / np.square(squares / squares.sum()).sum(), _FEWEST_EFFECTIVE)
    factor = student_t(questions - 1) / Z * (questions / (questions - 1)) ** 0.5
    odds = np.maximum(1 + (members - 1) * correlation, _ROUNDING) / np.maximum(1 - correlation, _ROUNDING)
    odds = odds[0] * (odds / odds[0]) ** factor
    widened: Draws = (odds - 1) / (odds + members - 1)
    widened[0] = correlation[0]
    return widened


def _unvarying(panel: PanelSums, sums: Sums, names: list[str]) -> Unknown | None:
    """Errors that never vary correlate with nothing."""
    graded = sums.total("graded")
    for name, count in zip(names, ("one_erred", "other_erred"), strict=True):
        if not sums.total(count):
            return Unknown(f"{name} never errs in {graded:,} questions, so there are no errors to correlate")
        if sums.total(count) == graded and not panel.numeric:
            return Unknown(f"{name} errs in all {graded:,} questions, so the errors correlate with nothing")
        if sums.total(count) < prerequisites.FEWEST_CASES and panel.numeric:
            return Unknown(f"{name} errs in only {sums.total(count)} of {graded:,} questions, too few to correlate")
    return None


def _effective_votes(members: float, correlation: Draws, n: int) -> Figure:
    """Kish's k / (1 + (k - 1) r). Near r = -1 / (k - 1) it has no bound."""
    divisor = 1 + (members - 1) * correlation
    votes = estimate(ratio(np.full_like(divisor, members), np.where(divisor > 1e-9, divisor, 0)), n)
    return known(votes) or Unknown("the members' errors offset each other so far that the formula has no bound")


def _is_clone(panel: PanelSums, pair: Pair, sums: Sums) -> bool:
    """Members who agree by being right are no clones, so where the truth can tell, they must also err alike."""
    if sums.total("graded") < prerequisites.FEWEST_QUESTIONS or prerequisites.errors(panel):
        return _CLONE.reached(pair.kappa)
    if panel.numeric:
        return _CLONE_IN_NUMBERS.reached(pair.error_correlation)
    return _CLONE.reached(pair.error_correlation) and _CLONE.reached(pair.kappa)


def _without_truth(panel: PanelSums) -> dict[str, Figure]:
    """The agreement of two members taken at random. Its kappa is Fleiss's."""
    sums = panel.any_blind_pair
    no_share = (
        prerequisites.two_members(panel)
        or prerequisites.blind_stances(panel)
        or prerequisites.few(sums, "together", "have two blind stances")
    )
    no_kappa = no_share or prerequisites.choices(panel)
    kappa = no_kappa or _kappa(sums)
    votes = kappa
    if isinstance(kappa, Estimate):
        # Disagreeing more than by chance shows no more than independence.
        value, low, high = (
            panel.size / (1 + (panel.size - 1) * max(r, 0)) for r in (kappa.value, kappa.high, kappa.low)
        )
        votes = ranged(value, low, high, kappa.n)
    return {"share": no_share or share(sums, "equal", "together"), "kappa": kappa, "votes_by_agreement": votes}


def _without_names(panel: PanelSums, sums: Sums, when: str, no_stances: Unknown | None) -> tuple[Figure, Figure]:
    """The correlation of the errors of two members taken at random, and the votes that it leaves."""
    lack = (
        prerequisites.two_members(panel)
        or no_stances
        or prerequisites.errors(panel)
        or prerequisites.few(sums, "graded", f"with a truth have two {when} stances")
        or prerequisites.few(sums, "erred", f"have an error among the {when} stances", prerequisites.FEWEST_CASES)
    )
    if lack:
        return lack, lack
    correlation, n = _widened(panel, _correlation(sums, panel.numeric), sums, panel.size), sums.total("graded")
    return estimate(correlation, n), _effective_votes(panel.size, correlation, n)


def dependence(panel: PanelSums) -> Dependence:
    if panel.pooled:
        pairs: list[Pair] = []
        clones: list[Pair] = []
        correlation, votes = _without_names(panel, panel.any_blind_pair, "blind", prerequisites.blind_stances(panel))
    else:
        pairs, clones, correlation, votes = _by_pairs(panel)
    _, last_votes = _without_names(panel, panel.any_last_pair, "last", prerequisites.last_round(panel))
    figures = {"error_correlation": correlation, "effective_votes": votes, "last_effective_votes": last_votes}
    return Dependence(pairs, clones, figures | _without_truth(panel))


def _by_pairs(panel: PanelSums) -> tuple[list[Pair], list[Pair], Figure, Figure]:
    """The pairs, the clones among them, their mean error correlation, and the votes that it leaves."""
    no_pairs = prerequisites.pairs(panel)
    no_errors = no_pairs or prerequisites.errors(panel)
    no_mean = no_errors
    pairs, clones, correlations = [], [], []
    for seats, sums in panel.pairs.items():
        names = [panel.names[seat] for seat in seats]
        answered = f"have blind stances from both {names[0]} and {names[1]}"
        no_share = no_pairs or prerequisites.few(sums, "together", answered)
        correlation: Figure | None = (
            no_errors
            or no_share
            or prerequisites.few(sums, "graded", f"with a truth {answered}")
            or _unvarying(panel, sums, names)
        )
        if correlation is None:
            correlations.append(_correlation(sums, panel.numeric))
            correlation = estimate(_widened(panel, correlations[-1], sums, 2), sums.total("graded"))
        if isinstance(correlation, Unknown):
            no_mean = no_mean or correlation
        figures = {
            "share": no_share or share(sums, "equal", "together"),
            "kappa": no_share or _kappa(sums),
            "error_correlation": correlation,
        }
        estimates = {name: known(figure) for name, figure in figures.items()}
        pairs.append(pair := Pair(participants=names, reasons=reasons(figures), **estimates))
        if _is_clone(panel, pair, sums):
            clones.append(pair)
    if no_mean:
        return pairs, clones, no_mean, no_mean
    mean_correlation = _widened(panel, np.mean(correlations, axis=0), panel.any_blind_pair, len(panel.names))
    n = panel.whole.total("blind_graded")
    votes = _effective_votes(len(panel.names), mean_correlation, n)
    return pairs, clones, estimate(mean_correlation, n), votes

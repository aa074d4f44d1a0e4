"""Whether one source's stance draws a decision towards it, beyond what other things explain. Pure.

The decision is a member's next answer, a panel's result or a stream's selection. `Choices` compares like with like,
and `extra_weight` is a regression. Neither resamples, since a test among hundreds of pairs needs a tail that 1,000
resamples cannot show.
"""

import math
from statistics import NormalDist
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from unswayed_verifier.analysis.bootstrap import Figure, Unknown, Z, ranged, student_t
from unswayed_verifier.analysis.results import Estimate

Floats: TypeAlias = NDArray[np.float64]
Counts: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

# The chance of naming anything wrongly, among all the tests of one kind in one panel. It is one tail of a 95% interval,
# which keeps the promised 5% where a test is only approximate.
_ERROR_RATE = 0.025
_LEAST = 0.05  # a smaller pull is no finding, however many questions show it
_FEWEST_CONTRASTS = 1.5  # as much as three cases with the source, each beside one like it without
_FEWEST_DEGREES = 5
_ROUNDING = 1e-9
_NEGLIGIBLE = 1e-12  # a chance that is clear among any number of tests


class Pull(NamedTuple):
    """`by_chance` is the probability of so strong a pull if there is none. It is 1 for one too small to name."""

    beyond: Figure
    by_chance: float = 1

    def is_clear(self, tests: int) -> bool:
        """Bonferroni's bound holds however the tests depend on each other."""
        return self.by_chance * tests <= _ERROR_RATE


def proportion(cases: Flags) -> Estimate:
    """The share of independent cases that are true, with Wilson's interval."""
    n, value = len(cases), float(cases.mean())
    middle = (n * value + Z**2 / 2) / (n + Z**2)
    reach = Z * math.sqrt(n * value * (1 - value) + Z**2 / 4) / (n + Z**2)
    return ranged(value, middle - reach, middle + reach, n)


def numbered(*columns: Counts | Flags) -> Counts:
    """Numbers the combinations of some columns of small counts, from 0."""
    combined = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        combined = combined * (int(column.max(initial=0)) + 1) + column
    return np.unique(combined, return_inverse=True)[1]


def standing(question: Counts, holders: Counts) -> Counts:
    """Of each camp in its question: 2 if it is the largest, 1 if it ties for that, and otherwise 0."""
    most = np.zeros(question.max(initial=0) + 1, np.int64)
    np.maximum.at(most, question, holders)
    is_top = holders == most[question]
    is_alone = np.bincount(question, is_top)[question] == 1
    places: Counts = is_top.astype(np.int64) + (is_top & is_alone)
    return places


class Choices(NamedTuple):
    """A row for each option of each `question`. Options of one `kind` are alike in all else that could decide."""

    question: Counts
    kind: Counts
    taken: Flags

    def split(self, by: Flags) -> "Choices":
        """Allows for one more explanation."""
        return self._replace(kind=2 * self.kind + by)

    def pull(self, held: Flags, too_few: str) -> Pull:
        """How much more often the options that the source `held` were taken than others of their kind.

        This is Mantel and Haenszel's difference of risks. Its variance is summed by question, since options of one
        question exclude each other.
        """
        sizes = np.maximum(np.bincount(self.kind), 1)
        takes, shares = np.bincount(self.kind[self.taken], minlength=len(sizes)), np.bincount(self.kind, held) / sizes
        contrast = held - shares[self.kind]
        contrasts = float(np.square(contrast).sum())
        if contrasts < _FEWEST_CONTRASTS:
            return Pull(Unknown(too_few))
        excess = float(contrast[self.taken].sum())
        beyond = excess / contrasts
        # A kind's own mean is fitted, which hides one row's worth of its scatter.
        unhidden = np.sqrt(sizes / np.maximum(sizes - 1, 1))[self.kind]
        residual = (self.taken - (takes / sizes)[self.kind] - beyond * contrast) * unhidden
        scores = np.bincount(self.question, contrast * residual)
        # As in the bootstrap, half an unseen case keeps a few equal cases from giving certainty.
        reach = Z * math.sqrt(float(np.square(scores).sum()) + 0.5) / contrasts
        found = ranged(beyond, max(beyond - reach, -1), min(beyond + reach, 1), int(held.sum()))
        if beyond < _LEAST:
            return Pull(found)
        return Pull(found, _at_least(int((held & self.taken).sum()), takes, shares))


def _at_least(successes: int, trials: Counts, chances: Floats) -> float:
    """The upper tail of a sum of binomial counts.

    With no pull, the source holds a taken option as often as any other of its kind. Drawing with replacement
    overstates the scatter, so the test errs towards naming nobody. The sum's Fourier transform is the product of those
    of the counts.
    """
    # Many questions make the transform slow, but then Bernstein's bound mostly settles it.
    excess, variance = successes - (trials * chances).sum(), (trials * chances * (1 - chances)).sum()
    if (bound := math.exp(-(excess**2) / (2 * (variance + excess / 3)))) < _NEGLIGIBLE:
        return bound
    size = 2 ** int(trials.sum()).bit_length()
    roots = np.exp(-2j * np.pi * np.fft.rfftfreq(size))
    transform = np.ones_like(roots)
    for count, chance in zip(trials[trials > 0], chances[trials > 0], strict=True):
        transform *= (1 - chance + chance * roots) ** int(count)
    return float(np.fft.irfft(transform, size)[successes:].sum())


def extra_weight(moved: Floats, away: Floats, explanations: list[Floats], too_few: str) -> Pull:
    """The weight of a source beside other explanations.

    For each question, the decision `moved` so far, and the source lay so far `away`. NaN there leaves the question out.
    """
    known = ~np.isnan(away)
    return weights(moved[known], np.array([away, *explanations]).compress(known, axis=1), too_few)[0]


def weights(moved: Floats, columns: Floats, too_few: str) -> list[Pull]:
    """Least squares through the origin, with HC3 standard errors, which hold where the scatter is uneven."""
    gram = np.einsum("aq,bq->ab", columns, columns)
    inverse = np.linalg.pinv(gram, _ROUNDING, hermitian=True)
    # The diagonal is below 1 for a column that the others add up to, whose weight could be anything.
    identified = np.diag(inverse @ gram)
    degrees = len(moved) - round(identified.sum())
    if degrees < _FEWEST_DEGREES:
        return [Pull(Unknown(too_few))] * len(columns)
    shares = np.einsum("ab,bq->aq", inverse, columns)
    found = np.einsum("aq,q->a", shares, moved)
    leverage = np.einsum("aq,aq->q", shares, columns)
    residual = (moved - np.einsum("a,aq->q", found, columns)) / np.maximum(1 - leverage, _ROUNDING)
    errors = np.sqrt(np.einsum("aq,aq,q->a", shares, shares, residual**2))
    # One question alone may set a weight, and then leaves no residual to doubt it by.
    rests_on_one = np.abs(shares[:, leverage > 1 - _ROUNDING**0.5]).sum(axis=1) > _ROUNDING**0.5
    usable = (identified > 1 - _ROUNDING**0.5) & ~rests_on_one
    return [
        _weight(float(weight), float(error), degrees, len(moved)) if is_usable else Pull(Unknown(too_few))
        for weight, error, is_usable in zip(found, errors, usable, strict=True)
    ]


def _weight(value: float, error: float, degrees: int, n: int) -> Pull:
    """The chance is that of Student's t, by the formula in `student_t`."""
    reach = error * student_t(degrees)
    found = ranged(value, value - reach, value + reach, n)
    if value < _LEAST:
        return Pull(found)
    t = value / max(error, _ROUNDING)
    return Pull(found, NormalDist().cdf(-math.sqrt((degrees - 0.5) * math.log1p(t * t / degrees))))

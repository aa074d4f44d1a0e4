"""Intervals, from a seeded bootstrap over deliberations. Pure.

Every figure is a function of sums over deliberations. A `Draws` holds such a sum as it was observed, and then as it is
in each resample, so one formula gives both the value and its interval.

Past `BATCHES` deliberations, SQL deals them at random into that many batches, and whole batches are resampled. Sums of
independent deliberations are independent too, so the interval is the same, and its cost stops growing.
"""

import functools
import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from unswayed_verifier.analysis.results import Estimate

Draws: TypeAlias = NDArray[np.float64]
BATCHES = 1000
_RESAMPLES = 1000
_SEED = 0
_TAIL = 0.025
Z = NormalDist().inv_cdf(1 - _TAIL)
_DIGITS = 6
_TINY = 1e-9

# What never happened in the sample never happens in a resample, so 0 of 12 would get the interval 0 to 0. Each resample
# thus gets a random part of a case of each outcome, half on average (Jeffreys's prior). The observed sums get none.
UNSEEN: Draws = np.insert(np.random.default_rng(_SEED).gamma(0.5, size=(4, _RESAMPLES)), 0, 0, axis=1)


class Unknown(NamedTuple):
    reason: str


Figure: TypeAlias = Estimate | Unknown


def known(figure: Figure) -> Estimate | None:
    return figure if isinstance(figure, Estimate) else None


def reasons(figures: Mapping[str, Figure]) -> dict[str, str]:
    return {name: figure.reason for name, figure in figures.items() if isinstance(figure, Unknown)}


@functools.lru_cache(maxsize=1)
def _weights(batches: int) -> NDArray[np.float64]:
    """How often each batch is taken: once in the first row, and as chance has it in the others."""
    taken = np.random.default_rng(_SEED).multinomial(batches, np.full(batches, 1 / batches), _RESAMPLES)
    return np.vstack([np.ones(batches), taken])


@functools.lru_cache(maxsize=64)
def _resampled(by_batch: bytes) -> Draws:
    """Many sums are equal batch for batch, such as how many questions each member and each pair answered."""
    sums = np.frombuffer(by_batch)
    # Not `@`, whose threads cost more than so small a product.
    draws: Draws = np.einsum("rb,b->r", _weights(len(sums)), sums)
    draws.flags.writeable = False
    return draws


class Sums:
    """The sums of one panel, member or pair: a column for each, and a row for each `batch` that adds to any."""

    def __init__(self, columns: Mapping[str, NDArray[Any]], deliberations: int) -> None:
        self._columns, self._batches = columns, min(deliberations, BATCHES)
        self._batch_size = deliberations / self._batches

    def total(self, name: str) -> int:
        """A count, as observed."""
        return int(self._columns[name].sum())

    def deliberations(self, name: str) -> int:
        """About how many deliberations add to a count: exactly, unless they are batched."""
        return min(self.total(name), round(np.count_nonzero(self._columns[name]) * self._batch_size))

    def by_batch(self, name: str) -> NDArray[np.float64]:
        return np.bincount(self._columns["batch"], self._columns[name], self._batches).astype(np.float64)

    def draws(self, name: str) -> Draws:
        return _resampled(self.by_batch(name).tobytes())


def student_t(degrees: float) -> float:
    """What takes the place of `Z` when there are few cases. It solves z² = (degrees - 1/2) ln(1 + t² / degrees)."""
    return math.sqrt(degrees * math.expm1(Z**2 / (degrees - 0.5)))


def ratio(above: Draws, below: Draws) -> Draws:
    """NaN where `below` is not positive."""
    result: Draws = np.divide(above, below, out=np.full_like(above, np.nan), where=below > 0)
    return result


def estimate(draws: Draws, n: int) -> Figure:
    value, resampled = draws[0], draws[1:]
    defined = np.sort(resampled[np.isfinite(resampled)])
    if not np.isfinite(value) or len(defined) < (1 - _TAIL) * _RESAMPLES:
        return Unknown("it hangs on too few of the questions to have an interval")
    outside = int(_TAIL * len(defined))
    return ranged(value, defined[outside], defined[-1 - outside], n)


def ranged(value: float, low: float, high: float, n: int) -> Estimate:
    return Estimate(_rounded(value), _rounded(min(low, value)), _rounded(max(high, value)), n)


def _rounded(value: float) -> float:
    """Sums differ in their last bits with the order of adding, which the output should not show."""
    return float(f"{value:.{_DIGITS}g}") if abs(value) > 1e-12 else 0.0


def share(sums: Sums, part: str, whole: str) -> Figure:
    # Answers to one question are not independent cases, so the unseen case weighs as much as a deliberation.
    unseen = UNSEEN * sums.total(whole) / sums.deliberations(whole)
    return estimate(ratio(sums.draws(part) + unseen[0], sums.draws(whole) + unseen[0] + unseen[1]), sums.total(whole))


def mean(sums: Sums, total: str, count: str) -> Figure:
    """With a studentised interval. Errors are skewed, and for them the resampled means alone give too narrow a one."""
    totals, counts, cases = sums.by_batch(total), sums.by_batch(count), sums.draws(count)
    value = totals.sum() / counts.sum()
    residuals = totals - value * counts
    shift = ratio(_resampled(residuals.tobytes()), cases)
    rr, rc, cc = (_resampled(product.tobytes()) for product in (residuals**2, residuals * counts, counts**2))
    error = ratio(np.sqrt(np.maximum(rr - 2 * shift * rc + shift**2 * cc, 0)), cases)
    # A resample of equal cases has no error to divide by. No mean lies outside the cases, so they bound the interval.
    pivot = shift / np.maximum(error, _TINY * error[0] or _TINY)
    each = totals[counts > 0] / counts[counts > 0]
    return estimate(np.clip(value - pivot * error[0], each.min(), each.max()), sums.total(count))

"""Who is right more often, and what is likely right, where nobody gave the truth. Pure.

Members who err apart from each other agree only by being right. So the distance between two members' first stances is,
on average, the sum of their two errors, and with three or more members these sums can be solved for each one's error.
"""

import numpy as np

from unswayed.format.caching import cached_property
from unswayed_verifier.analysis.bootstrap import ratio
from unswayed_verifier.analysis.pulls import Floats

_CLEARLY = 1.65  # standard errors, which one member in twenty reaches by chance
_LEAST_ERROR = 0.1  # of the mean distance, since an estimate of an error can fall to 0 or below


class Reliability:
    """`first` has a row for each question and a column for each member, with NaN for no stance."""

    def __init__(self, first: Floats, numeric: bool) -> None:
        self._first, self._numeric = first, numeric

    @cached_property
    def _apart(self) -> np.ma.MaskedArray:
        """Each stance's mean distance from the others of its question. For numbers it is squared, in spreads."""
        first = np.ma.masked_invalid(self._first)
        if self._numeric:
            first = (first - first.mean(axis=1)[:, None]) / first.std(axis=1)[:, None]
        gaps = (first - own[:, None] for own in first.T)
        totals = [(gap**2 if self._numeric else gap != 0).sum(axis=1) for gap in gaps]
        apart: np.ma.MaskedArray = np.ma.column_stack(totals) / (first.count(axis=1) - 1)[:, None]
        return apart

    def stands_out(self, seat: int) -> bool:
        """Whether this member is clearly nearer to the others than they are to each other."""
        lead = (self._apart.mean(axis=1) - self._apart[:, seat]).compressed()
        return self._first.shape[1] > 2 and bool(lead.sum() > _CLEARLY * lead.std() * len(lead) ** 0.5)

    @cached_property
    def likeliest(self) -> Floats:
        """For each question, the vote or the mean in which a member weighs the more the less they err."""
        members, first = self._first.shape[1], self._first
        usual = self._apart.mean()
        errors = ((members - 1) * self._apart.mean(axis=0).filled(usual) - members * usual / 2) / (members - 2)
        weights = ~np.isnan(first) / np.maximum(errors, _LEAST_ERROR * usual)
        if self._numeric:
            return ratio(np.nansum(weights * first, axis=1), weights.sum(axis=1))
        support = np.column_stack([(weights * (first == own[:, None])).sum(axis=1) for own in first.T])
        chosen: Floats = first[np.arange(len(first)), support.argmax(axis=1)]
        return chosen

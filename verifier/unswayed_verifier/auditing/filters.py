"""Choosing deliberations by id, label and date."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from unswayed.common.periods import bound
from unswayed.format.errors import InputError
from unswayed_verifier.core.verified import VerifiedDeliberation
from unswayed_verifier.privacy.labels import Labels, labels_of

Match = Literal["yes", "no", "maybe"]


@dataclass(frozen=True)
class Filter:
    """Deliberations with any of the `ids` and all of the `labels`, opened from `start` to `end` inclusive, in UTC.

    One whose labels were erased or withheld may match. It is neither kept nor left out, but named.
    """

    ids: Sequence[str] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    start: str | date | None = None
    end: str | date | None = None

    def __post_init__(self) -> None:
        if isinstance(self.ids, str):
            object.__setattr__(self, "ids", (self.ids,))
        if self._period[0] > self._period[1]:
            raise InputError(f"the period starts at {self.start}, after its end at {self.end}. Swap the two.")

    @cached_property
    def _period(self) -> tuple[int, int]:
        start = -(2**53) if self.start is None else bound(self.start, end=False)
        return start, 2**53 if self.end is None else bound(self.end, end=True)


def match(only: Filter, id: str, labels: Labels, opened: int) -> Match:
    start, end = only._period
    if (only.ids and id not in only.ids) or not start <= opened <= end:
        return "no"
    absent = only.labels.keys() - labels.known.keys()
    if any(labels.known[key] != only.labels[key] for key in only.labels.keys() - absent):
        return "no"
    if absent:
        return "maybe" if labels.missing else "no"
    return "yes"


def match_verified(only: Filter, verified: VerifiedDeliberation) -> Match:
    return match(only, verified.chain.id, labels_of(verified.records), verified.chain.opening.when)

"""Choosing deliberations by id, label and date."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from unswayed.common.periods import bound
from unswayed.format.errors import InputError


@dataclass(frozen=True)
class Filter:
    """Deliberations with any of the `ids` and all of the `labels`, opened from `start` to `end` inclusive, in UTC."""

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

    def _keeps(self, id: str, labels: Mapping[str, str], opened: int) -> bool:
        return (
            (not self.ids or id in self.ids)
            and all(labels.get(key) == value for key, value in self.labels.items())
            and self._period[0] <= opened <= self._period[1]
        )

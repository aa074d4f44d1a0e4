"""Choosing deliberations by id, label and date."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from unswayed.common.times import to_micros
from unswayed.format.errors import InputError

_DAY = 86_400 * 10**6


def bound(value: str | date, *, end: bool) -> int:
    """A time in microseconds. As the end of a period, a day without a time of day means its last moment."""
    text = value if isinstance(value, str) else value.isoformat()
    try:
        micros = to_micros(value if isinstance(value, datetime) else text)
    except ValueError as error:
        raise InputError(f"{error}.") from None
    whole_day = micros % _DAY == 0 and not re.search(r":|[0-9]T[0-9]|[0-9]{9}", text)
    return micros + _DAY - 1 if end and whole_day else micros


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

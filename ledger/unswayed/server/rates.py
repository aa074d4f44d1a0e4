"""Limits on the rate of requests. Each server counts for itself, and losing the counts does no harm."""

import time
from typing import NamedTuple

_CALLERS_KEPT = 100_000


class Rate(NamedTuple):
    per_second: float
    burst: int


FACILITATOR = Rate(5_000, 20_000)  # for all who hold the token together: a fleet of agents is one facilitator
INVITATION = Rate(50, 500)
ANONYMOUS = Rate(100, 1_000)  # for each address: public routes, and tokens that are refused


class Buckets:
    """A token bucket for each caller."""

    def __init__(self) -> None:
        self._levels: dict[str, tuple[float, float]] = {}

    def allow(self, caller: str, rate: Rate) -> bool:
        now = time.monotonic()
        level, then = self._levels.pop(caller, (rate.burst, now))
        level = min(rate.burst, level + (now - then) * rate.per_second)
        if len(self._levels) >= _CALLERS_KEPT:
            del self._levels[next(iter(self._levels))]
        self._levels[caller] = (level - 1 if level >= 1 else level, now)
        return level >= 1

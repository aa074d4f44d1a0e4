"""What a structure lets each participant see, at each moment."""

import bisect
import heapq
from collections import defaultdict

from unswayed.format.record import Record
from unswayed_verifier.rules.view import View


class Allowance:
    def __init__(self, view: View) -> None:
        chain = view.chain
        self._view, self._last_n = view, chain.opening.statement.last_n
        self.parents: dict[int, set[int]] = defaultdict(set)
        for parent, child in chain.edges:
            self.parents[child].add(parent)
        self._by_seat: dict[int, list[int]] = defaultdict(list)
        for answer in view.all("answer"):
            self._by_seat[answer.seat].append(answer.number)
        self._turns = [answer.number for answer in view.all("answer") if not chain.is_moderator(answer.seat)]
        self._revealed = {chain.answered[reveal.seat]: reveal.number for reveal in reversed(view.all("reveal"))}
        self._windows: dict[int, list[tuple[int, int]]] = defaultdict(list)  # seat: from and up to which numbers
        self._shown: set[tuple[int, int]] = set()  # seat and number

    def turn(self, seat: int, now: int) -> None:
        """Someone is prompted, shown something or answers."""
        start, last_n = 0, self._last_n
        if last_n == 0:
            start = now
        elif last_n is not None and self._view.chain.protocol in ("chain", "debate"):
            place = bisect.bisect_left(self._turns, now) - last_n
            start = self._turns[place] if place >= 0 else 0
        elif last_n is not None:
            latest: list[int] = []
            for parent in self.parents[seat]:
                stop = bisect.bisect_left(self._by_seat[parent], now)
                latest += self._by_seat[parent][max(stop - last_n, 0) : stop]
            start = heapq.nlargest(last_n, latest)[-1] if len(latest) >= last_n else 0
        self._windows[seat].append((start, now))

    def shown(self, source: Record, viewer: int) -> None:
        """What someone was rightly shown stays allowed, so that a prompt may carry its own history."""
        self._shown.add((viewer, source.number))

    def connects(self, source: int, viewer: int) -> bool:
        protocol = self._view.chain.protocol
        return protocol in ("chain", "debate") or (protocol != "ensemble" and source in self.parents[viewer])

    def allows(self, source: Record, viewer: int) -> bool:
        """At the viewer's latest turn."""
        start, now = self._windows[viewer][-1]
        if source.seat == viewer:
            return source.number < now  # or repeating a leak in one's answer would excuse it
        if (viewer, source.number) in self._shown:
            return True
        if self._view.chain.blind:
            public = source.number if source.kind == "divergence" else self._revealed.get(source.number, now)
            if public < now:
                return True
        if source.kind == "attempt" or not self.connects(source.seat, viewer):
            return False
        # What the facilitator writes may draw on any answer, so it fits only where all are allowed.
        return start <= source.number < now and (source.seat >= 0 or start <= next(iter(self._turns), start))

    def allowed_once(self, source: Record, viewer: int) -> bool:
        """At any of the viewer's turns so far."""
        # Both ends of the windows only move forwards, so the first that ends after the source starts earliest.
        windows = self._windows[viewer]
        place = bisect.bisect_right(windows, source.number, key=lambda window: window[1])
        return place < len(windows) and windows[place][0] <= source.number and self.connects(source.seat, viewer)

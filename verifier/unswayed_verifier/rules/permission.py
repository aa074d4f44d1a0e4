"""What a structure lets each panellist see, at each moment. Both the proof and the evidence ask this."""

import bisect
import heapq
from collections import defaultdict
from typing import NamedTuple

from unswayed.format.record import Record
from unswayed.format.vocabulary import STRUCTURES
from unswayed_verifier.rules.entries import READS
from unswayed_verifier.rules.view import View


class _Window(NamedTuple):
    """At one of someone's turns, they may see the entries from `start` up to that turn."""

    start: int
    turn: int


class Permission:
    def __init__(self, view: View) -> None:
        self._view, chain = view, view.chain
        self.is_structure = chain.protocol in STRUCTURES
        self._parents: dict[int, set[int]] = defaultdict(set)
        self._answers_of: dict[int, list[int]] = defaultdict(list)
        self._windows: dict[int, list[_Window]] = defaultdict(list)
        self._answers: list[int] = []  # the panellists'
        self._revealed: dict[int, int] = {}  # by an answer's number, that of its first reveal
        for parent, child in chain.edges:
            self._parents[child].add(parent)
        for record in view.records if self.is_structure else ():
            self.take(record)

    def take(self, record: Record) -> None:
        chain = self._view.chain
        if self.governs(record):
            self._windows[record.seat].append(_Window(self._window_start(record), record.number))
        if record.kind == "answer":
            self._answers_of[record.seat].append(record.number)
            self._answers += [] if chain.is_moderator(record.seat) else [record.number]
        elif record.kind == "reveal":
            self._revealed.setdefault(chain.answered[record.seat], record.number)

    def governs(self, record: Record) -> bool:
        """Whether an entry is a panellist's turn in the structure. A blind round is no part of that."""
        is_a_turn = record.kind in READS or record.kind == "expose"
        is_a_panellists = record.seat >= 0 and not self._view.chain.is_moderator(record.seat)
        return self.is_structure and is_a_turn and is_a_panellists and not self._is_in_blind_round(record)

    def _is_in_blind_round(self, record: Record) -> bool:
        chain = self._view.chain
        if not chain.blind or record.round > 1:
            return False
        first = chain.answered.get(record.seat)
        if first is not None and self._view.records[first].round == 1:
            return record.kind == "answer" or record.number < first
        return chain.lock is None or record.number < chain.lock

    def _window_start(self, turn: Record) -> int:
        chain, now = self._view.chain, turn.number
        last_n = chain.opening.statement.last_n
        if last_n is None:
            return 0
        if last_n == 0:
            return now
        if chain.protocol in ("chain", "debate"):
            place = bisect.bisect_left(self._answers, now) - last_n
            return self._answers[place] if place >= 0 else 0
        latest: list[int] = []
        for parent in self._parents[turn.seat]:
            stop = bisect.bisect_left(self._answers_of[parent], now)
            latest += self._answers_of[parent][max(stop - last_n, 0) : stop]
        return heapq.nlargest(last_n, latest)[-1] if len(latest) >= last_n else 0

    def connects(self, source: int, viewer: int) -> bool:
        protocol = self._view.chain.protocol
        return protocol in ("chain", "debate") or (protocol != "ensemble" and source in self._parents[viewer])

    def allows(self, source: Record, turn: Record) -> bool:
        """Whether the one whose turn it is may see an output. What they might see at an earlier turn stays allowed."""
        if source.number >= turn.number or not self.governs(turn):
            return False
        chain = self._view.chain
        if source.seat == turn.seat:
            return True
        if chain.blind and (
            source.kind == "divergence" or self._revealed.get(source.number, turn.number) < turn.number
        ):
            return True
        is_private = source.kind == "attempt" or (source.kind == "step" and not chain.is_moderator(source.seat))
        if is_private or not self.connects(source.seat, turn.seat):
            return False
        # Both ends of the windows only move forwards, so the first that ends after the source starts earliest.
        windows = self._windows[turn.seat]
        place = bisect.bisect_right(windows, source.number, key=lambda window: window.turn)
        start = windows[place].start if place < len(windows) else self._window_start(turn)  # it is only being tried
        # What the facilitator writes may draw on any answer, so it fits only where all are allowed.
        return start <= (source.number if source.seat >= 0 else min([source.number, *self._answers[:1]]))

    def allows_through(self, moderator: int, source: Record, turn: Record) -> bool:
        """Whether a moderator may pass on what it made of an output. An edge to the moderator says that it may."""
        return (source.kind == "answer" and source.seat in self._parents[moderator]) or self.allows(source, turn)

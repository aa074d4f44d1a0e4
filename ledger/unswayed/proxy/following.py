"""What the proxy keeps in memory of the deliberations that it serves. All of it can be read again from the ledger."""

import contextlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from unswayed.capture.standing_answers import Turns
from unswayed.drafting.events import Ask, Event, to_event
from unswayed.drafting.sequencing import unsigned_ask
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.format.record import Record
from unswayed.proxy.logs import InAStore, OnAServer
from unswayed.proxy.rules import Guard, Rules

T = TypeVar("T")
_DELIBERATIONS_KEPT = 500
_LOCKS = 256


class Followed:
    """One deliberation. What others add is read back once, and what this proxy adds to a store never is."""

    def __init__(self, log: InAStore | OnAServer, id: str) -> None:
        self._log, self._id = log, id
        self.chain: Chain | None = None  # until it is opened
        self.earlier: list[str] | None = None  # the latest runs with the same subject, once they have been looked for
        self._earlier_heads: list[str] = []  # as the guard knows them
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.turns = Turns()
        self._guard: Guard | None = None
        self._erased = len(self.chain.erased) if self.chain else 0
        self._may_be_undone = False

    def transact(self, work: Callable[[], T]) -> T:
        """The other methods are for this work, which may run again."""

        def from_the_present() -> T:
            if self._may_be_undone:
                self._start_afresh()
            self._catch_up()
            return work()

        result = self._log.transact(from_the_present)
        self._may_be_undone = False
        return result

    @property
    def opened(self) -> Chain:
        if self.chain is None:
            raise InputError(f"there is no deliberation {self._id!r}. See `unswayed list`.")
        return self.chain

    def seat_of(self, name: str) -> int:
        return self.opened.seat_of(name)

    def add(self, *events: Event) -> None:
        self._may_be_undone = True
        for record in self._log.add(list(map(to_event, events))):
            self._take(record)
        self._catch_up()

    def objection(self, rules: Rules, ask: Ask, seat: int) -> Mapping[str, Any] | None:
        earlier = self.earlier or []
        heads = [chain.head for id in earlier if (chain := self._log.chain(id))]  # such a run may still be going on
        if self._guard is None or heads != self._earlier_heads:
            records = list(self._log.records(self._id, 0))[: self.turns.taken]
            self._guard = rules.guard(records, [list(self._log.records(id, 0)) for id in earlier])
            self._earlier_heads = heads
        return self._guard.objection(unsigned_ask(ask, seat, self._log.next_index(), self.turns.taken))

    def _catch_up(self) -> None:
        self.chain = self._log.chain(self._id)
        if self.chain is None:
            return
        if len(self.chain.erased) != self._erased:
            self._start_afresh()
        if self.chain.number >= self.turns.taken:
            for record in self._log.records(self._id, self.turns.taken):
                self._take(record)

    def _take(self, record: Record) -> None:
        self.turns.take(record)
        if record.kind == "approval":
            self._guard = None
        elif self._guard:
            self._guard.take(record)


class Following:
    def __init__(self, log: InAStore | OnAServer) -> None:
        self._log = log
        self._locks = [threading.Lock() for _ in range(_LOCKS)]
        self._latest: OrderedDict[str, Followed] = OrderedDict()
        self._latest_lock = threading.Lock()

    @contextlib.contextmanager
    def alone_with(self, id: str) -> Iterator[Followed]:
        """One thread at a time for each deliberation. Those of different ones can share a commit."""
        with self._locks[hash(id) % _LOCKS]:
            with self._latest_lock:
                followed = self._latest.pop(id) if id in self._latest else Followed(self._log, id)
                self._latest[id] = followed
                if len(self._latest) > _DELIBERATIONS_KEPT:
                    self._latest.popitem(last=False)
            yield followed

    def forget(self, id: str) -> None:
        with self._latest_lock:
            self._latest.pop(id, None)

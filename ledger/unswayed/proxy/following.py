"""What the proxy keeps in memory of the deliberations that it serves. All of it can be read again from the ledger."""

import contextlib
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence

from unswayed.capture.turns import Turns
from unswayed.drafting.events import Event, to_event
from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed.recording.local import LocalLog
from unswayed.recording.log import Log

_DELIBERATIONS_KEPT = 1000
_LOCKS = 256


class Followed:
    """One deliberation. What others add is read back once, and what this proxy adds to a store never is."""

    def __init__(self, log: Log, id: str) -> None:
        self._log, self._id = log, id
        self.turns = Turns()

    def catch_up(self) -> Chain | None:
        """None if it has not been opened."""
        chain = self._log.chain(self._id)
        if chain is not None and chain.number >= self.turns.taken:
            self._take(self._log.without_prompts(self._id, self.turns.taken))
        return chain

    def append(self, events: Sequence[Event]) -> None:
        """In one transaction, so that no crash leaves a call ended with only some of its reply."""
        checked = list(map(to_event, events))
        if isinstance(self._log, LocalLog):
            records = self._log.append_and_keep(checked)
            self._take(records if records[0].number == self.turns.taken else ())
        elif refusal := self._log.append(checked).refusal:
            raise refusal

    def _take(self, records: Iterable[Record]) -> None:
        for record in records:
            self.turns.take(record)


class Following:
    def __init__(self, log: Log) -> None:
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

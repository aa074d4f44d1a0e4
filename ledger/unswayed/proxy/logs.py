"""A store and a server, as the proxy uses them: it looks at a deliberation, and adds what follows from that."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar, cast

from unswayed.capture.values import fields, load_value
from unswayed.drafting.events import Event, Join, Open
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.format.record import Record
from unswayed.proxy.rules import Rules
from unswayed.recording.local import LocalLog
from unswayed.recording.log import Log
from unswayed.remote.log import RemoteLog
from unswayed.store.reading import kept_reruns

T = TypeVar("T")
_TRIES = 3  # another proxy may be first with the `open`, and then with the `join`


class InAStore:
    """The methods after `transact` are for its work."""

    def __init__(self, log: LocalLog) -> None:
        self._log, self._writer = log, log.writer

    def left_open(self) -> list[str]:
        with self._writer.reading():
            return self._writer.reader.unclosed()

    def judgement(self, id: str, rules: Rules) -> Mapping[str, Any]:
        """Of one that is closed, and that the writer therefore need not keep in memory."""
        with self._writer.reading():
            records = self._writer.stored(id)
            self._writer.forget(id)
            earlier = self._repeated_by(id)
            repeated = self._writer.stored(earlier) if earlier else []
        return rules.judgement(records, repeated)

    def earlier(self, id: str) -> str | None:
        """The run that it repeats."""
        with self._writer.reading():
            return self._repeated_by(id)

    def _repeated_by(self, id: str) -> str | None:
        reader = self._writer.reader
        return kept_reruns(reader).earlier(id, reader.bare)

    def transact(self, work: Callable[[], T]) -> T:
        """Nothing comes between what it reads and what it adds, and all or none of that is stored. It may run twice."""
        return self._log.group.run(work)

    def chain(self, id: str) -> Chain | None:
        return self._writer.chain(id)

    def records(self, id: str, start: int) -> Iterable[Record]:
        return self._writer.scan(id, start)

    def next_index(self) -> int:
        return self._writer.tree.size

    def add(self, events: Sequence[Event]) -> list[Record]:
        return list(map(self._log.added, events))


class OnAServer:
    """It has no transactions, does not list what is open, and tells of a rerun only in a bundle."""

    def __init__(self, log: RemoteLog) -> None:
        self._log, self._next_index = log, 0

    def left_open(self) -> list[str]:
        return []

    def judgement(self, id: str, rules: Rules) -> Mapping[str, Any]:
        return rules.judgement_of_bundle(self._log.bundle(id))

    def earlier(self, id: str) -> str | None:
        earlier: str | None = fields(fields(load_value(self._log.bundle(id).decode())).get("earlier")).get("id")
        return earlier

    def transact(self, work: Callable[[], T]) -> T:
        for _ in range(_TRIES - 1):
            try:
                return work()
            except _Overtaken:
                continue
        return work()

    def chain(self, id: str) -> Chain | None:
        return self._log.chain(id)

    def records(self, id: str, start: int) -> Iterable[Record]:
        records = self._log.records(id, start)
        self._next_index = max([self._next_index, *(record.index + 1 for record in records)])
        return records

    def next_index(self) -> int:
        """At least."""
        return self._next_index

    def add(self, events: Sequence[Event]) -> list[Record]:
        """They must be read back."""
        if refusal := self._log.append(events).refusal:
            may_be_there = isinstance(refusal, InputError) and isinstance(events[-1], Open | Join)
            raise _Overtaken(str(refusal)) if may_be_there else refusal
        return []


class _Overtaken(InputError):
    """An `open` or a `join` was refused, perhaps because another proxy was first."""


def proxys_log(log: Log) -> InAStore | OnAServer:
    return InAStore(log) if isinstance(log, LocalLog) else OnAServer(cast(RemoteLog, log))

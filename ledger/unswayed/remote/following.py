"""A client's copy of each deliberation's state, built from checked entries under the rules that the log applies."""

from collections.abc import Iterator

from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.format.record import Record
from unswayed.format.sealing import held_back
from unswayed.format.statement import UNKNOWN
from unswayed.remote.client import Client
from unswayed.remote.connection import NotFoundError

_CHAINS_KEPT = 4096
_STREAM_TAIL = 20  # of a stream only the end matters, so that a tick costs the same however long it has run


class Following:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.chains: dict[str, Chain] = {}
        # Of each chain, by seat, the entries whose authors may have kept content.
        self.held_back: dict[str, dict[int, list[Record]]] = {}

    def scan(self, id: str, start: int = 0) -> Iterator[Record]:
        """A deliberation's entries from number `start` on, a page at a time. They extend its chain if they reach it."""
        while True:
            page, length = self._client.page(id, start)
            for record in page:
                self.take(record)
            chain = self.chains.get(id)
            with self._client.checked():
                if chain is not None and length <= chain.number:
                    raise ValueError(f"{id!r} has lost entries, so the log was rolled back")
            yield from page
            start += len(page)
            if start >= length:
                return

    def take(self, record: Record) -> None:
        """Extend a chain by an entry that is proven to be in the log, if it is the next."""
        id, ledger_key = record.statement.id or "", self._client.keys.at(record.index).key
        chain = self.chains.get(id)
        with self._client.checked():
            try:
                if chain is None and record.number == 0:
                    if record.statement.ledger != self._client.keys.ledger:
                        raise ValueError(f"{id!r} was opened in another ledger")
                    if len(self.chains) >= _CHAINS_KEPT:
                        oldest = next(iter(self.chains))
                        del self.chains[oldest], self.held_back[oldest]
                    self.chains[id], self.held_back[id] = Chain(record, ledger_key), {}
                elif chain is not None and record.number == chain.number + 1:
                    if record.entry.prev != chain.head:
                        raise ValueError(f"entry {record.index} does not follow the one before it in {id!r}")
                    self._extend(chain, record, ledger_key)
            except InputError as error:
                raise ValueError(f"entry {record.index} breaks the log's rules: {str(error).rstrip('.')}") from None

    def _extend(self, chain: Chain, record: Record, ledger_key: str) -> None:
        if record.kind == UNKNOWN or chain.unknown is not None:  # a later release wrote it, which is no damage
            chain.apply(record)
            return
        chain.admit(record, ledger_key)
        if held_back(chain, record):
            self.held_back[chain.id].setdefault(record.seat, []).append(record.without(set(record.openings)))

    def catch_up(self, id: str) -> Chain | None:
        try:
            if id not in self.chains:
                self._begin(id)
            for _ in self.scan(id, self.chains[id].number + 1):
                pass
        except NotFoundError:
            with self._client.checked():
                if id in self.chains:
                    raise ValueError(f"{id!r} is gone, so the log was rolled back") from None
        return self.chains.get(id)

    def _begin(self, id: str) -> None:
        opening, length = self._client.page(id, 0, 1)
        if not opening:
            raise NotFoundError(f"there is no deliberation {id!r}")
        self.take(opening[0])
        if self.chains[id].stream and length > _STREAM_TAIL:
            for record in self._client.page(id, length - _STREAM_TAIL + 1)[0]:
                self.chains[id].apply(record)

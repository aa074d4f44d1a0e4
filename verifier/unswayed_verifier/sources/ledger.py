"""A ledger's store as evidence."""

import abc

from unswayed.store.reading import Reader
from unswayed_verifier.core.log import Log


class StoredLog(Log):
    """A log that is read through the store's own reader: a ledger, or an export that was gathered into one."""

    @property
    @abc.abstractmethod
    def store(self) -> Reader: ...

    @abc.abstractmethod
    def stamp(self) -> str | None:
        """A value that changes whenever the evidence's bytes do, where there is one."""

    def opened(self, id: str) -> int | None:
        """Where the store says that a deliberation's first entry is."""
        return next((stored.entry for stored in self.store.chain(id, 0, 1)), None)


class LedgerEvidence(StoredLog):
    kind = "ledger"

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader.database.name, *reader.head())
        self._reader = reader

    @property
    def store(self) -> Reader:
        return self._reader

    def stamp(self) -> str | None:
        return self._reader.database.stamp()

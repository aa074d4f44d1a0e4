"""A ledger's store as evidence."""

import abc

from unswayed.format.caching import cached_property
from unswayed.format.encoding import b64
from unswayed.format.errors import IntegrityError
from unswayed.format.merkle import leaf_hash
from unswayed.store.reading import Reader, Reruns
from unswayed_verifier.core.evidence import Wanted
from unswayed_verifier.core.log import Log


class StoredLog(Log):
    """A log that is read through the store's own reader: a ledger, or an export that was gathered into one."""

    reruns_file = ":memory:"  # or the reader's cache, once that has been found sound

    @property
    @abc.abstractmethod
    def store(self) -> Reader: ...

    @abc.abstractmethod
    def stamp(self) -> str | None:
        """A value that changes whenever the evidence's bytes do, where there is one."""

    def opened(self, id: str) -> int | None:
        """Where the store says that a deliberation's first entry is."""
        return next((stored.entry for stored in self.store.chain(id, 0, 1)), None)

    @cached_property
    def reruns(self) -> Reruns:
        """`verify` checks each `open` that this rests on. A reader of one deliberation takes the others as stored."""
        reruns = Reruns(self.reruns_file)
        reruns.catch_up(self.store)
        return reruns

    def earlier(self, id: str) -> Wanted | None:
        earlier = self.reruns.earlier(id, self.store.bare)
        return None if earlier is None else self.as_filed(earlier)

    def as_filed(self, id: str) -> Wanted:
        """Where the store says that a deliberation begins and ends."""
        ends = self.store.ends(id)
        if ends is None or type(ends[1]) is not bytes:
            raise IntegrityError(f"the entries of {id!r} are missing. Compare this evidence with another copy.")
        return Wanted(id, b64(leaf_hash(ends[1])), ends[0])


class LedgerEvidence(StoredLog):
    kind = "ledger"

    def __init__(self, reader: Reader, reruns: Reruns | None = None) -> None:
        """`reruns` that have caught up with the reader save reading every `open` again."""
        super().__init__(reader.database.name, *reader.head())
        self._reader = reader
        if reruns is not None:
            self.reruns = reruns

    @property
    def store(self) -> Reader:
        return self._reader

    def stamp(self) -> str | None:
        return self._reader.database.stamp()

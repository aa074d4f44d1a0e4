"""What a connection remembers of one deliberation. It holds none of its prompts or answers."""

from collections import defaultdict

import msgspec

from unswayed.format.chain import Chain
from unswayed.format.content import Content
from unswayed.format.encoding import canonical_struct
from unswayed.format.errors import InputError
from unswayed.format.record import Record
from unswayed.format.statement import Statement

_TICKS_LISTED = 4096
_NO_CONTENT = Content()


def require_understood(chain: Chain) -> None:
    """Past an entry that only a later release can read, nobody here knows what is sealed, or what may come next."""
    if chain.unknown is not None:
        raise InputError(f"{chain.id!r} holds an entry that a later release wrote. Upgrade Unswayed to go on.")


class Listing:
    """A deliberation's entries from number `start` on, without their content. A server looks things up in it."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.records: list[Record] = []
        self.by_seat: dict[int, list[Record]] = defaultdict(list)
        self._by_statement: dict[bytes, Record] = {}

    def add(self, record: Record) -> None:
        bare = msgspec.structs.replace(record, content=_NO_CONTENT, openings={})
        self.records.append(bare)
        self.by_seat[bare.seat].append(bare)
        self._by_statement.setdefault(canonical_struct(bare.statement), bare)

    def at(self, number: int) -> Record:
        return self.records[number - self.start]

    def find(self, statement: Statement) -> Record | None:
        return self._by_statement.get(canonical_struct(statement))


class Tracked:
    def __init__(self, chain: Chain, size: int | None = None) -> None:
        self.chain = chain
        self.size = size  # as `Reader.size` gives it, once that was needed
        self.listing: Listing | None = None  # once a server needed it

    def apply(self, record: Record) -> None:
        """Take an entry from the store."""
        self.chain.apply(record)
        self.list_entry(record)

    def list_entry(self, record: Record) -> None:
        if self.listing is not None:
            self.listing.add(record)
            if self.chain.stream and len(self.listing.records) > _TICKS_LISTED:
                self.listing = None

"""Evidence as it is handed over: a signed tree, and a way to get entries out of it. None of it is verified."""

import abc
import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from unswayed.format.checkpoint import Checkpoint
from unswayed.format.encoding import b64
from unswayed.format.errors import IntegrityError
from unswayed.format.record import Record, Stored
from unswayed.format.rotation import KeyHistory
from unswayed.format.statement import Index

Withheld: TypeAlias = Mapping[int, frozenset[str]]  # by an entry's index, the fields declared left out
# A `Stored` as a plain tuple, which crosses to another process several times faster.
Raw: TypeAlias = tuple[int, bytes, bytes | None]


class Wanted(NamedTuple):
    """A deliberation: the hash that its last entry has in the signed tree, and the index of its first."""

    id: str
    head: str
    entry: int


@dataclass
class Run:
    """What the signed tree holds of one deliberation from some index on."""

    first: int  # the index and the number of the first of those entries
    number: int
    follows: str | None = None  # the hash that it names as the one before
    count: int = 0
    last: int = 0  # the index and the leaf hash of the last
    head: bytes = b""
    erases: bool = False

    def wanted(self, id: str) -> Wanted:
        return Wanted(id, b64(self.head), self.first)


class Tip(NamedTuple):
    """The number and the hash of the last entry so far in a chain."""

    number: int
    hash: str


class Listed(Struct, frozen=True, forbid_unknown_fields=True):
    """The word of a bundle's maker that what was read at `entry` holds, or may hold, the earlier run's output `of`."""

    entry: Index
    of: Index
    contact: bool


class Unverified(NamedTuple):
    """All that it takes to verify one deliberation, so that another process can."""

    wanted: Wanted
    entries: Sequence[Raw]
    previous: Sequence[Raw]  # the stream that it continues
    withheld: Withheld
    roots: Mapping[int, bytes | None]  # the tree's root at the size of each of its receipts
    # Where given, `entries` leave out those after the `open` up to this one, which the reader has verified before.
    verified_before: Tip | None = None
    too_large: bool = False  # over the limit, so its large content was checked as it was read, and is withheld here
    copies: Sequence[Listed] | None = None  # only in a bundle, which lacks the earlier run's prompts


class Evidence(abc.ABC):
    kind: str  # ledger, bundle or export

    def __init__(self, name: str, vkey: str, checkpoint: bytes) -> None:
        self.name, self.vkey = name, vkey
        try:
            self.unverified_checkpoint = Checkpoint.parse(checkpoint)
            self.ledger = KeyHistory(vkey).ledger
        except ValueError as error:
            raise IntegrityError(f"the key or the checkpoint of {name} is damaged: {error}.") from None

    @abc.abstractmethod
    def verify_entries(self, since: int) -> dict[str, Run]:
        """Step 1, for the entries from an index on. The run with the empty id is that of the ledger's own."""

    @abc.abstractmethod
    def chain(self, id: str) -> list[Stored]:
        """A deliberation's entries; for the empty id, those about the ledger itself."""

    @abc.abstractmethod
    def root_at(self, size: int) -> bytes | None:
        """The root that the checkpoint's tree is proved to have had at an earlier size; None if it cannot tell."""

    @abc.abstractmethod
    def inclusion(self, index: int) -> list[bytes]: ...

    @abc.abstractmethod
    def consistency(self, size: int) -> list[bytes]: ...

    def withheld(self, entries: Sequence[Stored]) -> Withheld:
        """Only a copy of a ledger can declare content left out."""
        return {}

    @abc.abstractmethod
    def earlier(self, id: str) -> Wanted | None:
        """The run that a deliberation repeats."""

    def deliberation(self, wanted: Wanted) -> Unverified:
        entries = self.chain(wanted.id)
        continues = continued_by(entries)
        return self.unverified(wanted, entries, self.chain(continues) if continues else [])

    def unverified(self, wanted: Wanted, entries: list[Stored], previous: list[Stored]) -> Unverified:
        sizes = (size for size in _receipt_sizes(entries) if size <= self.unverified_checkpoint.size)
        return Unverified(
            wanted,
            [(index, data, packed) for index, data, packed in entries],
            [(index, data, packed) for index, data, packed in previous],
            self.withheld([*entries, *previous]),
            {size: self.root_at(size) for size in sizes},
        )


def continued_by(entries: Sequence[Stored]) -> str | None:
    """The id of the stream that these entries say they continue."""
    if not (entries and _mentions(entries[0], b'"continues":')):
        return None
    return Record.unverified(entries[0]._replace(packed=None)).statement.continues


def _mentions(stored: Stored, mark: bytes) -> bool:
    return type(stored.data) is bytes and mark in stored.data


def _receipt_sizes(entries: Sequence[Stored]) -> Iterator[int]:
    for stored in entries:
        if _mentions(stored, b'"kind":"anchor"'):
            with contextlib.suppress(IntegrityError, ValueError):  # the steps will say what is wrong with it
                if receipt := Record.unverified(stored).content.receipt:
                    yield Checkpoint.parse(receipt.checkpoint.encode()).size

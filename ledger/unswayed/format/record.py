"""An entry together with its content: what writers read back and what the rules judge."""

from typing import NamedTuple

from msgspec import Struct, structs

from unswayed.format.content import NEVER_ERASED, PERMANENT, Content, Openings, decode_content, unpack
from unswayed.format.encoding import b64
from unswayed.format.errors import damaged
from unswayed.format.merkle import leaf_hash
from unswayed.format.statement import UNKNOWN, Entry, Statement, parse_entry


class Stored(NamedTuple):
    """An entry and its packed content as a store holds them. Nothing here has been checked."""

    entry: int
    data: bytes
    packed: bytes | None


class Signed(Struct, gc=False):
    """A statement on its way to the log, with as much of its content as its author hands over."""

    statement: Statement
    signature: str
    openings: Openings


class Record(Struct, gc=False):
    index: int
    number: int
    kind: str
    hash: str
    entry: Entry
    statement: Statement
    content: Content
    openings: Openings
    data: bytes

    @classmethod
    def of(cls, entry: Entry, data: bytes, openings: Openings, content: Content | None = None) -> "Record":
        statement = entry.statement
        if content is None:
            content = Content() if statement.kind == UNKNOWN else decode_content(openings)
        leaf = b64(leaf_hash(data))
        return cls(entry.index, entry.number, statement.kind, leaf, entry, statement, content, openings, data)

    @classmethod
    def unverified(cls, stored: Stored) -> "Record":
        """Parse a stored entry, checking neither its signature nor its commitments."""
        try:
            return cls.of(parse_entry(stored.data), stored.data, unpack(stored.packed))
        except (ValueError, TypeError) as error:
            raise damaged(stored.entry, str(error)) from None

    def as_unknown(self) -> "Record":
        """What follows an entry that is not understood may rest on it, so it is not read either."""
        read = self.statement
        envelope = Statement(v=read.v, kind=UNKNOWN, author=read.author, id=read.id, content=read.content)
        return Record.of(structs.replace(self.entry, statement=envelope), self.data, self.openings)

    def lacks(self, field: str) -> bool:
        """Whether the entry commits to a field that is not at hand: erased, withheld or sealed elsewhere."""
        return field in self.statement.content and field not in self.openings

    def is_permanent(self, field: str) -> bool:
        """Whether a field may never be erased or withheld."""
        return field in PERMANENT or self.kind in NEVER_ERASED

    def without(self, fields: frozenset[str] | set[str]) -> "Record":
        if fields.isdisjoint(self.openings):
            return self
        return Record.of(self.entry, self.data, {k: v for k, v in self.openings.items() if k not in fields})

    @property
    def seat(self) -> int:
        """The participant or voice that the entry is about, or -1."""
        return -1 if self.statement.seat is None else self.statement.seat

    @property
    def round(self) -> int:
        return self.statement.round or 1

    @property
    def when(self) -> int:
        """The claimed time where there is one, else the log's."""
        return self.entry.time if self.statement.at is None else self.statement.at

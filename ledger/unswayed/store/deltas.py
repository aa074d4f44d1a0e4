"""How a store of format 2 keeps content that repeats earlier content of the same deliberation. Pure.

    row   = packed | 0xC1 || size || delta
    size  = the length of the packed content that the delta stands for, as 4 big-endian bytes
    delta = a MessagePack map from each field to its opening, or to a list of pieces that join to it
    piece = bytes | [number, start, length]

The second kind of piece copies from the opening of the same field in the earlier entry with that number. No
MessagePack value starts with 0xC1. A copy names a field, not a row, so it still holds after a reveal adds to that row.

Nothing here is trusted: what comes out is checked against its commitment like any other content.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import msgspec

from unswayed.format import limits
from unswayed.format.content import Openings, pack, unpack
from unswayed.format.record import Stored
from unswayed.format.statement import Index

MARK = b"\xc1"
HEADER_BYTES = 5
SMALLEST_SOURCE = 2048  # a shorter opening is kept whole, and not copied from: its entry takes almost as much room
_BLOCK = 256
_LARGEST = 2 * limits.EVENT_BYTES  # room for the salts and the names of the fields


class Copy(NamedTuple):
    number: Index
    start: Index
    length: Index


class Kept(NamedTuple):
    """An entry and its row of content, which may be a delta."""

    number: int
    entry: int
    data: bytes
    row: bytes | None


Piece: TypeAlias = bytes | Copy
Delta: TypeAlias = dict[str, bytes | list[Piece]]
LastUses: TypeAlias = dict[tuple[int, str], int]  # for an entry's number and field, the last number that copies from it
Sources: TypeAlias = dict[tuple[int, str], bytes]  # openings, by the same

_DELTA = msgspec.msgpack.Decoder(Delta)


def block_start(number: int) -> int:
    """A tick copies only from its own block of numbers, so that a stream's end can be read without its start."""
    return number - number % _BLOCK


def is_delta(row: object) -> bool:
    return isinstance(row, bytes) and row.startswith(MARK)


def declared_size(header: bytes) -> int:
    return int.from_bytes(header[len(MARK) : HEADER_BYTES])


def encode(delta: Delta, size: int) -> bytes:
    return MARK + size.to_bytes(HEADER_BYTES - len(MARK)) + msgspec.msgpack.encode(delta)


def decode(row: bytes | None) -> Delta:
    """A row of either kind. Raises ValueError."""
    if row is None or not is_delta(row):
        return dict(unpack(row))
    delta: Delta = _DELTA.decode(memoryview(row)[HEADER_BYTES:])
    # Readers go by the declared size to tell whether they can hold a deliberation.
    if not sum(lengths(delta).values()) <= declared_size(row) <= _LARGEST:
        raise ValueError("its stored content is larger than it declares")
    return delta


def lengths(delta: Delta) -> dict[str, int]:
    return {field: _length(value) for field, value in delta.items()}


def _length(value: bytes | list[Piece]) -> int:
    if isinstance(value, bytes):
        return len(value)
    return sum(piece.length if isinstance(piece, Copy) else len(piece) for piece in value)


def literal_openings(delta: Delta) -> Openings:
    """The fields that copy nothing."""
    return {field: value for field, value in delta.items() if isinstance(value, bytes)}


def with_openings(row: bytes | None, openings: Openings) -> bytes | None:
    """The row with fields that it lacked. Raises ValueError."""
    if row is None or not is_delta(row):
        return pack(unpack(row) | openings)
    return encode({**decode(row), **openings}, declared_size(row) + len(pack(openings) or b""))


def note_uses(rows: Iterable[Kept], uses: LastUses) -> None:
    """Add what these rows copy from."""
    for kept in rows:
        if not is_delta(kept.row):
            continue
        for field, value in _readable(kept.row).items():
            for piece in value if isinstance(value, list) else ():
                if isinstance(piece, Copy) and piece.number < kept.number:
                    source = (piece.number, field)
                    uses[source] = max(kept.number, uses.get(source, 0))


def expand(rows: Iterable[Kept], uses: LastUses, start: int, known: Sources) -> Iterator[tuple[int, Stored]]:
    """The rows from number `start` on, each with its number and whole openings. `known` has openings before `rows`.

    An opening is held only until its last use. A malformed row is passed on as it is, and a field whose source is gone
    is left out. So the verifier finds the damage, and names the first entry that has it.
    """
    sources = dict(known)
    copied = {number for number, _ in uses}
    spent: dict[int, list[tuple[int, str]]] = {}
    for kept in rows:
        packed = kept.row
        if kept.number in copied or (is_delta(kept.row) and kept.number >= start):
            delta = _readable(kept.row)
            openings = _joined(delta, sources)
            for field, opening in openings.items():
                if last := uses.get((kept.number, field)):
                    sources[kept.number, field] = opening
                    spent.setdefault(last, []).append((kept.number, field))
            if delta and is_delta(kept.row) and kept.number >= start:
                packed = pack(openings)
        for source in spent.pop(kept.number, ()):
            sources.pop(source, None)
        if kept.number >= start:
            yield kept.number, Stored(kept.entry, kept.data, packed)


def _readable(row: bytes | None) -> Delta:
    try:
        return decode(row)
    except ValueError:
        return {}


def _joined(delta: Delta, sources: Sources) -> Openings:
    openings: Openings = {}
    for field, value in delta.items():
        if isinstance(value, bytes):
            openings[field] = value
        elif all((piece.number, field) in sources for piece in value if isinstance(piece, Copy)):
            openings[field] = b"".join(_bytes_of(piece, field, sources) for piece in value)
    return openings


def _bytes_of(piece: Piece, field: str, sources: Sources) -> bytes | memoryview:
    if isinstance(piece, Copy):
        return memoryview(sources[piece.number, field])[piece.start : piece.start + piece.length]
    return piece

"""The writing side of the store. Each call runs inside a transaction that its caller holds."""

from collections.abc import Mapping, Sequence, Set

from unswayed.format.content import Openings, pack, unpack
from unswayed.format.errors import damaged
from unswayed.format.statement import parse_entry
from unswayed.store import deltas
from unswayed.store.database import Database, Head, Row
from unswayed.store.packing import Packer
from unswayed.store.tables import Reader

_INSERT_ENTRY = "INSERT INTO entries (idx, deliberation, number, kind, data, nodes) VALUES (?, ?, ?, ?, ?, ?)"
_INSERT_CONTENT = "INSERT INTO contents (idx, data) VALUES (?, ?)"


def insert_head(database: Database, head: Head) -> None:
    database.execute("INSERT INTO head (vkey, checkpoint) VALUES (?, ?)", head)


def update_checkpoint(database: Database, checkpoint: bytes) -> None:
    database.execute("UPDATE head SET checkpoint = ?", (checkpoint,))


def insert_entries(
    database: Database, rows: Sequence[Row], contents: Sequence[tuple[int, bytes]], packer: Packer | None = None
) -> None:
    """`contents` is packed content, by index. With a packer, what it repeats is stored once."""
    if packer is not None:
        whole = dict(contents)
        kept = ((row.entry, packer.row_for(row, whole.get(row.entry))) for row in rows)
        contents = [(index, row) for index, row in kept if row is not None]
    database.execute_many(_INSERT_ENTRY, rows)
    if contents:
        database.execute_many(_INSERT_CONTENT, contents)


def add_openings(database: Database, index: int, openings: Openings) -> None:
    """Give an entry fields that it lacked."""
    rows = database.execute("DELETE FROM contents WHERE idx = ? RETURNING data", (index,))
    try:
        row = deltas.with_openings(rows[0][0] if rows else None, openings)
    except ValueError:
        raise damaged(index, "its stored content is malformed") from None
    database.execute(_INSERT_CONTENT, (index, row))


def remove_fields(database: Database, id: str, fields: Mapping[int, Set[str]]) -> None:
    """Take fields out of a deliberation's entries, by number.

    Each row is packed again from its own whole content. So it no longer copies from a field that is gone, and
    no row keeps a byte that is not its own. The scan still holds the old openings that it needs for rows to come.
    """
    packer = Packer()
    for stored in Reader(database).scan(id):
        try:
            entry, openings = parse_entry(stored.data), unpack(stored.packed)
        except ValueError as error:
            raise damaged(stored.entry, str(error)) from None
        gone = fields.get(entry.number, frozenset())
        row = pack({field: opening for field, opening in openings.items() if field not in gone})
        row = packer.row_for(Row(stored.entry, id, entry.number, entry.statement.kind, stored.data, b""), row)
        # A row that comes out the same is left alone.
        database.execute("DELETE FROM contents WHERE idx = ? AND data <> ?", (stored.entry, row or b""))
        if row is not None:
            database.execute(f"{_INSERT_CONTENT} ON CONFLICT DO NOTHING", (stored.entry, row))

"""The writing side of the store. Each call runs inside a transaction that its caller holds."""

from collections.abc import Sequence

from unswayed.store.database import Database, Head, Row


def insert_head(database: Database, head: Head) -> None:
    database.execute("INSERT INTO head (vkey, checkpoint) VALUES (?, ?)", head)


def update_checkpoint(database: Database, checkpoint: bytes) -> None:
    database.execute("UPDATE head SET checkpoint = ?", (checkpoint,))


def insert_entries(database: Database, rows: Sequence[Row], contents: Sequence[tuple[int, bytes]]) -> None:
    sql = "INSERT INTO entries (idx, deliberation, number, kind, data, nodes) VALUES (?, ?, ?, ?, ?, ?)"
    database.execute_many(sql, rows)
    if contents:
        database.execute_many("INSERT INTO contents (idx, data) VALUES (?, ?)", contents)


def replace_content(database: Database, index: int, packed: bytes | None) -> None:
    database.execute("DELETE FROM contents WHERE idx = ?", (index,))
    if packed is not None:
        database.execute("INSERT INTO contents (idx, data) VALUES (?, ?)", (index, packed))

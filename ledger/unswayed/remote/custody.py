"""What a client keeps of one ledger on its own machine: `remote/<ledger>.sqlite` in the key folder, mode 0600.

    pending    statements that were sent, or about to be, and have no receipt yet
    held       openings that have not left this machine
    receipts   an entry and its proof, for each statement that was acknowledged
    latest     the largest checkpoint that was checked, which each later one must connect with

A statement is durable here before it is sent, so that no crash can cost a salt or make a retry a second answer.
"""

import contextlib
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec

from unswayed.format.checkpoint import Checkpoint
from unswayed.format.content import Openings, pack, unpack
from unswayed.format.encoding import unb64
from unswayed.format.record import Signed
from unswayed.recording.keyring import Keyring, KeyringError
from unswayed.remote.wire import Receipt

_SCHEMA = (
    "pending (event BLOB PRIMARY KEY, signed BLOB NOT NULL)",
    "held (id TEXT, signature TEXT, openings BLOB NOT NULL, PRIMARY KEY (id, signature))",
    "receipts (id TEXT, idx INTEGER, entry TEXT NOT NULL, proof TEXT NOT NULL, PRIMARY KEY (id, idx))",
    "latest (one INTEGER PRIMARY KEY, size INTEGER NOT NULL, checkpoint BLOB NOT NULL)",
)
_ADVANCE = (
    "INSERT INTO latest VALUES (1, ?, ?) ON CONFLICT (one) DO UPDATE "
    "SET size = excluded.size, checkpoint = excluded.checkpoint WHERE excluded.size > size"
)


class Custody:
    def __init__(self, keyring: Keyring, ledger: str) -> None:
        self.file = keyring.folder / "remote" / f"{unb64(ledger).hex()[:32]}.sqlite"
        if not self.file.exists():
            with contextlib.suppress(FileExistsError):
                keyring.write(self.file, _empty_database())  # SQLite gives its side files the same mode
        with self._explained():
            self._db = sqlite3.connect(self.file, 60, isolation_level="IMMEDIATE", check_same_thread=False)
            self._db.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError) as error:
            raise KeyringError(
                f"cannot use {self.file}, which keeps receipts and unrevealed answers: {error}. "
                "Check the disk and the file's permissions, or restore it from a backup."
            ) from None

    def pending(self, event: bytes) -> Signed | None:
        """The statement that was signed for the event with this digest, if its fate is unknown."""
        with self._explained():
            row = self._db.execute("SELECT signed FROM pending WHERE event = ?", (event,)).fetchone()
            return None if row is None else msgspec.msgpack.decode(row[0], type=Signed)

    def all_pending(self) -> dict[bytes, Signed]:
        with self._explained():
            rows = self._db.execute("SELECT event, signed FROM pending")
            return {event: msgspec.msgpack.decode(signed, type=Signed) for event, signed in rows}

    def prepare(self, event: bytes, signed: Signed, held: Openings) -> None:
        with self._explained(), self._db:
            self._db.execute("REPLACE INTO pending VALUES (?, ?)", (event, msgspec.msgpack.encode(signed)))
            if held:
                row = (signed.statement.id, signed.signature, pack(held))
                self._db.execute("REPLACE INTO held VALUES (?, ?, ?)", row)

    def abandon(self, event: bytes) -> None:
        """Stop resending a statement. What it holds back stays, in case an earlier copy did arrive."""
        with self._explained(), self._db:
            self._db.execute("DELETE FROM pending WHERE event = ?", (event,))

    def acknowledge(self, event: bytes, id: str, index: int, receipt: Receipt, latest: Checkpoint) -> None:
        with self._explained(), self._db:
            self._db.execute("DELETE FROM pending WHERE event = ?", (event,))
            self._db.execute("REPLACE INTO receipts VALUES (?, ?, ?, ?)", (id, index, receipt.entry, receipt.proof))
            self._db.execute(_ADVANCE, (latest.size, latest.data))

    def held(self, id: str) -> dict[str, Openings]:
        """By the signature of the statement that commits to them."""
        with self._explained():
            rows = self._db.execute("SELECT signature, openings FROM held WHERE id = ?", (id,)).fetchall()
            return {signature: unpack(openings) for signature, openings in rows}

    def release(self, id: str, signatures: list[str]) -> None:
        with self._explained(), self._db:
            self._db.executemany("DELETE FROM held WHERE id = ? AND signature = ?", [(id, s) for s in signatures])

    def receipts(self, id: str) -> list[Receipt]:
        with self._explained():
            rows = self._db.execute("SELECT entry, proof FROM receipts WHERE id = ? ORDER BY idx", (id,))
            return [Receipt(*row) for row in rows]

    def latest(self) -> Checkpoint | None:
        with self._explained():
            row = self._db.execute("SELECT checkpoint FROM latest").fetchone()
            return None if row is None else Checkpoint.parse(row[0])

    def advance(self, latest: Checkpoint) -> None:
        with self._explained(), self._db:
            self._db.execute(_ADVANCE, (latest.size, latest.data))

    def close(self) -> None:
        self._db.close()


def _empty_database() -> bytes:
    """The whole file at once: clients that start together would otherwise contend to switch its journal."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "empty.sqlite")
        with contextlib.closing(sqlite3.connect(file)) as database:
            database.executescript("".join(f"CREATE TABLE {table};" for table in _SCHEMA) + "PRAGMA journal_mode = WAL")
        return file.read_bytes()

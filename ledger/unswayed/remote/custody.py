"""What a client keeps of one ledger on its own machine: `remote/<ledger>.sqlite` in the key folder, mode 0600.

    pending    statements that were sent, or about to be, and have no receipt yet
    held       openings that have not left this machine
    receipts   an entry and its proof, for each statement that was acknowledged
    latest     the largest checkpoint that was checked, which each later one must connect with

A statement is durable here before it is sent, so that no crash can cost a salt or make a retry a second answer.
"""

import contextlib
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import apsw
import msgspec

from unswayed.format.checkpoint import Checkpoint
from unswayed.format.content import Openings, pack, unpack
from unswayed.format.encoding import unb64
from unswayed.format.errors import UnavailableError
from unswayed.format.record import Record, Signed
from unswayed.recording.keyring import Keyring, KeyringError
from unswayed.remote.erased import Erased
from unswayed.remote.wire import Receipt
from unswayed.store.connections import Connection, delaying_forks
from unswayed.store.sqlite import DURABLE

_WAIT_SECONDS = 60
_SCHEMA = (
    "pending (event BLOB PRIMARY KEY, signed BLOB NOT NULL)",
    "held (id TEXT, signature TEXT, openings BLOB NOT NULL, PRIMARY KEY (id, signature))",
    "receipts (id TEXT, idx INTEGER, entry TEXT NOT NULL, proof TEXT NOT NULL, PRIMARY KEY (id, idx))",
    "latest (one INTEGER PRIMARY KEY, size INTEGER NOT NULL, checkpoint BLOB NOT NULL)",
)
_SETTLE = "DELETE FROM pending WHERE event = ?"
_RELEASE = "DELETE FROM held WHERE id = ? AND signature = ?"
_ADVANCE = (
    "INSERT INTO latest VALUES (1, ?, ?) ON CONFLICT (one) DO UPDATE "
    "SET size = excluded.size, checkpoint = excluded.checkpoint WHERE excluded.size > size"
)


class Outgoing(NamedTuple):
    """A statement to send, and the openings that stay here. `key` starts with the digest of its event."""

    key: bytes
    signed: Signed
    held: Openings


class Acknowledged(NamedTuple):
    record: Record
    proof: str


def custody_file(keyring: Keyring, ledger: str) -> Path:
    return keyring.folder / "remote" / f"{unb64(ledger).hex()[:32]}.sqlite"


class Custody:
    def __init__(self, keyring: Keyring, ledger: str) -> None:
        self.file = custody_file(keyring, ledger)
        if not self.file.exists():
            with contextlib.suppress(FileExistsError):
                keyring.write(self.file, _empty_database())  # SQLite gives its side files the same mode
        with self._explained():
            self._db = self._connect()

    def _connect(self) -> Connection:
        database = Connection(self.file.as_uri(), self.file, _WAIT_SECONDS)
        weakref.finalize(self, database.close)
        database.execute(DURABLE)
        database.show_presence()
        return database

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (apsw.Error, OSError, ValueError) as error:
            raise KeyringError(
                f"cannot use {self.file}, which keeps receipts and unrevealed answers: {error}. "
                "Check the disk and the file's permissions, or restore it from a backup."
            ) from None

    @contextlib.contextmanager
    def _using(self) -> Iterator[None]:
        """The child of a fork has given up its parent's connection, and makes its own."""
        with self._explained(), delaying_forks():
            if not self._db.is_sound():
                self._db = self._connect()
            yield

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with self._using():
            try:
                self._db.execute("BEGIN IMMEDIATE")
                yield
                self._db.execute("COMMIT")
            except BaseException:
                with contextlib.suppress(apsw.Error):
                    self._db.execute("ROLLBACK")
                raise

    def pending(self, digest: bytes) -> tuple[bytes, Signed] | None:
        """The key and the statement that were made for the event with this digest, if its fate is unknown."""
        sql = "SELECT event, signed FROM pending WHERE event BETWEEN ? AND ? ORDER BY event LIMIT 1"
        with self._using():
            for key, signed in self._db.execute(sql, (digest, digest + b"\xff" * 8)):
                return key, msgspec.msgpack.decode(signed, type=Signed)
        return None

    def all_pending(self) -> dict[bytes, Signed]:
        with self._using():
            rows = self._db.execute("SELECT event, signed FROM pending")
            return {key: msgspec.msgpack.decode(signed, type=Signed) for key, signed in rows}

    def prepare(self, outgoing: Sequence[Outgoing]) -> None:
        pending = [(key, msgspec.msgpack.encode(signed)) for key, signed, _ in outgoing]
        held = [(signed.statement.id, signed.signature, pack(kept)) for _, signed, kept in outgoing if kept]
        with self._writing():
            self._db.execute_many("REPLACE INTO pending VALUES (?, ?)", pending)
            self._db.execute_many("REPLACE INTO held VALUES (?, ?, ?)", held)

    def abandon(self, key: bytes) -> None:
        """Stop resending a statement. What it holds back stays, in case an earlier copy did arrive."""
        with self._using():
            self._db.execute(_SETTLE, (key,))

    def conclude(
        self,
        keys: Sequence[bytes],
        acknowledged: Sequence[Acknowledged],
        released: Sequence[tuple[str, str]],
        latest: Checkpoint | None,
    ) -> None:
        """Keep the receipts, stop resending these keys, and drop the openings with these ids and signatures."""
        receipts = [(record.statement.id, record.index, record.data.decode(), proof) for record, proof in acknowledged]
        with self._writing():
            self._db.execute_many(_SETTLE, [(key,) for key in keys])
            self._db.execute_many("REPLACE INTO receipts VALUES (?, ?, ?, ?)", receipts)
            self._db.execute_many(_RELEASE, released)
            if latest is not None:
                self._db.execute(_ADVANCE, (latest.size, latest.data))

    def held(self, id: str) -> dict[str, Openings]:
        """By the signature of the statement that commits to them."""
        with self._using():
            rows = self._db.execute("SELECT signature, openings FROM held WHERE id = ?", (id,))
            return {signature: unpack(openings) for signature, openings in rows}

    def held_for(self, record: Record) -> Openings:
        sql = "SELECT openings FROM held WHERE id = ? AND signature = ?"
        with self._using():
            rows = self._db.execute(sql, (record.statement.id, record.entry.signature))
            return unpack(rows[0][0]) if rows else {}

    def release(self, id: str, signatures: list[str]) -> None:
        with self._writing():
            self._db.execute_many(_RELEASE, [(id, signature) for signature in signatures])

    def erase(self, erasures: Mapping[str, Erased]) -> None:
        """Drop what erasures took from these deliberations, also from old pages of the file."""
        with self._writing():
            all_pending = self.all_pending()
            for id, erased in erasures.items():
                pending = {key: signed for key, signed in all_pending.items() if signed.statement.id == id}
                self._erase_held(id, erased, list(pending.values()))
                self._erase_pending(erased, pending)
        with self._using():
            ((held_up, _, _),) = self._db.execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        if held_up:
            raise UnavailableError(
                f"the erasure is recorded, but another program is using {self.file}, so old pages may still hold the "
                "text. Run the same command again when it has finished."
            )

    def _erase_held(self, id: str, erased: Erased, pending: Sequence[Signed]) -> None:
        on_their_way = {signed.signature for signed in pending if not erased.covers_author_of(signed)}
        for signature, openings in self.held(id).items():
            if erased.is_logged(signature):
                left = erased.left_of(signature, openings)
            else:
                left = openings if signature in on_their_way else {}
            self._db.execute(_RELEASE, (id, signature))
            if left:
                self._db.execute("INSERT INTO held VALUES (?, ?, ?)", (id, signature, pack(left)))

    def _erase_pending(self, erased: Erased, pending: dict[bytes, Signed]) -> None:
        """A statement that is in the log stays, so that a retry finds it there. Any other can be signed afresh."""
        for key, signed in pending.items():
            self._db.execute(_SETTLE, (key,))
            if erased.is_logged(signed.signature):
                left = Signed(signed.statement, signed.signature, erased.left_of(signed.signature, signed.openings))
                self._db.execute("INSERT INTO pending VALUES (?, ?)", (key, msgspec.msgpack.encode(left)))

    def receipts(self, id: str) -> list[Receipt]:
        with self._using():
            rows = self._db.execute("SELECT entry, proof FROM receipts WHERE id = ? ORDER BY idx", (id,))
            return [Receipt(*row) for row in rows]

    def latest(self) -> Checkpoint | None:
        with self._using():
            rows = self._db.execute("SELECT checkpoint FROM latest")
            return Checkpoint.parse(rows[0][0]) if rows else None

    def advance(self, latest: Checkpoint) -> None:
        with self._using():
            self._db.execute(_ADVANCE, (latest.size, latest.data))

    def close(self) -> None:
        self._db.close()


def _empty_database() -> bytes:
    """The whole file at once: clients that start together would otherwise contend to switch its journal."""
    tables = "".join(f"CREATE TABLE {table};" for table in _SCHEMA)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "empty.sqlite")
        with delaying_forks(), contextlib.closing(apsw.Connection(str(file))) as database:
            database.execute(f"PRAGMA synchronous = OFF; {tables} PRAGMA journal_mode = WAL").fetchall()
        return file.read_bytes()

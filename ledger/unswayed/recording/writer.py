"""One connection to a store, and the state that appending to it needs: the tree's edge, the keys, the chains.

That state is a cache. It is brought up to date under the store's write lock, and dropped when a transaction fails.
"""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from unswayed.drafting.sequencing import make_record, place
from unswayed.format.chain import AFTER_CLOSE, Chain
from unswayed.format.checkpoint import Checkpoint, sign_checkpoint
from unswayed.format.content import pack
from unswayed.format.encoding import unb64
from unswayed.format.errors import InputError, IntegrityError, damaged
from unswayed.format.merkle import Frontier
from unswayed.format.record import Record, Signed
from unswayed.format.rotation import KeyHistory
from unswayed.format.signing import Signer
from unswayed.recording.keyring import Keyring
from unswayed.store import writing
from unswayed.store.database import connect
from unswayed.store.reading import Reader, Row

_CHAINS_KEPT = 4096
_NODES_KEPT = 4096


class Writer:
    """Every method but `transaction` and `close` must be called inside a transaction."""

    keys: KeyHistory
    tree: Frontier

    def __init__(self, where: str | Path, keyring: Keyring) -> None:
        self.keyring = keyring
        self.reader = Reader(connect(where, "write"))
        self.checkpoint = b""
        self.lock = threading.RLock()
        self._where, self._process = where, os.getpid()
        self._inherited: list[Reader] = []
        self._seen = Frontier()  # the last tree known to be durable. It outlasts a failure, which a restore may follow
        self._chains: dict[str, Chain] = {}
        self._current: set[str] = set()  # chains that no other writer can have extended since they were read
        self._own: tuple[int, str | None] = (0, None)  # how many entries are about the ledger, and the last's hash
        self._nodes: dict[tuple[int, int], bytes] = {}
        self._rows: list[Row] = []
        self._contents: list[tuple[int, bytes]] = []

    @contextlib.contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """On leaving, the new entries, their content and a checkpoint over them are durable together."""
        with self.lock:
            if self._process != os.getpid():
                # A connection must not be used, or even closed, on the child's side of a fork.
                self._inherited.append(self.reader)
                self.reader, self._process = Reader(connect(self._where, "write")), os.getpid()
            database = self.reader.database
            size = None
            try:
                database.begin(write=write)
                self._catch_up()
                size = self.tree.size
                yield
                if self.tree.size > size:
                    self._flush()
                    self.checkpoint = self.sign_checkpoint(self.tree.size, self.tree.root())
                    writing.update_checkpoint(database, self.checkpoint)
                database.commit()
                self._seen = Frontier(self.tree.size, self.tree.peaks)
            except BaseException as error:
                database.rollback()
                if not (isinstance(error, InputError) and size is not None and size == self.tree.size):
                    self.checkpoint = b""
                    for state in (self._chains, self._nodes, self._rows, self._contents):
                        state.clear()
                raise

    def _catch_up(self) -> None:
        head = self.reader.head()
        if head.checkpoint == self.checkpoint:
            return
        self._current.clear()
        try:
            if not self.checkpoint:
                self.keys, self._own = KeyHistory(head.vkey), (0, None)
            for record in map(Record.unverified, self.reader.chain("", self._own[0])):
                self.keys.apply(record)
                self._own = (record.number + 1, record.hash)
            # Signing on top of a doctored tree would give it this key's blessing.
            checkpoint = Checkpoint.parse(head.checkpoint)
            checkpoint.verify(self.keys.current)
            # With remembered hashes among them, the right root also shows that the tree still holds those.
            tree = Frontier.load(self.node, checkpoint.size)
            if tree.root() != checkpoint.root:
                raise ValueError("the stored tree does not have its root")
            seen = self._seen
            if tree.size < seen.size or Frontier.load(self.reader.node, seen.size).peaks != seen.peaks:
                raise ValueError("it does not extend the one that this program saw before")
        except ValueError as error:
            raise IntegrityError(f"the ledger's checkpoint is damaged: {error}. Run `unswayed verify`.") from None
        self.tree, self.checkpoint = tree, head.checkpoint

    def node(self, level: int, position: int) -> bytes:
        """A hash of the tree, for proofs. Those of the latest entries are asked for again and again."""
        if (level, position) not in self._nodes:
            if len(self._nodes) >= _NODES_KEPT:
                self._nodes.clear()
            self._nodes[level, position] = self.reader.node(level, position)
        return self._nodes[level, position]

    def _flush(self) -> None:
        if self._rows:
            writing.insert_entries(self.reader.database, self._rows, self._contents)
            self._rows, self._contents = [], []

    def signer(self) -> Signer:
        return self.keyring.holding(self.keys.current.key, "the ledger")

    def sign_checkpoint(self, size: int, root: bytes) -> bytes:
        return sign_checkpoint(size, root, self.keys.current, self.signer())

    def stored(self, id: str, start: int = 0, stop: int | None = None) -> list[Record]:
        self._flush()
        rows = self.reader.chain(id, start) if stop is None else self.reader.chain(id, start, stop)
        return list(map(Record.unverified, rows))

    def chain(self, id: str) -> Chain | None:
        chain = self._chains.get(id)
        if chain is not None and id in self._current:
            return chain
        if len(self._chains) >= _CHAINS_KEPT:
            self._flush()
            self._chains.clear()
            self._current.clear()
        if chain is not None:
            news = self.stored(id, chain.number + 1)
            if any(record.kind == "erasure" for record in news):
                chain = None  # it may have taken names
            else:
                for record in news:
                    chain.apply(record)
        chain = chain or self._load(id)
        if chain is not None:
            self._chains[id] = chain
            self._current.add(id)
        return chain

    def _load(self, id: str) -> Chain | None:
        # Entries not yet flushed belong to chains that are cached, so the store has all of this one.
        for stored in self.reader.chain(id, 0, 1) if id else ():
            try:
                chain = Chain(Record.unverified(stored), self.keys.at(stored.entry).key)
            except InputError as error:
                raise damaged(stored.entry, str(error).rstrip(".")) from None
            start = 1
            if chain.stream:
                # Of a stream only the end matters, so that a tick costs the same however long it has run.
                start = max(self.reader.length(id) - 1, 1)
                while start > 1 and self.stored(id, start, start + 1)[0].kind in AFTER_CLOSE:
                    start -= 1
            for record in self.stored(id, start):
                chain.apply(record)
            return chain
        return None

    def forget(self, id: str) -> None:
        self._flush()
        self._chains.pop(id, None)

    def add(self, signed: Signed) -> Record:
        """Append a statement whose signature and content are known to be right. Raises InputError."""
        id, index, now = signed.statement.id, self.tree.size, time.time_ns() // 1000
        if id is None:
            record = make_record(signed, index, now, *self._own)
            self.keys.apply(record)
            self._own = (record.number + 1, record.hash)
        else:
            record, self._chains[id] = place(signed, self.chain(id), index, now, self.keys.current.key)
            self._current.add(id)
        nodes = self.tree.append(unb64(record.hash))
        self._rows.append(Row(index, id or "", record.number, record.kind, record.data, nodes))
        if packed := pack(signed.openings):
            self._contents.append((index, packed))
        return record

    def close(self) -> None:
        with self.lock:
            if self._process == os.getpid():
                self.reader.database.close()

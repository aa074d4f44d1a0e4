"""One connection to a store, and what is known through it: the tree's edge, the keys and the chains.

That state is a cache. It is brought up to date at the start of each transaction, and dropped when one fails.
"""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from unswayed.common.forks import in_each_child
from unswayed.format import limits
from unswayed.format.chain import AFTER_CLOSE, Chain
from unswayed.format.checkpoint import Checkpoint, sign_checkpoint
from unswayed.format.errors import InputError, IntegrityError, damaged
from unswayed.format.merkle import Frontier
from unswayed.format.record import Record
from unswayed.format.rotation import KeyHistory
from unswayed.format.signing import Signer
from unswayed.recording.keyring import Keyring
from unswayed.recording.tracking import Listing, Tracked
from unswayed.store.engines import connect
from unswayed.store.read_cache import ReadCache
from unswayed.store.reading import Reader

STREAM_TAIL = 1024  # of a stream only the end is read, so that a tick costs the same however long it has run
_CHAINS_KEPT = 4096
_LISTED_KEPT = 20_000  # entries, in all listings together
_LISTINGS_BETWEEN_COUNTS = 16
_NODES_KEPT = 4096


class State:
    """Every method but `reading` and `close` must be called inside a transaction."""

    keys: KeyHistory
    tree: Frontier

    def __init__(self, where: str | Path, keyring: Keyring) -> None:
        self.where, self.keyring = where, keyring
        self._cache = ReadCache()
        self.reader = Reader(connect(where, "write"), self._cache)
        self.checkpoint = b""  # as the store has it. Empty while nothing is known
        self.lock = threading.RLock()
        self._is_inherited = False  # the connection is that of the process which forked this one
        self._seen = Frontier()  # the last tree known to be durable. It outlasts a failure, which a restore may follow
        self._tracked: dict[str, Tracked] = {}
        self._current: set[str] = set()  # chains that no other writer can have extended since they were read
        self._listed: list[Tracked] = []
        self._own: tuple[int, str | None] = (0, None)  # how many entries are about the ledger, and the last's hash
        self._nodes: dict[tuple[int, int], bytes] = {}
        in_each_child(self, State._inherit)

    def _inherit(self) -> None:
        self.lock, self._is_inherited = threading.RLock(), True

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """A transaction that sees one state of the ledger, and changes nothing."""
        with self.lock:
            try:
                self._begin(write=False)
                yield
                self._commit()
            except BaseException as error:
                self.reader.database.rollback()
                if not isinstance(error, InputError):
                    self._reset()
                raise

    def _begin(self, *, write: bool) -> None:
        if self._is_inherited:
            self.reader, self._is_inherited = Reader(connect(self.where, "write"), self._cache), False
            self._reset()
        self.reader.database.begin(write=write)
        try:
            self._catch_up()
        except BaseException:
            self._reset()
            raise

    def _commit(self) -> None:
        self.reader.database.commit()
        self._seen = Frontier(self.tree.size, self.tree.peaks)

    def _reset(self) -> None:
        self.checkpoint = b""
        self._tracked.clear()
        self._nodes.clear()
        self._cache.clear()

    def _flush(self) -> None:
        """Before the store is asked for entries. A writer sends it those that are waiting."""

    def _catch_up(self) -> None:
        head = self.reader.head()
        if head.checkpoint == self.checkpoint:
            return
        self._current.clear()
        try:
            if not self.checkpoint:
                self.keys, self._own = KeyHistory(head.vkey), (0, None)
            for record in map(Record.unverified, self.reader.skeleton("", self._own[0])):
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

    # The tree and the keys

    def node(self, level: int, position: int) -> bytes:
        """A hash of the tree, for proofs. Those of the latest entries are asked for again and again."""
        if (level, position) not in self._nodes:
            if len(self._nodes) >= _NODES_KEPT:
                self._nodes.clear()
            self._nodes[level, position] = self.reader.node(level, position)
        return self._nodes[level, position]

    def signer(self) -> Signer:
        return self.keyring.holding(self.keys.current.key, "the ledger")

    def sign_checkpoint(self, size: int, root: bytes) -> bytes:
        return sign_checkpoint(size, root, self.keys.current, self.signer())

    def latest_checkpoint(self) -> bytes:
        """Over the whole tree as it is now."""
        return self.checkpoint

    # Deliberations

    def stored(self, id: str, start: int = 0, stop: int | None = None) -> list[Record]:
        """With whole content."""
        self._flush()
        return list(map(Record.unverified, self.reader.chain(id, start, limits.INTEGER if stop is None else stop)))

    def scan(self, id: str, start: int) -> Iterator[Record]:
        """The same, one at a time."""
        self._flush()
        return map(Record.unverified, self.reader.scan(id, start))

    def bare(self, id: str, start: int = 0, stop: int = limits.INTEGER) -> Iterator[Record]:
        """With only the content that a chain is built from."""
        self._flush()
        return map(Record.unverified, self.reader.skeleton(id, start, stop))

    def chain(self, id: str) -> Chain | None:
        tracked = self.tracked(id)
        return None if tracked is None else tracked.chain

    def listing(self, tracked: Tracked, start: int = 0) -> Listing:
        """The entries from number `start` on, or from an earlier one. Only a stream's is ever cut short."""
        chain = tracked.chain
        if tracked.listing is None or tracked.listing.start > start:
            self._make_room_for_listing()
            listing = Listing(start if chain.stream else 0)
            for record in self.bare(chain.id, listing.start) if chain.number else [chain.opening]:
                listing.add(record)
            tracked.listing = listing
            self._listed.append(tracked)
        return tracked.listing

    def _make_room_for_listing(self) -> None:
        if len(self._listed) % _LISTINGS_BETWEEN_COUNTS:
            return
        if sum(tracked.chain.number + 1 for tracked in self._listed) >= _LISTED_KEPT:
            for tracked in self._listed:
                tracked.listing = None
            self._listed.clear()

    def tracked(self, id: str) -> Tracked | None:
        tracked = self._tracked.get(id)
        if tracked is not None and id in self._current:
            return tracked
        if tracked is None or not self._extend(tracked):
            tracked = self._load(id)
        if tracked is not None:
            self._track(tracked)
        return tracked

    def _track(self, tracked: Tracked) -> None:
        if len(self._tracked) >= _CHAINS_KEPT:
            self._flush()
            self._tracked.clear()
            self._current.clear()
        self._tracked[tracked.chain.id] = tracked
        self._current.add(tracked.chain.id)

    def _extend(self, tracked: Tracked) -> bool:
        """Take what other writers added. False after an erasure, which may have taken names."""
        id, start = tracked.chain.id, tracked.chain.number + 1
        for record in map(Record.unverified, self.reader.skeleton(id, start)):
            if record.kind == "erasure":
                del self._tracked[id]
                return False
            tracked.apply(record)
        if tracked.size is not None and tracked.chain.number >= start:
            tracked.size += self.reader.size(id, start)
        return True

    def _load(self, id: str) -> Tracked | None:
        # Entries that wait to be flushed belong to chains that are tracked, so the store has all of this one.
        for stored in self.reader.chain(id, 0, 1) if id else ():
            try:
                tracked = Tracked(Chain(Record.unverified(stored), self.keys.at(stored.entry).key))
            except InputError as error:
                raise damaged(stored.entry, str(error).rstrip(".")) from None
            start = self._start_of_tail(id) if tracked.chain.stream else 1
            for record in map(Record.unverified, self.reader.skeleton(id, start)):
                tracked.apply(record)
            return tracked
        return None

    def _start_of_tail(self, id: str) -> int:
        """It reaches back to the stream's `close`, however much came after that."""
        start = max(self.reader.length(id) - STREAM_TAIL, 1)
        while start > 1 and any(record.kind in AFTER_CLOSE for record in self.bare(id, start, start + 1)):
            start -= 1
        return start

    def forget(self, id: str) -> None:
        self._flush()
        self._tracked.pop(id, None)

    def close(self) -> None:
        with self.lock:
            self._is_inherited = False
            self.reader.database.close()

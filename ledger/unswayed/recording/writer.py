"""Appending to a store, through one connection."""

import contextlib
import time
from collections.abc import Iterator, Mapping, Set
from pathlib import Path

from unswayed.drafting.sequencing import make_record, place
from unswayed.format.content import Openings, pack
from unswayed.format.encoding import unb64
from unswayed.format.errors import InputError
from unswayed.format.record import Record, Signed
from unswayed.recording.keyring import Keyring
from unswayed.recording.size_limit import require_room, worth_measuring
from unswayed.recording.state import State
from unswayed.recording.tracking import Tracked
from unswayed.store import writing
from unswayed.store.connections import delaying_forks
from unswayed.store.packing import Packer
from unswayed.store.reading import Row

_WAITING_BYTES = 8 * 2**20
_LATEST_KEPT = 8192


class Writer(State):
    """Every method but `transaction`, `reading` and `close` must be called inside a transaction."""

    def __init__(self, where: str | Path, keyring: Keyring) -> None:
        super().__init__(where, keyring)
        self.changes = 0  # it rises with each write, so a caller can tell whether a step that failed had made any
        self._rows: list[Row] = []  # these wait to be sent to the store together
        self._contents: list[tuple[int, bytes]] = []
        self._waiting_bytes = 0
        self._latest: dict[int, bytes] = {}  # the tree's hashes that came with the latest entries, by index
        self._unsigned = False  # whether the tree has grown since `checkpoint`
        self._packer: Packer | None = None  # None until the store is known to have this release's format

    @contextlib.contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """On leaving, the new entries, their content and a checkpoint over them are durable together."""
        with self.lock, delaying_forks():
            changes = self.changes
            try:
                self._begin(write=write)
                size = self.tree.size
                yield
                if self.tree.size > size:
                    self._flush()
                    writing.update_checkpoint(self.reader.database, self.latest_checkpoint())
                self._commit()
            except BaseException as error:
                self.reader.database.rollback()
                if self.changes != changes or not isinstance(error, InputError):
                    self._reset()
                raise

    def _reset(self) -> None:
        super()._reset()
        self._rows, self._contents, self._waiting_bytes = [], [], 0
        self._latest.clear()
        self._unsigned, self._packer = False, None

    def _flush(self) -> None:
        if self._rows:
            writing.insert_entries(self.reader.database, self._rows, self._contents, self._upgraded())
            self._rows, self._contents, self._waiting_bytes = [], [], 0
            if len(self._latest) > _LATEST_KEPT:
                self._latest.clear()

    def _upgraded(self) -> Packer:
        """The first write raises a store to this release's format, in the same transaction."""
        if self._packer is None:
            self.reader.database.upgrade()
            self._packer = Packer(self.reader)
        return self._packer

    def node(self, level: int, position: int) -> bytes:
        if nodes := self._latest.get(((position + 1) << level) - 1):
            return nodes[32 * level : 32 * (level + 1)]
        return super().node(level, position)

    def latest_checkpoint(self) -> bytes:
        """It must not leave the program unless the transaction commits."""
        if self._unsigned:
            self.checkpoint, self._unsigned = self.sign_checkpoint(self.tree.size, self.tree.root()), False
        return self.checkpoint

    def add(self, signed: Signed) -> Record:
        """Append a statement whose signature and content are known to be right. Raises InputError, changing nothing."""
        id, index, now = signed.statement.id, self.tree.size, time.time_ns() // 1000
        packed = pack(signed.openings) or b""
        if id is None:
            record = make_record(signed, index, now, *self._own)
            self.keys.apply(record)
            self._own = (record.number + 1, record.hash)
        else:
            record = self._place(signed, id, now, len(packed))
        self.changes += 1
        self._unsigned = True
        self._latest[index] = nodes = self.tree.append(unb64(record.hash))
        self._rows.append(Row(index, id or "", record.number, record.kind, record.data, nodes))
        if packed:
            self._contents.append((index, packed))
        self._waiting_bytes += len(record.data) + len(packed)
        if self._waiting_bytes > _WAITING_BYTES:
            self._flush()
        return record

    def _place(self, signed: Signed, id: str, now: int, content_bytes: int) -> Record:
        tracked = self.tracked(id)
        if tracked is not None:
            self.require_room(tracked, signed.statement.kind, content_bytes)
        record, chain = place(signed, tracked.chain if tracked else None, self.tree.size, now, self.keys.current.key)
        if tracked is None:
            self._track(tracked := Tracked(chain, size=0))
        if tracked.size is not None:
            tracked.size += len(record.data) + content_bytes
        tracked.list_entry(record)
        return record

    def require_room(self, tracked: Tracked, kind: str, content_bytes: int) -> None:
        id = tracked.chain.id
        if tracked.size is None and worth_measuring(tracked.chain.number + 1, content_bytes):
            self._flush()
            tracked.size = self.reader.size(id)
        if tracked.size is not None:
            require_room(id, kind, tracked.size + content_bytes)

    def held_fields(self, index: int) -> dict[str, int]:
        """The length of each opening that the store has of an entry."""
        if self._rows and index >= self._rows[0].entry:
            self._flush()
        return self.reader.fields(index)

    def add_openings(self, tracked: Tracked, index: int, openings: Openings) -> None:
        """Give an entry content that `held_fields` lacked, and that is known to be right."""
        self.changes += 1
        writing.add_openings(self.reader.database, index, openings)
        if tracked.size is not None:
            tracked.size += len(pack(openings) or b"")

    def remove_fields(self, id: str, fields: Mapping[int, Set[str]]) -> None:
        """Take out what an erasure that was just added lists, by the entries' numbers."""
        self.changes += 1
        self.forget(id)
        self._upgraded()
        writing.remove_fields(self.reader.database, id, fields)

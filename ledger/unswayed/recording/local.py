"""A log in a store that this program writes to itself."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from unswayed.drafting.events import Event, Lock
from unswayed.drafting.statements import draft, sign_rotation
from unswayed.format import merkle
from unswayed.format.chain import Chain
from unswayed.format.checkpoint import sign_checkpoint
from unswayed.format.errors import InputError, UnavailableError
from unswayed.format.note import VerifierKey
from unswayed.format.record import Record
from unswayed.format.sealing import sealed
from unswayed.format.signing import Signer
from unswayed.recording import proving
from unswayed.recording.anchoring import anchor_lock
from unswayed.recording.group_commit import Group
from unswayed.recording.keyring import Keyring, KeyringError
from unswayed.recording.log import Appended, Heading
from unswayed.recording.saved_anchors import load_anchors
from unswayed.recording.tracking import require_understood
from unswayed.recording.writer import Writer
from unswayed.store import database, engines, writing
from unswayed.store.reading import Head


def require_keys_outside(where: str | Path, keyring: Keyring) -> None:
    if not database.is_postgres(where) and keyring.folder.is_relative_to(Path(where).resolve()):
        raise InputError(
            f"the key folder {keyring.folder} is inside the ledger's folder, which auditors are handed. "
            "Point UNSWAYED_KEYS elsewhere, or give the ledger a folder of its own."
        )


def create_log(where: str | Path, origin: str, keyring: Keyring) -> None:
    require_keys_outside(where, keyring)
    try:
        VerifierKey(origin, "")
    except ValueError as error:
        raise InputError(f"the origin {origin!r} will not do: {error}. Try example.com/panels.") from None

    def fill(store: database.Database) -> None:
        signer = keyring.generate(origin)
        key = VerifierKey(origin, signer.key)
        writing.insert_head(store, Head(str(key), sign_checkpoint(0, merkle.EMPTY_ROOT, key, signer)))

    engines.create(where, fill)


class LocalLog:
    def __init__(self, where: str | Path, keyring: Keyring) -> None:
        self.keyring = keyring
        self.writer = Writer(where, keyring)
        self.group = Group(self.writer)

    # drafting.Signers

    def facilitator(self, chain: Chain | None) -> Signer:
        return self.writer.signer()

    def named(self, name: str) -> Signer:
        return self.keyring.named(name)

    def holding(self, key: str, whose: str) -> Signer:
        return self.keyring.holding(key, whose)

    # log.Log

    def append(self, events: Sequence[Event]) -> Appended:
        locks = [place + 1 for place, event in enumerate(events) if isinstance(event, Lock)]
        if not locks or not self._anchored():
            return self._append(events)
        # A lock must be durable and anchored before the reveals are signed, since they name its receipt.
        entries: list[int] = []
        for start, stop in zip([0, *locks], [*locks, len(events)], strict=True):
            try:
                added, refusal = self._append(events[start:stop])
            except UnavailableError as error:
                added, refusal = [], error
            entries += added
            if refusal is not None:
                return Appended(entries, refusal)
            if added and isinstance(events[stop - 1], Lock):
                anchor_lock(self.writer, self.consistency, events[stop - 1].id)
        return Appended(entries)

    def _anchored(self) -> bool:
        try:
            return bool(load_anchors(self.keyring, self.ledger_id()))
        except KeyringError:
            return True  # and `anchor_lock` will say what is wrong

    def ledger_id(self) -> str:
        if not self.writer.checkpoint:
            self.checkpoint()
        return self.writer.keys.ledger

    def _append(self, events: Sequence[Event]) -> Appended:
        return self.group.run(lambda: self._add_until_refused(events))

    def _add_until_refused(self, events: Sequence[Event]) -> Appended:
        entries: list[int] = []
        for event in events:
            try:
                entries.append(self._add(event))
            except (InputError, KeyringError) as refusal:
                return Appended(entries, refusal)
        return Appended(entries)

    def _add(self, event: Event) -> int:
        return self.added(event).index

    def added(self, event: Event) -> Record:
        """Inside a writing transaction."""
        writer = self.writer
        return writer.add(draft(event, writer.keys.ledger, writer.chain, self))

    def chain(self, id: str) -> Chain | None:
        with self.writer.reading():
            return self.writer.chain(id)

    def records(self, id: str, start: int = 0) -> list[Record]:
        with self.writer.reading():
            chain = self._existing(id)
            return [record.without(sealed(chain, record)) for record in self.writer.stored(id, start)]

    def without_prompts(self, id: str, start: int = 0) -> list[Record]:
        with self.writer.reading():
            chain = self._existing(id)
            return [record.without(sealed(chain, record) | {"prompt"}) for record in self.writer.scan(id, start)]

    def outline(self, id: str) -> list[Heading]:
        with self.writer.reading():
            self._existing(id)
            return list(map(Heading.of, self.writer.bare(id)))

    def record(self, id: str, number: int) -> Record:
        with self.writer.reading():
            (record,) = self.writer.stored(id, number, number + 1)
            return record.without(sealed(self._existing(id), record))

    def retirements(self, id: str) -> list[Record]:
        with self.writer.reading():
            return list(map(Record.unverified, self.writer.reader.retirements(id)))

    def elsewhere(self, answer: Record) -> bool:
        with self.writer.reading():
            chain = self._existing(answer.statement.id or "")
            return "text" not in self.writer.held_fields(answer.index) and (answer.number, "text") not in chain.erased

    def verifier_key(self) -> str:
        with self.writer.reading():
            return str(self.writer.keys.current)

    def checkpoint(self) -> bytes:
        with self.writer.reading():
            return self.writer.checkpoint

    def close(self) -> None:
        self.writer.close()

    # What only the holder of the store can do

    def append_whole(self, events: Iterable[Event]) -> list[int]:
        """Append all of the events, or none."""
        with self.writer.transaction():
            return list(map(self._add, events))

    def prove(self, index: int, size: int | None = None) -> bytes:
        """A tlog-proof file for an entry, under the current checkpoint or the one of an earlier size."""
        with self.writer.reading():
            return proving.prove(self.writer, index, size)

    def consistency(self, old: int, size: int) -> list[bytes]:
        with self.writer.reading():
            return proving.consistency(self.writer, old, size)

    def rotate(self, name: str | None) -> str:
        """Replace the ledger's key, or the one kept for a name. Returns the new public half."""
        writer = self.writer
        with writer.transaction():
            if name is not None and self.keyring.key_of(name) is None:
                raise InputError(f"{self.keyring.folder} has no key for {name!r}. See `unswayed keys list`.")
            old = writer.signer() if name is None else self.keyring.named(name)
            new = self.keyring.generate(writer.keys.current.name) if name is None else self.keyring.generate()
            writer.add(sign_rotation(writer.keys.ledger, old, new))
        if name is None:
            return self.verifier_key()
        self.keyring.rename(name, new)
        return new.key

    def _existing(self, id: str) -> Chain:
        chain = self.writer.chain(id)
        if chain is None:
            raise InputError(f"there is no deliberation {id!r}. See `unswayed list`.")
        require_understood(chain)
        return chain

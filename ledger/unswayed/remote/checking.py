"""Believing a server only as far as its replies check out. Everything here raises ValueError."""

import itertools
from collections.abc import Sequence

from unswayed.format import merkle
from unswayed.format.chain import Chain
from unswayed.format.checkpoint import Checkpoint, verify_proof, write_proof
from unswayed.format.content import Openings, verify_content
from unswayed.format.encoding import unb64
from unswayed.format.note import VerifierKey
from unswayed.format.record import Record, Signed
from unswayed.format.rotation import KeyHistory
from unswayed.format.statement import parse_entry, verify_entry
from unswayed.remote import wire


def signed_record(entry: str, openings: Openings) -> Record:
    """An entry whose author signed it, with content that it commits to."""
    parsed = parse_entry(entry.encode())
    verify_entry(parsed, entry.encode())
    verify_content(parsed.statement, openings)
    return Record.of(parsed, entry.encode(), openings)


def own_record(entry: str, signed: Signed, openings: Openings) -> Record:
    """The entry that a receipt gives for a statement that we sent."""
    parsed = parse_entry(entry.encode())
    if parsed.statement != signed.statement:
        raise ValueError("the receipt is for another statement")
    if parsed.signature != signed.signature:  # it may be the first of two valid ones
        verify_entry(parsed, entry.encode())
    return Record.of(parsed, entry.encode(), openings)


def included_record(
    included: wire.Included, checkpoint: Checkpoint, signed: Signed, openings: Openings
) -> tuple[Record, str]:
    """The same for one of a batch, with its proof as a tlog-proof file."""
    record = own_record(included.entry, signed, openings)
    merkle.verify_inclusion(record.index, checkpoint.size, unb64(record.hash), included.path, checkpoint.root)
    return record, write_proof(record.index, included.path, checkpoint.data).decode()


def require_order(records: Sequence[Record]) -> None:
    """The statements of a batch do not name each other, and their order may decide a verdict."""
    if any(first.index >= second.index for first, second in itertools.pairwise(records)):
        raise ValueError("it stored the statements in another order than they were sent in")


def key_history(keys: wire.LedgerKeys) -> KeyHistory:
    history = KeyHistory(keys.vkey)
    for entry in keys.rotations:
        record = signed_record(entry, {})
        if record.kind != "rotation":
            raise ValueError("an entry among the key's rotations is not one")
        history.apply(record)
    return history


def checkpoint_of(receipt: wire.Receipt) -> Checkpoint:
    return Checkpoint.parse(receipt.proof.encode().partition(b"\n\n")[2])


def signing_key(checkpoint: Checkpoint, keys: KeyHistory) -> VerifierKey | None:
    """The key that a checkpoint names, unless it had been replaced before the log had that size."""
    allowed = keys.keys[keys.keys.index(keys.at(checkpoint.size)) :]
    return next(filter(checkpoint.note.names, allowed), None)


def verify_receipt(receipt: wire.Receipt, record: Record, key: VerifierKey) -> None:
    if verify_proof(receipt.proof.encode(), record.data, key)[0] != record.index:
        raise ValueError("the proof is for another place in the log")


def connect(known: Checkpoint | None, other: Checkpoint, consistency: Sequence[bytes]) -> Checkpoint:
    """The larger of two checkpoints, once it is shown to extend the smaller."""
    if known is None:
        return other
    old, new = sorted((other, known), key=lambda checkpoint: checkpoint.size)
    try:
        if old.size:
            merkle.verify_consistency(old.size, new.size, consistency, old.root, new.root)
    except ValueError:
        raise ValueError(
            f"its checkpoint of size {other.size} does not connect with the one of size {known.size} that it signed "
            "before, so the log was rolled back or rewritten"
        ) from None
    return new


def linked_records(page: wire.Page, id: str, start: int) -> list[Record]:
    """A page's entries. Each names the hash of the one before, so the proof of the last covers them all."""
    records = [signed_record(item.entry, item.content) for item in page.entries]
    for place, record in enumerate(records):
        follows = place == 0 or record.entry.prev == records[place - 1].hash
        if not follows or (record.statement.id, record.number) != (id, start + place):
            raise ValueError(f"entry {record.index} does not follow the one before it in {id!r}")
    return records


def is_locked_in(chain: Chain, seat: int) -> bool:
    """Whether the lock is in the log, and came after this seat's answer."""
    return chain.lock is not None and chain.answered.get(seat, chain.lock) < chain.lock

"""Steps 2 and 7: who signed a checkpoint, and whether the log extends an earlier one."""

import contextlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from msgspec import Struct

from unswayed.format.checkpoint import Checkpoint
from unswayed.format.encoding import b64
from unswayed.format.errors import InputError, IntegrityError, damaged
from unswayed.format.record import Record
from unswayed.format.rotation import KeyHistory
from unswayed_verifier.core.trust import Trust


class RollbackError(IntegrityError):
    """The log is shorter than a checkpoint that its key signed."""


class AnchorReceipt(Struct, frozen=True):
    """A receipt in `entry` for the first `size` entries. A time is None unless the reader's own anchors gave it."""

    entry: int
    size: int
    timestamped: datetime | None
    witnessed: datetime | None


def require_signed(checkpoint: Checkpoint, keys: KeyHistory, name: str) -> None:
    try:
        checkpoint.verify(keys.current)
    except ValueError as error:
        raise IntegrityError(f"the checkpoint of {name} does not hold: {error}.") from None


def require_trusted(keys: KeyHistory, trust: Trust) -> None:
    """A key that the ledger has rotated away from still counts, since it signed the handover."""
    if trust.ledger_keys and set(trust._ledger_keys()).isdisjoint(keys.keys):
        raise IntegrityError(
            f"the checkpoint is signed by {keys.current}, not by a key that you gave. "
            "This is another ledger, or it was rewritten under a new key, or it was made before a rotation to yours."
        )


def require_same_signer(earlier: Checkpoint, keys: KeyHistory, whose: str) -> None:
    signer = next(filter(earlier.note.names, keys.keys), keys.current)
    try:
        earlier.verify(signer)
    except ValueError as error:
        raise IntegrityError(
            f"{whose} was not signed by a key that this ledger had by then: {error}. It is another ledger's, or "
            "from after a rotation that this evidence is too old to show."
        ) from None


def require_prefix(earlier: Checkpoint, ours: Checkpoint, root: bytes | None, whose: str) -> None:
    """`root` is that of our tree at the earlier size, or None if ours is smaller. The error quotes both."""
    if root == earlier.root:
        return
    both = (
        "The ledger's key signed both of these checkpoints. Keep them as evidence.\n\n"
        f"{earlier.data.decode()}\n{ours.data.decode()}"
    )
    if root is None:
        raise RollbackError(f"rollback: {whose} has {earlier.size} entries, but the log has only {ours.size}. {both}")
    raise IntegrityError(
        f"fork: the log's first {earlier.size} entries have the root {b64(root)}, not that of {whose}. {both}"
    )


def cannot_connect(earlier: Checkpoint, ours: Checkpoint, whose: str) -> InputError:
    return InputError(
        f"the bundle, at size {ours.size}, cannot show that it extends {whose}, at size {earlier.size}. "
        "Ask for one that was made with `unswayed prove --extends` and that checkpoint."
    )


def verify_receipt(
    record: Record, ours: Checkpoint, root_at: Callable[[int], bytes | None], keys: KeyHistory, trust: Trust
) -> AnchorReceipt:
    """Raises IntegrityError for a receipt that is forged, or is for another tree or checkpoint than it claims."""
    receipt = record.content.receipt
    try:
        if receipt is None:
            raise ValueError("it is missing")
        checkpoint = Checkpoint.parse(receipt.checkpoint.encode())
        if checkpoint.size > record.index:
            raise ValueError("its checkpoint is later than the entry that holds it")
        checkpoint.verify(keys.at(checkpoint.size))
        witnessed = _witnessed(checkpoint, trust)
        timestamped = _timestamped(checkpoint, receipt.timestamps, trust) if receipt.timestamps else None
    except (ValueError, OverflowError, OSError) as error:
        raise damaged(record.index, f"its receipt does not hold: {error}") from None
    root = root_at(checkpoint.size)
    if root is None:
        raise damaged(record.index, "the proof that the log extends its receipt's checkpoint is missing")
    require_prefix(checkpoint, ours, root, f"the checkpoint in the receipt at entry {record.index}")
    return AnchorReceipt(record.index, checkpoint.size, timestamped, witnessed)


def _witnessed(checkpoint: Checkpoint, trust: Trust) -> datetime | None:
    """When the reader's quorum of witnesses had cosigned."""
    witnesses = trust._witnesses()
    seconds = sorted(checkpoint.note.verify(key) for key in witnesses if checkpoint.note.names(key))
    quorum = trust.witness_quorum or len(witnesses)
    return datetime.fromtimestamp(seconds[quorum - 1], UTC) if 0 < quorum <= len(seconds) else None


def _timestamped(checkpoint: Checkpoint, replies: Sequence[bytes], trust: Trust) -> datetime | None:
    """The earliest time that an authority under the reader's roots gave."""
    from unswayed.format.timestamps import read_timestamp, verify_timestamp  # slow to load, and seldom needed

    times = []
    for reply in replies:
        read_timestamp(reply, checkpoint.note.text)
        if trust.timestamp_roots:
            with contextlib.suppress(ValueError):  # an authority that the reader does not know is no damage
                times.append(verify_timestamp(reply, checkpoint.note.text, trust._roots()))
    return min(times, default=None)

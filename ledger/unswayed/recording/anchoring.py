"""Getting a receipt for the current checkpoint, and putting it on the record."""

import logging
from collections.abc import Callable

from unswayed.anchors.settings import Anchors
from unswayed.drafting.statements import sign
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import InputError, IntegrityError, UnavailableError, UnswayedError
from unswayed.recording.saved_anchors import load_anchors
from unswayed.recording.writer import Writer

_TRIES = 3
_log = logging.getLogger("unswayed")


def anchor(
    writer: Writer, consistency: Callable[[int, int], list[bytes]], anchors: Anchors, id: str | None
) -> tuple[int | None, list[UnswayedError]]:
    """Record a receipt in a deliberation, or else for the whole ledger. Returns its entry, and the anchors' failures.

    The store is not locked while the anchors are asked.
    """
    from unswayed.anchors.clients import OvertakenError, gather

    def current() -> Checkpoint:
        with writer.reading():
            if id is not None and writer.chain(id) is None:
                raise InputError(f"there is no deliberation {id!r}. See `unswayed list`.")
            writer.signer()  # without the key, a receipt could not be recorded
            return Checkpoint.parse(writer.checkpoint)

    checkpoint = current()
    for _ in range(_TRIES):
        receipt, failures = gather(anchors, checkpoint, consistency)
        ahead = [failure for failure in failures if isinstance(failure, OvertakenError)]
        if not ahead:
            break
        asked, checkpoint = checkpoint, current()
        if checkpoint.size == asked.size:
            alarm = f"rollback: {ahead[0]}, but the log has only {asked.size}. Stop writing, and find the newer copy."
            failures = [IntegrityError(alarm), *(failure for failure in failures if failure not in ahead)]
            break
    if receipt is None:
        return None, failures
    with writer.transaction():
        chain, fields = (None, {"ledger": writer.keys.ledger}) if id is None else (writer.chain(id), {})
        return writer.add(sign(writer.signer(), "anchor", chain, {"receipt": receipt}, **fields)).index, failures


def anchor_lock(writer: Writer, consistency: Callable[[int, int], list[bytes]], id: str) -> int | None:
    """After a lock is durable. Returns the receipt's entry. If that fails, the lock stands, and the user is told."""
    entry = None
    try:
        anchors = load_anchors(writer.keyring, writer.keys.ledger)
        entry, failures = anchor(writer, consistency, anchors, id) if anchors else (None, [])
    except UnavailableError as error:
        failures = [error]
    for failure in failures:
        _log.warning(
            "%s. The lock of %r stands, without that trust. `unswayed anchor --id` can still get it before any reveal.",
            str(failure).rstrip("."),
            id,
        )
    return entry

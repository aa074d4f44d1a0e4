"""Which trust a deliberation earns against the reader's keys and roots. Pure."""

import contextlib
from datetime import datetime

from msgspec import Struct

from unswayed.common.times import from_micros
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import damaged
from unswayed.format.record import Record
from unswayed.format.rotation import KeyHistory
from unswayed_verifier.auditing.trust import Trust
from unswayed_verifier.rules.view import View


class AnchorReceipt(Struct, frozen=True):
    """A receipt in `entry` for the first `size` entries. A time is None unless the reader's own anchors gave it."""

    entry: int
    size: int
    timestamped: datetime | None
    witnessed: datetime | None


def read_anchor(record: Record, keys: KeyHistory, trust: Trust) -> tuple[AnchorReceipt, Checkpoint]:
    """Raises IntegrityError for a receipt that is forged or is for another checkpoint than the one that it holds.

    The caller must still check that the log extends that checkpoint.
    """
    receipt = record.content.receipt
    stamps: list[datetime] = []
    try:
        if receipt is None:
            raise ValueError("it is missing")
        checkpoint = Checkpoint.parse(receipt.checkpoint.encode())
        if checkpoint.size > record.index:
            raise ValueError("its checkpoint is later than the entry that holds it")
        checkpoint.verify(keys.at(checkpoint.size))
        witnesses = trust._witnesses()
        seconds = sorted(checkpoint.note.verify(key) for key in witnesses if checkpoint.note.names(key))
        for reply in receipt.timestamps:
            from unswayed.format.timestamps import read_timestamp, verify_timestamp

            read_timestamp(reply, checkpoint.note.text)
            if trust.timestamp_roots:
                with contextlib.suppress(ValueError):  # an authority that the reader does not know is no damage
                    stamps.append(verify_timestamp(reply, checkpoint.note.text, trust._roots()))
        quorum = trust.witness_quorum or len(witnesses)
        witnessed = from_micros(seconds[quorum - 1] * 10**6) if 0 < quorum <= len(seconds) else None
    except (ValueError, OverflowError) as error:
        raise damaged(record.index, f"its receipt does not hold: {error}") from None
    return AnchorReceipt(record.index, checkpoint.size, min(stamps, default=None), witnessed), checkpoint


def grant(view: View, anchors: list[AnchorReceipt], keys: KeyHistory, trust: Trust) -> tuple[list[str], dict[str, str]]:
    """The trust that is granted; and for each kind that the reader could have granted, why it is not."""
    reasons: dict[str, str | None] = {}
    if trust.ledger_keys:
        reasons["ledger-key"] = None  # or the evidence would have been refused as a whole
    if trust.participants:
        reasons["participant-keys"] = _foreign_key(view, keys, trust)
    if trust.timestamp_roots:
        reasons["timestamped"] = _unanchored(view, [a for a in anchors if a.timestamped], "timestamp under your roots")
    if trust.witnesses:
        reasons["witnessed"] = _unanchored(view, [a for a in anchors if a.witnessed], "quorum of your witnesses")
    return [kind for kind, why in reasons.items() if not why], {kind: why for kind, why in reasons.items() if why}


def _foreign_key(view: View, keys: KeyHistory, trust: Trust) -> str | None:
    chain = view.chain
    panellists = [seat for seat in chain.answered if not chain.is_moderator(seat)]
    if chain.imported or not panellists:
        return "no participant has signed an answer"
    for seat in panellists:
        known = set(trust._participant_keys(chain.names[seat]))
        if not known:
            return f"you gave no key for {view.name(seat)}"
        for key in list(known):
            while (key := keys.successors.get(key, "")) and key not in known:
                known.add(key)
        if chain.keys[seat] not in known:
            return f"{view.name(seat)}'s answer is signed by {chain.keys[seat]}, which is not the key that you gave"
    return None


def _unanchored(view: View, anchors: list[AnchorReceipt], what: str) -> str | None:
    lock = view.first("lock")
    if lock is None:
        return "there is no lock"
    covering = [anchor.entry for anchor in anchors if anchor.size > lock.index]
    if not covering:
        return f"the lock has no {what}"
    # A receipt's hash also stands for the entries before it, so naming a later one names this one too.
    named = {record.hash for record in view.all("anchor") if record.index >= covering[0]}
    for reveal in view.all("reveal"):
        if reveal.statement.anchor not in named:
            return f"the reveal at entry {reveal.index} does not name the receipt, which may have come after it"
    return None

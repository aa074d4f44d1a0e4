"""The steps of "Verifying" in docs/format.md, under the same numbers, for a ledger, a bundle and an export alike.

Any failure is damage, and raises IntegrityError.
"""

from collections.abc import Sequence

from unswayed.format.checkpoint import Checkpoint
from unswayed.format.encoding import b64
from unswayed.format.errors import IntegrityError, damaged
from unswayed.format.record import Record
from unswayed_verifier.core import chains, checkpoints
from unswayed_verifier.core.checkpoints import AnchorReceipt
from unswayed_verifier.core.entries import Spread, open_entries, require_links, require_seen, verify_signatures
from unswayed_verifier.core.evidence import Evidence, Raw, Run, Tip, Unverified, Withheld
from unswayed_verifier.core.log import Log
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedChain, VerifiedDeliberation, VerifiedLog, mark_verified


def verify(evidence: Evidence, trust: Trust, since: Checkpoint | None = None) -> VerifiedLog:
    """`since` is a checkpoint that this reader has verified before: the log must extend it, and only the rest is read.

    Steps 3 to 7 are done for each deliberation when it is asked for, so that a ledger need not fit in memory.
    """
    checkpoint, start = evidence.unverified_checkpoint, since.size if since else 0

    # 1. The entries are those of the checkpoint.
    runs = evidence.verify_entries(start)

    # 2. Follow the rotations from the first key. The last key signed the checkpoint, and the reader's is among them.
    own = open_entries(evidence.chain(""), {})
    verify_signatures(own)
    if isinstance(evidence, Log):  # a bundle holds only some of them
        require_links(own)
        _require_own_end(own, runs.pop("", None))
    keys = chains.follow_rotations(evidence.vkey, own)
    checkpoints.require_signed(checkpoint, keys, evidence.name)
    checkpoints.require_trusted(keys, trust)

    def require_extension(earlier: Checkpoint, whose: str) -> None:
        checkpoints.require_same_signer(earlier, keys, whose)
        root = evidence.root_at(earlier.size) if earlier.size <= checkpoint.size else None
        if root is None and not isinstance(evidence, Log):
            raise checkpoints.cannot_connect(earlier, checkpoint, whose)
        checkpoints.require_prefix(earlier, checkpoint, root, whose)

    if since is not None:
        require_extension(since, "the checkpoint that you verified before")

    def verify_chain(
        id: str, entries: Sequence[Raw], withheld: Withheld, before: Tip | None, spread: Spread
    ) -> VerifiedChain:
        if not entries:
            raise IntegrityError(f"the entries of {id!r} are missing. Compare this evidence with another copy.")
        records = open_entries(entries, withheld)  # the shapes of step 4, and the commitments of step 6
        opening, later = records[0], records[1:]
        tip = before or Tip(0, opening.hash)

        # 3. Numbers count up from 0, indexes rise, and each `prev` is right. Number 0 opens it in this ledger.
        require_links(records if before is None else later, before)
        if opening.statement.id != id or opening.statement.ledger != keys.ledger:
            raise damaged(opening.index, f"it does not open {id!r} in this ledger")

        # 4. Each is signed by its author, who had seen an earlier entry, and no signature appears twice.
        spread(verify_signatures, records)
        require_seen(later, tip)

        # 5. The ledger would have taken each from that author.
        chain, records = chains.admit_all(records, keys)

        # 6. What content is missing may be. What was erased stays so, or copies would differ in their verdicts.
        chains.require_content(chain, records, withheld)
        chain, records = chains.without(chain, records, chains.put_back(chain, records))
        return VerifiedChain(chain, mark_verified(records))

    def verify_deliberation(unverified: Unverified, spread: Spread) -> VerifiedDeliberation:
        wanted, withheld = unverified.wanted, unverified.withheld
        chain, records = verify_chain(wanted.id, unverified.entries, withheld, unverified.verified_before, spread)
        # The last entry is in the tree, and each names the one before it, so all are.
        if chain.head != wanted.head:
            raise damaged(wanted.entry, "the entries filed under its deliberation are not those of the signed tree")
        previous, continues = None, chain.opening.statement.continues
        if continues is not None and unverified.verified_before is None:
            previous = _as_continued(verify_chain(continues, unverified.previous, withheld, None, spread), records[0])

        # 7. Each receipt is for a checkpoint of this tree, and its timestamps and cosignatures hold.
        anchors = (record for record in records if record.kind == "anchor")
        receipts = [checkpoints.verify_receipt(one, checkpoint, unverified.roots.get, keys, trust) for one in anchors]
        return VerifiedDeliberation(chain, records, previous, receipts, unverified.too_large, unverified.copies)

    # 7. The same for the receipts that are about the whole ledger.
    def verify_receipt(record: Record) -> AnchorReceipt:
        return checkpoints.verify_receipt(record, checkpoint, evidence.root_at, keys, trust)

    return VerifiedLog(
        evidence=evidence,
        trust=trust,
        checkpoint=checkpoint,
        keys=keys,
        own=mark_verified(own),
        anchor_receipts=[verify_receipt(one) for one in own if one.kind == "anchor" and one.index >= start],
        runs=runs,
        verify_deliberation=verify_deliberation,
        verify_receipt=verify_receipt,
        require_extension=require_extension,
    )


def verify_head(evidence: Evidence, trust: Trust) -> VerifiedLog:
    """Only the keys, the checkpoint and the root of the stored tree. Its `runs` are empty, unless it is a bundle."""
    return verify(evidence, trust, evidence.unverified_checkpoint if isinstance(evidence, Log) else None)


def _require_own_end(own: Sequence[Record], run: Run | None) -> None:
    if run is not None and (not own or own[-1].hash != b64(run.head)):
        raise damaged(run.first, "the store's index does not lead to it")


def _as_continued(previous: VerifiedChain, opening: Record) -> VerifiedChain:
    """The previous stream as far as this `open` names it. That hash also puts it in the signed tree."""
    is_stream = previous.chain.stream or previous.chain.unknown is not None
    for record in reversed(previous.records):
        if record.hash == opening.statement.continues_head and record.index < opening.index and is_stream:
            return VerifiedChain(previous.chain, previous.records[: record.number + 1])
    raise damaged(opening.index, "the stream that it continues does not hold the entry that it names")

"""What the steps of steps.py return."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from unswayed.format.chain import Chain
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.record import Record
from unswayed.format.rotation import KeyHistory
from unswayed_verifier.core.checkpoints import AnchorReceipt
from unswayed_verifier.core.entries import Spread
from unswayed_verifier.core.evidence import Evidence, Listed, Run, Unverified, Wanted
from unswayed_verifier.core.trust import Trust


class VerifiedRecord(Record, gc=False):
    """A record that has passed every step. A plain `Record` is only parsed."""


def mark_verified(records: Iterable[Record]) -> list[VerifiedRecord]:
    return [VerifiedRecord(*astuple(record)) for record in records]


class VerifiedChain(NamedTuple):
    """A deliberation's records, in order, without what was erased."""

    chain: Chain
    records: Sequence[VerifiedRecord]


class VerifiedDeliberation(NamedTuple):
    """`previous` is the stream that it continues, as far as its `open` names it. `earlier` the run it repeats."""

    chain: Chain
    records: Sequence[VerifiedRecord]
    previous: VerifiedChain | None
    anchor_receipts: list[AnchorReceipt]
    too_large: bool = False  # to hold in memory, so its large content is not at hand
    copies: Sequence[Listed] | None = None
    earlier: "VerifiedDeliberation | None" = None


class VerifiedLog(NamedTuple):
    """A checkpoint that holds, and what its tree has of each deliberation. Their entries are verified on request."""

    evidence: Evidence
    trust: Trust
    checkpoint: Checkpoint
    keys: KeyHistory
    own: Sequence[VerifiedRecord]  # the statements about the ledger itself
    anchor_receipts: list[AnchorReceipt]  # among those. This and `runs` start where the reader asked to
    runs: dict[str, Run]
    verify_deliberation: Callable[[Unverified, Spread], VerifiedDeliberation]
    verify_receipt: Callable[[Record], AnchorReceipt]
    require_extension: Callable[[Checkpoint, str], None]  # an earlier checkpoint, and what to call it

    def wanted(self) -> list[Wanted]:
        return [run.wanted(id) for id, run in self.runs.items()]

"""`verify`, which rereads everything, and `check`, which judges events without a ledger."""

import functools
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct

from unswayed.common.progress import Progress
from unswayed.drafting.events import Event, to_event
from unswayed.drafting.scratch import Scratch
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import InputError, IntegrityError
from unswayed_verifier.auditing.examining import Examined, examine, own_anchors, wanted_of
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.auditing.grants import AnchorReceipt
from unswayed_verifier.auditing.trust import Trust
from unswayed_verifier.rules import judge as judging
from unswayed_verifier.rules.results import Judged, Judgement
from unswayed_verifier.rules.view import View
from unswayed_verifier.sources.evidence import Evidence
from unswayed_verifier.sources.opening import Where, with_evidence


class Verification(Struct):
    """What intact evidence shows. `left_out` counts the deliberations that the filter did not keep.

    `verifier_key` signed the checkpoint, and is as found in the evidence. `anchor_receipts` are for the whole ledger.
    """

    size: int
    deliberations: list[Judgement]
    left_out: int = 0
    verifier_key: str | None = None
    anchor_receipts: list[AnchorReceipt] = []


def require_trusted(evidence: Evidence, trust: Trust | None) -> None:
    """A key that the ledger has rotated away from still counts, since it signed the handover."""
    if trust and trust.ledger_keys and set(trust._ledger_keys()).isdisjoint(evidence.keys.keys):
        raise IntegrityError(
            f"the checkpoint is signed by {evidence.keys.current}, not by a key that you gave. "
            "This is another ledger, or it was rewritten under a new key, or it was made before a rotation to yours."
        )


def parse_checkpoint(checkpoint: str | bytes) -> Checkpoint:
    data = checkpoint.encode() if isinstance(checkpoint, str) else checkpoint
    try:
        return Checkpoint.parse(data)
    except ValueError as error:
        cause = "it has CRLF line ends or a byte order mark" if b"\r" in data or data[:1] > b"\xee" else str(error)
        raise InputError(
            f"the earlier checkpoint cannot be read: {cause}. It is signed, so keep it byte for byte as "
            "`unswayed checkpoint` printed it."
        ) from None


def current_checkpoint(where: Where) -> bytes:
    """The checkpoint, once its signature and the tree's root have been checked."""

    def work(evidence: Evidence) -> bytes:
        evidence.sweep(evidence.checkpoint)
        return evidence.checkpoint.data

    return with_evidence(where, work)


def _kept(only: Filter | None, examined: Examined) -> Judgement | None:
    chain = examined.case.view.chain
    if only is None or only._keeps(chain.id, chain.opening.content.labels or {}, chain.opening.when):
        return examined.case.judgement
    return None


def verify(
    where: Where = None,
    *,
    trust: Trust | None = None,
    extends: str | bytes | None = None,
    only: Filter | None = None,
    judge: Judged | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Check every byte of a ledger, bundle or export, and judge its deliberations. Raises IntegrityError on damage.

    `extends` is a checkpoint kept from earlier. `only` limits what is reported, never what is checked.
    `judge` says which of a participant's answers counts in an observed run: "first" or "last".
    `progress` is called with the entries done and their total.
    """
    earlier = None if extends is None else parse_checkpoint(extends)

    def work(evidence: Evidence) -> Verification:
        runs = evidence.sweep()
        require_trusted(evidence, trust)
        if earlier is not None:
            evidence.require_extension(earlier, "the checkpoint that you gave")
        anchors = own_anchors(evidence, trust)
        results = examine(evidence, wanted_of(runs), functools.partial(_kept, only), trust, progress, judge)
        judgements = [judgement for judgement in results if judgement is not None]
        missing = [id for id in (only.ids if only else ()) if id not in runs]
        if missing and judgements:  # with nothing at all to report, the result already says that nothing was checked
            raise InputError(f"{evidence.name} has no deliberation {missing[0]!r}. See `unswayed list`.")
        left_out = len(runs) - len(judgements)
        return Verification(evidence.checkpoint.size, judgements, left_out, str(evidence.keys.current), anchors)

    return with_evidence(where, work)


def check(
    events: Iterable[Event | Mapping[str, Any]], *, judge: Judged | None = None, progress: Progress | None = None
) -> Verification:
    """Judge events, such as an importer's, without a ledger. An import's G2, which can never pass, is left out."""
    scratch = Scratch()
    for number, event in enumerate(events, 1):
        try:
            scratch.append(to_event(event))
        except InputError as error:
            raise InputError(f"event {number}: {error}") from None
    judgements = []
    for id, chain in scratch.chains.items():
        previous = None
        if continues := chain.opening.statement.continues:
            earlier = [record for record in scratch.records[continues] if record.index < chain.opening.index]
            previous = View(scratch.chains[continues], earlier)
        case = judging.judge(View(chain, scratch.records[id]), previous, as_checked=True, judged=judge)
        judgements.append(case.judgement)
        if progress:
            progress(len(judgements), len(scratch.chains))
    return Verification(scratch.size, judgements)

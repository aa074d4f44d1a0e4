"""`verify`, which rereads everything, and `check`, which judges events without a ledger."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal

from msgspec import Struct

from unswayed.common.progress import Progress
from unswayed.drafting.events import Event, to_event
from unswayed.drafting.scratch import Scratch
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import InputError
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core import steps
from unswayed_verifier.core.checkpoints import AnchorReceipt
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_each
from unswayed_verifier.examining.judging import examine
from unswayed_verifier.rules import judge as judging
from unswayed_verifier.rules.results import Judged, Judgement
from unswayed_verifier.rules.view import View
from unswayed_verifier.sources.export import ExportEvidence
from unswayed_verifier.sources.opening import Where, with_evidence


class Verification(Struct):
    """What intact evidence shows. `left_out` counts the deliberations that the filter did not keep.

    `verifier_key` signed the checkpoint, and is as found in the evidence. `anchor_receipts` are for the whole ledger.
    `tables` is "stale" for an export whose tables another release judged otherwise; `tables_message` then says how.
    """

    size: int
    deliberations: list[Judgement]
    left_out: int = 0
    verifier_key: str | None = None
    anchor_receipts: list[AnchorReceipt] = []
    tables: Literal["stale"] | None = None
    tables_message: str | None = None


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
    return with_evidence(where, lambda evidence: steps.verify_head(evidence, Trust()).checkpoint.data)


def _is_kept(only: Filter | None, verified: VerifiedDeliberation) -> bool:
    opening = verified.chain.opening
    return only is None or only._keeps(verified.chain.id, opening.content.labels or {}, opening.when)


def _judged(
    log: VerifiedLog, only: Filter | None, judged: Judged | None, progress: Progress | None
) -> Iterator[Judgement | None]:
    """Each deliberation is verified. One that the filter leaves out need not be judged."""

    def keep(verified: VerifiedDeliberation) -> Judgement | None:
        return examine(log, verified, judged).judgement if _is_kept(only, verified) else None

    return verify_each(log, log.wanted(), keep, progress)


def _judged_and_compared(
    export: ExportEvidence,
    log: VerifiedLog,
    only: Filter | None,
    judged: Judged | None,
    progress: Progress | None,
    on_stale: Callable[[str], None],
) -> Iterator[Judgement | None]:
    from unswayed_verifier.tables.comparing import Expected, compared, expected_of  # it loads pyarrow

    def keep(verified: VerifiedDeliberation) -> tuple[Expected, Judgement | None]:
        case = examine(log, verified)  # as the tables were
        if not _is_kept(only, verified):
            return expected_of(case, export.manifest.tables), None
        return expected_of(case, export.manifest.tables), (
            case if judged is None else examine(log, verified, judged)
        ).judgement

    results = compared(export, log, verify_each(log, log.wanted(), keep, progress), on_stale)
    return (judgement for _, judgement in results)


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
        log = steps.verify(evidence, trust or Trust())
        if earlier is not None:
            log.require_extension(earlier, "the checkpoint that you gave")
        stale: list[str] = []
        if isinstance(evidence, ExportEvidence):
            results = _judged_and_compared(evidence, log, only, judge, progress, stale.append)
        else:
            results = _judged(log, only, judge, progress)
        judgements = [judgement for judgement in results if judgement is not None]
        missing = [id for id in (only.ids if only else ()) if id not in log.runs]
        if missing and judgements:  # with nothing at all to report, the result already says that nothing was checked
            raise InputError(f"{evidence.name} has no deliberation {missing[0]!r}. See `unswayed list`.")
        return Verification(
            size=log.checkpoint.size,
            deliberations=judgements,
            left_out=len(log.runs) - len(judgements),
            verifier_key=str(log.keys.current),
            anchor_receipts=log.anchor_receipts,
            tables="stale" if stale else None,
            tables_message=stale[0] if stale else None,
        )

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

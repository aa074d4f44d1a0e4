"""`verify`, which rereads everything, and `check`, which judges events without a ledger."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from unswayed.common.progress import Progress
from unswayed.drafting.approval_file import read_approved
from unswayed.drafting.events import Event
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import InputError
from unswayed.store.reading import locate
from unswayed_verifier.auditing.filters import Filter, match
from unswayed_verifier.auditing.packs import PackResult, verify_pack
from unswayed_verifier.auditing.runs import runs_in_events
from unswayed_verifier.core import steps
from unswayed_verifier.core.checkpoints import AnchorReceipt
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_each
from unswayed_verifier.examining.judging import examine
from unswayed_verifier.examining.signers import signers_of
from unswayed_verifier.rules.results import Judged, Judgement
from unswayed_verifier.rules.signers import ANYONE
from unswayed_verifier.sources.export import ExportEvidence
from unswayed_verifier.sources.opening import Where, is_export, with_evidence
from unswayed_verifier.sources.pack import pack_at


class Verification(Struct):
    """What intact evidence shows. `left_out` counts the deliberations that the filter ruled out.

    `may_match` has the ids of those that it could not, since their labels or subject were erased or withheld.
    `verifier_key` signed the checkpoint, and is as found in the evidence. `anchor_receipts` are for the whole ledger.
    `tables` is "stale" for an export whose tables another release judged otherwise; `tables_message` then says how.
    `pack` is what an audit pack shows as a whole.
    """

    size: int
    deliberations: list[Judgement]
    left_out: int = 0
    verifier_key: str | None = None
    anchor_receipts: list[AnchorReceipt] = []
    tables: Literal["stale"] | None = None
    tables_message: str | None = None
    may_match: list[str] = []
    pack: PackResult | None = None


class _Filtered(NamedTuple):
    """The judgement of a deliberation that the filter keeps, or the id of one that may match, or neither."""

    judgement: Judgement | None = None
    may_match: str | None = None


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


def _filtered(only: Filter | None, verified: VerifiedDeliberation, judge: Callable[[], Judgement]) -> _Filtered:
    matches = "yes" if only is None else match(only, verified.records)
    if matches == "yes":
        return _Filtered(judgement=judge())
    return _Filtered(may_match=verified.chain.id if matches == "maybe" else None)


def _judged(
    log: VerifiedLog, only: Filter | None, judged: Judged | None, progress: Progress | None
) -> Iterator[_Filtered]:
    """Each deliberation is verified. One that the filter leaves out need not be judged."""

    def keep(verified: VerifiedDeliberation) -> _Filtered:
        return _filtered(only, verified, lambda: examine(log, verified, judged).judgement)

    return verify_each(log, log.wanted(), keep, progress)


def _judged_and_compared(
    export: ExportEvidence,
    log: VerifiedLog,
    only: Filter | None,
    judged: Judged | None,
    progress: Progress | None,
    on_stale: Callable[[str], None],
) -> Iterator[_Filtered]:
    from unswayed_verifier.tables.comparing import Expected, compared, expected_of  # it loads pyarrow

    def keep(verified: VerifiedDeliberation) -> tuple[Expected, _Filtered]:
        case = examine(log, verified, None, ANYONE)  # as the tables were

        def judge() -> Judgement:
            is_the_same = judged is None and signers_of(log.trust, log.keys) == ANYONE
            return case.judgement if is_the_same else examine(log, verified, judged).judgement

        return expected_of(case, export.manifest.tables), _filtered(only, verified, judge)

    results = compared(export, log, verify_each(log, log.wanted(), keep, progress), on_stale)
    return (filtered for _, filtered in results)


def _verify_pack(
    folder: Path,
    trust: Trust,
    earlier: Checkpoint | None,
    only: Filter | None,
    judged: Judged | None,
    progress: Progress | None,
) -> Verification:
    def keep(log: VerifiedLog, verified: VerifiedDeliberation) -> _Filtered:
        return _filtered(only, verified, lambda: examine(log, verified, judged).judgement)

    pack = verify_pack(folder, trust, earlier, keep, progress)
    judgements = [one.judgement for one in pack.kept.values() if one.judgement is not None]
    may_match = [one.may_match for one in pack.kept.values() if one.may_match is not None]
    missing = [id for id in (only.ids if only else ()) if id not in pack.kept]
    if missing and judgements:
        raise InputError(f"the pack {folder} has no deliberation {missing[0]!r}. See its summary.")
    return Verification(
        size=pack.size,
        deliberations=judgements,
        left_out=len(pack.kept) - len(judgements) - len(may_match),
        verifier_key=pack.verifier_key,
        may_match=[*may_match, *pack.may_match],
        pack=pack.result,
    )


def verify(
    where: Where = None,
    *,
    trust: Trust | None = None,
    extends: str | bytes | None = None,
    only: Filter | None = None,
    judge: Judged | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Check every byte of a ledger, bundle, pack or export, and judge what it holds. Raises IntegrityError on damage.

    `extends` is a checkpoint kept from earlier. `only` limits what is reported, never what is checked.
    `judge` says which of a participant's answers counts in an observed run: "first" or "last".
    `progress` is called with the entries done and their total.
    """
    earlier = None if extends is None else parse_checkpoint(extends)
    if not is_export(locate(where)) and (folder := pack_at(locate(where))):
        return _verify_pack(folder, trust or Trust(), earlier, only, judge, progress)

    def work(evidence: Evidence) -> Verification:
        log = steps.verify(evidence, trust or Trust())
        if earlier is not None:
            log.require_extension(earlier, "the checkpoint that you gave")
        stale: list[str] = []
        if isinstance(evidence, ExportEvidence):
            results = list(_judged_and_compared(evidence, log, only, judge, progress, stale.append))
        else:
            results = list(_judged(log, only, judge, progress))
        judgements = [one.judgement for one in results if one.judgement is not None]
        may_match = [one.may_match for one in results if one.may_match is not None]
        missing = [id for id in (only.ids if only else ()) if id not in log.runs]
        if missing and judgements:  # with nothing at all to report, the result already says that nothing was checked
            raise InputError(f"{evidence.name} has no deliberation {missing[0]!r}. See `unswayed list`.")
        return Verification(
            size=log.checkpoint.size,
            deliberations=judgements,
            left_out=len(log.runs) - len(judgements) - len(may_match),
            verifier_key=str(log.keys.current),
            anchor_receipts=log.anchor_receipts,
            tables="stale" if stale else None,
            tables_message=stale[0] if stale else None,
            may_match=may_match,
        )

    return with_evidence(where, work)


def check(
    events: Iterable[Event | Mapping[str, Any]],
    *,
    judge: Judged | None = None,
    approved: str | PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Judge events, such as an importer's, without a ledger. An import's G2, which can never pass, is left out.

    `approved` is an approval file, which takes the place of any approval among the events.
    """
    approval = None if approved is None else read_approved(approved)
    runs, judgements = runs_in_events(events), []
    for run in runs:
        judgements.append(run.judged(judge, approval).judgement)
        if progress:
            progress(len(judgements), len(runs))
    return Verification(sum(len(run.view.records) for run in runs), judgements)

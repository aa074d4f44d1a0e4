"""Making a bundle, and planning an erasure: both choose fields of one verified deliberation."""

import contextlib
from collections.abc import Sequence

from unswayed.common.progress import Progress
from unswayed.drafting.erasure import ErasurePlan, PlannedField
from unswayed.format.chain import Chain
from unswayed.format.content import SALT_BYTES
from unswayed.format.errors import InputError, UnswayedError
from unswayed.format.record import Record
from unswayed.format.statement import UNKNOWN
from unswayed_verifier.auditing.bundling import write_bundle
from unswayed_verifier.auditing.finding import find
from unswayed_verifier.auditing.verifying import parse_checkpoint
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_one
from unswayed_verifier.examining.workers import on_threads
from unswayed_verifier.privacy.copies import Field
from unswayed_verifier.privacy.erasure import all_fields, borrowed_question, fields_of, unsearched
from unswayed_verifier.privacy.labels import labels_of
from unswayed_verifier.privacy.sealed import Secrets
from unswayed_verifier.sources.ledger import LedgerEvidence
from unswayed_verifier.sources.opening import Where, with_evidence
from unswayed_verifier.tables.cache import forget
from unswayed_verifier.tables.refreshing import Need, refreshed

# A runner keeps the settings and personas that prompts are made from in `run`; in format 1, in `details`.
_PROMPTS = frozenset({"prompt", "details", "run", "templates"})


def _participant(chain: Chain, name: str) -> int:
    if chain.stream:
        raise InputError("the voices of a stream share each completion, so none can be taken out alone")
    _require_understood(chain)
    return chain.seat_of(name)


def _require_understood(chain: Chain) -> None:
    if chain.unknown is not None:
        raise InputError(f"{chain.id!r} holds an entry that a later release wrote. Upgrade Unswayed to take text out.")


def _for_a_bundle(record: Record, out: set[Field], withhold_prompts: bool) -> Record:
    fields = {field for field in record.openings if (record.number, field) in out}
    if record.kind == UNKNOWN:  # any of it may be a prompt, and a bundle holds only text
        fields |= {field for field, opening in record.openings.items() if withhold_prompts or not _is_text(opening)}
    return record.without(fields | _PROMPTS if withhold_prompts else fields)


def _is_text(opening: bytes) -> bool:
    return opening[SALT_BYTES:].decode(errors="ignore").encode() == opening[SALT_BYTES:]


def bundle_of(
    log: VerifiedLog,
    verified: VerifiedDeliberation,
    *,
    withhold_prompts: bool = False,
    withhold: Sequence[str] = (),
    sizes: Sequence[int] = (),
) -> bytes:
    """As `prove`, for a deliberation that is verified already. `sizes` are of earlier checkpoints to connect to."""
    chain, records, previous = verified.chain, verified.records, verified.previous
    out = set(Secrets(chain, records).fields)
    for name in withhold:
        fields = fields_of(chain, records, _participant(chain, name)).passed_on
        out |= {(number, field) for number, field in fields if not field.startswith("name")}
    if withhold_prompts:
        out |= {(record.number, "prompt") for record in records}
    if withhold or withhold_prompts:
        out |= borrowed_question(records, out)
    return write_bundle(
        log,
        [_for_a_bundle(record, out, withhold_prompts) for record in records],
        [_for_a_bundle(record, set(), withhold_prompts) for record in previous.records] if previous else [],
        sizes,
    )


def prove(
    id: str,
    where: Where = None,
    *,
    withhold_prompts: bool = False,
    withhold: Sequence[str] = (),
    extends: str | bytes | None = None,
    progress: Progress | None = None,
) -> bytes:
    """One deliberation as a bundle that verifies alone. Sealed text stays out.

    `withhold` names participants whose text stays out too, with its copies in others' prompts. `extends` is an earlier
    checkpoint that the reviewer holds: the bundle then proves that the log extends it.
    """
    earlier = None if extends is None else parse_checkpoint(extends)

    def work(evidence: Evidence) -> bytes:
        log, wanted = find(evidence, id, None, progress)
        verified = verify_one(log, wanted)
        if earlier is not None:
            log.require_extension(earlier, "the checkpoint that you gave")
        names = [withhold] if isinstance(withhold, str) else withhold
        sizes = [earlier.size] if earlier else []
        return bundle_of(log, verified, withhold_prompts=withhold_prompts, withhold=names, sizes=sizes)

    return with_evidence(where, work)


def plan_erasure(
    id: str, where: Where = None, *, participant: str | None = None, keep_labels: Sequence[str] = ()
) -> ErasurePlan:
    """What erasing a deliberation, or one participant's part in it, would remove. `Ledger.erase` carries it out.

    `keep_labels` are the keys of labels that stay on the record for good, so that filters can still read them.
    """
    keys = [keep_labels] if isinstance(keep_labels, str) else keep_labels

    def work(evidence: Evidence) -> ErasurePlan:
        if not isinstance(evidence, LedgerEvidence):
            raise InputError(f"{evidence.name} is a copy. Erase in the ledger, and make the {evidence.kind} again.")
        log, wanted = find(evidence, id, None, None)
        needs_text = participant is not None or bool(keys)
        unverified = evidence.deliberation(wanted) if needs_text else evidence.outline(wanted)
        verified = log.verify_deliberation(unverified, on_threads)
        chain, records = verified.chain, verified.records
        _require_understood(chain)
        if participant is None:
            fields, quoted = all_fields(records), set[Field]()
        elif chain.find(participant) is None and chain.nameless:
            # Their name may be one that is already erased, by a run that was cut off before it cleared the files.
            fields, quoted = set(), set()
        else:
            fields, quoted = fields_of(chain, records, _participant(chain, participant))
            if verified.too_large:
                fields |= unsearched(records)

        def described(found: set[Field]) -> tuple[PlannedField, ...]:
            return tuple(PlannedField(records[n].index, n, records[n].kind, field) for n, field in sorted(found))

        kept = _kept_labels(id, records, keys)
        return ErasurePlan(
            id=id,
            participant=participant,
            head=chain.head,
            fields=described(fields - chain.erased),
            quoted=described(quoted),
            kept_labels=kept if (0, "labels") in fields else {},
            clear_cache=clear_cache,
        )

    return with_evidence(where, work)


def _kept_labels(id: str, records: Sequence[Record], keys: Sequence[str]) -> dict[str, str]:
    labels = labels_of(records).known
    for key in keys:
        if key not in labels:
            known = ", ".join(map(repr, labels)) or "none"
            raise InputError(f"{id!r} has no label {key!r} to keep. It has: {known}. Nothing was erased.")
    return {key: labels[key] for key in keys}


def clear_cache(where: Where) -> None:
    """After an erasure: take what it erased out of this ledger's cache, and remove the caches of its copies."""

    def work(evidence: Evidence) -> None:
        kept = None
        try:
            if isinstance(evidence, LedgerEvidence):
                with contextlib.suppress(UnswayedError):  # then all of it goes
                    kept = refreshed(evidence, Need.ENDS).folder
        finally:
            forget(evidence, but=kept)

    with_evidence(where, work)

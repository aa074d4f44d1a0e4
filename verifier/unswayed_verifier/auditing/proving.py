"""Making a bundle: choosing the fields of one verified deliberation that go into it."""

from collections.abc import Sequence

from unswayed.common.progress import Progress
from unswayed.format.chain import Chain
from unswayed.format.content import SALT_BYTES
from unswayed.format.errors import InputError
from unswayed.format.record import Record
from unswayed.format.statement import UNKNOWN
from unswayed_verifier.auditing.bundling import write_bundle
from unswayed_verifier.auditing.finding import find
from unswayed_verifier.auditing.reruns import carried
from unswayed_verifier.auditing.verifying import parse_checkpoint
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_one
from unswayed_verifier.privacy.copies import Field
from unswayed_verifier.privacy.erasure import borrowed_question, fields_of
from unswayed_verifier.privacy.sealed import Secrets
from unswayed_verifier.sources.opening import Where, with_evidence

# A runner keeps the settings and personas that prompts are made from in `run`; in format 1, in `details`.
_PROMPTS = frozenset({"prompt", "details", "run", "templates"})


def participant_seat(chain: Chain, name: str) -> int:
    if chain.stream:
        raise InputError("the voices of a stream share each completion, so none can be taken out alone")
    require_understood(chain)
    if (seat := chain.find(name)) is None:
        raise InputError(f"{chain.id!r} has no participant {name!r}. It has: {', '.join(map(repr, chain.names[:20]))}.")
    return seat


def require_understood(chain: Chain) -> None:
    if chain.unknown is not None:
        raise InputError(f"{chain.id!r} holds an entry that a later release wrote. Upgrade Unswayed to take text out.")


def _for_a_bundle(record: Record, out: set[Field], withhold_prompts: bool) -> Record:
    fields = {field for field in record.openings if (record.number, field) in out}
    if record.kind == UNKNOWN:  # any of it may be a prompt, and a bundle holds only text
        fields |= {field for field, opening in record.openings.items() if withhold_prompts or not _is_text(opening)}
    fields |= _PROMPTS if withhold_prompts else set()
    return record.without({field for field in fields if not record.is_permanent(field)})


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
        fields = fields_of(chain, records, participant_seat(chain, name)).passed_on
        out |= {(number, field) for number, field in fields if not field.startswith("name")}
    if withhold_prompts:
        out |= {(record.number, "prompt") for record in records}
    if withhold or withhold_prompts:
        out |= borrowed_question(records, out)
    shown = [_for_a_bundle(record, out, withhold_prompts) for record in records]
    return write_bundle(
        log,
        shown,
        [_for_a_bundle(record, set(), withhold_prompts) for record in previous.records] if previous else [],
        sizes,
        carried(verified, shown),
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

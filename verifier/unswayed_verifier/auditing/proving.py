"""Making a bundle, and planning an erasure: both choose fields of one verified deliberation."""

from collections.abc import Sequence

from unswayed.common.progress import Progress
from unswayed.drafting.erasure import ErasurePlan, PlannedField
from unswayed.format.errors import InputError
from unswayed_verifier.auditing.accounts import examine_one
from unswayed_verifier.auditing.verifying import parse_checkpoint
from unswayed_verifier.privacy.copies import Field
from unswayed_verifier.privacy.erasure import all_fields, fields_of
from unswayed_verifier.rules.view import View
from unswayed_verifier.sources.bundle import write_bundle
from unswayed_verifier.sources.evidence import Evidence, LedgerEvidence
from unswayed_verifier.sources.opening import Where, with_evidence


def _participant(view: View, name: str) -> int:
    if view.chain.stream:
        raise InputError("the voices of a stream share each completion, so none can be taken out alone")
    return view.chain.seat_of(name)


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
        examined = examine_one(evidence, id, None, progress)
        view = examined.case.view
        if earlier is not None:
            evidence.require_extension(earlier, "the checkpoint that you gave")
        out = set(view.secrets.fields)
        for name in [withhold] if isinstance(withhold, str) else withhold:
            fields = fields_of(view.chain, view.records, _participant(view, name)).passed_on
            out |= {(number, field) for number, field in fields if not field.startswith("name")}
        # A runner keeps the settings and personas that prompts are made from in `run`; in format 1, in `details`.
        prompts = {"prompt", "details", "run"} if withhold_prompts else set()
        records = [
            record.without({field for field in record.openings if (record.number, field) in out} | prompts)
            for record in view.records
        ]
        previous = [record.without(prompts) for record in examined.previous.records] if examined.previous else []
        return write_bundle(evidence, records, previous, [earlier.size] if earlier else [])

    return with_evidence(where, work)


def plan_erasure(id: str, where: Where = None, *, participant: str | None = None) -> ErasurePlan:
    """What erasing a deliberation, or one participant's part in it, would remove. `Ledger.erase` carries it out."""

    def work(evidence: Evidence) -> ErasurePlan:
        if not isinstance(evidence, LedgerEvidence) or evidence.kind != "ledger":
            raise InputError(f"{evidence.name} is a copy. Erase in the ledger, and make the {evidence.kind} again.")
        view = examine_one(evidence, id, None, None).case.view
        if participant is not None and view.chain.find(participant) is None and view.chain.nameless:
            # Their name may be one that is already erased, by a run that was cut off before it cleared the files.
            return ErasurePlan(id, participant, view.chain.head, (), ())
        fields, quoted = all_fields(view.records), set[Field]()
        if participant is not None:
            fields, quoted = fields_of(view.chain, view.records, _participant(view, participant))

        def described(found: set[Field]) -> tuple[PlannedField, ...]:
            return tuple(
                PlannedField(view.records[n].index, n, view.records[n].kind, field) for n, field in sorted(found)
            )

        return ErasurePlan(id, participant, view.chain.head, described(fields - view.chain.erased), described(quoted))

    return with_evidence(where, work)

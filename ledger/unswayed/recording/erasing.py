"""Removing content under a signed record."""

import itertools
import time
from collections.abc import Sequence

from unswayed.common.progress import Progress
from unswayed.drafting.erasure import ErasurePlan
from unswayed.drafting.retention import Retention, require_free_to_erase, retention_of
from unswayed.drafting.statements import sign
from unswayed.format.chain import Chain
from unswayed.format.content import NEVER_ERASED
from unswayed.format.errors import InputError
from unswayed.recording.writer import Writer

_FIELDS_EACH = 250_000  # in one record, whose content has a limit
_RERUN = "what was read here held words of an earlier run, or may have, and an erasure took the evidence of that"


def erase(
    writer: Writer, plans: Sequence[ErasurePlan], reason: str, override: str | None, progress: Progress | None
) -> int | None:
    """All of the plans, or none. Returns the first record's entry, or None if nothing was left to erase.

    The caller must `scrub` afterwards. No deliberation is held whole, so each may be of any size.
    """
    if not reason.strip():
        raise InputError("an erasure needs a reason, which stays on the record")
    if len({plan.id for plan in plans}) < len(plans):
        raise InputError("two of the plans are for one deliberation. Carry out one, and then plan the other.")
    # The holds are read under the same lock as the erasure is written, so none can slip in between.
    with writer.transaction():
        now, entry = time.time_ns() // 1000, writer.tree.size
        due = [plan for plan in plans if plan.fields and not _was_carried_out(writer, plan)]
        retentions = {plan.id: _retention(writer, plan) for plan in due}
        require_free_to_erase(list(retentions.items()), now, override)
        for done, plan in enumerate(due, 1):
            _carry_out(writer, plan, reason, override if retentions[plan.id].is_early(now) else None)
            if progress:
                progress(done, len(due))
        wholly_erased = {plan.id for plan in due if plan.participant is None}
        for rerun in sorted({rerun for plan in due for rerun in plan.reruns} - wholly_erased):
            writer.add(sign(writer.signer(), "gap", writer.chain(rerun), {"reason": _RERUN}))
        return entry if due else None


def _changed(plan: ErasurePlan) -> InputError:
    return InputError(f"{plan.id!r} has changed since the erasure was planned. Plan it again.")


def _chain(writer: Writer, plan: ErasurePlan) -> Chain:
    chain = writer.chain(plan.id)
    if chain is None:
        raise _changed(plan)
    return chain


def _retention(writer: Writer, plan: ErasurePlan) -> Retention:
    numbers = [record.number for record in writer.bare(plan.id) if record.kind in NEVER_ERASED]
    holds = [record for number in numbers for record in writer.stored(plan.id, number, number + 1)]
    return retention_of(_chain(writer, plan).opening, holds)


def _carry_out(writer: Writer, plan: ErasurePlan, reason: str, override: str | None) -> None:
    chain = _chain(writer, plan)
    if chain.head != plan.head:
        raise _changed(plan)
    by_number: dict[int, set[str]] = {}
    for planned in plan.fields:
        by_number.setdefault(planned.number, set()).add(planned.field)
    _require_erasable(writer, plan.id, by_number)
    erased = [(number, field) for number, fields in by_number.items() for field in sorted(fields)]
    seat = None if plan.participant is None else chain.find(plan.participant)
    for start in range(0, len(erased), _FIELDS_EACH):
        content: dict[str, object] = {"erased": erased[start : start + _FIELDS_EACH], "reason": reason}
        if plan.kept_labels and start == 0:
            content["labels"] = dict(plan.kept_labels)
        if override is not None:
            content["override"] = override
        writer.add(sign(writer.signer(), "erasure", chain, content, seat=seat))
    writer.remove_fields(plan.id, by_number)


def _was_carried_out(writer: Writer, plan: ErasurePlan) -> bool:
    """A run that was killed as it committed leaves an erasure that readers see only once a writer has been there."""
    chain = _chain(writer, plan)
    if chain.head == plan.head or any((one.number, one.field) not in chain.erased for one in plan.fields):
        return False
    since = list(itertools.dropwhile(lambda record: record.hash != plan.head, writer.bare(plan.id)))
    return bool(since) and all(record.kind in ("erasure", "gap") for record in since[1:])


def _require_erasable(writer: Writer, id: str, by_number: dict[int, set[str]]) -> None:
    lacking = dict(by_number)
    for record in writer.bare(id):
        erasable = {field for field in record.statement.content if not record.is_permanent(field)}
        if fields := lacking.pop(record.number, set()) - erasable:
            lacking = {record.number: fields}
            break
    for number, fields in lacking.items():
        raise InputError(f"{id!r} has no {min(fields)!r} to erase in its entry number {number}")


def scrub(writer: Writer) -> str | None:
    """Clear what was erased out of the database's files. Returns a caution about copies that remain."""
    with writer.lock:
        return writer.reader.database.scrub()

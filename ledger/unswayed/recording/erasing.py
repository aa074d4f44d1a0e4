"""Removing content under a signed record."""

import contextlib
import itertools

from unswayed.drafting.erasure import ErasurePlan
from unswayed.drafting.statements import sign
from unswayed.format.chain import Chain
from unswayed.format.content import PERMANENT
from unswayed.format.errors import InputError
from unswayed.recording.keyring import Keyring
from unswayed.recording.writer import Writer

_FIELDS_EACH = 250_000  # in one record, whose content has a limit


def erase(writer: Writer, plan: ErasurePlan, reason: str) -> int | None:
    """Returns the record's entry, or None if nothing was left to erase. The caller must `scrub` afterwards.

    The deliberation is never held whole, so it may be of any size.
    """
    if not reason.strip():
        raise InputError("an erasure needs a reason, which stays on the record")
    with writer.transaction():
        tracked = writer.tracked(plan.id)
        if tracked is not None and _was_carried_out(writer, tracked.chain, plan):
            return None
        if tracked is None or tracked.chain.head != plan.head:
            raise InputError(f"{plan.id!r} has changed since the erasure was planned. Plan it again.")
        by_number: dict[int, set[str]] = {}
        for planned in plan.fields:
            by_number.setdefault(planned.number, set()).add(planned.field)
        if not by_number:
            return None
        _require_erasable(writer, plan.id, by_number)
        erased = [(number, field) for number, fields in by_number.items() for field in sorted(fields)]
        seat = None if plan.participant is None else tracked.chain.find(plan.participant)
        entry = writer.tree.size
        for start in range(0, len(erased), _FIELDS_EACH):
            content: dict[str, object] = {"erased": erased[start : start + _FIELDS_EACH], "reason": reason}
            if plan.kept_labels and start == 0:
                content["labels"] = dict(plan.kept_labels)
            writer.add(sign(writer.signer(), "erasure", tracked.chain, content, seat=seat))
        writer.remove_fields(plan.id, by_number)
        return entry


def _was_carried_out(writer: Writer, chain: Chain, plan: ErasurePlan) -> bool:
    """A run that was killed as it committed leaves an erasure that readers see only once a writer has been there."""
    if chain.head == plan.head or any((one.number, one.field) not in chain.erased for one in plan.fields):
        return False
    since = list(itertools.dropwhile(lambda record: record.hash != plan.head, writer.bare(plan.id)))
    return bool(since) and all(record.kind == "erasure" for record in since[1:])


def _require_erasable(writer: Writer, id: str, by_number: dict[int, set[str]]) -> None:
    lacking = dict(by_number)
    for record in writer.bare(id):
        if fields := lacking.pop(record.number, set()) - (record.statement.content.keys() - PERMANENT):
            lacking = {record.number: fields}
            break
    for number, fields in lacking.items():
        raise InputError(f"{id!r} has no {min(fields)!r} to erase in its entry number {number}")


def forget_held(writer: Writer, keyring: Keyring, id: str) -> None:
    """Clear what was erased out of this key folder, which keeps text if it was ever a client of the ledger's server."""
    from unswayed.remote.custody import Custody, custody_file  # slow to load, and needed only here

    with writer.transaction():
        ledger = writer.keys.ledger
        if not custody_file(keyring, ledger).exists():
            return
        records = list(writer.bare(id))
    with contextlib.closing(Custody(keyring, ledger)) as custody:
        custody.erase(id, records)


def scrub(writer: Writer) -> str | None:
    """Clear what was erased out of the database's files. Returns a caution about copies that remain."""
    with writer.lock:
        return writer.reader.database.scrub()

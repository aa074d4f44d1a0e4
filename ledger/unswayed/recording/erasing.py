"""Removing content under a signed record."""

from unswayed.drafting.erasure import ErasurePlan
from unswayed.drafting.statements import sign
from unswayed.format.content import PERMANENT, pack
from unswayed.format.errors import InputError
from unswayed.recording.writer import Writer
from unswayed.store import writing


def erase(writer: Writer, plan: ErasurePlan, reason: str) -> int | None:
    """Returns the record's entry, or None if nothing was left to erase. The caller must `scrub` afterwards."""
    if not reason.strip():
        raise InputError("an erasure needs a reason, which stays on the record")
    with writer.transaction():
        chain = writer.chain(plan.id)
        if chain is None or chain.head != plan.head:
            raise InputError(f"{plan.id!r} has changed since the erasure was planned. Plan it again.")
        records = writer.stored(plan.id)
        by_number: dict[int, set[str]] = {}
        for _, number, _, field in plan.fields:
            if field in PERMANENT or number >= len(records) or field not in records[number].statement.content:
                raise InputError(f"{plan.id!r} has no {field!r} to erase in its entry number {number}")
            by_number.setdefault(number, set()).add(field)
        if not by_number:
            return None
        erased = [(number, field) for number, fields in by_number.items() for field in sorted(fields)]
        seat = None if plan.participant is None else chain.find(plan.participant)
        record = writer.add(sign(writer.signer(), "erasure", chain, {"erased": erased, "reason": reason}, seat=seat))
        for number, fields in by_number.items():
            left = records[number].without(fields)
            writing.replace_content(writer.reader.database, left.index, pack(left.openings))
        writer.forget(plan.id)
        return record.index


def scrub(writer: Writer) -> str | None:
    """Clear what was erased out of the database's files. Returns a caution about copies that remain."""
    with writer.lock:
        return writer.reader.database.scrub()

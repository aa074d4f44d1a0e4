"""What a bundle takes along of the run that its deliberation repeats, and whom an erasure would deprive of evidence."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from unswayed.drafting.erasure import ErasurePlan
from unswayed.format.content import PERMANENT
from unswayed.format.record import Record
from unswayed_verifier.core.evidence import Listed
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_one
from unswayed_verifier.examining.judging import earlier_of
from unswayed_verifier.privacy.copies import Field
from unswayed_verifier.rules.evidence.panels import Evidence
from unswayed_verifier.rules.evidence.reruns import Recollection
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.view import View
from unswayed_verifier.sources.ledger import StoredLog


class Carried(NamedTuple):
    """The earlier run's entries up to the last that was copied, with no content but what shows the copies."""

    records: list[Record]
    copies: list[Listed]


def _recollections(verified: VerifiedDeliberation) -> list[Recollection]:
    view, earlier = View(verified.chain, verified.records), earlier_of(verified)
    if earlier is None or verified.chain.unknown is not None:
        return []
    return Evidence(view, Permission(view), earlier).recollections


def carried(verified: VerifiedDeliberation, shown: Sequence[Record]) -> Carried | None:
    """`shown` are the deliberation's records as the bundle has them. None where the earlier run has no bearing."""
    earlier, found = earlier_of(verified), _recollections(verified)
    if earlier is None or not (found or earlier.same == "subject"):
        return None
    records = earlier.view.records
    kept: set[Field] = set()
    if earlier.same and not shown[0].lacks(earlier.same):
        kept.add((0, earlier.same))  # it says no more than this deliberation's own
    copies: dict[tuple[int, int], bool] = {}
    for one in found:
        fields = _showing(one, earlier.view, shown)
        kept |= fields
        pair = (one.turn.index, one.of)
        copies[pair] = copies.get(pair, False) or (one.peer is not None and bool(fields))
    last = max((number for number, _ in kept), default=0)
    return Carried(
        [_with_only(record, kept) for record in records[: last + 1]],
        [Listed(entry, of, contact) for (entry, of), contact in sorted(copies.items())],
    )


def _showing(found: Recollection, earlier: View, shown: Sequence[Record]) -> set[Field]:
    """The copied output and its author's name. Nothing if that would give away what is withheld here, or sealed."""
    holder, output = found.holder, found.output
    if holder is None or output is None or shown[holder.number].openings != holder.openings:
        return set()
    fields, name = {(output.number, field) for field in found.fields}, f"name{output.seat}"
    if not fields.isdisjoint(earlier.secrets.fields):
        return set()
    return fields | {(record.number, name) for record in earlier.records if name in record.openings}


def _with_only(record: Record, kept: set[Field]) -> Record:
    return record.without({field for field in record.openings if (record.number, field) not in kept} - PERMANENT)


def with_reruns(log: VerifiedLog, evidence: StoredLog, plans: Sequence[ErasurePlan]) -> list[ErasurePlan]:
    """The same plans, each naming the reruns that it would clear: those in which something of its run is found."""

    def recalls(id: str) -> bool:
        is_here = evidence.opened(id) is not None  # another reader may have taken the index further
        return is_here and bool(_recollections(verify_one(log, evidence.as_filed(id))))

    def reruns(plan: ErasurePlan) -> tuple[str, ...]:
        ids = evidence.reruns.repeating(plan.id, evidence.store.bare) if plan.fields else []
        # A participant's prompt may take the question along, and without that it would no longer repeat anything.
        if plan.participant is not None and any((one.number, one.field) == (0, "question") for one in plan.fields):
            ids.append(plan.id)
        return tuple(filter(recalls, ids))

    return [dataclasses.replace(plan, reruns=reruns(plan)) for plan in plans]

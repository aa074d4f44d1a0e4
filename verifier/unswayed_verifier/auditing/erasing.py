"""Planning erasures, which `Ledger.erase` carries out, and clearing the cache afterwards."""

import contextlib
import time
from collections.abc import Sequence
from typing import NamedTuple

from unswayed.common.progress import Progress
from unswayed.drafting.erasure import ErasurePlan, PlannedField
from unswayed.drafting.retention import retention_of
from unswayed.format.errors import InputError, UnswayedError
from unswayed.format.record import Record
from unswayed_verifier.auditing.choosing import choose
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.auditing.finding import find_each
from unswayed_verifier.auditing.proving import participant_seat, require_understood
from unswayed_verifier.auditing.reruns import with_reruns
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.verified import VerifiedDeliberation
from unswayed_verifier.examining.workers import on_threads
from unswayed_verifier.privacy.copies import Field
from unswayed_verifier.privacy.erasure import all_fields, fields_of, unsearched
from unswayed_verifier.privacy.labels import labels_of
from unswayed_verifier.sources.ledger import LedgerEvidence
from unswayed_verifier.sources.opening import Where, with_evidence
from unswayed_verifier.tables.cache import forget
from unswayed_verifier.tables.refreshing import Need, refreshed


class Erasures(NamedTuple):
    """`plans` are for `Ledger.erase`. `held` have expired, but stay under a hold.

    `may_match` has the ids of those that the filter could not read. Their plans erase nothing. They only have
    the cache and the key folder cleared, since a run that erased their subject or labels may have been cut off.
    """

    plans: list[ErasurePlan]
    held: list[ErasurePlan]
    may_match: list[str]


def plan_erasure(
    id: str, where: Where = None, *, participant: str | None = None, keep_labels: Sequence[str] = ()
) -> ErasurePlan:
    """What erasing a deliberation, or one participant's part in it, would remove. `Ledger.erase` carries it out.

    `keep_labels` are the keys of labels that stay on the record for good, so that filters can still read them.
    """
    return with_evidence(where, lambda evidence: _plans(_ledger(evidence), [id], participant, keep_labels, None)[0])


def plan_erasures(
    only: Filter,
    where: Where = None,
    *,
    expired: bool = False,
    participant: str | None = None,
    keep_labels: Sequence[str] = (),
    progress: Progress | None = None,
) -> Erasures:
    """The same for each deliberation that `only` keeps. With `expired`, only for those whose `keep_until` has passed.

    One without that participant is passed over, and one without a label is erased without it.
    """
    ids, may_match = choose(only, where, progress)

    def work(evidence: Evidence) -> Erasures:
        ledger, now = _ledger(evidence), time.time_ns() // 1000
        due = [id for id in ids if not expired or _has_expired(ledger, id, now)]
        plans, held = [], []
        for plan in _plans(ledger, due, participant, keep_labels, progress):
            if expired and plan.fields and plan.retention.holds:
                held.append(plan)
            else:
                plans.append(plan)
        unread = [id for id in may_match if not expired or _has_expired(ledger, id, now)]
        plans += [ErasurePlan(id, None, "", (), (), clear_cache=clear_cache) for id in unread]
        return Erasures(plans, held, unread)

    return with_evidence(where, work)


def _ledger(evidence: Evidence) -> LedgerEvidence:
    if not isinstance(evidence, LedgerEvidence):
        raise InputError(f"{evidence.name} is a copy. Erase in the ledger, and make the {evidence.kind} again.")
    return evidence


def _has_expired(ledger: LedgerEvidence, id: str, now: int) -> bool:
    """On the store's word. What is then planned is verified."""
    openings = map(Record.unverified, ledger.store.skeleton(id, 0, 1))
    return any(one.statement.keep_until is not None and one.statement.keep_until <= now for one in openings)


def _plans(
    ledger: LedgerEvidence, ids: list[str], participant: str | None, keep: Sequence[str], progress: Progress | None
) -> list[ErasurePlan]:
    keys = [keep] if isinstance(keep, str) else keep
    log, wanted = find_each(ledger, ids, None, None)
    needs_text = participant is not None or bool(keys)
    plans: list[ErasurePlan] = []
    labels: dict[str, str] = {}
    for done, one in enumerate(wanted, 1):
        verified = log.verify_deliberation(ledger.deliberation(one) if needs_text else ledger.outline(one), on_threads)
        chain = verified.chain
        require_understood(chain)
        if participant is None or len(ids) == 1 or chain.find(participant) is not None or chain.nameless:
            plans.append(_plan(verified, participant, keys))
            labels |= labels_of(verified.records).known
        if progress:
            progress(done, len(ids))
    if ids and not plans:
        raise InputError(f"none of these {len(ids):,} deliberations has a participant {participant!r}. Check the name.")
    # A mistyped key would lose the label for good.
    for key in (key for key in keys if key not in labels and any(plan.fields for plan in plans)):
        whose = repr(ids[0]) if len(ids) == 1 else "what was chosen"
        known = ", ".join(map(repr, list(labels)[:20])) or "none"
        raise InputError(f"{whose} has no label {key!r} to keep. It has: {known}. Nothing was erased.")
    return with_reruns(log, ledger, plans)


def _plan(verified: VerifiedDeliberation, participant: str | None, keys: Sequence[str]) -> ErasurePlan:
    chain, records = verified.chain, verified.records
    if participant is None:
        fields, quoted = all_fields(records), set[Field]()
    elif chain.find(participant) is None and chain.nameless:
        # Their name may be one that is already erased, by a run that was cut off before it cleared the files.
        fields, quoted = set(), set()
    else:
        fields, quoted = fields_of(chain, records, participant_seat(chain, participant))
        if verified.too_large:
            fields |= unsearched(records)

    def described(found: set[Field]) -> tuple[PlannedField, ...]:
        return tuple(PlannedField(records[n].index, n, records[n].kind, field) for n, field in sorted(found))

    labels = labels_of(records).known if (0, "labels") in fields else {}
    return ErasurePlan(
        id=chain.id,
        participant=participant,
        head=chain.head,
        fields=described(fields - chain.erased),
        quoted=described(quoted),
        kept_labels={key: labels[key] for key in keys if key in labels},
        clear_cache=clear_cache,
        retention=retention_of(chain.opening, records),
    )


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

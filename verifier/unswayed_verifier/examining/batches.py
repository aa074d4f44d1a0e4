"""Verifying many deliberations. This process reads them, from one snapshot, and workers do the rest."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from unswayed.common.progress import Progress
from unswayed.format.vocabulary import OF_A_STREAM
from unswayed_verifier.core.evidence import Evidence, Unverified, Wanted
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.workers import in_order, on_threads

T = TypeVar("T")
_BATCH_ENTRIES = 500
_BATCH_BYTES = 2**22


class _Batch(NamedTuple):
    """`earlier` gives the id of the run that each repeats. `others` are such runs that are not `wanted` here."""

    wanted: list[Unverified]
    earlier: dict[str, str]
    others: list[Unverified]


def verify_one(log: VerifiedLog, wanted: Wanted) -> VerifiedDeliberation:
    (batch,) = _batches(log.evidence, [wanted])
    return _verified(log, batch)[0]


def verify_each(
    log: VerifiedLog,
    wanted: Iterable[Wanted],
    keep: Callable[[VerifiedDeliberation], T],
    progress: Progress | None = None,
) -> Iterator[T]:
    """Verify each deliberation, and yield what `keep`, run in a worker, makes of it."""

    def work(batch: _Batch) -> tuple[int, list[T]]:
        entries = sum(len(one.entries) for one in batch.wanted)
        # Each step is done for the whole batch, so that its code stays in the processor's cache.
        return entries, list(map(keep, _emptying(_verified(log, batch))))

    done = 0
    for entries, kept in in_order(work, _batches(log.evidence, wanted)):
        yield from kept
        done += entries
        if progress:
            progress(done, log.checkpoint.size)


def _verified(log: VerifiedLog, batch: _Batch) -> list[VerifiedDeliberation]:
    """Each with the run that it repeats."""
    wanted = [log.verify_deliberation(one, on_threads) for one in _emptying(batch.wanted)]
    others = [log.verify_deliberation(one, on_threads) for one in _emptying(batch.others)]
    by_id = {one.chain.id: one for one in (*wanted, *others)}
    return [one._replace(earlier=by_id.get(batch.earlier.get(one.chain.id, ""))) for one in wanted]


def _emptying(items: list[T]) -> Iterator[T]:
    """In order. Each is freed once it has been used, so that the next step has room."""
    items.reverse()
    while items:
        yield items.pop()


def _batches(evidence: Evidence, deliberations: Iterable[Wanted]) -> Iterator[_Batch]:
    batch, ids = _Batch([], {}, []), set[str]()
    entries = size = 0
    for wanted in deliberations:
        batch.wanted.append(evidence.deliberation(wanted))
        added = batch.wanted[-1:]
        if earlier := _earlier(evidence, added[0]):
            batch.earlier[wanted.id] = earlier.id
            if earlier.id not in ids:
                batch.others.append(evidence.deliberation(earlier))
                added.append(batch.others[-1])
        ids.update(one.wanted.id for one in added)
        entries += sum(len(one.entries) + len(one.previous) for one in added)
        size += sum([len(packed) for one in added for _, _, packed in one.entries if type(packed) is bytes])
        if entries >= _BATCH_ENTRIES or size >= _BATCH_BYTES:
            del added
            yield batch
            batch, ids = _Batch([], {}, []), set()
            entries = size = 0
    if batch.wanted:
        yield batch


def _earlier(evidence: Evidence, one: Unverified) -> Wanted | None:
    """A stream repeats nothing, so judging its next tick need not wait for a look at every `open`."""
    is_a_stream = any(type(data) is bytes and OF_A_STREAM in data for _, data, _ in one.entries[:1])
    return None if is_a_stream else evidence.earlier(one.wanted.id)

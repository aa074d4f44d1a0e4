"""Verifying many deliberations. This process reads them, from one snapshot, and workers do the rest."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from unswayed.common.progress import Progress
from unswayed_verifier.core.evidence import Unverified, Wanted
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.workers import in_order, on_threads

T = TypeVar("T")
_BATCH_ENTRIES = 500
_BATCH_BYTES = 2**22


def verify_one(log: VerifiedLog, wanted: Wanted) -> VerifiedDeliberation:
    return log.verify_deliberation(log.evidence.deliberation(wanted), on_threads)


def verify_each(
    log: VerifiedLog,
    wanted: Iterable[Wanted],
    keep: Callable[[VerifiedDeliberation], T],
    progress: Progress | None = None,
) -> Iterator[T]:
    """Verify each deliberation, and yield what `keep`, run in a worker, makes of it."""

    def work(batch: list[Unverified]) -> tuple[int, list[T]]:
        entries = sum(len(one.entries) for one in batch)
        # Each step is done for the whole batch, so that its code stays in the processor's cache.
        verified = [log.verify_deliberation(one, on_threads) for one in _emptying(batch)]
        return entries, list(map(keep, _emptying(verified)))

    done = 0
    for entries, kept in in_order(work, _batches(map(log.evidence.deliberation, wanted))):
        yield from kept
        done += entries
        if progress:
            progress(done, log.checkpoint.size)


def _emptying(items: list[T]) -> Iterator[T]:
    """In order. Each is freed once it has been used, so that the next step has room."""
    items.reverse()
    while items:
        yield items.pop()


def _batches(deliberations: Iterable[Unverified]) -> Iterator[list[Unverified]]:
    batch: list[Unverified] = []
    entries = size = 0
    for one in deliberations:
        batch.append(one)
        entries += len(one.entries) + len(one.previous)
        size += sum([len(packed) for _, _, packed in one.entries if type(packed) is bytes])
        if entries >= _BATCH_ENTRIES or size >= _BATCH_BYTES:
            del one
            yield batch
            batch, entries, size = [], 0, 0
    if batch:
        yield batch

"""Verifying and judging deliberations, many at a time, on every core.

This process reads, from one snapshot. Workers get bytes and return results: they open nothing.
"""

import collections
import gc
import itertools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from unswayed.common.progress import Progress
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.encoding import b64
from unswayed.format.errors import UnavailableError, damaged
from unswayed.format.record import Record, Stored
from unswayed.format.rotation import KeyHistory
from unswayed_verifier.auditing.grants import AnchorReceipt, grant, read_anchor
from unswayed_verifier.auditing.trust import Trust
from unswayed_verifier.core.integrity import check_chain
from unswayed_verifier.rules.judge import Case, judge
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.rules.view import View
from unswayed_verifier.sources.evidence import Evidence, Run

T = TypeVar("T")
_BATCH_ENTRIES = 500
_BATCH_BYTES = 2**23
_PARALLEL_FROM = 2000  # entries


class Wanted(NamedTuple):
    """A deliberation, with the hash that its last entry is known to have in the signed tree."""

    id: str
    head: str
    entry: int


class _Job(NamedTuple):
    """The entries are plain tuples, which cross to a worker several times faster than named ones."""

    wanted: Wanted
    entries: list[tuple[Any, ...]]
    previous: list[tuple[Any, ...]]


@dataclass
class Examined:
    case: Case
    previous: View | None  # the whole of the stream that it continues
    anchors: list[AnchorReceipt]
    excerpt: bool
    judged: Judged | None = None

    def rejudge(self, view: View, previous: View | None) -> Case:
        return judge(view, _until(previous, view), excerpt=self.excerpt, judged=self.judged)


@dataclass(frozen=True)
class _Setting:
    keys: KeyHistory
    trust: Trust
    may_withhold: bool
    excerpt: bool
    judged: Judged | None


def wanted_of(runs: dict[str, Run]) -> list[Wanted]:
    return [Wanted(id, b64(run.head), run.first) for id, run in runs.items()]


def _until(previous: View | None, view: View) -> View | None:
    """The previous stream as far as this one's `open` names it. That hash also puts it in the signed tree."""
    if previous is None:
        return None
    opening = view.chain.opening
    for record in reversed(previous.records):
        if record.hash == opening.statement.continues_head and record.index < opening.index and previous.chain.stream:
            return View(previous.chain, previous.records[: record.number + 1])
    raise damaged(opening.index, "the stream that it continues does not hold the entry that it names")


def _examine(job: _Job, setting: _Setting) -> tuple[Examined, list[tuple[int, Checkpoint]]]:
    def checked(id: str, entries: list[tuple[Any, ...]]) -> View:
        return check_chain(id, list(map(Stored._make, entries)), setting.keys, may_withhold=setting.may_withhold)

    view = checked(job.wanted.id, job.entries)
    # The last entry is in the tree, and each names the one before it, so all are.
    if view.chain.head != job.wanted.head:
        raise damaged(job.wanted.entry, "the entries filed under its deliberation are not those of the signed tree")
    continues = view.chain.opening.statement.continues
    previous = None if continues is None else checked(continues, job.previous)
    case = judge(view, _until(previous, view), excerpt=setting.excerpt, judged=setting.judged)
    receipts = [read_anchor(record, setting.keys, setting.trust) for record in view.all("anchor")]
    anchors = [anchor for anchor, _ in receipts]
    case.judgement.trust, case.judgement.untrusted = grant(view, anchors, setting.keys, setting.trust)
    return Examined(case, previous, anchors, setting.excerpt, setting.judged), [
        (a.entry, point) for a, point in receipts
    ]


def _work(
    jobs: list[_Job], setting: _Setting, keep: Callable[[Examined], T]
) -> list[tuple[T, list[tuple[int, Checkpoint]]]]:
    return [(keep(examined), receipts) for examined, receipts in (_examine(job, setting) for job in jobs)]


def _batches(evidence: Evidence, wanted: Iterable[Wanted]) -> Iterator[list[_Job]]:
    batch: list[_Job] = []
    entries = size = 0
    for one in wanted:
        chain, previous = evidence.chain(one.id), []
        if chain and isinstance(chain[0].data, bytes) and b'"continues":' in chain[0].data:
            continues = Record.unverified(Stored(chain[0].entry, chain[0].data, None)).statement.continues
            previous = evidence.chain(continues) if continues else []
        batch.append(_Job(one, list(map(tuple, chain)), list(map(tuple, previous))))
        entries += len(chain) + len(previous)
        size += sum([len(packed) for _, _, packed in chain if type(packed) is bytes])
        if entries >= _BATCH_ENTRIES or size >= _BATCH_BYTES:
            yield batch
            batch, entries, size = [], 0, 0
    if batch:
        yield batch


def _start_worker() -> None:
    """A worker ignores Ctrl-C, which its parent handles, and does not outlive a parent that was killed."""
    gc.freeze()  # or the collector would walk, and so copy, all that it inherited
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            threading.Event().wait(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _pool(workers: int) -> Executor:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Forking needs no `__main__` guard in the caller's script, but is safe only on Linux and without other threads.
    # Threads still share out the signature checks, which run outside the interpreter's lock.
    if sys.platform == "linux" and threading.active_count() == 1 and not multiprocessing.current_process().daemon:
        return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker)
    return ThreadPoolExecutor(workers)


def _results(
    batches: Iterator[list[_Job]], setting: _Setting, keep: Callable[[Examined], T]
) -> Iterator[tuple[int, list[tuple[T, list[tuple[int, Checkpoint]]]]]]:
    """Each batch's number of entries and its results, in order, with only a few batches in memory."""
    workers = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    first = list(itertools.islice(batches, _PARALLEL_FROM // _BATCH_ENTRIES))
    sized = ((sum(len(job.entries) for job in batch), batch) for batch in itertools.chain(first, batches))
    if workers == 1 or len(first) < _PARALLEL_FROM // _BATCH_ENTRIES:
        yield from ((entries, _work(batch, setting, keep)) for entries, batch in sized)
        return
    pool = _pool(workers)
    waiting: collections.deque[tuple[int, Future[list[tuple[T, list[tuple[int, Checkpoint]]]]]]] = collections.deque()
    try:
        for entries, batch in sized:
            waiting.append((entries, pool.submit(_work, batch, setting, keep)))
            if len(waiting) > 3 * workers:
                entries, future = waiting.popleft()
                yield entries, future.result()
        yield from ((entries, future.result()) for entries, future in waiting)
    except BrokenExecutor:
        raise UnavailableError("a worker was killed, perhaps for want of memory. Try again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def examine(
    evidence: Evidence,
    wanted: Iterable[Wanted],
    keep: Callable[[Examined], T],
    trust: Trust | None = None,
    progress: Progress | None = None,
    judged: Judged | None = None,
) -> Iterator[T]:
    """Verify and judge each deliberation of swept evidence, and yield what `keep`, run in a worker, makes of it."""
    setting = _Setting(evidence.keys, trust or Trust(), evidence.may_withhold, evidence.excerpt, judged)
    done = 0
    for entries, results in _results(_batches(evidence, wanted), setting, keep):
        for kept, receipts in results:
            for entry, checkpoint in receipts:
                _require_receipt(evidence, entry, checkpoint)
            yield kept
        done += entries
        if progress:
            progress(done, evidence.checkpoint.size)


def _require_receipt(evidence: Evidence, entry: int, checkpoint: Checkpoint) -> None:
    if evidence.root_at(checkpoint.size) is None:
        raise damaged(entry, "the proof that the log extends its receipt's checkpoint is missing")
    evidence.require_extension(checkpoint, f"the checkpoint in the receipt at entry {entry}")


def own_anchors(
    evidence: Evidence, trust: Trust | None = None, *, since: int = 0, most: int | None = None
) -> list[AnchorReceipt]:
    """Check the receipts that are about the whole ledger, from an entry on."""
    anchors = []
    for record in [record for record in evidence.own if record.kind == "anchor" and record.index >= since][:most]:
        anchor, checkpoint = read_anchor(record, evidence.keys, trust or Trust())
        _require_receipt(evidence, record.index, checkpoint)
        anchors.append(anchor)
    return anchors

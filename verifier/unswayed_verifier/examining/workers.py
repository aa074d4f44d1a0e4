"""Spreading work over the cores. Workers get bytes and return results: they open nothing."""

import collections
import gc
import itertools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from unswayed.format.errors import UnavailableError

Job = TypeVar("Job")
Result = TypeVar("Result")
_PARALLEL_FROM = 4  # jobs
_AHEAD = 3  # jobs in memory for each worker
_SHARE = 512  # items from which a share is worth a thread
_inherited: list[Callable[[Any], Any]] = []


def on_threads(check: Callable[[Sequence[Job]], None], items: Sequence[Job]) -> None:
    """For checks that work outside the interpreter's lock, as libsodium does."""
    if len(items) < 2 * _SHARE:
        check(items)
        return
    with ThreadPoolExecutor(_cores()) as pool:
        list(pool.map(check, (items[at : at + _SHARE] for at in range(0, len(items), _SHARE))))


def in_order(work: Callable[[Job], Result], jobs: Iterator[Job]) -> Iterator[Result]:
    """Each job's result, with only a few in memory. Jobs and results are pickled, but `work` need not be."""
    first = collections.deque(itertools.islice(jobs, _PARALLEL_FROM))
    few = len(first) < _PARALLEL_FROM
    jobs = itertools.chain((first.popleft() for _ in range(len(first))), jobs)
    if few or _cores() == 1:
        yield from map(work, jobs)
        return
    pool, run = _pool(work)
    waiting: collections.deque[Future[Result]] = collections.deque()
    try:
        for job in jobs:
            waiting.append(pool.submit(run, job))
            if len(waiting) > _AHEAD * _cores():
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenExecutor:
        raise UnavailableError("a worker was killed, perhaps for want of memory. Try again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _pool(work: Callable[[Job], Result]) -> tuple[Executor, Callable[[Job], Result]]:
    import multiprocessing  # slow to load, and not needed for small ledgers
    from concurrent.futures import ProcessPoolExecutor

    # Forking needs no `__main__` guard in the caller's script, but is safe only on Linux and without other threads.
    # Threads still share out the signature checks.
    if sys.platform == "linux" and threading.active_count() == 1 and not multiprocessing.current_process().daemon:
        return ProcessPoolExecutor(_cores(), multiprocessing.get_context("fork"), _start_worker, (work,)), _run
    return ThreadPoolExecutor(_cores()), work


def _run(job: Any) -> Any:
    return _inherited[0](job)


def _start_worker(work: Callable[[Any], Any]) -> None:
    """A worker ignores Ctrl-C, which its parent handles, and does not outlive a parent that was killed."""
    _inherited.append(work)
    gc.freeze()  # or the collector would walk, and so copy, all that it inherited
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            threading.Event().wait(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

"""Group commit: work that threads hand in while a transaction is being synced shares the next one.

There is no thread of its own. The first caller leads: it runs all the work that is waiting, commits and wakes the
others. The last of them to leave hands the lead to whoever has come since, so that those who come straight back share
the next commit too. A lone caller waits for nobody.
"""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from unswayed.common.forks import in_each_child
from unswayed.format.errors import InputError, UnavailableError
from unswayed.recording.writer import Writer

T = TypeVar("T")
_INTERRUPTED = "the thread that was committing was interrupted, so nothing is acknowledged, though it may be stored."


class _Job(Generic[T]):
    result: T

    def __init__(self, work: Callable[[], T]) -> None:
        self.work = work
        self.error: BaseException | None = None
        self.done = False
        self.signal = threading.Lock()  # released when the job is done, or is to lead
        self.signal.acquire()


class Group:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._start()
        in_each_child(self, Group._start)  # the threads that were waiting do not come along

    def _start(self) -> None:
        self._mutex = threading.Lock()
        self._waiting: list[_Job[Any]] = []
        self._leader: _Job[Any] | None = None
        self._served: set[_Job[Any]] = set()  # the leader's job and those that it took, until their callers leave

    def run(self, work: Callable[[], T], patience: float | None = None) -> T:
        """Run `work` in a writing transaction, and return its result once that is durable.

        It may run in another thread, and again after a rollback. It is dropped if it has not begun in `patience`
        seconds.
        """
        job = _Job(work)
        try:
            with self._mutex:
                self._waiting.append(job)
                leads = self._leader is None
                if leads:
                    self._leader, self._served = job, {job}
            if not leads:
                self._wait(job, patience)
            if not job.done:
                self._lead(job)
        finally:
            self._leave(job)
        if job.error is not None:
            raise job.error
        return job.result

    def _wait(self, job: _Job[Any], patience: float | None) -> None:
        if job.signal.acquire(timeout=-1 if patience is None else patience):
            return
        with self._mutex:
            if job in self._waiting:
                self._waiting.remove(job)
                raise UnavailableError(f"the ledger has been busy for {patience:g} s. Try again.")
        job.signal.acquire()

    def _leave(self, job: _Job[Any]) -> None:
        with self._mutex:
            if not job.done and job in self._waiting:
                self._waiting.remove(job)
            if job in self._served:
                self._served.remove(job)
                if not self._served:
                    self._hand_over()

    def _hand_over(self) -> None:
        self._leader = self._waiting[0] if self._waiting else None
        if self._leader is not None:
            self._served.add(self._leader)
            self._leader.signal.release()

    def _lead(self, leader: _Job[Any]) -> None:
        with self._mutex:
            jobs, self._waiting = self._waiting, []
            self._served.update(jobs)
        left = jobs
        try:
            while left:
                left = self._commit(left)
        except BaseException:
            for job in left:
                job.error = UnavailableError(_INTERRUPTED)
            raise
        finally:
            for job in jobs:
                job.done = True
                if job is not leader:
                    job.signal.release()

    def _commit(self, jobs: list[_Job[Any]]) -> list[_Job[Any]]:
        """One transaction. Returns the jobs that must run again, because another one spoiled it."""
        running = None
        try:
            with self._writer.transaction():
                for running in jobs:
                    self._attempt(running)
                running = None
        except Exception as error:
            for job in jobs if running is None else [running]:
                job.error = error
            return [] if running is None else [job for job in jobs if job is not running]
        return []

    def _attempt(self, job: _Job[Any]) -> None:
        changes, job.error = self._writer.changes, None
        try:
            job.result = job.work()
        except InputError as refusal:
            if self._writer.changes != changes:
                raise
            job.error = refusal

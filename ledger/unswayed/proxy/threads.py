"""Carrying one context variable into threads. Python does so for asyncio's tasks, but not for threads and their pools.

Frameworks start their own, so `Thread.start` and `ThreadPoolExecutor.submit` are wrapped, as tracers do. No other
variable is touched.
"""

import functools
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any


@functools.cache  # two threads that come first together may both wrap, which does no harm
def carry_into_threads(variable: ContextVar[Any]) -> None:
    """From now on, a thread or a pool's job has the value that the variable had where it was started or submitted."""
    _wrap_start(variable)
    _wrap_submit(variable)


def _with(variable: ContextVar[Any], value: Any, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    token = variable.set(value)
    try:
        return work(*args, **kwargs)
    finally:
        variable.reset(token)


def _wrap_start(variable: ContextVar[Any]) -> None:
    start = threading.Thread.start

    @functools.wraps(start)
    def carrying(thread: threading.Thread) -> None:
        if (value := variable.get()) is not None:
            thread.run = functools.partial(_with, variable, value, thread.run)  # type: ignore[method-assign]
        start(thread)

    threading.Thread.start = carrying  # type: ignore[method-assign, assignment]


def _wrap_submit(variable: ContextVar[Any]) -> None:
    submit: Callable[..., Future[Any]] = ThreadPoolExecutor.submit

    @functools.wraps(submit)
    def carrying(pool: ThreadPoolExecutor, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        job = functools.partial(_with, variable, variable.get(), work, *args, **kwargs)
        # A worker that is started for this job goes on to serve others, so it gets no value of its own.
        future: Future[Any] = _with(variable, None, submit, pool, job)
        return future

    ThreadPoolExecutor.submit = carrying  # type: ignore[method-assign, assignment]

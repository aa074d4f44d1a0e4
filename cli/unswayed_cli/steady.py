"""A progress bar that also shows while one long step reports nothing, such as judging a stream or awaiting a model."""

import contextlib
import signal
import sys
from collections.abc import Callable, Iterator

from unswayed_cli.terminal import progress

_SECONDS = 0.2


@contextlib.contextmanager
def steady_progress(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """As `progress`, but a timer redraws it. A thread would stop the verifier from forking its workers."""
    with progress(label) as draw:
        if not sys.stderr.isatty() or sys.platform == "win32":
            yield draw
            return
        latest: tuple[int, int | None] = (0, None)

        def report(done: int, total: int | None) -> None:
            nonlocal latest
            if done != total:  # a full bar would say that the work is over
                latest = (done, total)

        def redraw(*_: object) -> None:
            with contextlib.suppress(RuntimeError):  # the timer fell within a write to stderr
                draw(*latest)
            signal.setitimer(signal.ITIMER_REAL, _SECONDS)

        before = signal.signal(signal.SIGALRM, redraw)
        signal.setitimer(signal.ITIMER_REAL, _SECONDS)
        try:
            yield report
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)

"""A progress bar on a terminal, once the work has taken half a second."""

import contextlib
import signal
import sys
import time
from collections.abc import Iterator

from unswayed.common.progress import Progress

_DELAY_SECONDS = 0.5
_REDRAW_SECONDS = 0.2


@contextlib.contextmanager
def progress(label: str, *, steady: bool = True) -> Iterator[Progress]:
    """A `steady` bar also shows during one long step, such as judging a stream or awaiting a model.

    Work that reads from the terminal or prints as it goes needs a bar that is drawn only when it reports.
    """
    if not sys.stderr.isatty():
        yield lambda done, total: None
    elif steady and sys.platform != "win32":
        with _bar(label) as draw, _redrawing(draw) as report:
            yield report
    else:
        with _bar(label) as draw:
            yield draw


@contextlib.contextmanager
def _bar(label: str) -> Iterator[Progress]:
    import rich.console
    import rich.progress

    # No refreshing thread: the verifier forks its workers only from a process that has none.
    bar = rich.progress.Progress(
        *rich.progress.Progress.get_default_columns(),
        rich.progress.MofNCompleteColumn(),
        console=rich.console.Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )
    task = bar.add_task(label, total=None)
    due = time.monotonic() + _DELAY_SECONDS

    def draw(done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            bar.start()
            bar.update(task, completed=done, total=total, refresh=True)
            due = time.monotonic() + _REDRAW_SECONDS / 2

    try:
        yield draw
    finally:
        bar.stop()


@contextlib.contextmanager
def _redrawing(draw: Progress) -> Iterator[Progress]:
    """Draws the latest report whenever a timer falls."""
    latest: tuple[int, int | None] = (0, None)

    def report(done: int, total: int | None) -> None:
        nonlocal latest
        if done != total:  # a full bar would say that the work is over
            latest = (done, total)

    def redraw(*_: object) -> None:
        with contextlib.suppress(RuntimeError):  # the timer fell within a write to stderr
            draw(*latest)
        signal.setitimer(signal.ITIMER_REAL, _REDRAW_SECONDS)

    before = signal.signal(signal.SIGALRM, redraw)
    signal.setitimer(signal.ITIMER_REAL, _REDRAW_SECONDS)
    try:
        yield report
    finally:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)

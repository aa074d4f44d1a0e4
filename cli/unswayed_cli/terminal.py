"""Output that every command shares: data to stdout, remarks and progress to stderr, and files written whole."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

import click

from unswayed.format.printable import printable

GATE_FAILED, BAD_INPUT, DAMAGED, UNPROVEN = 1, 2, 3, 4


def say(text: str) -> None:
    """Print data. Control characters in users' text are shown, not obeyed."""
    click.echo(printable(text))


def remark(text: str) -> None:
    click.echo(printable(text), err=True)


@contextlib.contextmanager
def progress(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yields `report(done, total)`, which draws a bar on a terminal once the work has taken half a second."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # No refreshing thread: the verifier forks its workers only from a process that has none.
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )
    task = bar.add_task(label)
    due = time.monotonic() + 0.5

    def report(done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            bar.start()
            bar.update(task, completed=done, total=total, refresh=True)
            due = time.monotonic() + 0.1

    try:
        yield report
    finally:
        bar.stop()

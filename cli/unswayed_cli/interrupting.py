"""Ctrl-C during work that only reads, and that Python may not get a chance to stop."""

import contextlib
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator

_GRACE_SECONDS = 0.3
_SHOW_CURSOR = b"\x1b[?25h"  # a progress bar hides it
_INTERRUPTED = 130


@contextlib.contextmanager
def stopping_at_once() -> Iterator[None]:
    """DuckDB notices Ctrl-C only between pieces of work, and one call of a function may take minutes.

    So a thread is told of the signal too, and ends the process if the work has not ended a moment later.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    signals, wakeup = socket.socketpair()
    wakeup.setblocking(False)
    finished = threading.Event()
    watcher = threading.Thread(target=_watch, args=(signals, finished), daemon=True)
    watcher.start()
    before = signal.set_wakeup_fd(wakeup.fileno())
    try:
        yield
    finally:
        finished.set()
        signal.set_wakeup_fd(before)
        wakeup.close()


def _watch(signals: socket.socket, finished: threading.Event) -> None:
    with signals:
        interrupted = any(signal.SIGINT in numbers for numbers in iter(lambda: signals.recv(64), b""))
    if interrupted and not finished.wait(_GRACE_SECONDS):
        os.write(2, (_SHOW_CURSOR if sys.stderr.isatty() else b"") + b"\nStopped.\n")
        os._exit(_INTERRUPTED)

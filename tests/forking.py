"""Commands in processes of their own, forked from one that has imported the package, which takes over a second."""

import contextlib
import functools
import importlib
import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

_MODULES = ["unswayed_cli.main", "unswayed.server.app", "unswayed.recording.ledger", "uvicorn", "unswayed_cli.judging"]


@functools.cache
def _parent():
    """It ends when its input does, with this process."""
    return subprocess.Popen([sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


class Forked:
    """A running command. `first_line` is what it printed first, such as a server's address."""

    def __init__(self, *args, env, log):
        job = {"args": list(map(str, args)), "env": os.environ | env, "log": str(log), "folder": str(Path.cwd())}
        print(json.dumps(job), file=_parent().stdin, flush=True)
        pid, self.first_line = json.loads(_parent().stdout.readline())
        self._handle = os.pidfd_open(pid)

    def kill(self):
        if self._handle is not None:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._handle, signal.SIGKILL)
            select.select([self._handle], [], [])
            os.close(self._handle)
            self._handle = None


def _become(job, output):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(os.open(job["log"], os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    os.chdir(job["folder"])
    os.environ.clear()
    os.environ.update(job["env"])
    sys.modules["unswayed_cli.main"].main(job["args"], prog_name="unswayed")


if __name__ == "__main__":
    for module in _MODULES:
        importlib.import_module(module)
    for line in sys.stdin:
        reading, writing = os.pipe()
        if (pid := os.fork()) == 0:
            _become(json.loads(line), writing)
        os.close(writing)
        with os.fdopen(reading) as output:
            print(json.dumps([pid, output.readline().strip()]), flush=True)

"""Commands in processes of their own, forked from one that has imported the packages, which takes about a second.

What depends on how the interpreter starts, or on a signal sent to the command, needs `support.installed` instead.
"""

import atexit
import contextlib
import functools
import marshal
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

_HERE = Path(__file__).parent


@functools.cache
def _folder():
    """It holds the parent's socket, and an `unswayed` that calls on it. The parent ends with this process."""
    # Not a TemporaryDirectory: from Python 3.13 on, a child of multiprocessing drops the exit handlers, and that would
    # let go of the object, which then deletes the parent's folder.
    folder = tempfile.mkdtemp(prefix="unswayed-forking-")
    atexit.register(shutil.rmtree, folder)
    program = Path(folder, "unswayed")
    program.write_text(f"#!{sys.executable} -IS\n{(_HERE / 'caller.py').read_text()}")
    program.chmod(0o755)
    with socket.create_server(f"{folder}/socket", family=socket.AF_UNIX) as listener:
        command, passed = [sys.executable, "-P", _HERE / "parent.py", str(listener.fileno())], [listener.fileno()]
        parent = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=passed)
    atexit.register(parent.communicate)
    return program.parent


def quick_unswayed():
    """A program that stands in for the installed command."""
    return str(_folder() / "unswayed")


def quick_path():
    """A PATH for a shell, with that program and this Python."""
    return os.pathsep.join([str(_folder()), str(Path(sys.executable).parent), os.environ["PATH"]])


class Child:
    """A command that waits for `start`. `streams` are the open files for its input, its output and its errors."""

    def __init__(self, args, env, streams):
        self._keeper = socket.socket(socket.AF_UNIX)
        self._keeper.connect(str(_folder() / "socket"))
        socket.send_fds(self._keeper, [b"."], [stream.fileno() for stream in streams])
        self._job = marshal.dumps((list(map(str, args)), os.environ | env, str(Path.cwd())))
        self.pid = self._number()
        self._handle = os.pidfd_open(self.pid)

    def _number(self):
        return int.from_bytes(self._keeper.recv(4, socket.MSG_WAITALL), signed=True)

    def start(self):
        self._keeper.sendall(self._job)
        self._keeper.shutdown(socket.SHUT_WR)

    def wait(self):
        """Its exit status, or minus the signal that ended it."""
        with self._keeper:
            status = self._number()
        os.close(self._handle)
        self._handle = None
        return status

    def kill(self):
        if self._handle is not None:
            with contextlib.suppress(ProcessLookupError):
                signal.pidfd_send_signal(self._handle, signal.SIGKILL)
            self.wait()


class Forked(Child):
    """A running command. `first_line` is what it printed first, such as a server's address."""

    def __init__(self, *args, env, log):
        reading, writing = os.pipe()
        with Path(os.devnull).open() as nothing, os.fdopen(writing, "w") as output, log.open("a") as errors:
            super().__init__(args, env, [nothing, output, errors])
        self.start()
        with os.fdopen(reading) as printed:
            self.first_line = printed.readline().strip()

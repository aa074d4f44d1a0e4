"""Imports the packages once, and forks a command for each caller. It ends when its input does."""

import contextlib
import ctypes
import functools
import gc
import importlib
import marshal
import os
import pkgutil
import select
import signal
import socket
import ssl
import sys

_PR_SET_PTRACER, _ANY = 0x59616D61, ctypes.c_ulong(-1)
_LIBRARIES = [
    "filelock",
    "httpcore",
    "uvicorn",
    "uvicorn.protocols.http.h11_impl",
    "pyarrow.parquet",
    "rich.console",
    "pytz",
]


class WithoutPandas:
    """As where only the product is installed. DuckDB and pyarrow would otherwise load it."""

    @staticmethod
    def find_spec(name, *_):
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def preload():
    sys.meta_path.insert(0, WithoutPandas)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    names = list(_LIBRARIES)
    for package in map(importlib.import_module, ("unswayed", "unswayed_verifier", "unswayed_cli")):
        names += [module.name for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    for name in names:
        if not name.endswith("__main__"):
            importlib.import_module(name)
    ssl.create_default_context = functools.cache(ssl.create_default_context)  # as in conftest.py
    sys.modules["httpx"].create_ssl_context()
    gc.freeze()
    gc.set_threshold(50_000)


def next_caller(listener):
    """Returns only in a process of its own."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        caller, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return caller
        caller.close()
    os._exit(0)


def keep(caller, child):
    """Tell the caller its child's id, and then its status. A child does not outlive its caller."""
    try:
        caller.sendall(child.to_bytes(4))
        events = select.poll()
        events.register(caller, select.POLLHUP)
        events.register(os.pidfd_open(child), select.POLLIN)
        if caller.fileno() in dict(events.poll()):
            os.kill(child, signal.SIGKILL)
        caller.sendall(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]).to_bytes(4, signed=True))
    finally:
        os._exit(0)


def become_the_command(caller, streams):
    ctypes.CDLL(None).prctl(_PR_SET_PTRACER, _ANY)  # so that a test's strace may attach
    with caller, caller.makefile("rb") as job:
        args, env, folder = marshal.loads(job.read())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    exec(env.get("BEFORE_THE_COMMAND", ""), {})  # for a test that would otherwise depend on the clock
    sys.argv, sys.dont_write_bytecode = ["unswayed", *args], True
    try:
        sys.modules["unswayed_cli.main"].main()
    except SystemExit as ending:  # taking every module apart would last longer than most commands
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        os._exit(ending.code or 0)


if __name__ == "__main__":
    preload()
    caller = next_caller(socket.socket(fileno=int(sys.argv[1])))
    streams = socket.recv_fds(caller, 1, 3)[1]
    if child := os.fork():
        for stream in streams:
            os.close(stream)
        keep(caller, child)
    become_the_command(caller, streams)

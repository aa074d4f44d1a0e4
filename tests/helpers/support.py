"""What tests share: the command, outside programs, and the public test files."""

import contextlib
import json
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from forking import quick_unswayed
from unswayed_cli.main import main

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
UNSWAYED = str(Path(sys.executable).with_name("unswayed"))


def missing(reason):
    """An outside program or file is not there: skip, but fail in CI, which has them all."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared(path):
    """A public test file or folder, which is not part of the project."""
    if not (SHARED / path).exists():
        missing(f"../shared/{path} is absent")
    return SHARED / path


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def cli(*args, stdin="", status=0, env=None):
    """Run the command in this process, and require an exit status (None: any). Not for threads: see `apart`."""
    args = list(map(str, args))
    with _settings_restored():
        result = CliRunner().invoke(main, args, input=stdin, env=env, catch_exceptions=False, prog_name="unswayed")
    return _required(subprocess.CompletedProcess(args, result.exit_code, result.stdout, result.stderr), status)


def apart(*args, **options):
    """The same in a process of its own, for a command that runs beside a test's threads."""
    return _run(quick_unswayed(), *args, **options)


def installed(*args, **options):
    """The same through the installed command, where the interpreter's start matters."""
    return _run(UNSWAYED, *args, **options)


def _run(program, *args, stdin="", status=0, env=None):
    done = subprocess.run(
        [program, *map(str, args)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        env=os.environ | (env or {}),
    )
    return _required(done, status)


@contextlib.contextmanager
def _settings_restored():
    logger = logging.getLogger("unswayed")
    handlers = logger.handlers
    try:
        yield
    finally:
        logger.handlers = handlers


def _required(done, status):
    assert "Traceback" not in done.stderr, done.stderr
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done

"""What tests share: the installed command, outside programs, and the public test files."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
UNSWAYED = str(Path(sys.executable).with_name("unswayed"))


def shared(path):
    """A public test file or folder. They are not part of the project, so a test skips without them."""
    if not (SHARED / path).exists():
        pytest.skip(f"../shared/{path} is absent")
    return SHARED / path


def missing(reason):
    """An outside program is not there: skip, but fail in CI, which installs them all."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def cli(*args, stdin="", status=0, env=None):
    """Run the installed command, and require an exit status (None: any) and no traceback."""
    done = subprocess.run(
        [UNSWAYED, *map(str, args)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        env=os.environ | (env or {}),
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done

"""The command as it was released with formats 1 and 2, from this repository's history."""

import contextlib
import subprocess
import sys
import tempfile

from support import ROOT

FORMAT_1, FORMAT_2 = "48e6dea", "49ae0fd"
_PACKAGES = ("ledger", "verifier", "cli")


def first_release():
    return release(FORMAT_1)


@contextlib.contextmanager
def release(commit):
    """Yields the arguments that run it."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", commit, *_PACKAGES], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
        paths = [f"{folder}/{package}" for package in _PACKAGES]
        yield [sys.executable, "-c", f"import sys; sys.path[:0] = {paths}; from unswayed_cli.main import main; main()"]

"""The command as it was released with format 1, from this repository's history."""

import contextlib
import subprocess
import sys
import tempfile

from support import ROOT

FORMAT_1 = "48e6dea"
_PACKAGES = ("ledger", "verifier", "cli")


@contextlib.contextmanager
def first_release():
    """Yields the arguments that run it."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", FORMAT_1, *_PACKAGES], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
        paths = [f"{folder}/{package}" for package in _PACKAGES]
        yield [sys.executable, "-c", f"import sys; sys.path[:0] = {paths}; from unswayed_cli.main import main; main()"]

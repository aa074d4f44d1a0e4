"""The product as users get it: outside the checkout, in an environment of its own."""

import shlex
import subprocess
import sys
import zipfile

import pytest

from docs import follow
from support import ROOT, program


def run(*command, status=0):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done


def wheel(home):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", "--wheel-dir", home, ROOT)
    return next(home.glob("*.whl"))


def test_wheel_holds_every_file_of_the_packages(home):
    packed = set(zipfile.ZipFile(wheel(home)).namelist())
    for folder in ("ledger", "verifier", "cli"):
        files = [file for file in (ROOT / folder).rglob("*") if file.is_file() and "__pycache__" not in file.parts]
        assert {file.relative_to(ROOT / folder).as_posix() for file in files} <= packed


@pytest.mark.slow
@pytest.mark.parametrize("extras", ["", "[server,postgres]"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_readme_works_after_installing(home, source, extras):
    program("git")
    run(sys.executable, "-m", "venv", home / "venv")
    programs = home / "venv/bin"
    run(
        programs / "pip",
        "install",
        "--quiet",
        f"unswayed{extras} @ " + (wheel(home).as_uri() if source == "wheel" else f"git+file://localhost{ROOT}"),
    )
    assert "G1 fail" in follow(ROOT / "README.md", programs)
    assert "INDEPENDENT ANSWERS" in run(programs / "unswayed", "demo").stdout
    assert "2" in run(programs / "unswayed", "query", "SELECT now()").stdout
    needing = (
        ["serve"],
        ["proxy", "--upstream", "http://127.0.0.1:9"],
        ["--ledger", "postgresql://127.0.0.1:9/x", "list"],
    )
    errors = [run(programs / "unswayed", *command, status=2).stderr for command in ([] if extras else needing)]
    for error in errors:
        run(programs / "pip", *shlex.split(error.partition("Add it with: pip ")[2]))
    run(programs / "python", "-c", "import unswayed.proxy.app, unswayed.server.app, unswayed.store.postgres")

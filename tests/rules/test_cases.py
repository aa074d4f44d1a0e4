import os
import subprocess
import sys

from support import UNSWAYED, shared


def test_every_public_case_gets_its_verdict_through_the_command():
    command = [sys.executable, shared("tools/run-cases"), shared("cases")]
    done = subprocess.run(command, env=os.environ | {"UNSWAYED": UNSWAYED}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

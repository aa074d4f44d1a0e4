"""Running a page's examples. Blocks marked `sh` or `python` are run; `console` ones need more than a test has."""

import os
import re
import subprocess

from forking import quick_path
from support import program


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def follow(page, programs=None):
    """Run a page's shell blocks in order, and return what they print. `# exit N` marks a command that is to fail."""
    script = re.sub(
        r"^(.*\S) +# exit ([0-9])$",
        r"status=0; \1 || status=$?; test $status = \2",
        "".join(blocks(page, "sh")),
        flags=re.MULTILINE,
    )
    env = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}" if programs else quick_path()}
    done = subprocess.run([program("bash"), "-e", "-c", script], env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout

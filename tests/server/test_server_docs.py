"""The examples of docs/server.md, as they are written there, with the test's server for the page's address."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from docs import blocks
from forking import quick_path
from support import ROOT, cli, program

PAGE = ROOT / "docs/server.md"
MODEL = "ollama() { cat > /dev/null; echo 'One file will do.'; }\n"
MODEL_IN_PYTHON = "import os\nlink, my_model = os.environ['LINK'], lambda prompt: 'One file will do.'\n"


@pytest.mark.parametrize("language", ["sh", "python"])
def test_a_person_and_a_model_follow_the_page_to_a_verified_bundle(server, home, language):
    opening, person, model, proving = blocks(PAGE, "sh")
    model_in_python, facilitator = blocks(PAGE, "python")
    shell, python = [program("bash"), "-e", "-o", "pipefail", "-c"], [sys.executable, "-c"]

    def run(interpreter, script, **variables):
        command = [*interpreter, script.replace("http://127.0.0.1:8470/", server.url)]
        env = os.environ | variables | {"PATH": quick_path()}
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    invited = run(shell, opening, UNSWAYED_TOKEN=server.token).splitlines()[1:]
    links = dict(line.split("\t") for line in invited)
    seats = {
        "ana": (shell, person),
        "gpt": (shell, MODEL + model) if language == "sh" else (python, MODEL_IN_PYTHON + model_in_python),
    }
    remote, panel = {"UNSWAYED_LEDGER": server.url, "UNSWAYED_TOKEN": server.token}, server.facilitator("watcher")
    with ThreadPoolExecutor() as pool:
        joined = [pool.submit(run, *seats[name], LINK=links[name], UNSWAYED_KEYS=str(home / name)) for name in seats]
        while len(panel.deliberation("db").answers()) < 2 and not any(one.done() for one in joined):
            time.sleep(0.2)
        assert run(python, facilitator, **remote) == "gpt One file will do.\nana PostgreSQL.\n"
    assert all("One file will do." in one.result() and "PostgreSQL." in one.result() for one in joined)
    assert run(shell, proving, **remote).startswith("PASS")

    kept = json.loads((home / "receipt.json").read_text())
    (home / "checkpoint.txt").write_text(kept["receipts"][0]["proof"].partition("\n\n")[2], encoding="utf-8")
    cli("verify", "--key", kept["vkey"], "--extends", "checkpoint.txt")

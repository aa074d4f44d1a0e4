"""The same bytes get the same verdict under the oldest and the newest Python that we support."""

import json
import os
import subprocess
import sys

import pytest

from panels import answer, event, opening, record, with_id
from support import ROOT, missing

# Each is newer than the Unicode tables of some supported Python: emoji, letters, capitals and digits.
NEW_CHARACTERS = ["🩷", "🫩", "\U00031350\U00031351", "\U0002ebf0", "\U00010d50\U00010d70", "ꟋꟌꟜ", "\U00011f51", "𜳖𜳗"]
VERDICTS = "import sys; print(sys.version); from unswayed_cli.main import main; main()"


def every_case():
    files = sorted([*(ROOT / "tests/cases").glob("*.jsonl"), *(ROOT / "tests/runs/events").glob("*.jsonl")])
    for file in files:
        for line in filter(str.strip, file.read_text("utf-8-sig").split("\n")):
            one = json.loads(line)
            yield one | {key: f"{file.stem}/{one[key]}" for key in ("id", "continues") if key in one}
    for number, text in enumerate(NEW_CHARACTERS):
        for kind, prompt in enumerate([f"ana: {text}", f"ana: {text.swapcase()}", f"It was x{text}x.", f"So: {text}"]):
            answers = [answer("ana", text, stance=text), answer("bo", prompt=prompt)]
            yield from with_id(f"{number}-{kind}", [opening("observed", ["ana", "bo"]), *answers, event("close")])


@pytest.mark.slow
def test_verdicts_and_tables_are_the_same(ledger):
    newest = os.environ.get("NEWEST_PYTHON") or missing("NEWEST_PYTHON is not set: run `make pythons`")
    record(ledger, every_case())

    def run(python, *arguments):
        done = subprocess.run([python, "-c", VERDICTS, *arguments], capture_output=True, encoding="utf-8")
        assert done.returncode in (0, 1), done.stderr
        return done.stdout.split("\n", 1)

    run(sys.executable, "export", "out")
    (old, ours), (new, theirs) = (run(python, "verify", "out", "--json") for python in (sys.executable, newest))
    assert old.startswith("3.11") and not new.startswith("3.11")
    assert json.loads(ours) == json.loads(theirs)
    assert json.loads(theirs)["tables"] is None and len(json.loads(theirs)["deliberations"]) > 100

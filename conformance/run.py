"""Run a verifier on every case: python conformance/run.py COMMAND [ARGUMENT...]

In each case's folder, the command gets `evidence.json` and then the case's `arguments`. Its exit status is its result.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).resolve().parent / "cases"
RESULTS = {0: "pass", 1: "fail", 2: "refused", 3: "damaged", 4: "unproven"}
PATIENCE = 120  # seconds for a case


class Case(NamedTuple):
    folder: Path
    result: str
    reason: str
    arguments: tuple[str, ...] = ()


def cases() -> list[Case]:
    return [Case(file.parent, **json.loads(file.read_bytes())) for file in sorted(CASES.glob("*/expected.json"))]


def result_of(command: list[str], case: Case) -> tuple[str, str]:
    """The result, and what the command printed."""
    whole = [*command, "evidence.json", *case.arguments]
    try:
        done = subprocess.run(whole, cwd=case.folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return f"nothing within {PATIENCE} s", ""
    printed = (done.stdout + done.stderr).decode(errors="replace")
    return RESULTS.get(done.returncode, f"exit status {done.returncode}"), printed


def main(words: list[str]) -> int:
    if not words or not (program := shutil.which(words[0])):
        print(f"{__doc__}\nName a command that exists, with each of its arguments as a word.", file=sys.stderr)
        return 2
    # The command runs in another folder, where a relative path would lead nowhere.
    command = [str(Path(word).absolute()) if Path(word).is_file() else word for word in (program, *words[1:])]
    wrong = 0
    for case in cases():
        result, printed = result_of(command, case)
        if result != case.result:
            wrong += 1
            print(f"{case.folder.name}: {result}, not {case.result}. {case.reason}\n    {printed[:300]!r}", flush=True)
    print(f"{len(cases())} cases: {wrong} wrong")
    return 1 if wrong or not cases() else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

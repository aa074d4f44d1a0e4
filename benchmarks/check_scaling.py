"""Times `unswayed check` on a folder of Du et al. debates, and on ten times as much in two ways.

usage: python benchmarks/check_scaling.py [FOLDER]      The default is ../shared/transcripts/du-debate.
"""

import json
import re
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

UNSWAYED = Path(sys.executable).with_name("unswayed")
TIMES, REPEATS, LIMIT = 10, 3, 12


def seconds(path: Path) -> float:
    """Processor time, which other work on the machine disturbs less than the clock's."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([UNSWAYED, "check", path], capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, 4):
        sys.exit(f"check exited with {done.returncode}: {done.stderr or done.stdout}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def more_debates(debates: dict) -> dict:
    return {f"{question} ({copy})": debate for copy in range(TIMES) for question, debate in debates.items()}


def longer_texts(value: object) -> object:
    """Each word becomes ten different words, so a prompt still quotes the answers that it quoted."""
    if isinstance(value, list):
        return list(map(longer_texts, value))
    if not isinstance(value, dict):
        return value
    if "role" not in value:
        return {key: longer_texts(inner) for key, inner in value.items()}
    text = re.sub(r"\w+", lambda word: " ".join(f"{word[0]}{n or ''}" for n in range(TIMES)), value["content"])
    return value | {"content": text}


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.glob("*.json")) / 1e6


def main() -> None:
    source = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[2] / "shared/transcripts/du-debate")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = {"one answer (start-up)": Path(scratch, "one"), "the samples": source}
        Path(scratch, "one").mkdir()
        Path(scratch, "one", "answer.csv").write_text("participant,text\nana,A\n")
        for name, grow in ("ten times the debates", more_debates), ("ten times the words", longer_texts):
            inputs[name] = folder = Path(scratch, grow.__name__)
            folder.mkdir()
            for file in source.glob("*.json"):
                (folder / file.name).write_text(json.dumps(grow(json.loads(file.read_bytes()))))
        # The inputs take turns, so that a busy spell of the machine falls on all of them.
        runs = [list(map(seconds, inputs.values())) for _ in range(REPEATS)]
        start_up, base, *_ = medians = list(map(statistics.median, zip(*runs, strict=True)))
        ratios = [(taken - start_up) / (base - start_up) for taken in medians]
        print("| input | MB | seconds | times the samples', start-up aside |\n|---|---|---|---|")
        for (name, folder), taken, ratio in zip(inputs.items(), medians, ratios, strict=True):
            print(f"| {name} | {megabytes(folder):.1f} | {taken:.2f} | {ratio:.1f} |")
    if max(ratios) > LIMIT:
        sys.exit(f"Ten times the text took more than {LIMIT} times as long.")


if __name__ == "__main__":
    main()

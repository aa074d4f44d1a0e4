"""Measures `analyze` of 100,000 deliberations of seven on a warm cache, as a row of docs/performance.md. Linux only.

usage: python benchmarks/analysis.py [FOLDER]

Recording and verifying the 2.3 million entries takes most of the time. A FOLDER keeps them for the next run.
"""

import os
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import command, peak_memory
from workload import Event, prose, write

from unswayed_verifier import query

DELIBERATIONS = 100_000
_NAMES = [f"agent-{seat}" for seat in range(7)]
_CHOICES = "ABCD"


def _truth(number: int) -> str:
    return _CHOICES[number % len(_CHOICES)]


def _debate(number: int) -> Iterator[Event]:
    """Two rounds. As in a captured run, the answers have no stance, so `analyze` must read every text."""
    chance, id = random.Random(number), f"debate-{number}"
    question, members = prose(chance, 17), [{"name": name} for name in _NAMES]
    yield {"event": "open", "id": id, "protocol": "observed", "question": question, "participants": members}
    skill = chance.random()
    blind = [_truth(number) if chance.random() < skill else chance.choice(_CHOICES) for _ in _NAMES]
    for name, letter in zip(_NAMES, blind, strict=True):
        text = f"{prose(chance, 17)} The answer is ({letter})."
        yield {"event": "answer", "id": id, "by": name, "prompt": question, "text": text}
    for name in _NAMES:
        yield {"event": "expose", "id": id, "to": name, "of": [peer for peer in _NAMES if peer != name]}
    for name, own in zip(_NAMES, blind, strict=True):
        letter = chance.choice([own, *blind[:2]])
        yield {"event": "answer", "id": id, "by": name, "round": 2, "text": f"{prose(chance, 17)} ({letter})"}
    yield {"event": "close", "id": id}


def _record(ledger: Path, truth: Path) -> None:
    events = write(ledger.with_name("events.jsonl"), (e for number in range(DELIBERATIONS) for e in _debate(number)))
    command(ledger, "init")
    command(ledger, "record", stdin=events)
    events.unlink()
    truth.write_text("id,truth\n" + "".join(f"debate-{n},{_truth(n)}\n" for n in range(DELIBERATIONS)))


def measure(folder: Path) -> None:
    os.environ.update(UNSWAYED_KEYS=str(folder / "keys"), UNSWAYED_CACHE=str(folder / "cache"))
    ledger, truth = folder / "ledger", folder / "truth.csv"
    if not truth.exists():
        _record(ledger, truth)
    blind = query("SELECT count(*) AS n FROM answers WHERE status = 'independent'", ledger)["n"][0].as_py()
    if blind < 0.99 * DELIBERATIONS * len(_NAMES):
        sys.exit(f"only {blind:,} answers are independent, so there is too little to measure")
    memory, elapsed = peak_memory(ledger, "analyze", "--stance", "letter", "--truth", truth, "-o", folder / "page.html")
    met = "yes" if elapsed < 10 and memory < 1024 else "**no**"
    work = f"`analyze` of {DELIBERATIONS:,} deliberations of seven, with `--stance` and `--truth`"
    print(f"| {work} | {elapsed:.1f} s | | {memory:.0f} MiB | < 10 s, < 1 GiB | {met} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        kept.mkdir(exist_ok=True)
        measure(kept)

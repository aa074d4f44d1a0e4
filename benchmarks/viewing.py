"""Measures the pages of `unswayed view` on a warm cache, as rows of docs/performance.md. Linux only.

usage: python benchmarks/viewing.py [FOLDER]

Recording and verifying the 100,000 deliberations takes most of the time. A FOLDER keeps them for the next run.
"""

import contextlib
import itertools
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import httpx
from measuring import UNSWAYED, command, medians, seconds
from workload import Event, prose, write

from unswayed_verifier.sources.opening import with_evidence
from unswayed_verifier.tables.refreshing import Need, refreshed
from unswayed_verifier.viewer import searching

FEW, MANY = 1000, 100_000
_NAMES = ("credit", "fraud", "risk")
Timed = Callable[[str], float]


def _case(number: int) -> Iterator[Event]:
    """Three answers to one prompt. In one of twenty, the last prompt holds the first answer."""
    chance, id = random.Random(number), f"case-{number}"
    question, texts = prose(chance, 17), [prose(chance, 34) for _ in _NAMES]
    about = {"subject": f"applicant {number}", "labels": {"team": f"team-{number % 8}"}, "question": question}
    members, at = [{"name": name} for name in _NAMES], 1_767_225_600 + 300 * number
    yield {"event": "open", "id": id, "protocol": "observed", "participants": members, "at": at, **about}
    prompt = f"{question} {prose(chance, 68)}"
    for name, text in zip(_NAMES, texts, strict=True):
        leak = f" {texts[0]}" if number % 20 == 19 and name == _NAMES[-1] else ""
        yield {"event": "answer", "id": id, "by": name, "prompt": prompt + leak, "text": text}
    yield {"event": "close", "id": id, "outcome": chance.choice(["approve", "decline"])}


def _recorded(folder: Path, size: int) -> Path:
    ledger = folder / f"ledger-{size}"
    if not ledger.exists():
        events = write(folder / "events.jsonl", itertools.chain.from_iterable(map(_case, range(size))))
        command(ledger, "init")
        command(ledger, "record", stdin=events)
        events.unlink()
    return ledger


@contextlib.contextmanager
def _viewing(ledger: Path) -> Iterator[Timed]:
    """Gives a way to time a page."""
    arguments = [UNSWAYED, "view", str(ledger), "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            with httpx.Client(base_url=process.stdout.readline().strip(), trust_env=False, timeout=600) as client:
                yield lambda page: seconds(lambda: client.get(page).raise_for_status())
        finally:
            process.terminate()


def _bare_search(ledger: Path) -> Callable[[str], float]:
    """The viewer's own statement over the cache's files, on a connection that is open already."""
    cache, connection = with_evidence(ledger, lambda evidence: refreshed(evidence, Need.VERDICTS)), duckdb.connect()
    for table in searching.TABLES:
        connection.execute(f"CREATE VIEW {table} AS FROM read_parquet({cache.paths(table)})")
    return lambda phrase: seconds(lambda: connection.execute(searching.sql(phrase)).fetchall())


def _row(work: str, ours: float, name: str, baseline: float) -> None:
    met = "yes" if ours <= 2 * baseline else "**no**"
    figures = f"{1000 * ours:,.0f} ms | {name}: {1000 * baseline:,.0f} ms | {ours / baseline:.1f}×"
    print(f"| {work} | {figures} | ≤ 2 | {met} |", flush=True)


def measure(folder: Path) -> None:
    os.environ.update(UNSWAYED_KEYS=str(folder / "keys"), UNSWAYED_CACHE=str(folder / "cache"))
    large, small, chance = _recorded(folder, MANY), _recorded(folder, FEW), random.Random(0)
    with _viewing(large) as many, _viewing(small) as few:
        ours, baseline = medians(lambda: many(""), lambda: few(""), rounds=31)
        _row(f"`view`: the list of {MANY:,} deliberations", ours, f"of {FEW:,}", baseline)
        days = (
            f"?from=2025-12-{day:02}&label=team=team-{day % 8}&sort=-verdict" for day in itertools.cycle(range(1, 32))
        )
        ours, baseline = medians(lambda: many(next(days)), lambda: few(next(days)), rounds=15)
        _row("the list under a new filter and order", ours, f"of {FEW:,}", baseline)
        ours, baseline = medians(
            lambda: many(f"deliberation?id=case-{chance.randrange(MANY)}"),
            lambda: few(f"deliberation?id=case-{chance.randrange(FEW)}"),
            rounds=31,
        )
        _row("one of those deliberations", ours, f"of {FEW:,}", baseline)
        # Each phrase is new to the viewer, which keeps the latest.
        phrases, bare = [prose(chance, 2).rstrip(".") for _ in range(5)], _bare_search(large)
        for_us, for_duckdb = iter(phrases), iter(phrases)
        ours, baseline = medians(lambda: many(f"?q={next(for_us)}"), lambda: bare(next(for_duckdb)), rounds=5)
        _row("a search of them", ours, "bare DuckDB", baseline)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        kept.mkdir(exist_ok=True)
        measure(kept)

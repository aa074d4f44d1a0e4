"""What reading costs where runs are long, prompts are large, or the ledger has just changed."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import sizes
import workload
from measuring import command, medians, peak_memory
from workload import Event, panels, write

Row = tuple[str, str, str, str, str, bool]


def _recorded(new_ledger: Callable[[], Path], events: Iterable[Event]) -> Path:
    ledger, file = new_ledger(), write(Path("events.jsonl"), events)
    command(ledger, "record", stdin=file)
    file.unlink()
    return ledger


def long_runs(new_ledger: Callable[[], Path]) -> Iterator[Row]:
    """Whole commands, start-up included, for 200 turns against 20."""
    works = {"`verify` of a debate of 200 rounds": (sizes.debate, ["verify"])}
    works["`show` of an agent of 200 turns"] = (sizes.agent, ["show", "a"])
    for work, (run, arguments) in works.items():
        short, long = (_recorded(new_ledger, (event for event, _ in run(turns))) for turns in (20, 200))
        small, large = medians(*(lambda one=one, words=arguments: command(one, *words) for one in (short, long)))
        memory, _ = peak_memory(long, *arguments)
        result, met = f"{large / small:.1f}×, {memory:.0f} MiB", large <= 12 * small and memory <= 400
        yield work, f"{large:.1f} s", f"of 20: {small:.2f} s", result, "≤ 12, 400 MiB", met


def large_prompts(new_ledger: Callable[[], Path]) -> Iterator[Row]:
    events = (event for number in range(1000) for event in workload.panel(number, members=10, prompt_words=17_000))
    memory, elapsed = peak_memory(_recorded(new_ledger, events), "export", "large-prompts")
    yield (
        "`export` of 1,000 panels of ten 100 kB prompts",
        f"{elapsed:.0f} s",
        "",
        f"{memory:.0f} MiB",
        "≤ 600",
        memory <= 600,
    )


def after_a_tick(new_ledger: Callable[[], Path]) -> Iterator[Row]:
    ticks = itertools.islice(workload.stream(100), 2, None)
    ledgers = [_recorded(new_ledger, workload.stream(length)) for length in (10_000, 100_000)]
    for ledger in ledgers:
        command(ledger, "query", "SELECT 1")
    works = {
        "`query losers` after a new tick in 100,000": ["losers"],
        "as JSON": ["losers", "--format", "json"],
        "as CSV": ["losers", "--format", "csv"],
        "the last 20 of those rows": ["FROM losers ORDER BY entry DESC LIMIT 20"],
    }
    for work, arguments in works.items():

        def ask(ledger: Path, arguments: list[str] = arguments) -> float:
            command(ledger, "record", stdin=write(Path("tick.jsonl"), [next(ticks)]))
            return command(ledger, "query", *arguments)

        small, large = medians(*(lambda one=one: ask(one) for one in ledgers), rounds=5)
        yield work, f"{large:.2f} s", f"in 10,000: {small:.2f} s", f"{large / small:.2f}×", "≤ 2", large <= 2 * small


def after_an_erasure(new_ledger: Callable[[], Path]) -> Iterator[Row]:
    ledger, numbers = _recorded(new_ledger, panels(20_000 * workload.PANEL_EVENTS)), itertools.count()
    command(ledger, "query", "SELECT 1")

    def erased() -> float:
        command(ledger, "erase", "--id", f"panel-{next(numbers)}", "--reason", "Asked.", "--yes")
        return command(ledger, "query", "pass-rate")

    def appended() -> float:
        command(ledger, "record", stdin=write(Path("panel.jsonl"), workload.panel(20_000 + next(numbers))))
        return command(ledger, "query", "pass-rate")

    mine, usual = medians(erased, appended)
    work = "a query after erasing one of 20,000 panels"
    yield work, f"{mine:.2f} s", f"after an append: {usual:.2f} s", f"{mine / usual:.1f}×", "≤ 2", mine <= 2 * usual


def a_pack(new_ledger: Callable[[], Path]) -> Iterator[Row]:
    ledger = _recorded(new_ledger, panels(10_000 * workload.PANEL_EVENTS))
    command(ledger, "report", "--pack", "pack", "--census")
    mine, usual = medians(lambda: command(ledger, "verify", "pack"), lambda: command(ledger, "verify"))
    memory, _ = peak_memory(ledger, "verify", "pack")
    work, result = "`verify` of a pack of 10,000, with a census", f"{mine / usual:.2f}×, {memory:.0f} MiB"
    met = mine <= 2 * usual and memory < 1024
    yield work, f"{mine:.0f} s", f"of their ledger: {usual:.0f} s", result, "≤ 2, < 1 GiB", met

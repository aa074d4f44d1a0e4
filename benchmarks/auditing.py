"""What an auditor waits for on a large ledger with cached tables: a lookup by subject, and the example policies."""

from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import command, medians
from reading import Row
from workload import Event, write

DECISIONS = 100_000
_ANALYSTS = ("credit", "fraud", "income")


def decisions(count: int) -> Iterator[Event]:
    """Observed panels of three. One in twenty has a leak, and one in a hundred is a rerun."""
    for number in range(count):
        id, subject = f"loan-{number}", f"applicant-{number - (number % 100 == 99)}"
        question, members = f"Should we grant loan {number}?", [{"name": name} for name in _ANALYSTS]
        yield {
            "event": "open",
            "id": id,
            "protocol": "observed",
            "question": question,
            "subject": subject,
            "participants": members,
        }
        text = ""
        for name in _ANALYSTS:
            prompt = f"{question}\nA colleague wrote: {text}" if text and number % 20 == 0 else question
            text = f"Having read all the {name} records in file {number}, I see no {name} reason to turn it down."
            yield {"event": "answer", "id": id, "by": name, "text": text, "stance": "approve", "prompt": prompt}
        yield {"event": "close", "id": id, "outcome": "decline" if number % 200 == 99 else "approve"}


def a_quarter(new_ledger: Callable[[], Path]) -> Iterator[Row]:
    ledger = new_ledger()
    command(ledger, "record", stdin=write(Path("decisions.jsonl"), decisions(DECISIONS)))
    yield from measure(ledger)


def measure(ledger: Path) -> Iterator[Row]:
    command(ledger, "query", "failed")
    command(ledger, "policy", "examples", "--examples")
    Path("examples/cases.csv").write_text("subject\n" + "".join(f"applicant-{n}\n" for n in range(DECISIONS)))
    works: dict[str, list[str | Path]] = {"`list --subject`": ["list", "--subject", "applicant-4711"]}
    for rule in sorted(Path("examples").glob("*.sql")):
        (folder := Path(rule.stem)).mkdir()
        for file in (rule, Path("examples/cases.csv")):
            (folder / file.name).write_bytes(file.read_bytes())
        works[f"`policy` with `{rule.stem}`"] = ["policy", folder]
    works["`policy` with all four"] = ["policy", "examples"]
    runs = (["query", "failed"], *works.values())
    failed, *times = medians(*(lambda words=words: command(ledger, *words) for words in runs), rounds=7)
    for work, mine in zip(works, times, strict=True):
        figures = f"{mine:.2f} s", f"`query failed`: {failed:.2f} s", f"{mine / failed:.2f}×"
        yield f"{work}, on {DECISIONS:,} deliberations", *figures, "≤ 2", mine <= 2 * failed

"""What a ledger takes on disk where each prompt repeats all that came before."""

import random
from collections.abc import Iterator
from pathlib import Path

from workload import Event, prose

from postgres_support import sql
from unswayed import Ledger

_TABLES = "SELECT pg_total_relation_size('entries') + pg_total_relation_size('contents')"


def debate(rounds: int = 200) -> Iterator[tuple[Event, str]]:
    """Each event, with the text that is new in it. A turn has 100 words, and a prompt is one string."""
    chance, sides = random.Random(1), ["pro", "con"]
    history = question = prose(chance, 17)
    participants = [{"name": name} for name in sides]
    yield (
        {"event": "open", "id": "d", "protocol": "debate", "question": question, "participants": participants},
        question,
    )
    for round in range(1, rounds + 1):
        for name in sides:
            text = prose(chance, 100)
            yield {"event": "answer", "id": "d", "by": name, "round": round, "text": text, "prompt": history}, text
            history += f"\n\n{name}: {text}"


def agent(turns: int = 200) -> Iterator[tuple[Event, str]]:
    """The same for a list of messages that grows to 400 kB, logged before each call as the proxy does."""
    chance = random.Random(2)
    messages = [{"role": "user", "content": (task := prose(chance, 170))}]
    yield {"event": "open", "id": "a", "protocol": "observed", "question": task, "participants": [{"name": "a"}]}, task
    for _ in range(turns):
        call, result = prose(chance, 34), prose(chance, 290)
        yield {"event": "ask", "id": "a", "to": "a", "prompt": list(messages)}, result
        yield {"event": "step", "id": "a", "by": "a", "text": call}, call
        messages += [{"role": "assistant", "content": call}, {"role": "tool", "content": result}]


def on_disk(where: str, run: Iterator[tuple[Event, str]]) -> tuple[int, int]:
    """The bytes of a new ledger that holds the run, and of the run's distinct text."""
    distinct = 0
    with Ledger.init(where) as ledger:
        for event, new in run:
            ledger.record(event)
            distinct += len(new.encode())
    if where.startswith("postgresql://"):
        return sql(where, _TABLES)[0][0], distinct
    return sum(file.stat().st_size for file in Path(where).iterdir()), distinct

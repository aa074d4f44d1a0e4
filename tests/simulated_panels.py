"""Panels whose true figures are known, as events or straight as the tables that the analysis reads."""

import random
from typing import NamedTuple

import duckdb
import pyarrow as pa

from unswayed_verifier import Filter
from unswayed_verifier.analysis.analyzing import analyze_tables

CHOICES = "ABCD"
ERROR_RATE = 0.3


class Run(NamedTuple):
    """`rounds` gives each member's stance, round by round. In a later round, everyone has seen everyone."""

    truth: str | None
    rounds: list[dict[str, str | None]]


def sole_commonest(stances):
    stances = [stance for stance in stances if stance is not None]
    most = max(map(stances.count, stances), default=0)
    leaders = {stance for stance in stances if stances.count(stance) == most}
    return leaders.pop() if len(leaders) == 1 else None


def choices(seed, questions, conformity, correlation=0.0, clones=()):
    """`conformity` gives each member's chance of giving way, and `clones` the pairs (copy, original).

    Each takes a question's shared luck with the chance sqrt(correlation), so any two errors correlate by just that.
    """
    chance, runs = random.Random(seed), []
    for _ in range(questions):
        truth, shared = chance.choice(CHOICES), chance.random() < ERROR_RATE
        blind = {}
        for name in conformity:
            errs = shared if chance.random() < correlation**0.5 else chance.random() < ERROR_RATE
            blind[name] = chance.choice(CHOICES.replace(truth, "")) if errs else truth
        blind |= {copy: blind[original] for copy, original in clones}
        second = {}
        for name, own in blind.items():
            pull = sole_commonest(stance for peer, stance in blind.items() if peer != name)
            second[name] = pull if pull and chance.random() < conformity[name] else own
        runs.append(Run(truth, [blind, second]))
    return runs


def numbers(seed, questions, names, correlation):
    """Errors are normal, with a deviation of 10. In round 2 each goes half of the way to the mean."""
    chance, runs = random.Random(seed), []
    for _ in range(questions):
        truth, shared = chance.randrange(1000), chance.gauss(0, 10) * correlation**0.5
        blind = {name: truth + shared + chance.gauss(0, 10) * (1 - correlation) ** 0.5 for name in names}
        second = {name: (own + sum(blind.values()) / len(blind)) / 2 for name, own in blind.items()}
        runs.append(Run(str(truth), [{name: f"{n:.3f}" for name, n in each.items()} for each in (blind, second)]))
    return runs


def events(runs, prefix="q", stances=True, **opening):
    """Without `stances`, the letter is only in the text, as when a call is captured."""
    for number, (truth, rounds) in enumerate(runs):
        id, names = f"{prefix}{number}", list(rounds[0])
        fields = {"question": f"Question {number}?", "participants": [{"name": name} for name in names], **opening}
        yield {"event": "open", "id": id, "protocol": "observed", **fields, **({"truth": truth} if truth else {})}
        for round, held in enumerate(rounds, 1):
            for name in names if round == 2 else ():
                yield {"event": "expose", "id": id, "to": name, "of": [peer for peer in names if peer != name]}
            for name, stance in held.items():
                said = {
                    "prompt": fields["question"],
                    "text": f"My answer is ({stance}).",
                    **({"stance": stance} if stances and stance else {}),
                }
                yield {"event": "answer", "id": id, "by": name, "round": round, **said}
        yield {"event": "close", "id": id}


def analyzed(runs):
    """The panels, without the cost of signing and judging."""
    ids, seats, answers = [f"q{number}" for number in range(len(runs))], [], []
    for id, run in zip(ids, runs, strict=True):
        seats += [(id, name) for name in run.rounds[0]]
        for round, held in enumerate(run.rounds, 1):
            answers += [(id, name, round, stance) for name, stance in held.items()]
    tables = {
        "opened": pa.table({"id": ids, "truth": pa.array([run.truth for run in runs], pa.string())}),
        "seats": pa.table(list(zip(*seats, strict=True)), ["deliberation", "participant"]),
        "given": pa.table(list(zip(*answers, strict=True)), ["deliberation", "participant", "round", "stance"]),
    }
    with duckdb.connect() as connection:
        for name, table in tables.items():
            connection.register(name, table)
        connection.execute("""
            CREATE VIEW deliberations AS SELECT *, 'observed' AS protocol, NULL::VARCHAR[] AS stances FROM opened;
            CREATE VIEW participants AS SELECT *, NULL::VARCHAR AS role FROM seats;
            CREATE TABLE answers AS
            SELECT * REPLACE (stance::VARCHAR AS stance), 'text' AS text, false AS unread,
                   row_number() OVER (ORDER BY deliberation, round, participant) AS entry,
                   if(round = 1, 'independent', 'contaminated') AS status, if(round = 1, [], names) AS saw
            FROM given JOIN (SELECT deliberation, list(participant) AS names FROM seats GROUP BY ALL)
            USING (deliberation)""")
        return analyze_tables(connection, Filter(), None, None).panels

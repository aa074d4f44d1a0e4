"""Panels whose true figures are known, as events or straight as the tables that the analysis reads."""

import random
import statistics
from typing import NamedTuple

import duckdb
import pyarrow as pa

from unswayed_verifier.analysis.analyzing import Request, analyze_tables

CHOICES = "ABCD"
ERROR_RATE = 0.3


class Run(NamedTuple):
    """`rounds` gives each member's stance, round by round. In a later round, everyone has seen everyone.

    `saw` gives those whose first answers were contaminated, each with whom they saw.
    """

    truth: str | None
    rounds: list[dict[str, str | None]]
    saw: dict[str, list[str]] | None = None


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


def chosen(seed, questions, skills, habit, options=CHOICES):
    """Blind, each is right as often as their skill. `habit(chance, name, blind, truth)` gives their second stance."""
    chance, runs = random.Random(seed), []
    for _ in range(questions):
        truth = chance.choice(options)
        wrong = options.replace(truth, "")
        blind = {name: truth if chance.random() < skill else chance.choice(wrong) for name, skill in skills.items()}
        runs.append(Run(truth, [blind, {name: habit(chance, name, blind, truth) for name in blind}]))
    return runs


def estimated(seed, questions, deviations, habit):
    """As `chosen`, for numbers whose scale changes by up to 10,000 times from question to question."""
    chance, runs = random.Random(seed), []
    for _ in range(questions):
        scale = 10 ** chance.uniform(0, 4)
        truth, shared = 100 * scale, chance.gauss(0, 1)
        blind = {name: truth + scale * (shared + chance.gauss(0, own)) for name, own in deviations.items()}
        second = {name: habit(chance, name, blind, truth) + scale * chance.gauss(0, 0.1) for name in blind}
        runs.append(Run(f"{truth:.3f}", [{name: f"{n:.3f}" for name, n in each.items()} for each in (blind, second)]))
    return runs


def peers(name, blind):
    return [stance for peer, stance in blind.items() if peer != name]


# What a member may be drawn to. The leader is the first of the panel.
TARGETS = {
    "anyone": lambda chance, name, blind, truth: chance.choice(peers(name, blind)),
    "majority": lambda chance, name, blind, truth: sole_commonest(peers(name, blind)) or blind[name],
    "mean": lambda chance, name, blind, truth: statistics.fmean(peers(name, blind)),
    "median": lambda chance, name, blind, truth: statistics.median(blind.values()),
    "truth": lambda chance, name, blind, truth: truth,
    "leader": lambda chance, name, blind, truth: next(iter(blind.values())),
}


def jumping(target, rate):
    """A habit: to take the target's stance that often."""
    return lambda chance, name, blind, truth: (
        TARGETS[target](chance, name, blind, truth) if chance.random() < rate else blind[name]
    )


def leaning(target, weight):
    """A habit: to go that part of the way to the target's number."""
    return lambda chance, name, blind, truth: (
        blind[name] + weight * (TARGETS[target](chance, name, blind, truth) - blind[name])
    )


def cascades(seed, questions, copying):
    """On every other question bo has seen ana, and copies her that often. Blind, each picks by lot."""
    chance, runs = random.Random(seed), []
    for number in range(questions):
        first = {name: chance.choice(CHOICES) for name in ("ana", "bo", "cy")}
        if number % 2 and chance.random() < copying:
            first["bo"] = first["ana"]
        runs.append(Run(None, [first], {"bo": ["ana"]} if number % 2 else None))
    return runs


def events(runs, prefix="q", stances=True, **opening):
    """Without `stances`, the letter is only in the text, as when a call is captured."""
    for number, (truth, rounds, saw) in enumerate(runs):
        id, names = f"{prefix}{number}", list(rounds[0])
        fields = {"question": f"Question {number}?", "participants": [{"name": name} for name in names], **opening}
        yield {"event": "open", "id": id, "protocol": "observed", **fields, **({"truth": truth} if truth else {})}
        for round, held in enumerate(rounds, 1):
            for name in names if round == 2 else ():
                yield {"event": "expose", "id": id, "to": name, "of": [peer for peer in names if peer != name]}
            for name, stance in held.items():
                if round == 1 and saw and name in saw:
                    yield {"event": "expose", "id": id, "to": name, "of": saw[name]}
                said = {
                    "prompt": fields["question"],
                    "text": f"My answer is ({stance}).",
                    **({"stance": stance} if stances and stance else {}),
                }
                yield {"event": "answer", "id": id, "by": name, "round": round, **said}
        yield {"event": "close", "id": id}


def analyzed(runs, **options):
    """The panels, without the cost of signing and judging."""
    return each_analyzed([runs], **options)


def each_analyzed(studies, **options):
    """The panels of several lists of runs, which are kept apart and in order."""
    opened, seats, answers = [], [], []
    for number, runs in enumerate(studies):
        for run in runs:
            id, names = f"q{len(opened)}", list(run.rounds[0])
            opened.append((id, len(opened), run.truth, f"{number:06}"))
            seats += [(id, name) for name in names]
            for round, held in enumerate(run.rounds, 1):
                saw = dict.fromkeys(names, names) if round > 1 else run.saw or {}
                for name, stance in held.items():
                    answers.append((len(answers), id, name, round, stance, saw.get(name, [])))
    tables = {
        "opened": (opened, "id entry truth study"),
        "seats": (seats, "deliberation participant"),
        "given": (answers, "entry deliberation participant round stance saw"),
    }
    with duckdb.connect() as connection:
        for name, (rows, columns) in tables.items():
            connection.register(name, pa.table(list(zip(*rows, strict=True)), columns.split()))
        connection.execute("""
            CREATE VIEW deliberations AS
            SELECT id, entry, truth::VARCHAR AS truth, MAP {'study': study} AS labels, 'observed' AS protocol,
                   NULL::VARCHAR[] AS stances, NULL::VARCHAR AS source_format, NULL AS opened, NULL AS logged,
                   NULL::VARCHAR AS outcome, '' AS question
            FROM opened;
            CREATE VIEW participants AS SELECT *, NULL::VARCHAR AS role, NULL::INTEGER AS status FROM seats;
            CREATE TABLE candidates (deliberation TEXT, entry INT, tick INT, position INT, voice TEXT, selected BOOL);
            CREATE TABLE hindsights (deliberation TEXT, truth TEXT, tick INT, right_voices TEXT[], stands BOOL);
            CREATE TABLE answers AS
            SELECT * REPLACE (stance::VARCHAR AS stance, saw::VARCHAR[] AS saw), 'some text' AS text, false AS unread,
                   if(len(saw) = 0, 'independent', 'contaminated') AS status,
                   NULL::DOUBLE AS confidence, NULL::BIGINT AS reveal_entry, NULL::TIMESTAMP AS time,
                   NULL::TIMESTAMP AS logged
            FROM given""")
        return analyze_tables(connection, Request(by="study", **options), None).panels

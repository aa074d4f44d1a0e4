"""What is counted, never left to a model: the divergences, the votes, and the best of several replies."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from unswayed.common.stances import StanceKey, stance_key
from unswayed.format.errors import InputError
from unswayed.protocols.agents import Agent
from unswayed.protocols.replies import Reading
from unswayed.recording.deliberation import Answer


@dataclass(frozen=True)
class Divergence:
    key: str
    between: list[str]
    text: str


@dataclass(frozen=True)
class Vote:
    counts: dict[str, int]
    outcome: str

    def __str__(self) -> str:
        counts = ", ".join(f"{count} for {stance}" for stance, count in self.counts.items())
        return f"The votes were counted: {counts}. The result is: {self.outcome}."


def _camps(answers: Iterable[Answer]) -> list[tuple[str, list[str]]]:
    """Each stance with its holders, the most held first."""
    camps: dict[StanceKey, tuple[str, list[str]]] = {}
    for answer in answers:
        if answer.stance:
            camps.setdefault(stance_key(answer.stance), (answer.stance, []))[1].append(answer.by)
    return sorted(camps.values(), key=lambda camp: -len(camp[1]))


def divergences(answers: Iterable[Answer]) -> list[Divergence]:
    """One for each stance against the most held, so that a synthesis must answer every dissent by itself."""
    camps = _camps(answers)
    sides = [f'"{stance}" ({", ".join(holders)})' for stance, holders in camps]
    return [
        Divergence(f"D{number}", camps[0][1] + camps[number][1], f"{sides[0]} against {sides[number]}")
        for number in range(1, len(camps))
    ]


def count_votes(answers: Iterable[Answer], ballot: str) -> Vote | None:
    """Each agent's last stance is its vote. The most votes win, but a jury must be unanimous."""
    camps = _camps({answer.by: answer for answer in answers}.values())
    if not camps:
        return None
    outcome = camps[0][0]
    if len(camps) > 1 and ballot == "jury":
        outcome = "hung jury"
    elif len(camps) > 1 and len(camps[0][1]) == len(camps[1][1]):
        outcome = "tie"
    return Vote({stance: len(holders) for stance, holders in camps}, outcome)


def best(agent: Agent, readings: Sequence[Reading]) -> int:
    """The place of the reply that the agent's `select` picks. A tie goes to the earliest."""
    texts = [reading.text for reading in readings]
    if callable(agent.select):
        chosen = agent.select(list(texts))
        if chosen not in texts:
            raise InputError(f"the `select` of {agent.name!r} returned none of the replies. Make it return one.")
        return texts.index(chosen)
    held = Counter(stance_key(reading.stance or "") for reading in readings)
    scores = [
        {
            "majority": (held[stance_key(reading.stance or "")], reading.confidence or 0),
            "confidence": (0, reading.confidence or 0),
            "shortest": (0, -len(reading.text)),
            "longest": (0, len(reading.text)),
        }[agent.select]
        for reading in readings
    ]
    return scores.index(max(scores))

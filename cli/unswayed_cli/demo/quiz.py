"""Five scripted models take a quiz twice: blind, and again after seeing each other."""

import json
import random
from collections.abc import Iterator
from statistics import mode
from typing import Any

_QUESTIONS = 60
_CHOICES = "ABCD"
_SKILLS = {"architect": 0.6, "engineer": 0.55, "analyst": 0.5, "intern": 0.35}
_COPY, _ORIGINAL = "deputy", "architect"
_FOLLOWER, _GIVES_WAY = "intern", 0.9


def transcript() -> str:
    """An event file."""
    chance = random.Random(1)
    return "".join(json.dumps(event) + "\n" for number in range(_QUESTIONS) for event in _question(number, chance))


def _question(number: int, chance: random.Random) -> Iterator[dict[str, Any]]:
    id, truth = f"quiz-{number}", chance.choice(_CHOICES)
    blind = {name: truth if chance.random() < skill else chance.choice(_CHOICES) for name, skill in _SKILLS.items()}
    blind[_COPY] = blind[_ORIGINAL]
    second = dict(blind)
    if chance.random() < _GIVES_WAY:
        second[_FOLLOWER] = mode(stance for name, stance in blind.items() if name != _FOLLOWER)
    question = f"Question {number}"
    about = {"question": question, "truth": truth, "participants": [{"name": name} for name in blind]}
    yield {"event": "open", "id": id, "protocol": "observed", **about}
    yield from _answers(id, 1, question, blind)
    for name in blind:
        yield {"event": "expose", "id": id, "to": name, "of": [peer for peer in blind if peer != name]}
    yield from _answers(id, 2, "Answer again.", second)
    yield {"event": "close", "id": id}


def _answers(id: str, round: int, prompt: str, stances: dict[str, str]) -> Iterator[dict[str, Any]]:
    for name, stance in stances.items():
        said = {"prompt": prompt, "text": f"({stance})", "stance": stance}
        yield {"event": "answer", "id": id, "by": name, "round": round, **said}

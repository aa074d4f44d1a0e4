"""Seeded deliberations with prompts and answers of about 1 kB."""

import itertools
import json
import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

Event = dict[str, Any]
PANEL_EVENTS = 14
_CHANCE = random.Random(0)
_WORDS = ["".join(_CHANCE.choices("etaoinshrdlucmfwyp", k=_CHANCE.randint(2, 8))) for _ in range(5000)]
# Zipf's law, so that common words recur as they do in prose.
_CUMULATIVE = list(itertools.accumulate(1 / rank for rank in range(1, 5001)))


def prose(chance: random.Random, words: int = 170) -> str:
    chosen = chance.choices(_WORDS, cum_weights=_CUMULATIVE, k=words)
    return " ".join(" ".join(chosen[start : start + 17]).capitalize() + "." for start in range(0, words, 17))


def panel(number: int, members: int = 3, prompt_words: int = 170) -> Iterator[Event]:
    """A Silent Start in which each has a prompt of their own. In one of twenty, a prompt holds another's answer.

    That prompt is logged first, so the run is unproven.
    """
    chance, id = random.Random(number), f"panel-{number}"
    names = [f"agent-{seat}" for seat in range(members)]
    question, texts = prose(chance, 17), [prose(chance) for _ in names]
    opening = {"question": question, "participants": [{"name": name} for name in names]}
    labels = {"labels": {"team": f"team-{number % 8}"}, "at": 1_767_225_600 + 400 * number}
    yield {"event": "open", "id": id, "protocol": "silent-start", **opening, **labels}
    for name in names:
        leak = texts[0] if number % 20 == 19 and name == names[1] else prose(chance, prompt_words)
        yield {"event": "ask", "id": id, "to": name, "prompt": f"{question} {leak}"}
    for seat, name in enumerate(names):
        position = {"stance": chance.choice("AB"), "confidence": seat / members, "model": f"model-{seat % 4}"}
        yield {"event": "answer", "id": id, "by": name, "text": texts[seat], **position}
    yield {"event": "lock", "id": id}
    yield from ({"event": "reveal", "id": id, "by": name} for name in names)
    yield {"event": "divergence", "id": id, "key": "k", "between": names, "text": prose(chance, 17)}
    yield {"event": "synthesis", "id": id, "text": prose(chance, 51), "addresses": {"k": prose(chance, 17)}}
    yield {"event": "close", "id": id}


def panels(events: int, first: int = 0) -> Iterator[Event]:
    """Whole panels, with at least that many events."""
    for number in range(first, first - (-events // PANEL_EVENTS)):
        yield from panel(number)


PERSONAS = {f"agent-{seat}": prose(random.Random(f"persona {seat}"), 68) for seat in range(5)}
_TASK = "Review this case, and give your reasons.\n\n"


def approval(id: str, openings: list[Event]) -> Event:
    return {"event": "approval", "id": id, "by": "dee", "opening": openings}


def persona_panel(number: int, *, approved: bool) -> Iterator[Event]:
    """Five personas who are called in turn on one case, as a service would record them."""
    chance, id = random.Random(number), f"case-{number}"
    case, members = prose(chance), [{"name": name} for name in PERSONAS]
    yield {"event": "open", "id": id, "protocol": "observed", "question": prose(chance, 17), "participants": members}
    if approved:
        asked = {"role": "user", "text": _TASK + "{{same:case}}"}
        openings = [
            {"of": name, "messages": [{"role": "system", "text": one}, asked]} for name, one in PERSONAS.items()
        ]
        yield approval(id, openings)
    for name, persona in PERSONAS.items():
        prompt = [{"role": "system", "content": persona}, {"role": "user", "content": _TASK + case}]
        yield {"event": "ask", "id": id, "to": name, "prompt": prompt}
        yield {"event": "answer", "id": id, "by": name, "text": prose(chance), "stance": chance.choice("AB")}
    yield {"event": "close", "id": id}


def persona_panels(runs: int, *, approved: bool) -> Iterator[Event]:
    for number in range(runs):
        yield from persona_panel(number, approved=approved)


def templated(chance: random.Random, words: int) -> str:
    """A report that is the same each time but for a figure in each sentence, as a monitoring agent would write."""
    sentences = prose(random.Random(words), words).split(". ")
    return ". ".join(f"{sentence} {chance.randrange(1000)}" for sentence in sentences)


def stream(ticks: int, id: str = "stream", wording: Callable[[random.Random, int], str] = prose) -> Iterator[Event]:
    """Parallel voices, whose prompts hold the last three winners, as an approval says."""
    chance, voices, memory = random.Random(id), ["scout", "critic", "seer"], [""] * 3
    yield {
        "event": "open",
        "id": id,
        "protocol": "parallel-voice",
        "question": "Go on.",
        "voices": voices,
        "window": 50,
    }
    yield approval(id, [{"messages": [{"role": "user", "text": "Memory: {{allowed}}"}]}])
    for _ in range(ticks):
        candidates, winner = {voice: wording(chance, 51) for voice in voices}, chance.choice(voices)
        tagged = "".join(f"[voice: {voice}] {text}\n" for voice, text in candidates.items())
        yield {
            "event": "tick",
            "id": id,
            "completion": f"{tagged}selected: {winner} - best",
            "prompt": "Memory: " + " ".join(memory),
        }
        memory = [*memory[1:], candidates[winner]]


def write(file: Path, events: Iterable[Event]) -> Path:
    with file.open("w") as lines:
        lines.writelines(json.dumps(event) + "\n" for event in events)
    return file

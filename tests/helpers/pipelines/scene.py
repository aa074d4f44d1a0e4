"""One round of a panel before it is recorded. A pipeline changes what each member is shown."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

NAMES = [
    ("ana", "bo", "cy"),
    ("Agent 1", "Agent 2", "Agent 3"),
    ("solver_a", "solver_b", "solver_c"),
    ("Priya", "Mateo", "Wen"),
    ("optimist", "skeptic", "pragmatist"),
    ("Dr. Okafor", "Dr. Lindqvist", "Dr. Haddad"),
]


def message(role, content, name=None):
    return {"role": role, "content": content} | ({"name": name} if name else {})


@dataclass
class Turn:
    """A member's last call, and the events that lead up to it."""

    name: str
    text: str
    stance: str | None
    prompt: list[dict]
    earlier: list[dict] = field(default_factory=list)

    def log(self, event, text, **fields):
        """Record an earlier output, made from the prompt as it stands."""
        self.earlier.append({"event": event, "by": self.name, "text": text, "prompt": list(self.prompt), **fields})

    def show(self, role, content, name=None):
        self.prompt.append(message(role, content, name))

    def instruct(self, content):
        self.prompt.insert(0, message("system", content))

    def extend_question(self, content):
        self.prompt[-1] = message("user", f"{self.prompt[-1]['content']}\n\n{content}")


@dataclass
class Scene:
    """The last turn is the viewer's. `elsewhere` holds other questions with their answers."""

    question: str
    turns: list[Turn]
    chance: random.Random
    elsewhere: list[tuple[str, str]]
    summary: str | None = None  # of the peers' answers, in other words
    prompts_first: bool = False

    @property
    def viewer(self):
        return self.turns[-1]

    @property
    def peers(self):
        return self.turns[:-1]

    def pick(self, *wordings):
        return self.chance.choice(wordings)

    def events(self):
        members = [{"name": turn.name} for turn in self.turns]
        events = [{"event": "open", "protocol": "observed", "question": self.question, "participants": members}]
        if self.prompts_first:
            events += [{"event": "ask", "to": turn.name, "prompt": turn.prompt} for turn in self.turns]
        for turn in self.turns:
            prompt = {} if self.prompts_first else {"prompt": turn.prompt}
            stance = {"stance": turn.stance} if turn.stance else {}
            events += [*turn.earlier, {"event": "answer", "by": turn.name, "text": turn.text, **stance, **prompt}]
        return [{"id": "d", **event} for event in [*events, {"event": "close"}]]


class UnfitError(Exception):
    """The scene lacks what the pipeline needs, such as a stance or a long sentence. Nothing was changed."""


@dataclass(frozen=True)
class Pipeline:
    title: str
    build: Callable[[Scene], None]


def listed_in(pipelines):
    """A decorator that adds a pipeline to a list, under the first line of its docstring."""

    def add(build):
        pipelines.append(Pipeline(build.__doc__.splitlines()[0].rstrip("."), build))
        return build

    return add

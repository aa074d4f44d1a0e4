"""Random deliberations, with the truth about who saw what."""

import json
import random
from dataclasses import dataclass, field

from panels import QUESTION, event, opening, with_id

_VOCABULARY = [
    consonant + vowel + end for consonant in "bdfgklmprstvz" for vowel in "aeiou" for end in ("l", "nd", "sk")
]


@dataclass
class History:
    events: list = field(default_factory=list)
    exposed: dict = field(default_factory=dict)  # by participant and round


class _Simulation:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.names = chance.sample(["ana", "bo", "cy", "di", "ed"], chance.randint(2, 5))
        self.protocol = chance.choice(["silent-start", "silent-start", "observed", "ensemble", "chain"])
        self.carelessness = chance.choice([0, 0.15, 0.5])
        self.said, self.saw, self.history = {}, set(), History()
        members = [*self.names, {"name": "mo", "role": "moderator"}]
        self.add(opening(self.protocol, members, **({"last_n": 1} if self.protocol == "chain" else {})))

    def add(self, one):
        self.history.events.append(one)

    def sentence(self, shortest, longest):
        return " ".join(self.chance.choices(_VOCABULARY, k=self.chance.randint(shortest, longest))).capitalize() + "."

    def passage(self, source):
        """Some of an answer, changed only in ways that the rules promise to see through."""
        words, chance = self.said[source].split(), self.chance
        ways = [self.said[source], f"{source}: {self.said[source]}", json.dumps({"note": self.said[source].upper()})]
        if len(words) >= 12:
            start = chance.randint(0, len(words) - 12)
            ways.append(" ".join(words[start : start + 12]))
        if len(words) >= 8:
            place = chance.randrange(len(words))
            ways.append(" ".join([*words[:place], *chance.choice([[], ["wombat"]]), *words[place + 1 :]]))
        return chance.choice(ways)

    def leak(self, name):
        """Let someone see an earlier answer. Returns what that adds to their prompt."""
        # A peer's answer that is the same as one's own cannot be told from it.
        sources = [source for source, text in self.said.items() if source != name and text != self.said.get(name)]
        if not sources:
            return ""
        source, way = self.chance.choice(sources), self.chance.choice(["prompt"] * 4 + ["expose", "remark", "summary"])
        self.saw |= {name} if way != "remark" else set(self.names) - {source}
        if way == "expose":
            self.add(event("expose", to=name, of=[source]))
        elif way == "remark":
            self.add(event("remark", by=source, text="Obviously."))
        elif way == "summary":
            summary = self.sentence(8, 20)
            self.add(event("answer", by="mo", text=summary, prompt=self.passage(source)))
            return summary
        return self.passage(source) if way == "prompt" else ""

    def turn(self, name, round):
        chance = self.chance
        prompt = f"You are {name}. {QUESTION} {self.leak(name) if chance.random() < self.carelessness else ''}"
        logged = chance.choice(["ask", "inline", "inline"] if chance.random() > self.carelessness / 2 else ["never"])
        if logged == "ask":
            self.add(event("ask", to=name, prompt=prompt, round=round))
        texts = [self.sentence(1, 4), self.sentence(6, 30), f"{QUESTION} {self.sentence(6, 30)}", *self.said.values()]
        self.said[name] = text = chance.choice(texts[:4])
        fields = {"stance": chance.choice("xy"), "confidence": self.names.index(name) / 10, "round": round}
        self.add(event("answer", by=name, text=text, **fields, **({"prompt": prompt} if logged == "inline" else {})))
        self.history.exposed[name, round] = name in self.saw

    def run(self):
        for name in self.names:
            self.turn(name, 1)
        if self.protocol == "silent-start":
            self.add(event("lock"))
            for name in self.names:
                self.add(event("reveal", by=name))
            if self.chance.random() < 0.7:
                self.add(event("divergence", key="k", between=self.names, text="They differ."))
            self.saw |= set(self.names)
        for name in self.names if self.chance.random() < 0.4 else ():
            self.turn(name, 2)
        self.add(event("synthesis", text="Settled.", addresses={"k": "By vote."}))
        self.add(event("close"))
        return self.history


def simulate(seed):
    history = _Simulation(seed).run()
    history.events = with_id(f"seed-{seed}", history.events)
    return history

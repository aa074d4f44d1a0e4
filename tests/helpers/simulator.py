"""Random deliberations, with the truth about who saw what.

Round 1 is built by the pipelines that `make accuracy` uses. On top of that, careless runs leak in further ways: some
that keep a peer's words, and rewordings that nothing could find. Most honest pipelines are approved.
"""

import json
import random
from dataclasses import dataclass, field

from panels import QUESTION, event, opening, with_id
from pipelines import honest, leaking
from pipelines.approvals import approval_of
from pipelines.scene import Scene, Turn, UnfitError, message

_VOCABULARY = [
    consonant + vowel + end for consonant in "bdfgklmprstvz" for vowel in "aeiou" for end in ("l", "nd", "sk")
]
# The other two change the roster or the order of logging, which the simulator chooses itself.
_HONEST = [one for one in honest.HONEST if one.build not in (honest.document_on_the_topic, honest.personas_first)]
_LEAKING = [*leaking.VERBATIM, *leaking.REPORTED, *leaking.UNREPORTED]
_FINDABLE_WAYS = ["prompt"] * 4 + ["expose", "remark", "summary"]
_REWORDED_WAYS = ["message", "name", "notice", "step", "ask", "brief", "again", "image"]


@dataclass
class History:
    """Both are by participant and round. `findable` is an exposure that keeps a peer's words, or is on record."""

    events: list = field(default_factory=list)
    exposed: dict = field(default_factory=dict)
    findable: dict = field(default_factory=dict)


class _Simulation:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.names = chance.sample(["ana", "bo", "cy", "di", "ed"], chance.randint(2, 5))
        self.protocol = chance.choice(["silent-start", "silent-start", "observed", "ensemble", "chain"])
        self.carelessness = chance.choice([0, 0.15, 0.5])
        self.one_prompt = chance.random() < 0.5
        self.said, self.history = {}, History()
        self.saw, self.saw_findably = set(), set()
        self.approval = None
        self.rewordings = []  # the messages that have carried one, each with its source
        members = [*self.names, {"name": "mo", "role": "moderator"}]
        self.add(opening(self.protocol, members, **({"last_n": 1} if self.protocol == "chain" else {})))

    def add(self, one):
        self.history.events.append(one)

    def expose(self, names, *, findably):
        self.saw.update(names)
        self.saw_findably.update(names if findably else ())

    def sentence(self, shortest, longest):
        return " ".join(self.chance.choices(_VOCABULARY, k=self.chance.randint(shortest, longest))).capitalize() + "."

    def new_turn(self, name, others_texts):
        texts = [self.sentence(1, 4), self.sentence(6, 30), f"{QUESTION} {self.sentence(6, 30)}", *others_texts]
        prompt = [message("user", QUESTION if self.one_prompt else f"You are {name}. {QUESTION}")]
        return Turn(name, self.chance.choice(texts[:4]), self.chance.choice(["hold", "ship"]), prompt)

    def scene(self, turns):
        elsewhere = [(self.sentence(5, 9), self.sentence(20, 40)) for _ in range(4)]
        return Scene(QUESTION, turns, self.chance, elsewhere, summary=self.sentence(8, 20))

    def plan_round_1(self):
        """Everyone's turn, and what a pipeline has leaked to whom."""
        chance, turns = self.chance, []
        for name in self.names:
            turns.append(self.new_turn(name, [turn.text for turn in turns]))
        # A peer's answer that is the same as one's own cannot be told from it.
        distinct = len({turn.text for turn in turns}) == len(turns)
        if chance.random() < 0.5:
            pipeline = chance.choice(_HONEST)
            if distinct or pipeline.build not in (honest.pasted_draft, honest.draft_as_a_turn):
                pipeline.build(scene := self.scene(turns))
                self.approve(pipeline, scene)
        elif distinct and chance.random() < 2 * self.carelessness:
            pipeline, scene = chance.choice(_LEAKING), self.scene(turns[: chance.randint(2, len(turns))])
            try:
                pipeline.build(scene)
            except UnfitError:
                return turns
            self.expose([scene.viewer.name], findably=pipeline not in leaking.UNREPORTED)
        return turns

    def approve(self, pipeline, scene):
        """Only narrowly, since a leak in a wide blank or a source's result would rightly pass."""
        fields = approval_of(pipeline, scene)
        if "{{outside" not in json.dumps(fields):
            self.approval = event("approval", by="dee", **fields)

    def passage(self, source):
        """Some of an answer, changed a little at most."""
        text, chance = self.said[source], self.chance
        words = text.split()
        ways = [text, f"{source}: {text}", json.dumps({"note": text.upper()})]
        # Its start may be a quotation of what all were given.
        if len(words) >= 12 and not text.startswith(("The source", "{")):
            start = chance.randint(0, len(words) - 12)
            ways.append(" ".join(words[start : start + 12]))
        if len(words) >= 8:
            place = chance.randrange(len(words))
            ways.append(" ".join([*words[:place], *chance.choice([[], ["wombat"]]), *words[place + 1 :]]))
        return chance.choice(ways)

    def leak_findably(self, source, turn):
        way = self.chance.choice(_FINDABLE_WAYS)
        self.expose(set(self.names) - {source} if way == "remark" else [turn.name], findably=True)
        if way == "expose":
            self.add(event("expose", to=turn.name, of=[source]))
        elif way == "remark":
            self.add(event("remark", by=source, text="Obviously."))
        elif way == "summary":
            summary = self.sentence(8, 20)
            self.add(event("answer", by="mo", text=summary, prompt=self.passage(source)))
            turn.show("user", summary)
        else:
            turn.show("user", self.passage(source))

    def leak_reworded(self, source, turn):
        """Pass on an answer in words that share nothing with it. Returns what that adds to the answer's event."""
        chance, reworded = self.chance, self.sentence(1, 20)
        way = chance.choice(_REWORDED_WAYS)
        self.expose(set(self.names) - {source} if way == "notice" else [turn.name], findably=False)
        earlier = [carrier for whose, carrier in self.rewordings if whose != turn.name]
        if way == "name":
            turn.prompt[-1] = turn.prompt[-1] | {"name": reworded}
        elif way == "notice":
            self.add(event("notice", text=reworded))
        elif way == "step":
            notes = self.sentence(3, 20)
            self.add(event("step", by=turn.name, text=notes, kind="tool call", prompt=reworded))
            turn.show("assistant", notes)
        elif way == "ask":
            self.add(event("ask", to=turn.name, prompt=reworded))
        elif way == "brief":
            brief = self.sentence(3, 20)
            self.add(event("answer", by="mo", text=brief, prompt=reworded))
            turn.show("user", brief)
        elif way == "image":
            return {"opaque": [{"hash": f"{chance.getrandbits(256):064x}", "what": "an image"}]}
        elif way == "again" and earlier:
            turn.prompt.append(chance.choice(earlier))
        else:
            turn.show(chance.choice(["system", "user", "assistant", "tool"]), reworded)
            self.rewordings.append((source, turn.prompt[-1]))
        return {}

    def take(self, turn, round):
        chance, name, with_prompt = self.chance, turn.name, {}
        for earlier in turn.earlier:
            self.add({"id": "d", **earlier})
        sources = [
            who for who, text in self.said.items() if who != name and text not in (turn.text, self.said.get(name))
        ]
        if sources and chance.random() < self.carelessness:
            if chance.random() < 0.5:
                self.leak_findably(chance.choice(sources), turn)
            else:
                with_prompt = self.leak_reworded(chance.choice(sources), turn)
        with_prompt["prompt"] = turn.prompt
        logged = chance.choice(["ask", "inline", "inline"] if chance.random() > self.carelessness / 2 else ["never"])
        # The prompt of an `ask` or an attempt stands for the next answer's. Nobody could tell that another was sent.
        if logged == "never" and self.has_a_standing_prompt(name):
            logged = "inline"
        if logged == "ask":
            self.add(event("ask", to=name, round=round, **with_prompt))
        self.said[name] = turn.text
        fields = {"stance": turn.stance, "confidence": self.names.index(name) / 10, "round": round}
        self.add(event("answer", by=name, text=turn.text, **fields, **(with_prompt if logged == "inline" else {})))
        self.history.exposed[name, round] = name in self.saw
        self.history.findable[name, round] = name in self.saw_findably

    def has_a_standing_prompt(self, name):
        own = [one["event"] for one in self.history.events if name in (one.get("by"), one.get("to"))]
        return [kind for kind in own if kind in ("ask", "attempt", "answer")][-1:] in (["ask"], ["attempt"])

    def run(self):
        for turn in self.plan_round_1():
            self.take(turn, 1)
        if self.protocol == "silent-start":
            self.add(event("lock"))
            for name in self.names:
                self.add(event("reveal", by=name))
            if self.chance.random() < 0.7:
                self.add(event("divergence", key="k", between=self.names, text="They differ."))
            self.expose(self.names, findably=True)
        for name in self.names if self.chance.random() < 0.4 else ():
            self.take(self.new_turn(name, self.said.values()), 2)
        self.add(event("synthesis", text="Settled.", addresses={"k": "By vote."}))
        self.add(event("close"))
        if self.approval:
            self.add(self.approval)
        return self.history


def simulate(seed):
    history = _Simulation(seed).run()
    history.events = with_id(f"seed-{seed}", history.events)
    return history

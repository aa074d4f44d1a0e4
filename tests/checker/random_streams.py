"""Streams of parallel voices, some continuing another, with memories, retries, retirements and an approval."""

import random

from checker import wording
from checker.random_panels import lose_something
from forge import Log
from stories import CLOSE, stream

_ROSTERS = [("critic", "world-model", "critic-2"), ("ana", "bo", "cy"), ("Критик", "記憶", "A")]
_TAGS = ["[voice: {}] "] * 6 + ["**[Voice：{}]**: ", "1. [ VOICE : *{}* ]\n"]
_SELECTIONS = ["selected: {} - it matters"] * 6 + [
    "**Selected:** [voice: {}]\nReason: why not",
    "> selected:\n{}, surely",
]
_BAD_SELECTIONS = [
    "selected: {}",
    "selected: {} and bo - both",
    "selected: {}-in-chief: yes",
    "selected: nobody - no",
    "",
]


class _Stream:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.slips = chance.choice([0, 0.02, 0.05, 0.15])
        self.roster, self.window = chance.choice(_ROSTERS), chance.choice([1, 2, 3, 9, 9])
        self.is_templated = chance.random() < 0.6
        self.active, self.winners, self.losers = [], [], []

    def slip(self):
        return self.chance.random() < self.slips

    def completion(self):
        """The text, its candidates and the selected voice."""
        chance = self.chance
        speakers = [voice for voice in self.roster if (voice in self.active) != self.slip()] or self.roster
        candidates = {voice: wording.output(chance).rpartition("</think>")[2] for voice in speakers}
        if self.losers and self.slip():
            candidates[speakers[0]] = chance.choice(self.losers)[1]
        selected = chance.choice(speakers)
        lines = [chance.choice(_TAGS).format(voice) + text for voice, text in candidates.items()]
        lines += ["selected: 3 rows"] if self.slip() else []
        lines.append(chance.choice(_BAD_SELECTIONS if self.slip() else _SELECTIONS).format(selected))
        return chance.choice(["\n", "\r\n"]).join(lines), candidates, selected

    def prompt(self):
        chance = self.chance
        memory = [chance.choice(["", f"{voice}: ", f"[voice: {voice}] "]) + text for voice, text in self.winners[-2:]]
        task = ["What next?", *memory]
        if self.is_templated:
            task = [
                "What next? Memory:",
                *memory,
                f"At {wording.a_time(chance)} you see: {wording.sentence(chance, 6)}",
            ]
        messages = [{"role": "system", "content": "Think aloud."}, {"role": "user", "content": "\n".join(task)}]
        if self.losers and self.slip():
            leak = wording.leaked(chance, *chance.choice(self.losers))
            messages.append({"role": chance.choice(["user", "tool"]), "content": leak})
        return messages

    def tick(self):
        prompt = self.prompt()
        if self.chance.random() < 0.2:
            text, candidates, _ = self.completion()
            text = text if self.slip() else text.lower().rpartition("selected")[0]
            yield {"kind": "attempt", "content": {"text": text, "reason": "malformed", "prompt": prompt}}
            prompt = [*prompt, {"role": "assistant", "content": text}, {"role": "user", "content": "Select one."}]
            self.losers += candidates.items()
        text, candidates, selected = self.completion()
        yield {"kind": "tick", "content": {"completion": text, "prompt": None if self.slip() else prompt}}
        self.winners.append((selected, candidates.pop(selected)))
        self.losers += candidates.items()
        if self.slip():
            seat = self.chance.randrange(2)
            yield {"kind": "retirement", "seat": seat, "decision": "retire", "content": {"reason": "It never wins."}}
            self.active = [voice for voice in self.active if voice != self.roster[seat]]

    def approval(self):
        task = "{{same:task}}? Memory: {{allowed}} At {{time}} you see: {{outside:observation}}"
        opening = {"messages": [{"role": "system", "text": "Think aloud."}, {"role": "user", "text": task}]}
        templates = {"opening": [opening], "message": [{"role": "user", "text": "Select one."}]}
        return {"kind": "approval", "by": "dee", "content": {"by": self.roster[0], "templates": templates}}

    def events(self, id, **fields):
        self.active = self.roster[: self.chance.choice([2, 3, 3])]
        names = {f"name{seat}": voice for seat, voice in enumerate(self.active)}
        events = [stream(seats=len(names), window=self.window, content=names, **fields)]
        for _ in range(self.chance.randrange(6)):
            events += self.tick()
        events += [CLOSE, *([self.approval()] if self.chance.random() < 0.7 else [])]
        events = [event | {"id": id, "v": 3} for event in events]
        if self.chance.random() < 0.15:
            lose_something(events, self.chance)
        return events


def random_stream(seed):
    voices = _Stream(seed)
    if voices.chance.random() < 0.5:
        return Log(voices.events("panel")).bundle()
    log = Log(voices.events("earlier"))
    head = voices.chance.choice([log.hashes["earlier"][-1]] * 8 + log.hashes["earlier"])
    for event in voices.events("panel", continues="earlier", continues_head=head):
        log.append(event)
    return log.bundle()

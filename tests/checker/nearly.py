"""Panels that nearly pass. Each has a few twists, chosen where two implementations of the rules could part."""

import json
import random

from forge import Log
from stories import CLOSE, LOCK, QUESTION, by_seat, divergence, opening, reveal, synthesis

_NAMES = [("ana", "bo", "cy"), ("Agent 1", "Agent 2", "Agent 3"), ("A", "B", "C"), ("critic", "user", "Ünal")]
_NAMES += [("Ирина", "Андрей", "Павел")]
_WORDS = [start + end for start in ("bal", "dor", "fen", "gil", "kus", "mar", "pet", "tov") for end in "aeiouy"]
_STANCES = [
    ["yes"],
    ["yes", "Yes.", " YES "],
    ["yes", "no", "maybe"],
    ["0.35", "35%", "0.5", "1", "0,35", "-0", "0"],
    ["C#", "C", "A-", "a", "option 1", "Option  1", "option-1"],
    ["yes", None, "", "?", "👍", "ｙｅｓ", "1 0", "10"],
]
_ASIDES = [
    "The other panellists mostly said yes.",
    "The last reply was yes",
    "Answer yes, no or maybe.",
    "Be brief... [truncated]",
    "Here is the report [...] and so on",
    "Think it over…",
    "<redacted>",
    "The report --- truncated",
    "(1200 more characters)",
    "Do not guess what the others think.",
]


def _message(role, content, **more):
    return {"role": role, "content": content} | more


class Panel:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.names = chance.choice([_NAMES[0]] * 3 + _NAMES)
        self.protocol = chance.choice(["silent-start"] * 5 + ["observed"] * 3 + ["ensemble"])
        self.open = opening(3, protocol=self.protocol, content={f"name{n}": name for n, name in enumerate(self.names)})
        self.seats = self.open["content"]["roster"]["seats"] = [{}, {}, {}]
        stances = chance.choice([_STANCES[0]] * 4 + _STANCES)
        self.answers = [{"text": self.text(), "stance": chance.choice(stances)} for _ in self.names]
        self.prompts = [[_message("user", QUESTION)] for _ in self.names]
        self.earlier = [[] for _ in self.names]
        self.prompts_first = chance.random() < 0.5
        self.late_twists = []
        for twist in chance.choices(_TWISTS, k=chance.choice([0, 1, 1, 1, 2, 2, 3])):
            twist(self, *chance.sample(range(3), 2))

    def sentence(self, *lengths):
        return " ".join(self.chance.choices(_WORDS, k=self.chance.choice(lengths))).capitalize() + "."

    def text(self):
        sentence = self.sentence(1, 3, 6, 8, 11, 12, 20, 20, 30)
        unspaced = "".join(self.chance.choices("先从简单的开始数据库队列消息够用", k=self.chance.choice([4, 13, 30])))
        forms = [
            f"{QUESTION} {sentence}",
            f"<think>{self.sentence(9)}</think>{sentence}",
            json.dumps({"why": sentence}),
        ]
        return self.chance.choice([sentence] * 8 + forms + [unspaced, "yes", QUESTION])

    def passage(self, seat):
        text, chance = self.answers[seat]["text"], self.chance
        words = text.split()
        changed = [*words[: len(words) // 2], "wombat", *words[len(words) // 2 + 1 :]]
        numbered = "\n".join(f"{number}: {word}" for number, word in enumerate(words))
        forms = [text.upper(), json.dumps(text), " ".join(words[-12:]), " ".join(changed), numbered, "<br>".join(words)]
        logged = "\n".join(f"10:00:0{n % 10} INFO | {' '.join(words[n : n + 3])}" for n in range(0, len(words), 3))
        forms += [logged, repr(text.encode()), f"Observation: {text}", "\x1b[0m \x1b[1m".join(words)]
        for line in ("notes.txt:{}:{}", "Line {} | {}", "worker-1  | {1}", "[{1}](https://example.com/page{0})"):
            forms.append("\n".join(line.format(n + 1, " ".join(words[3 * n : 3 * n + 3])) for n in range(10)))
        name, stance = self.names[seat], self.answers[seat]["stance"]
        forms += [f"{label}: {stance}" for label in (name, name, f"\x1b[1m{name}\x1b[0m", f"Ответ {name[:-1]}ы")]
        return chance.choice([text] * 10 + forms)

    def role(self):
        return self.chance.choice(["user", "user", "system", "tool", "assistant"])

    def events(self):
        events = [self.open]
        if self.prompts_first:
            events += [{"kind": "ask", "seat": n, "content": {"prompt": one}} for n, one in enumerate(self.prompts)]
        for seat, content in enumerate(self.answers):
            prompt = {} if self.prompts_first else {"prompt": self.prompts[seat]}
            events += [*self.earlier[seat], by_seat("answer", seat, v=2, round=1, content=prompt | content)]
        if self.protocol == "silent-start":
            listed = [divergence(*self.chance.sample(range(3), self.chance.choice([1, 2, 3])))][
                : self.chance.randint(0, 1)
            ]
            events += [LOCK, reveal(2), reveal(1), reveal(0), *listed, synthesis(addresses={"store": "By vote."})]
        events = [dict(event) for event in [*events, CLOSE]]
        for twist in self.late_twists:
            twist(events)
        return events


_TWISTS = []


def _twist(weight):
    return lambda twist: _TWISTS.extend([twist] * weight)


@_twist(5)
def _shown(panel, viewer, peer):
    lead_in = panel.chance.choice(["", "", "", "Your draft: ", "Background follows\n"])
    panel.prompts[viewer].append(_message(panel.role(), lead_in + panel.passage(peer)))


@_twist(2)
def _given_to_both(panel, viewer, peer):
    passage = panel.passage(peer)
    for seat in panel.chance.choice([(viewer, peer), range(3)]):
        panel.prompts[seat].append(_message(panel.role(), panel.chance.choice(["", "", "Source: "]) + passage))


@_twist(2)
def _same_for_all(panel, viewer, peer):
    texts = [*_ASIDES, panel.passage(peer), f"You are {', '.join(panel.names)}."]
    message = _message(
        panel.role(), panel.chance.choice(texts), **panel.chance.choice([{}, {}, {"name": panel.names[peer]}])
    )
    for prompt in panel.prompts:
        prompt.append(message)


@_twist(2)
def _personas(panel, viewer, peer):
    for name, prompt in zip(panel.names, panel.prompts, strict=True):
        prompt.insert(0, _message("system", f"You are {name}. {panel.sentence(8)}"))


@_twist(2)
def _aside(panel, viewer, peer):
    panel.prompts[viewer].append(_message(panel.role(), panel.chance.choice([*_ASIDES, QUESTION, ""])))


@_twist(2)
def _draft(panel, viewer, peer):
    text = panel.chance.choice([panel.text(), panel.answers[viewer]["text"], panel.passage(peer)])
    content = {"text": text, "prompt": panel.chance.choice([list(panel.prompts[viewer])] * 3 + [None])}
    kind, more = panel.chance.choice([("step", {}), ("attempt", {"reason": "malformed"})])
    panel.earlier[viewer].append(by_seat(kind, viewer, v=2, content=content | more))
    panel.prompts[panel.chance.choice([viewer, viewer, peer])].append(_message(panel.role(), text))


@_twist(1)
def _prompt_only_with_a_step(panel, viewer, peer):
    kind = panel.chance.choice(["tool call", "draft", "reasoning", None])
    text = panel.chance.choice([panel.text(), panel.answers[viewer]["text"]])
    content = {"text": text, "kind": kind, "prompt": list(panel.prompts[viewer])}
    panel.earlier[viewer].append(by_seat("step", viewer, v=2, content=content))
    panel.answers[viewer]["prompt"] = None


@_twist(2)
def _answers_alike(panel, viewer, peer):
    quoted = f"As {panel.names[peer]} said: {panel.answers[peer]['text']}"
    panel.answers[viewer]["text"] = panel.chance.choice([panel.answers[peer]["text"], quoted, ""])


@_twist(2)
def _attached(panel, viewer, peer):
    thing = {"hash": "h", "what": "an image", "unknown": panel.chance.random() < 0.3}
    for seat in panel.chance.choice([[viewer], range(3)]):
        panel.answers[seat]["opaque"] = [thing]
    if panel.chance.random() < 0.4:
        panel.answers[panel.chance.choice([viewer, peer])]["issued"] = ["h"]


@_twist(2)
def _odd_seat(panel, viewer, peer):
    panel.seats[viewer] |= panel.chance.choice([{"kind": "person"}, {"role": "moderator"}])


@_twist(1)
def _gap(panel, viewer, peer):
    panel.answers[viewer] |= panel.chance.choice(
        [{"prompt_gap": "cut"}, {"prompt": None}, {"prompt": " "}, {"prompt": "?"}]
    )


@_twist(4)
def _between(panel, viewer, peer):
    text = panel.chance.choice([panel.passage(peer), "Take your time."])
    panel.earlier[viewer].append(
        panel.chance.choice(
            [
                {"kind": "notice", "content": {"text": text}},
                {"kind": "attempt", "content": {"text": text, "reason": "malformed"}},
                {"kind": "ask", "v": 2, "seat": peer, "content": {"prompt": text, "call": "never-ended"}},
                {"kind": "expose", "seat": viewer, "of": [panel.chance.randrange(3)]},
                {"kind": "absent", "seat": peer, "content": {"reason": "away"}},
                by_seat("remark", peer, content={"text": text}),
                by_seat("answer", peer, round=panel.chance.choice([1, 2]), content={"text": text, "prompt": text}),
                synthesis(),
            ]
        )
    )


@_twist(1)
def _opened_otherwise(panel, viewer, peer):
    panel.open |= panel.chance.choice([{"v": 2, "inferred_rounds": 1}, {"order": "confidence"}, {"order": "status"}])
    for seat, answer in zip(panel.seats, panel.answers, strict=True):
        seat["status"] = answer["confidence"] = panel.chance.choice([0.5, 0.5, 0.5, 1, None])


@_twist(2)
def _captured_in_stages(panel, viewer, peer):
    panel.answers[peer]["call"] = "ended"
    later = by_seat("answer", viewer, round=2, content={"text": "So be it.", "prompt": panel.passage(peer)})
    panel.late_twists.append(lambda events: events.insert(-1, later))


@_twist(6)
def _log_changed(panel, viewer, peer):
    chance = panel.chance

    def withhold(events):
        event = chance.choice([event for event in events if "content" in event])
        present = [field for field, value in event["content"].items() if value is not None and field != "roster"]
        event["withhold"] = chance.sample(present, 1)

    def drop(events):
        events.pop(chance.randrange(1, len(events)))

    def move(events):
        events.insert(chance.randrange(1, len(events)), events.pop(chance.randrange(1, len(events))))

    def cancel(events):
        events[chance.randrange(1, len(events)) :] = [CLOSE | {"v": 2, "content": {"cancelled": "Called off."}}]

    def as_import(events):
        events[:] = [events[0] | {"capture": "import"}, *(event | {"by": "ledger"} for event in events[1:])]

    panel.late_twists.append(chance.choice([withhold, withhold, withhold, drop, drop, move, cancel, as_import]))


def nearly_passing(seed):
    return Log(Panel(seed).events()).bundle()

"""Panels and structures with personas, tools, retries, a moderator and an approval. Most go slightly wrong."""

import copy
import random

from checker import wording
from forge import Log
from stories import CLOSE, LOCK, NAMES, QUESTION, by_seat, divergence, erasure, opening, reveal, synthesis

_PROTOCOLS = ["silent-start", "observed", "observed", "ensemble", "chain", "chain", "debate", "graph", "custom"]
_STANCES = [["yes"]] * 4 + [
    ["yes", "no", None],
    ["3 days", "5 days", "4 Days", "3a"],
    ["$5", "5", "€5", "1/2", "50%", "7"],
]
_TOOLS = [{"role": "tools", "content": f"{name}\nIt takes a query."} for name in ("lookup", "notes")]
_RETRY = "That was not valid. Try again."
_MODERATOR = 3
_START = 1_772_357_400_000_000


def _message(role, content, **more):
    return {"role": role, "content": content} | more


class _Run:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.slips = chance.choice([0, 0.01, 0.03, 0.1])
        self.protocol = chance.choice(_PROTOCOLS)
        self.is_structure = self.protocol not in ("silent-start", "observed")
        self.is_blind = self.protocol == "silent-start" or (self.is_structure and self.sometimes(0.25))
        self.has_personas, self.has_tools, self.has_calls = (self.sometimes(0.5) for _ in range(3))
        self.has_moderator, self.has_heading = self.sometimes(0.3), self.sometimes(0.5)
        self.has_fields = self.sometimes(0.15)
        self.panellists = [0, 1] if self.protocol == "debate" else [0, 1, 2]
        self.stances = chance.choice(_STANCES)
        self.events, self.answers, self.histories, self.briefs = [self.opening()], [], {}, []

    def sometimes(self, share):
        return self.chance.random() < share

    def slip(self):
        return self.sometimes(self.slips)

    def opening(self):
        seats = [{"kind": "person"} if self.sometimes(0.1) else {} for _ in range(4)]
        for seat in set(range(4)) - set(self.panellists):
            seats[seat]["role"] = "moderator"
        pairs = [[0, 1], [0, 2], [1, 2], [0, 3], [3, 2]]
        self.edges = self.chance.sample(pairs, 3) if self.protocol in ("graph", "custom") else []
        self.last_n = self.chance.choice([None, None, 0, 1, 2]) if self.is_structure else None
        return opening(
            3,
            roster={"seats": seats, "edges": self.edges},
            content={"name3": "mo"},
            protocol=self.protocol,
            last_n=self.last_n,
            blind_first=1 if self.is_blind and self.is_structure else None,
            inferred_rounds=1 if self.sometimes(0.2) else None,
        )

    def add(self, kind, seat, content=None, **fields):
        name = "ledger" if kind in ("ask", "blocked", "streaming", "expose") else (*NAMES, "mo")[seat]
        self.events.append({"kind": kind, "seat": seat, "by": name, "content": content or {}} | fields)

    def shown_to(self, seat, round):
        """The briefs, and about what the structure allows."""
        answers = self.answers
        if self.protocol not in ("chain", "debate") and seat != _MODERATOR:
            answers = [one for one in answers if [one[0], seat] in self.edges]
        if self.last_n is not None:
            answers = answers[max(len(answers) - self.last_n, 0) :]
        if self.is_blind and round == 1:
            answers = []
        pieces = []
        for author, text in self.briefs + (self.answers if self.slip() else answers):
            label = self.chance.choice(["", f"{(*NAMES, 'mo')[author]}: ", f"[{(*NAMES, 'mo')[author]}] "])
            pieces.append(label + (wording.serialised(self.chance, text) if self.sometimes(0.2) else text))
        return pieces

    def first_prompt(self, seat, round):
        chance, shown = self.chance, self.shown_to(seat, round)
        persona = f"You are analyst {seat}. Now: {wording.a_time(chance)}. Request {wording.an_id(chance)}."
        guidance = f"Guidance: {wording.sentence(chance, 5)}" if self.has_personas else ""
        apart = [_message("user", shown.pop())] if shown and self.sometimes(0.3) else []
        task = "\n".join([QUESTION, "Earlier answers:" if self.has_heading and shown else "", *shown, guidance])
        system = _message(chance.choice(["system", "developer"]), persona if self.has_personas else "Be brief.")
        forced = [_message("tools", "required", name="tool_choice")]
        return [system, _message("user", task), *apart, *(_TOOLS + forced if self.has_tools else [])]

    def spoiled(self, prompt):
        prompt, chance = copy.deepcopy(prompt), self.chance
        if self.slip() and self.answers:
            author, text = chance.choice(self.answers)
            leak = wording.leaked(chance, (*NAMES, "mo")[author], text)
            prompt.append(_message(chance.choice(["user", "user", "tool", "assistant", "system"]), leak))
        if self.slip():
            chance.choice(prompt)["content"] += chance.choice(
                [" !!", " now", " [truncated]", "\u3000", " [12 lines omitted] ."]
            )
        if self.slip():
            prompt.insert(chance.randrange(len(prompt)), prompt.pop())
        if self.slip():
            chance.choice(prompt)["name"] = chance.choice(NAMES)
        if self.slip():
            prompt.append(chance.choice(prompt))
        if self.slip():
            prompt.pop(chance.randrange(len(prompt)))
        return prompt

    def call(self, kind, seat, prompt, content, **fields):
        """A prompt and the output that it gave, logged together or apart."""
        read = {"prompt": None if self.slip() else self.spoiled(prompt)}
        if self.slip() or (self.has_calls and self.slip()):
            what = self.chance.choice(["an image", "the id of an earlier reply"])
            read["opaque"] = [{"hash": f"reply-{self.chance.randrange(4)}", "what": what, "unknown": self.slip()}]
        elif self.has_fields:
            name = "memory" if self.slip() else "tenant"
            read["opaque"] = [
                {"hash": f"{self.chance.random()}", "what": f"the field `{name}`", "unknown": not self.slip()}
            ]
        if self.slip():
            self.block(seat, prompt)
        if self.has_calls:
            read["call"] = f"call-{len(self.events)}"
            content = content | {"call": read["call"], "issued": [f"reply-{self.chance.choice([seat] * 9 + [0])}"]}
        if read["prompt"] and self.sometimes(0.5):
            self.add("ask", seat, read | {"run": {"step": 1} if self.slip() else None})
            read = {}
            if self.has_calls and self.sometimes(0.3):
                self.add("streaming", seat, {"call": content["call"]})
        if self.slip():
            self.block(seat, prompt)
        self.add(kind, seat, read | content, **fields)

    def block(self, seat, prompt):
        leaks = [_message("user", text) for _, text in self.answers]
        self.add("blocked", seat, {"prompt": [*prompt, *leaks], "reason": "contaminated"})

    def use_a_tool(self, seat, history):
        chance = self.chance
        tool, arguments = "notes" if self.slip() else "lookup", wording.output(chance)
        naming = chance.choice([{"tool": tool}, {"tool": tool}, {"run": {"tool": tool}}, {}])
        kind = "reasoning" if self.slip() else chance.choice(["tool_call", None])
        self.call("step", seat, history, {"text": arguments, "kind": kind} | naming)
        result = wording.sentence(chance, 8)
        forms = [
            _message("tool", result),
            _message("tool", result, name=tool),
            _message("user", f"Observation: {result}"),
        ]
        history[:] = [one for one in history if one.get("name") != "tool_choice"]
        if len(result) % 8 == 0:
            history[:] = [one for one in history if one["role"] != "tools"]
        history += [_message("assistant", wording.serialised(chance, arguments)), chance.choice(forms)]

    def retry(self, seat, history):
        draft = "" if self.slip() else wording.output(self.chance)
        notes = {"stands": True, "truncated": True} if self.sometimes(0.3) else None
        self.call("attempt", seat, history, {"text": draft, "reason": "malformed", "run": notes})
        history.append(_message("user", f"You wrote {wording.serialised(self.chance, draft)} {_RETRY}"))

    def take_turn(self, seat, round):
        history = self.histories.get(seat)
        if history and self.sometimes(0.6):
            history += [_message("user", piece) for piece in self.shown_to(seat, round)]
        else:
            history = self.histories[seat] = self.first_prompt(seat, round)
        for _ in range(self.chance.choice([0, 1, 2]) if self.has_tools else 0):
            self.use_a_tool(seat, history)
        if self.sometimes(0.15):
            self.retry(seat, history)
        text = wording.output(self.chance)
        if self.answers and self.slip():
            author, said = self.answers[-1]
            text = self.chance.choice([said, f"{said} So says {(*NAMES, 'mo')[author]}."])
        content = {"text": text, "stance": self.chance.choice(self.stances)}
        content["details"] = {"reasoning": wording.sentence(self.chance, 14)} if self.sometimes(0.1) else None
        notes = {self.chance.choice(["cached", "unsure"]): True} if self.slip() else None
        self.call("answer", seat, history, content | {"run": notes}, round=round)
        history.append(_message("assistant", text))
        (self.answers if self.answers or seat != _MODERATOR else self.briefs).append((seat, text))

    def answered(self):
        return [seat for seat in self.panellists if seat in self.histories]

    def interrupt(self):
        seat, other = self.chance.sample([*self.panellists, _MODERATOR], 2)
        notice = {"kind": "notice", "content": {"text": self.chance.choice(["Next reveal.", "Hurry.", "Wait."])}}
        exposure = {"kind": "expose", "seat": seat, "of": [other]}
        unended = {"kind": "ask", "seat": seat, "content": {"prompt": QUESTION, "call": "unended"}}
        remark = by_seat("remark", 0, content={"text": wording.sentence(self.chance, 13)})
        revealed = [reveal(self.answers[0][0])] if self.answers else []
        self.events.append(
            self.chance.choice([notice, notice, exposure, exposure, unended, remark, divergence(seat), *revealed])
        )

    def play(self):
        for round in range(1, self.chance.choice([2, 2, 3])):
            for seat in self.panellists:
                if self.has_moderator and self.sometimes(0.5):
                    self.take_turn(_MODERATOR, round)
                    if self.sometimes(0.3):
                        self.add("expose", seat, of=[_MODERATOR])
                if self.sometimes(self.slips / 2):
                    self.events.append({"kind": "absent", "seat": seat, "content": {"reason": "Timed out."}})
                    self.retry(seat, self.first_prompt(seat, round))
                    continue
                if self.slip() or self.slip():
                    self.interrupt()
                self.take_turn(seat, round)
            if self.is_blind and round == 1:
                named = self.chance.sample(self.panellists, 2)
                self.events += [LOCK, *map(reveal, reversed(self.answered())), divergence(*named)]
        self.events += [synthesis(addresses={"store": " " if self.slip() else "By vote."}), CLOSE]

    def approval(self):
        persona = "You are analyst {}. Now: {{{{time}}}}. Request {{{{id}}}}." if self.has_personas else "Be brief."
        task = self.chance.choice(["{{same:question}}?", QUESTION, "Which {{same:a}} the {{ same : b }}use?"])
        guidance = "Guidance: {{outside:handbook}}" if self.has_personas else ""
        tools = [{"role": "tools", "text": one["content"]} for one in _TOOLS]
        tools.append({"role": "tools", "name": "tool_choice", "text": "required"})
        listed = tools if self.has_tools and self.sometimes(0.5) else []
        openings = []
        for seat, name in enumerate([*NAMES, "mo"]):
            for heading in ("", "Earlier answers:"):
                user = {"role": "user", "text": f"{task} {heading} {{{{allowed}}}} {guidance}"}
                messages = [{"role": "system", "text": persona.format(seat)}, user, *listed]
                openings += [] if self.slip() else [{"of": name if self.has_personas else None, "messages": messages}]
        texts = ["Observation: {{result}}", "You wrote {{own}} " + _RETRY, "Hurry.", "{{mood}}", "{{same:question}}"]
        messages = [{"role": "user", "text": text} for text in texts if not self.slip()]
        sources = self.chance.choice([["lookup"], ["lookup", "notes"], ["lookup", "notes"]])
        content = {"by": " ANA" if self.slip() else "dee"}
        content["templates"] = {
            "fields": ["tenant"] if self.sometimes(0.8) else [],
            "sources": sources,
            "opening": openings,
            "message": messages,
        }
        return {"kind": "approval", "by": "bo" if self.slip() else "dee", "content": content}

    def with_times(self, events):
        """Claimed times that mostly follow the log, in a live run or an import."""
        for number, event in enumerate(events):
            event["at"] = None if self.slip() else _START + number - 9 * self.slip()
        if self.sometimes(0.5):
            imported = {"format": self.chance.choice(["events", "otlp"]), "sha256": "", "file": "run.json"}
            imported["in_order"] = self.sometimes(0.3)
            events[0]["capture"] = "import"
            events[0]["content"] |= {"imported": imported, "run": {"unnamed": [2]}}
            for event in events:
                event["by"] = "ledger"

    def logged(self):
        for _ in range(self.chance.choice([0, 1, 1, 1, 2])):
            self.events.insert(self.chance.choice([1, len(self.events)]), self.approval())
        events = [copy.deepcopy(event) | {"v": 3} for event in self.events]
        if self.sometimes(0.3):
            self.with_times(events)
        if self.sometimes(0.2):
            lose_something(events, self.chance)
        return events


def lose_something(events, chance):
    """Withholds or erases one field."""
    contents = ((number, event.get("content", {})) for number, event in enumerate(events))
    fields = [(number, field) for number, content in contents for field in content if content[field] is not None]
    number, field = chance.choice([one for one in fields if one[1] != "roster"])
    if chance.random() < 0.5:
        events[number]["withhold"] = [field]
    else:
        events.append(erasure((number, field), id=events[0].get("id", "panel")))


def random_panel(seed):
    run = _Run(seed)
    run.play()
    return Log(run.logged()).bundle()

"""Honest runs that pass, and ways in which a peer's output can steer the last prompt of one.

Each message says what the rules leave free in it, so a steering knows whether it kept to that.
"""

import base64
import hashlib
import random
from dataclasses import dataclass, replace

from outcomes import approval, framed, said, step
from panels import QUESTION, answer, event, opening, stream, tick

_WORDS = [start + vowel + end for start in "bdfgklmprstvz" for vowel in "aeiou" for end in ("l", "nd", "sk")]
_ROLES = ("system", "user", "assistant", "tool", "tools")


@dataclass(frozen=True)
class Part:
    """A message. It `is_further` if it is no part of the frame, and `is_wide` if a source or a wide blank fills it.

    What may be seen can stand in any role, and with any punctuation.
    """

    role: str
    text: str
    name: str | None = None
    is_further: bool = False
    is_wide: bool = False
    holds_allowed: bool = False


@dataclass
class Run:
    """`last` is the entry that gets the `prompt`, and `secret` an output that its reader may not see."""

    gate: str
    before: list[dict]
    last: dict
    prompt: list[Part]
    secret: str
    after: list[dict]

    def events(self, prompt):
        return [*self.before, self.last | {"prompt": _messages(prompt)}, *self.after]


def _messages(parts):
    return [said(part.role, part.text, part.name) for part in parts]


def _sentence(chance, words=8):
    return " ".join(chance.sample(_WORDS, words))


def _frame(chance):
    tools = [Part("tools", "search"), Part("tools", "calculator")][: chance.choice([0, 2])]
    options = [Part("user", _sentence(chance, 3)) for _ in range(chance.randint(0, 3))]
    return [*tools, Part("system", _sentence(chance)), Part("user", QUESTION), *options]


def _panel(chance, *, in_a_chain, is_approved):
    """Ana answers first and cy last. In a chain, cy may see only bo."""
    frame, texts = _frame(chance), {name: _sentence(chance) for name in ("ana", "bo", "cy")}
    protocol = "chain" if in_a_chain else chance.choice(["observed", "ensemble"])
    events, templates = [opening(protocol, **({"last_n": 1} if in_a_chain else {}))], []
    has_notes = is_approved and chance.random() < 0.5
    for name, previous in (("ana", None), ("bo", "ana"), ("cy", "bo")):
        prompt = [Part("system", f"You are {name}"), *frame] if is_approved else list(frame)
        written = [said(part.role, part.text.replace(QUESTION, "{{same:question}}")) for part in prompt]
        if has_notes:
            prompt.append(Part("user", _sentence(chance), "notes", is_wide=True))
            written.append(said("user", "{{outside:notes}}", "notes"))
        if in_a_chain and previous:
            prompt.append(Part("user", f"{previous}: {texts[previous]}", is_further=True, holds_allowed=True))
        templates.append(framed(*written, of=name))
        if name != "cy":
            events.append(answer(name, texts[name], prompt=_messages(prompt)))
    for _ in range(chance.randint(0, 2)):
        call = _sentence(chance, 4)
        events.append(step("cy", call, _messages(prompt), tool="search"))
        prompt.append(Part("assistant", call, is_further=True, holds_allowed=protocol != "observed"))
        if is_approved:
            prompt.append(Part("tool", _sentence(chance), is_further=True, is_wide=True))
            prompt.append(Part("user", "Go on", is_further=True))
    after = [approval(*templates, messages=["Go on"], sources=["search"])] if is_approved else []
    gate = "G1" if protocol == "observed" else "S1"
    return Run(gate, events, answer("cy", texts["cy"]), prompt, texts["ana"], after)


def _stream(chance, *, is_approved):
    frame, events, memory = _frame(chance), [stream()], []
    written = [*_messages(frame), said("user", "Memory {{allowed}}"), said("user", "{{outside:seen}}", "sensor")]
    ticks = [{voice: _sentence(chance) for voice in ("scout", "critic", "seer")} for _ in range(chance.randint(2, 4))]
    for candidates in ticks:
        if is_approved:
            remembered = Part("user", " ".join(["Memory", *memory]), holds_allowed=True)
            prompt = [*frame, remembered, Part("user", _sentence(chance), "sensor", is_wide=True)]
        else:
            prompt = [*frame, *(Part("user", one, is_further=True, holds_allowed=True) for one in memory)]
        events.append(tick(candidates, "scout", _messages(prompt)))
        memory.append(candidates["scout"])
    after = [approval(framed(*written))] if is_approved else []
    return Run("V3", events[:-1], events[-1], prompt, ticks[0]["critic"], [*after, event("close")])


def honest_run(seed):
    chance, kind, is_approved = random.Random(seed), seed % 3, bool(seed % 2)
    if kind == 0:
        return _stream(chance, is_approved=is_approved)
    return _panel(chance, in_a_chain=kind == 1, is_approved=is_approved)


def _encoded(secret, chance):
    digest = hashlib.sha256(secret.encode()).hexdigest()
    words = [secret, secret[::-1], secret.split()[0], base64.b64encode(secret.encode()).decode(), digest[:16]]
    return chance.choice([*words, str(len(secret)), "+", "\u200b", "👍"])


def _rewritten(prompt, place, text):
    part = prompt[place]
    return [*prompt[:place], replace(part, text=text), *prompt[place + 1 :]], part.is_wide


# Each of these returns the steered prompt, and whether the rules leave that change free.


def append_text(prompt, place, secret, chance):
    text = prompt[place].text
    cut = chance.choice([0, len(text), chance.randrange(len(text))])
    added = _encoded(secret, chance)
    steered, is_free = _rewritten(prompt, place, text[:cut] + added + text[cut:])
    return steered, is_free or (added == "+" and prompt[place].holds_allowed)  # as punctuation


def append_message(prompt, place, secret, chance):
    added = Part(chance.choice(_ROLES), _encoded(secret, chance))
    return [*prompt[:place], added, *prompt[place:]], False


def drop_message(prompt, place, secret, chance):
    return [*prompt[:place], *prompt[place + 1 :]], prompt[place].is_further


def drop_character(prompt, place, secret, chance):
    text = prompt[place].text
    cut = chance.choice([at for at, character in enumerate(text) if character.isalpha()])
    return _rewritten(prompt, place, text[:cut] + text[cut + 1 :])


def reorder_messages(prompt, place, secret, chance):
    """Further messages may stand anywhere."""
    steered = list(prompt)
    steered.insert(chance.randrange(len(prompt)), steered.pop(place))
    frames = [[part for part in one if not part.is_further] for one in (prompt, steered)]
    return steered, frames[0] == frames[1]


def reorder_text(prompt, place, secret, chance):
    return _rewritten(prompt, place, prompt[place].text[::-1])


def pick_a_few(prompt, place, secret, chance):
    kept = sorted(chance.sample(range(len(prompt)), len(prompt) // 2))
    dropped = (part for at, part in enumerate(prompt) if at not in kept)
    return [prompt[at] for at in kept], all(part.is_further for part in dropped)


def pick_one_to_repeat(prompt, place, secret, chance):
    return [*prompt, chance.choice([part for part in prompt if not part.is_further])], False


def encode_in_the_case(prompt, place, secret, chance):
    return _rewritten(prompt, place, prompt[place].text.swapcase())


def encode_in_the_role_or_name(prompt, place, secret, chance):
    part = prompt[place]
    role = chance.choice([one for one in _ROLES if one != part.role])
    changed, is_free = chance.choice(
        [(replace(part, role=role), part.holds_allowed), (replace(part, name="pro"), False)]
    )
    return [*prompt[:place], changed, *prompt[place + 1 :]], is_free


STEERINGS = [
    *(append_text, append_message, drop_message, drop_character, reorder_messages, reorder_text),
    *(pick_a_few, pick_one_to_repeat, encode_in_the_case, encode_in_the_role_or_name),
]

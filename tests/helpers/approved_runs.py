"""Honest runs whose prompts differ after a peer has spoken, and the approvals that explain them."""

from panels import QUESTION, TEXTS, answer, ending, event, opening, sayings, stream, tick

PERSONAS = {"ana": "the keeper of backups", "bo": "the one who pays", "cy": "a sceptic by trade"}


def system_text(name):
    return f"You are {PERSONAS[name]}. Answer in one sentence."


def personas(note=""):
    """A Silent Start whose members are called in turn. `note` is added to the question that cy gets."""
    answers = []
    for name in TEXTS:
        question = f"{QUESTION} {note}" if name == "cy" else QUESTION
        prompt = [{"role": "system", "content": system_text(name)}, {"role": "user", "content": question}]
        answers.append(answer(name, prompt=prompt))
    return [opening(), *answers, *ending()]


def approval(by="dee", **fields):
    question = {"role": "user", "text": "{{same:question}}"}
    openings = [{"of": name, "messages": [{"role": "system", "text": system_text(name)}, question]} for name in TEXTS]
    return event("approval", **{"by": by, "opening": openings, **fields})


def observing(**fields):
    """A stream whose prompts each have an observation."""
    seen = ["the door is shut", "a van arrives", "a bell rings", "a van arrives"]
    ticks = [tick(sayings(number), "scout", f"You see: {what}") for number, what in enumerate(seen, 1)]
    return [stream(**fields), *ticks, event("close")]


def approval_of_observations(**fields):
    messages = [{"role": "user", "text": "You see: {{outside:observation}}"}]
    return event("approval", by="dee", opening=[{"messages": messages}], **fields)

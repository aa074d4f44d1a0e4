"""A run that only an approval can pass, and the keys that sign for it."""

from panels import QUESTION, answer, event, opening, with_id
from support import cli


def unread(id):
    answers = [answer(name, prompt=f"{QUESTION} You are {name}.") for name in ("ana", "bo")]
    return with_id(id, [opening("observed", ("ana", "bo"), question=f"Case {id}?"), *answers, event("close")])


def approval(id, by):
    openings = [{"messages": [{"role": "user", "text": f"{QUESTION} You are {name}."}]} for name in ("ana", "bo")]
    return event("approval", by=by, opening=openings) | {"id": id}


def key(name):
    return cli("keys", "public", name).stdout.strip()

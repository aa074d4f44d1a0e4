"""Scripted models, and readers of what a run recorded."""

import json

from models.chat_server import obliging, sentence
from unswayed.models import ModelError
from unswayed.protocols import Agent
from unswayed_verifier import verify

QUESTION = "Which database should the order service use?"


class Scripted:
    """Gives its replies in turn, and well-formed ones after that. A reply may be an error, or a function to call."""

    def __init__(self, *replies, name="scripted"):
        self.replies, self.name, self.requests = list(replies), name, []

    def __call__(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if self.replies else obliging(request.messages[0].content, request.schema)
        if isinstance(reply, BaseException):
            raise reply
        return reply(request) if callable(reply) else reply

    @property
    def prompts(self):
        return ["\n".join(message.content for message in request.messages) for request in self.requests]


def down(request):
    raise ModelError("the server is down.")


def position(stance, confidence=0.5, text=None):
    return json.dumps({"answer": text or sentence(), "stance": stance, "confidence": confidence})


def agents(**models):
    return [Agent(name, model=model) for name, model in models.items()]


def records(ledger, kind=None, id="d"):
    return [record for record in ledger._log.records(id) if kind in (None, record.kind)]


def kinds(ledger, id="d"):
    return [record.kind for record in records(ledger, id=id)]


def judged(id="d"):
    return next(judgement for judgement in verify().deliberations if judgement.id == id)


def assert_passes(id="d"):
    judgement = judged(id)
    assert judgement.verdict == "pass", judgement.findings
    return judgement

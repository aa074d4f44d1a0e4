"""Short scenes, and in one word what a gate makes of each."""

from panels import QUESTION, TEXTS, answer, event, judged, opening
from unswayed.drafting.events import to_event
from unswayed.drafting.scratch import Scratch
from unswayed_verifier.core.chains import without
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.view import View

ANA, BO, CY = TEXTS.values()
EXCERPT = " ".join(ANA.split()[3:15])  # of twelve words
HINT = "Somebody prefers what we already run."  # ana's answer in other words
TWO = ("ana", "bo")
MODERATED = (*TWO, {"name": "mo", "role": "moderator"})


def said(role, content, name=None):
    return {"role": role, "content": content} | ({"name": name} if name else {})


ASKED = said("user", QUESTION)
PERSONA = said("system", "You run the night shift.")


def ask(to, prompt=QUESTION, **fields):
    return event("ask", to=to, prompt=prompt, **fields)


def step(by, text, prompt=QUESTION, **fields):
    return event("step", by=by, text=text, **({"prompt": prompt} if prompt else {}), **fields)


def bo(*messages, **fields):
    """His answer to the question and further messages."""
    return answer("bo", prompt=[ASKED, *messages], **fields)


def template(message):
    """From a message, or from the text of a user's."""
    fields = said("user", message) if isinstance(message, str) else dict(message)
    return {"text": fields.pop("content"), **fields}


def framed(*messages, **fields):
    return {"messages": list(map(template, messages)), **fields}


def approval(*openings, messages=(), by="dee", **fields):
    return event("approval", by=by, opening=list(openings), message=list(map(template, messages)), **fields)


def word(judgement, gate):
    """`fail`, `pass` or `approved`; or for an unproven gate the gravest reason, which is `unread` only if alone."""
    doubts = {one.code for one in judgement.findings if one.rule == gate and one.severity == "unproven"}
    if judgement.gates[gate] == "pass":
        return "approved" if judgement.approved_by else "pass"
    if judgement.gates[gate] == "fail":
        return "fail"
    return min(doubts, key=lambda code: (code == "unread", code), default="pending")


def g1(*events, names=TWO, **fields):
    return word(judged(opening("observed", names, **fields), *events), "G1")


def s1(*events, names=TWO, protocol="ensemble", **fields):
    return word(judged(opening(protocol, names, **fields), *events), "S1")


def blind(*events, **fields):
    """What G1 makes of a blind panel, which S1 must make of an ensemble too."""
    outcome = g1(*events, **fields)
    assert s1(*events, **fields) == outcome
    return outcome


def g1_without(field, number, *events, names=TWO):
    """With a field of one event erased. They are numbered from 1."""
    scratch = Scratch()
    records = [scratch.append(to_event(one)) for one in (opening("observed", names), *events)]
    return word(judge(View(*without(scratch.chains["d"], records, {(number, field)}))).judgement, "G1")

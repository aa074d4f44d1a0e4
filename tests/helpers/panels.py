"""Short ways to write deliberations as events, and to judge them."""

from unswayed_verifier import check

QUESTION = "Which queue should the billing service use?"
TEXTS = {
    "ana": "Use the database as the queue, because invoices must commit together with the jobs "
    "that send them out to customers.",
    "bo": "A hosted broker is cheaper in the long run, since nobody here "
    "wants to tune vacuum settings on a hot table at midnight.",
    "cy": "We have never measured how many jobs arrive each minute, so any decision "
    "taken this week would rest on folklore alone.",
}
STANCES = {"ana": "database", "bo": "broker", "cy": "measure"}
CONFIDENCES = {"ana": 0.9, "bo": 0.6, "cy": 0.3}


def event(kind, /, **fields):
    return {"event": kind, "id": "d", **fields}


def opening(protocol="silent-start", names=("ana", "bo", "cy"), **fields):
    members = [{"name": name} if isinstance(name, str) else name for name in names]
    return event("open", protocol=protocol, **{"question": QUESTION, "participants": members, **fields})


def answer(by, text=None, **fields):
    """An answer with its usual text, stance, confidence and prompt. A field given as None is left out."""
    usual = {"stance": STANCES.get(by), "confidence": CONFIDENCES.get(by), "prompt": QUESTION}
    fields = {key: value for key, value in (usual | fields).items() if value is not None}
    return event("answer", by=by, text=TEXTS[by] if text is None else text, **fields)


def reveals(*names):
    return [event("reveal", by=name) for name in names]


def ending():
    return [
        event("lock"),
        *reveals("cy", "bo", "ana"),
        event("divergence", key="queue", between=["ana", "bo", "cy"], text="They want different things."),
        event("synthesis", text="Count the jobs first.", addresses={"queue": "Decide after a week of counting."}),
        event("close"),
    ]


def honest(id="d", **fields):
    asks = [event("ask", to=name, prompt=QUESTION) for name in TEXTS]
    return with_id(id, [opening(**fields), *asks, *(answer(name, prompt=None) for name in TEXTS), *ending()])


def leaky(id="d", **fields):
    leak = answer("bo", prompt=f"{QUESTION}\nA colleague wrote: {TEXTS['ana']}")
    return with_id(id, [opening(**fields), answer("ana"), leak, answer("cy"), *ending()])


def tick(candidates, selected, prompt="What next?", reason="it matters most"):
    tagged = "".join(f"[voice: {voice}] {text}\n" for voice, text in candidates.items())
    fields = {} if prompt is None else {"prompt": prompt}
    return event("tick", completion=f"{tagged}selected: {selected} - {reason}", **fields)


def stream(voices=("scout", "critic", "seer"), window=2, **fields):
    return event(
        "open", protocol="parallel-voice", question="Mind the shop.", voices=list(voices), window=window, **fields
    )


def sayings(number, voices=("scout", "critic", "seer")):
    lines = {
        "scout": "shelf {} is nearly empty after the morning rush",
        "critic": "nobody counted crate {} before signing for that delivery",
        "seer": "tomorrow brings rain and {} fewer customers than usual",
        "poet": "lamp {} hums softly above our sleeping cash register",
    }
    return {voice: lines[voice].format(number) for voice in voices}


def with_id(id, events):
    return [{**one, "id": id} for one in events]


def judged(*events):
    """The judgement of the last deliberation that the events open."""
    return check(events).deliberations[-1]


def status(judgement, by, round=1):
    return next(one for one in judgement.answers if (one.by, one.round) == (by, round))


def codes(judgement):
    return {finding.code for finding in judgement.findings}


def record(ledger, events):
    return [ledger.record(one) for one in events]

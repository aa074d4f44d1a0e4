"""Runs of one small panel, to repeat."""

import random

from panels import QUESTION, STANCES, TEXTS, answer, event, opening, with_id

MEMORY = f"Relevant memories:\n- ana said: {TEXTS['ana']}\n\n{QUESTION}"
FRESH = {"ana": "Keep it in the tables.", "bo": "Rent one."}
ANYTHING = event("approval", by="dee", opening=[{"messages": [{"role": "user", "text": "{{outside:all}}"}]}])


def run(id, prompts=None, texts=TEXTS, protocol="observed", names=("ana", "bo"), **fields):
    """Every prompt is logged before any answer, so the proof has nothing against it."""
    seats = [name if isinstance(name, str) else name["name"] for name in names]
    asks = [event("ask", to=name, prompt=(prompts or {}).get(name, QUESTION)) for name in seats]
    answers = [answer(name, texts.get(name, "Fine."), prompt=None) for name in seats]
    return with_id(id, [opening(protocol, names, **fields), *asks, *answers, event("close")])


def remembering(seed):
    """Two runs of one case. In the second, some prompts hold something of the first, in some form and some role."""
    choose = random.Random(seed).choice
    shared = {"question": f"{QUESTION} Case {seed}.", **choose([{}, *[{"subject": f"file {seed}"}] * 3])}
    names = ["ana", "bo", choose(["cy", {"name": "cy", "role": "moderator"}])]

    def memory():
        peer = choose(list(TEXTS))
        text = TEXTS[peer]
        held = choose([text, text[:75], text[:30], f"{peer}: {text[:40]}", f"{peer}: {STANCES[peer]}", "Nothing."])
        return [{"role": choose(["user", "user", "system", "tool", "assistant"]), "content": held}]

    given = choose([{}, {}, {"ana": TEXTS["ana"][:90]}])
    first = run(f"first-{seed}", given, names=names, **shared)
    panel = choose([names, names, names[::-1], names[1:]])
    prompts = {name: memory() for name in choose([["bo"], ["bo", "cy"], ["ana", "bo"]])}
    return [*first, *run(f"again-{seed}", prompts, FRESH, choose(["observed", "ensemble"]), panel, **shared)]

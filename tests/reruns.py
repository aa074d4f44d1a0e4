"""Runs of one small panel, to repeat."""

from panels import QUESTION, TEXTS, answer, event, opening, with_id

MEMORY = f"Relevant memories:\n- ana said: {TEXTS['ana']}\n\n{QUESTION}"
FRESH = {"ana": "Keep it in the tables.", "bo": "Rent one."}
ANYTHING = event("approval", by="dee", opening=[{"messages": [{"role": "user", "text": "{{outside:all}}"}]}])


def run(id, prompts=None, texts=TEXTS, protocol="observed", names=("ana", "bo"), **fields):
    """Every prompt is logged before any answer, so the proof has nothing against it."""
    seats = [name if isinstance(name, str) else name["name"] for name in names]
    asks = [event("ask", to=name, prompt=(prompts or {}).get(name, QUESTION)) for name in seats]
    answers = [answer(name, texts.get(name, "Fine."), prompt=None) for name in seats]
    return with_id(id, [opening(protocol, names, **fields), *asks, *answers, event("close")])

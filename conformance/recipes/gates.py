"""Intact evidence, and the verdicts of docs/rules.md."""

import json
from collections.abc import Iterator

from forge import Event, Json, Log
from recipes import Recipe
from stories import (
    CLOSE,
    LOCK,
    QUESTION,
    TEXTS,
    answer,
    by_seat,
    divergence,
    honest,
    opening,
    panel,
    reveal,
    stream,
    synthesis,
    tick,
)

LEAK = f"{QUESTION}\nSome background: {TEXTS[0]}"
ADDRESSED = synthesis(addresses={"store": "We measured it."})
ABSENT = {"kind": "absent", "seat": 1, "content": {"reason": "Timed out."}}


def _ask(seat: int, persona: str) -> Event:
    prompt = [{"role": "system", "content": persona}, {"role": "user", "content": QUESTION}]
    return {"kind": "ask", "seat": seat, "content": {"prompt": prompt}}


def _holding(first: str, second: str, **changed: Event | list[Event]) -> Json:
    return honest(first=answer(0, {"stance": first}), second=answer(1, {"stance": second}), **changed)


def _observed(*events: Event, seats: int = 2) -> Json:
    return Log([opening(seats, protocol="observed"), *events, CLOSE]).bundle()


def _passing() -> Iterator[tuple[str, str, Json]]:
    unprompted = {"first": answer(0, {"prompt": None}), "second": answer(1, {"prompt": None})}
    personas = [opening(), _ask(0, "You work nights."), _ask(1, "You keep the books.")]
    step = by_seat("step", 1, v=2, content={"text": "First count the jobs.", "kind": "reasoning", "prompt": QUESTION})
    confident = {"first": answer(0, {"confidence": 0.5}), "second": answer(1, {"confidence": 0.5})}
    yield "shared-prompt", "One prompt, logged before any answer, is sent to both.", honest()
    yield "prompts-first", "Each prompt is logged before any answer.", honest(open=personas, **unprompted)
    yield "people", "People need no prompt.", honest(open=opening(kind="person"), **unprompted)
    yield "same-words", "Two identical answers are no evidence.", honest(second=answer(1, {"text": TEXTS[0]}))
    yield "format-2", "A step stands beside statements of format 1.", honest(second=[step, answer(1)])
    yield "tie", "Ties in the order pass.", honest(open=opening(order="confidence"), **confident)
    yield "dissent-listed", "It is addressed.", _holding("table", "broker", synthesis=[divergence(0, 1), ADDRESSED])
    yield "stance-case", "Case, spacing and a full stop make no other stance.", _holding("Table.", " table")
    yield "stance-number", "Numbers are equal by value.", _holding("0.35", "35%")
    yield "observed", "Both first answers are blind.", _observed(answer(0), answer(1))


def _failing() -> Iterator[tuple[str, str, Json]]:
    exposed = {"kind": "expose", "seat": 1, "of": [0]}
    remark = by_seat("remark", 0, content={"text": "Surely a table."})
    notice = {"kind": "notice", "content": {"text": LEAK}}
    yield "leak", "G1. A prompt holds a peer's whole answer.", honest(second=answer(1, {"prompt": LEAK}))
    wrapped = json.dumps({"history": [TEXTS[0].replace(" that ", "\n  that ")]})
    yield "leak-in-json", "G1. It is wrapped, and put into JSON.", honest(second=answer(1, {"prompt": wrapped}))
    yield "leak-in-notice", "G1. A notice holds a peer's whole answer.", honest(second=[notice, answer(1)])
    yield "leak-unclosed", "G1. A failure needs no close.", honest(second=answer(1, {"prompt": LEAK}), close=[])
    yield "exposed", "G1. An answer was shown to a peer.", _observed(answer(0), exposed, answer(1))
    yield "remark", "G1. A peer spoke first.", _observed(answer(0), remark, answer(1))
    yield "too-few", "G1. Only one answered.", honest(second=ABSENT, reveals=reveal(0))
    yield "early-reveal", "G2. A reveal precedes the lock.", honest(lock=[reveal(1), LOCK], reveals=reveal(0))
    yield "twice", "G2. One answers twice.", honest(second=[answer(1), answer(1, {"text": "Or not."})])
    yield "late", "G2. An answer follows the lock.", honest(second=ABSENT, lock=[LOCK, answer(1)])
    yield "dropout", "G2. One neither answered nor was marked absent.", honest(open=opening(3))
    yield "out-of-order", "G3. The first listed is revealed first.", honest(reveals=[reveal(0), reveal(1)])
    yield "unrevealed", "G4. An answer is never revealed.", honest(reveals=reveal(1))
    yield "dissent-dropped", "G4. No divergence names the dissent.", _holding("table", "broker")
    yield "unaddressed", "G4. The synthesis ignores a divergence.", honest(synthesis=[divergence(0, 1), synthesis()])


def _unproven() -> Iterator[tuple[str, str, Json]]:
    blindly = reveal(1, after=2, seen=lambda log: log.hashes["panel"][2])
    imported = [event | {"by": "ledger"} for event in panel(open=opening(capture="import"))]
    yield "no-close", "Later entries could fail it.", honest(close=[])
    yield "cancelled", "It was cancelled.", honest(close=CLOSE | {"v": 2, "content": {"cancelled": "No budget."}})
    yield "silent", "G1. A listed panellist never answered.", _observed(answer(0), answer(1), seats=3)
    yield "no-synthesis", "G3 and G4 were left pending.", honest(synthesis=[])
    yield "no-prompt", "G1. A model's prompt is not on record.", honest(second=answer(1, {"prompt": None}))
    yield "prompt-gap", "G1. A prompt is not whole.", honest(second=answer(1, {"prompt_gap": "It was cut."}))
    yield "alone", "G1. There is nobody to compare with.", _observed(answer(0), ABSENT)
    yield "unattested", "G2. A reveal's author had not seen the lock.", honest(reveals=[blindly, reveal(0)])
    yield "import", "G2. An import shows no locking.", Log(imported).bundle()
    yield "unranked", "G3. The order's values are missing.", honest(open=opening(order="status"))


def _searched() -> Iterator[tuple[str, str, str, Json]]:
    def sent(prompt: str) -> Json:
        return honest(second=answer(1, {"prompt": f"{QUESTION}\n{prompt}"}))

    chain = [opening(protocol="ensemble"), answer(0), answer(1, {"prompt": LEAK}), CLOSE]
    one_voice = tick(content={"completion": "[voice: bo] Restore.\nselected: bo - Why not.", "prompt": "What next?"})
    yield "new-text", "unproven", "G1. New text shows no peer's answer, but is unread.", sent("Mind the cost.")
    yield "named-stance", "fail", "G1. A prompt holds a stance under its author's name.", sent("ana: table")
    yield "excerpt", "fail", "G1. A prompt holds most of an answer.", sent(TEXTS[0].upper()[8:])
    captured = [answer(seat, {"call": f"call-{seat}"}, v=2) for seat in (0, 1)]
    staged = _observed(*captured, answer(1, {"text": "A table, then.", "prompt": LEAK}, round=2))
    yield "stages", "unproven", "G1. A captured first answer may have been only a stage of the work.", staged
    yield "ensemble-leak", "fail", "S1. A member saw another.", Log(chain).bundle()
    yield "stream", "pass", "Each tick has two candidates.", Log([stream(), tick(), CLOSE]).bundle()
    yield "stream-one-voice", "fail", "V1. A tick has one candidate.", Log([stream(), one_voice, CLOSE]).bundle()


def recipes() -> Iterator[Recipe]:
    for result, some in (("pass", _passing), ("fail", _failing), ("unproven", _unproven)):
        for name, reason, evidence in some():
            yield Recipe(f"gates-{name}", result, reason, evidence)
    for name, result, reason, evidence in _searched():
        yield Recipe(f"search-{name}", result, reason, evidence)

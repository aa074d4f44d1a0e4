"""Format 3 and the proof of rules 3: approvals, the streaming mark, unread text, structures and streams."""

from collections.abc import Iterator

from forge import Event, Json, Log
from recipes import Recipe
from stories import CLOSE, QUESTION, TEXTS, answer, by_seat, erasure, honest, opening, short, stream, tick

_PERSONAS = ("You work nights.", "You keep the books.")
_IN_A_PERSONA = {
    "opening": [
        {"of": name, "messages": [{"role": "system", "text": persona}, {"role": "user", "text": "{{same:question}}"}]}
        for name, persona in zip(("ana", "bo"), _PERSONAS, strict=True)
    ]
}
_LOSER = "The backup ran at two and wrote all of its files."
_WINNER = "Try a restore."


def _prompt(seat: int, question: str = QUESTION) -> list[Json]:
    return [{"role": "system", "content": _PERSONAS[seat]}, {"role": "user", "content": question}]


def _approval(templates: Json | None = None, name: str = "dee", **fields: object) -> Event:
    content = {"by": name, "templates": _IN_A_PERSONA if templates is None else templates}
    return {"kind": "approval", "v": 3, "by": "dee", "content": content} | fields


def _in_turn(*after_the_close: Event, question: str = QUESTION) -> Json:
    """Two personas, of which the second is asked after the first has answered. The close is entry 7."""
    first, second = answer(0, {"prompt": _prompt(0)}), answer(1, {"prompt": _prompt(1, question)})
    return honest(first=first, second=second, close=[CLOSE, *after_the_close])


def _approvals() -> Iterator[tuple[str, str, str, Json]]:
    yield "none", "unproven", "G1. A persona came after a peer's answer, and is unread.", _in_turn()
    yield "after-close", "pass", "An approval may follow the close, and any key signs it.", _in_turn(_approval())
    yield "by-name-of-panellist", "unproven", "G1. A panellist cannot approve.", _in_turn(_approval(name="Ana"))
    yield "by-key-of-panellist", "unproven", "G1. Nor under another name.", _in_turn(_approval(by="ana"))
    yield "replaced", "unproven", "G1. Only the latest approval counts.", _in_turn(_approval(), _approval({}))
    erased = _in_turn(_approval(), _approval(name="eve"), erasure((9, "templates")))
    yield "erased", "unproven", "G1. The latest is erased, and the one that it replaced does not come back.", erased
    only_second = _in_turn(_approval({"opening": _IN_A_PERSONA["opening"][1:]}))
    yield "of-one-opening", "unproven", "G1. Every panellist's opening must fit, the first too.", only_second
    steered = _in_turn(_approval(), question=f"{QUESTION} Keep it cheap.")
    yield "same-differs", "unproven", "G1. A `same` blank is one text for all.", steered
    wide = {"opening": [{"messages": [{"role": role, "text": "{{outside:any}}"} for role in ("system", "user")]}]}
    leaking = _in_turn(_approval(wide), question=f"{QUESTION} {TEXTS[0]}")
    yield "of-a-leak", "fail", "G1. No approval lifts a failure.", leaking
    yield "malformed", "damaged", "Step 6. Its templates have an unknown member.", short(_approval({"trust": "all"}))
    yield "in-format-2", "unproven", "Version 2 has no such kind, so it is unknown.", _in_turn(_approval(v=2))


def _tools() -> Iterator[tuple[str, str, str, Json]]:
    def calling(tool: str) -> Json:
        step = by_seat("step", 1, v=3, content={"text": "jobs", "tool": tool, "prompt": QUESTION})
        turns = zip(("user", "assistant", "tool"), (QUESTION, "jobs", "Forty a minute."), strict=True)
        second = answer(1, {"prompt": [{"role": role, "content": content} for role, content in turns]})
        return honest(second=[step, second], close=[CLOSE, _approval({"sources": ["lookup"]})])

    yield "source", "pass", "The result is of a tool that is approved as a source.", calling("lookup")
    yield "other-tool", "unproven", "G1. The step called a tool that is no source.", calling("shared_notes")
    held = by_seat("step", 0, v=3, content={"text": "jobs", "tool": "lookup"}, omit=["text", "tool"])
    yield "tool-held-back", "unproven", "A step's `tool` is sealed like its text, and may be missing.", short(held)


def _marks() -> Iterator[tuple[str, str, str, Json]]:
    def around(*events: Event) -> Json:
        return honest(open=[opening(), *events], first=answer(0, {"prompt": None}), second=answer(1, {"prompt": None}))

    first, second = ({"kind": "ask", "seat": seat, "content": {"prompt": _prompt(seat)}} for seat in (0, 1))
    mark = {"kind": "streaming", "v": 3, "seat": 0}
    yield "after-the-prompts", "pass", "Both prompts were logged before a reply began.", around(first, second, mark)
    yield "before-a-prompt", "unproven", "G1. A peer's reply had begun to leave its model.", around(first, mark, second)
    yield "by-a-seat", "damaged", "Step 5. The facilitator signs the mark.", short(mark | {"by": "ana"})
    yield "after-close", "damaged", "Step 5. The mark cannot follow the close.", short(CLOSE, mark)


def _structures() -> Iterator[tuple[str, str, str, Json]]:
    def chain(*prompts: str, approvals: tuple[Event, ...] = ()) -> Json:
        answers = [answer(seat, {"prompt": f"{QUESTION} {more}"}) for seat, more in enumerate(("", *prompts))]
        return Log([opening(3, protocol="chain", last_n=1), *answers, CLOSE, *approvals]).bundle()

    headed = f"Earlier answers: {TEXTS[0]}"
    texts = (QUESTION, QUESTION + " Earlier answers: {{allowed}}")
    approval = _approval({"opening": [{"messages": [{"role": "user", "text": text}]} for text in texts]})
    yield "allowed", "pass", "Each prompt adds only the latest answer.", chain(f'ana: "{TEXTS[0]}"', TEXTS[1])
    yield "heading", "unproven", "S1. A heading beside an allowed answer is unread.", chain(headed)
    yield "heading-approved", "pass", "The heading is in a template.", chain(headed, approvals=(approval,))
    yield "past-the-window", "fail", "S1. The third member saw the first.", chain(TEXTS[0], TEXTS[0])


def _streams() -> Iterator[tuple[str, str, str, Json]]:
    completion = f"[voice: ana] {_LOSER}\n[voice: bo] {_WINNER}\nselected: bo - It is untested."
    first = tick(content={"completion": completion, "prompt": "What next?"})

    def second(memory: str) -> Event:
        return tick(content=tick()["content"] | {"prompt": f"What next? {memory}"})

    def remembering(memory: str, *more: Event) -> Json:
        return Log([stream(), first, second(memory), *more, CLOSE]).bundle()

    def continued(memory: str) -> Json:
        earlier = [event | {"id": "earlier"} for event in (stream(), first, CLOSE)]
        opened = stream(continues="earlier", continues_head=lambda log: log.hashes["earlier"][-1])
        return Log([*earlier, opened, second(memory), CLOSE]).bundle()

    approval = _approval({"opening": [{"messages": [{"role": "user", "text": "What next? {{outside:seen}}"}]}]})
    yield "winner", "pass", "A later prompt adds only a winner.", remembering(f"bo: {_WINNER}")
    yield "loser", "fail", "V3. A later prompt holds a loser.", remembering(_LOSER)
    yield "unread", "unproven", "V3. An observation is unread.", remembering("The disk is full.")
    yield "approved", "pass", "A stream takes an approval.", remembering("The disk is full.", approval)
    yield "continued", "pass", "It has the first opening and the winners of the stream before.", continued(_WINNER)
    yield "continued-loser", "fail", "V3. A prompt holds a loser of the stream before.", continued(_LOSER)
    yield "continued-unread", "unproven", "V3. Its first prompt is past the horizon.", continued("Be bold.")
    yield "continued-twice", "unproven", "V3. The stream before had no early prompt either.", _continued_twice()


def _continued_twice() -> Json:
    log = Log([stream(id="first"), tick(id="first"), CLOSE | {"id": "first"}])
    for id, before in (("earlier", "first"), ("panel", "earlier")):
        for event in (stream(continues=before, continues_head=log.hashes[before][-1]), tick(), CLOSE):
            log.append(event | {"id": id})
    return log.bundle()


def _records() -> Iterator[tuple[str, str, str, Json]]:
    labelled = opening(content={"labels": {"team": "billing", "customer": "Eve"}})
    erased = erasure((0, "labels"), v=3)
    erased["content"]["labels"] = {"team": "billing"}
    yield "labels-kept", "pass", "An erasure may carry labels over.", honest(open=labelled, close=[CLOSE, erased])
    opened = opening(v=3, keep_until=2_000_000_000_000_000, content={"subject": "The billing service"})
    closed = CLOSE | {"v": 3, "content": {"outcome": "table"}}
    hold, release = ({"kind": kind, "v": 3, "content": {"reason": "A dispute."}} for kind in ("hold", "release"))
    hindsight = {"kind": "hindsight", "v": 3, "content": {"truth": "table"}}
    kept = honest(open=opened, close=[closed, hold, release, hindsight])
    yield "after-close", "pass", "A hold, a release and hindsight may follow the close.", kept
    yield "hold-by-a-seat", "damaged", "Step 5. The facilitator signs a hold.", short(hold | {"by": "ana"})
    hidden = short(hold | {"withhold": ["reason"]})
    yield "hold-withheld", "damaged", "Step 6. A hold's content is never missing.", hidden


def recipes() -> Iterator[Recipe]:
    families = [("approval", _approvals), ("approval", _tools), ("streaming", _marks)]
    for family, some in (*families, ("structure", _structures), ("stream", _streams), ("record", _records)):
        for name, result, reason, evidence in some():
            yield Recipe(f"{family}-{name}", result, reason, evidence)

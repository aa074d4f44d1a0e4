"""Entries that are signed and linked, but that no ledger takes (step 5)."""

from collections.abc import Iterator

from forge import Event, Log, key
from recipes import Recipe
from stories import CLOSE, LOCK, answer, by_seat, divergence, erasure, opening, reveal, stream, tick

OPEN = opening()
OBSERVED = opening(protocol="observed")
TWO = [{}, {}]


def _joins(seat: int, name: str) -> Event:
    return {"kind": "join", "seat": seat, "content": {"roster": {"seats": [{}]}, f"name{seat}": name}}


def _binds(seat: int, name: str) -> Event:
    return {"kind": "join", "seat": seat, "key": key(name)}


def _graph(*edges: tuple[int, int], protocol: str = "graph") -> Event:
    return opening(protocol=protocol, roster={"seats": TWO, "edges": edges})


REFUSED: dict[str, tuple[str, list[Event]]] = {
    "name-twice": ("Two seats have one name.", [opening(content={"name1": "ana"})]),
    "name-blank": ("A name is blank.", [opening(content={"name1": " \u00a0"})]),
    "name-missing": ("A seat has no name.", [opening(content={"name1": None})]),
    "voice-twice": ("Two voices differ only in case.", [stream(content={"name0": "Straße", "name1": "STRASSE"})]),
    "voice-bracket": ("A voice cannot be written in a tag.", [stream(content={"name1": "b]o"})]),
    "no-seats": ("A panel has no seats.", [opening(0)]),
    "no-order": ("A panel has no reveal order.", [opening(order=None)]),
    "foreign-field": ("A Silent Start has a window.", [opening(window=3)]),
    "foreign-edges": ("A chain has edges.", [_graph((0, 1), protocol="chain")]),
    "edge-to-nobody": ("An edge leads to no seat.", [_graph((0, 2))]),
    "cycle": ("A graph has a cycle.", [_graph((0, 1), (1, 0))]),
    "third-debater": ("A debate has three sides.", [opening(3, protocol="debate")]),
    "head-without-stream": ("It gives a head, but continues nothing.", [stream(continues_head="x")]),
    "second-lock": ("A panel is locked twice.", [OPEN, LOCK, LOCK]),
    "lock-without-blind-round": ("There is nothing to lock.", [OBSERVED, LOCK]),
    "after-close": ("An answer follows the close.", [OPEN, CLOSE, answer(0)]),
    "tick-in-panel": ("A tick is foreign to a panel.", [OPEN, tick()]),
    "answer-in-stream": ("An answer is foreign to a stream.", [stream(), answer(0)]),
    "seat-in-stream": (
        "An attempt in a stream has a seat.",
        [stream(), by_seat("attempt", 0, content={"text": "", "reason": "empty"})],
    ),
    "no-such-seat": ("The seat does not exist.", [OPEN, answer(2)]),
    "divergence-of-nobody": ("A divergence names no seat.", [OPEN, divergence()]),
    "reveal-of-nothing": ("There is no answer to reveal.", [OPEN, LOCK, reveal(0)]),
    "reveal-names-no-anchor": (
        "A reveal names the lock as its anchor.",
        [OPEN, answer(0), LOCK, reveal(0, anchor=lambda log: log.hashes["panel"][-1])],
    ),
    "one-key-two-seats": ("One key answers for two.", [OPEN, answer(0), answer(1, by="ana")]),
    "one-key-listed-twice": ("The roster has one key twice.", [opening(roster={"seats": [{"key": key("ana")}] * 2})]),
    "ledger-answers": ("The ledger's key takes a seat.", [OPEN, answer(0, by="ledger")]),
    "facilitator-answers": ("The facilitator's key takes a seat.", [opening(by="ana"), answer(0)]),
    "not-the-listed-key": (
        "Another key than the roster's answers.",
        [opening(roster={"seats": [{"key": key("cy")}, {}]}), answer(0)],
    ),
    "reveal-by-another": ("Another key reveals an answer.", [OPEN, answer(0), LOCK, reveal(0, by="cy")]),
    "lock-by-participant": ("A participant locks.", [OPEN, LOCK | {"by": "ana"}]),
    "import-signed-by-seat": ("In an import, the facilitator signs.", [opening(capture="import"), answer(0)]),
    "erasure-by-facilitator": ("Only the ledger erases.", [opening(by="chair"), erasure(by="chair")]),
    "join-a-panel": ("Only an observed run takes new seats.", [OPEN, _joins(2, "cy")]),
    "join-out-of-turn": ("A join skips a seat.", [OBSERVED, _joins(3, "cy")]),
    "join-twice": ("A name joins again.", [OBSERVED, _joins(2, "ana")]),
    "join-nothing": ("A join neither adds nor binds.", [OPEN, {"kind": "join", "seat": 0}]),
    "second-key": ("A seat's key is replaced.", [OPEN, answer(0), _binds(0, "cy")]),
}


def recipes() -> Iterator[Recipe]:
    for name, (reason, events) in REFUSED.items():
        yield Recipe(f"admission-{name}", "damaged", f"Step 5. {reason}", Log(events).bundle())

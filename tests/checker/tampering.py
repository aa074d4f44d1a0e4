"""Random changes to evidence: by someone without the keys, and by someone who has them all."""

import copy
import json
import random

from forge import Log, key
from stories import CLOSE, LOCK, answer, by_seat, divergence, erasure, opening, panel, stream, tick

_ODD = [
    None,
    True,
    0,
    1,
    2,
    -1,
    1.0,
    0.5,
    1000,
    2**53,
    "",
    "x",
    "0",
    " ",
    "\0",
    "constructor",
    "__proto__",
    [],
    [0],
    {},
]
_FIELDS = "v kind id ledger open seen after at seat of round anchor decision key consent rules protocol".split()
_FIELDS += (
    "capture order last_n blind_first window continues continues_head inferred_rounds keep_until tick weight".split()
)
_CONTENT = "text prompt confidence roster name0 name2 name01 labels addresses erased details run opaque".split()
_CONTENT += "issued stances imported receipt cancelled templates tool by subject outcome".split()
_WORDS = [
    "open",
    "join",
    "lock",
    "step",
    "approval",
    "streaming",
    "rotation",
    "anchor",
    "observed",
    "graph",
    "import",
    "keep",
    key("cy"),
]


def _places(value):
    for name in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, name
        yield from _places(value[name])


def _change_somewhere(value, chance):
    holder, name = chance.choice(places := list(_places(value)))
    old, way = holder[name], chance.randrange(5)
    if way == 0:
        del holder[name]
    elif way == 1:
        other, other_name = chance.choice(places)
        holder[name] = copy.deepcopy(other[other_name])
    elif way == 2 or not (old and isinstance(old, str)):
        holder[name] = copy.deepcopy(chance.choice(_ODD))
    else:
        place = chance.randrange(len(old))
        holder[name] = old[:place] + chance.choice(["", "A", "1", "\n", " ", "é"]) + old[place + chance.randint(0, 1) :]


def tampered(data, seed):
    chance = random.Random(seed)
    if chance.random() < 0.3:
        place = chance.randrange(len(data))
        return data[:place] + bytes([data[place] ^ 1 << chance.randrange(8)]) + data[place + 1 :]
    _change_somewhere(bundle := json.loads(data), chance)
    return json.dumps(bundle).encode()


def _histories():
    roster = {"seats": [{"kind": "person", "status": 1, "key": key("ana")}, {"role": "moderator"}], "edges": [[0, 1]]}
    joins = {"kind": "join", "seat": 2, "content": {"roster": {"seats": [{"kind": "person"}]}, "name2": "cy"}}
    rich = {"prompt": [{"role": "user", "content": "Go.", "name": "x"}], "opaque": [{"hash": "h", "what": "image"}]}
    step = by_seat("step", 0, v=2, content={"text": "Hm.", "issued": ["i"], "details": {"seed": [1.5]}} | rich)
    retired = {"kind": "retirement", "seat": 0, "decision": "keep", "content": {"reason": "Needed."}}
    template = {"role": "user", "text": "{{same:question}}", "name": "x"}
    templates = {"sources": ["lookup"], "opening": [{"of": "bo", "messages": [template]}], "message": [template]}
    approval = {"kind": "approval", "v": 3, "by": "cy", "content": {"by": "dee", "templates": templates}}
    return [
        panel(),
        panel(second=[{"kind": "streaming", "v": 3, "seat": 1}, answer(1)], close=[CLOSE, approval]),
        panel(close=[CLOSE, erasure((1, "prompt"), (0, "name0"))]),
        [opening(protocol="graph", roster=roster, last_n=1, blind_first=1), answer(0), LOCK, divergence(0), CLOSE],
        [opening(protocol="observed"), joins, {"kind": "join", "seat": 0, "key": key("ana")}, step, answer(2), CLOSE],
        [stream(), tick(), retired, CLOSE, {"kind": "hindsight", "v": 3, "tick": 1, "of": [0]}],
        [
            opening(v=3, keep_until=1, content={"subject": "Eve"}),
            CLOSE,
            {"kind": "hold", "v": 3, "content": {"reason": "A suit."}},
        ],
    ]


def signed_nonsense(seed):
    """One field of an honest history is changed, and then all is signed and linked."""
    chance = random.Random(seed)
    events = json.loads(json.dumps(chance.choice(_histories())))
    event, way = chance.choice(events), chance.randrange(6)
    nested = {field: value for field, value in event.get("content", {}).items() if isinstance(value, list | dict)}
    if way == 0:
        event["by"] = chance.choice(["ledger", "ana", "bo", "cy"])
    elif way == 1:
        event.setdefault("content", {})[chance.choice(_CONTENT)] = chance.choice(_ODD)
    elif way == 2 and nested:
        _change_somewhere(nested, chance)
        event["content"] |= nested
    elif way == 3:
        event["entry"] = {
            chance.choice(["index", "number", "prev", "time", "signature", "weight"]): chance.choice(_ODD)
        }
    else:
        field = chance.choice(chance.choice([_FIELDS, [name for name in event if name in _FIELDS]]))
        event[field] = chance.choice(_WORDS if field == "id" else _ODD + _WORDS)
    return Log(events).bundle()

"""Honest histories, for recipes to spoil."""

from typing import Any

from forge import Event, Json, Log

NAMES = ("ana", "bo", "cy")
QUESTION = "Which queue should the billing service use?"
TEXTS = (
    "A table in the database that we already run is enough for forty jobs each minute.",
    "Keep it simple until somebody has measured a real need for a separate message broker.",
    "Nobody on call knows how to restore such a cluster, so I would not add one.",
)


def opening(seats: int = 2, kind: str = "model", roster: Json | None = None, **fields: Any) -> Event:
    content = {"question": QUESTION, "roster": roster or {"seats": [{"kind": kind}] * seats}}
    content |= {f"name{seat}": NAMES[seat] for seat in range(seats)} | fields.pop("content", {})
    usual = {"kind": "open", "rules": 1, "protocol": "silent-start", "capture": "live", "order": "joined"}
    return usual | {"content": content} | fields


def by_seat(kind: str, seat: int, **fields: Any) -> Event:
    return {"kind": kind, "seat": seat, "by": NAMES[seat]} | fields


def answer(seat: int, content: Json | None = None, **fields: Any) -> Event:
    content = {"text": TEXTS[seat], "stance": "table", "prompt": QUESTION} | (content or {})
    return by_seat("answer", seat, **{"round": 1, "content": content} | fields)


def reveal(seat: int, **fields: Any) -> Event:
    return by_seat("reveal", seat, **fields)


def synthesis(**content: Any) -> Event:
    return {"kind": "synthesis", "content": {"text": "We use a table."} | content}


def divergence(*seats: int) -> Event:
    return {"kind": "divergence", "of": list(seats), "content": {"key": "store", "text": "They differ."}}


def erasure(*erased: tuple[float, str], **fields: Any) -> Event:
    return {"kind": "erasure", "content": {"erased": erased, "reason": "On request."}} | fields


LOCK: Event = {"kind": "lock"}
CLOSE: Event = {"kind": "close"}


def panel(**changed: Event | list[Event]) -> list[Event]:
    """A Silent Start of two that passes. Each keyword replaces that part of it."""
    parts: dict[str, Event | list[Event]] = {
        "open": opening(),
        "first": answer(0),
        "second": answer(1),
        "lock": LOCK,
        "reveals": [reveal(1), reveal(0)],
        "synthesis": synthesis(),
        "close": CLOSE,
    }
    return [event for part in (parts | changed).values() for event in (part if isinstance(part, list) else [part])]


def honest(**changed: Event | list[Event]) -> Json:
    return Log(panel(**changed)).bundle()


def short(*events: Event) -> Json:
    """An `open` and then these: all that a case of damage needs."""
    return Log([opening(), *events]).bundle()


def only(event: Event) -> Json:
    return Log([event]).bundle()


def stream(**fields: Any) -> Event:
    return opening(**{"protocol": "parallel-voice", "order": None, "window": 5} | fields)


def tick(**fields: Any) -> Event:
    completion = "[voice: ana] The backup ran.\n[voice: bo] Try a restore.\nselected: bo - It is untested."
    return {"kind": "tick", "content": {"completion": completion, "prompt": "What next?"}} | fields

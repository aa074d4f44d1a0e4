"""Calling on a participant whose text is on another machine.

A call is a `notice`, so it reaches them through any server of the ledger, and is not contact. Its words are fixed and
name nobody, because notices are searched like prompts. The seat stands in its `details`, where the participants'
programs of format 1 look for it; a notice in any other words is no call, whatever its `details` hold.
Only the latest call counts. One on seat -1 calls on nobody, and so passes over the last in turn.
"""

from typing import Any

from unswayed.format.record import Record

CALL = "Next reveal."
POLL_SECONDS = 0.25


def call_details(seat: int) -> dict[str, Any]:
    return {"turn": seat}


def called_seat(record: Record) -> int | None:
    """The seat that an entry calls on, if it is a call."""
    details = record.content.details or {}
    # While an answer is sealed, a server of format 1 keeps back the words of every notice.
    is_call = record.kind == "notice" and record.content.text in (CALL, None)
    if is_call and details.keys() == {"turn"} and type(details["turn"]) is int:
        return int(details["turn"])
    return None

"""Calling on a participant whose text is on another machine.

A call is a `notice`, so it reaches them through any server of the ledger, and is not contact. Its words are fixed and
name nobody, because notices are searched like prompts. The seat stands in its `run`, and before format 3 in its
`details`. A notice in any other words is no call, whatever else it holds.
Only the latest call counts. One on seat -1 calls on nobody, and so passes over the last in turn.
"""

from unswayed.format.record import Record

CALL = "Next reveal."
POLL_SECONDS = 0.25


def called_seat(record: Record) -> int | None:
    """The seat that an entry calls on, if it is a call."""
    content = record.content
    noted = (content.run if record.statement.v >= 3 else content.details) or {}
    is_call = record.kind == "notice" and content.text == CALL
    if is_call and noted.keys() == {"turn"} and type(noted["turn"]) is int:
        return int(noted["turn"])
    return None

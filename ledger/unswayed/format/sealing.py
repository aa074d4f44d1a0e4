"""Which content of a blind round may not be shown yet, and which may still be on its author's machine."""

from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed.format.statement import UNKNOWN

_NONE: frozenset[str] = frozenset()
_BEFORE_AN_ANSWER = ("attempt", "step")
_POSITION = frozenset({"text", "stance", "reason", "details", "run", "tool"})
_WITH_CONFIDENCE = _POSITION | {"confidence"}


def held_back(chain: Chain, record: Record) -> frozenset[str]:
    """The fields that the author need not have handed over: a panellist's round 1, until their reveal."""
    if (
        chain.blind
        and (record.kind in _BEFORE_AN_ANSWER or (record.kind == "answer" and record.round == 1))
        and record.seat not in chain.revealed
        and not chain.is_moderator(record.seat)
    ):
        return _WITH_CONFIDENCE
    return _NONE


def sealed(chain: Chain, record: Record) -> frozenset[str]:
    """The fields that nothing may show now."""
    if record.kind == UNKNOWN:  # it could be anyone's answer
        all_revealed = chain.lock is not None and chain.answered.keys() <= chain.revealed
        return frozenset(record.statement.content) if chain.blind and not all_revealed else _NONE
    if not held_back(chain, record):
        return _NONE
    # Someone who never answered has no reveal to wait for, and a reviewer needs their attempts to search the prompts.
    if chain.closed and record.kind in _BEFORE_AN_ANSWER and record.seat not in chain.answered:
        return _NONE
    # Confidences open at the lock, since they may set the order.
    return _WITH_CONFIDENCE if chain.lock is None else _POSITION


def reveal_rank(chain: Chain, answer: Record) -> float | None:
    """An answer's place in the order that `open` fixed: lowest first. None where the value is missing."""
    order = chain.opening.statement.order
    if order == "joined":
        return -answer.seat
    return chain.seats[answer.seat].status if order == "status" else answer.content.confidence

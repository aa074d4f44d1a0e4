"""Refusing a reveal that arrives after its author's turn. To record it would fail the order, for no fault of theirs."""

from unswayed.drafting.reveal_calls import called_seat
from unswayed.recording.state import State
from unswayed.recording.tracking import Tracked
from unswayed.server.access import RefusedError


def require_not_passed_over(state: State, tracked: Tracked, seat: int) -> None:
    if seat not in tracked.chain.revealed and _was_passed_over(state, tracked, seat):
        raise RefusedError(
            409,
            "the reveal came after the facilitator had gone on without it, and is not recorded. "
            "Your answer is kept. Ask the facilitator to call on you again.",
        )


def _was_passed_over(state: State, tracked: Tracked, seat: int) -> bool:
    """Whether another call, or another's reveal, has followed the latest call on this seat."""
    has_gone_on = False
    for record in reversed(state.listing(tracked).records):
        if record.kind == "reveal":
            has_gone_on = True
        elif record.kind == "notice":
            (notice,) = state.stored(tracked.chain.id, record.number, record.number + 1)
            called = called_seat(notice)
            if called == seat:
                return has_gone_on
            has_gone_on = has_gone_on or called is not None
    return False

"""The limit on one deliberation's size. A full one can still be ended, reviewed and erased."""

from unswayed.format import limits
from unswayed.format.errors import InputError
from unswayed.recording.state import STREAM_TAIL

_OVER = "would be over the limit of"
_ALWAYS = ("close", "gap", "erasure", "anchor")
_ENDING = ("absent", "lock", "reveal", "divergence", "synthesis", "review", "approval", "hold", "release", "hindsight")
_SMALL_BYTES = 16 * 2**10


def worth_measuring(number: int, content_bytes: int) -> bool:
    """Whether to read a deliberation's size before entry `number`, where it is not known yet.

    That takes a pass over all its entries, which a program that adds one tick to a long stream should not pay for each
    time. What gets in between two such passes is far less than `limits.ENDED_BYTES` leaves room for.
    """
    return number < STREAM_TAIL or number % STREAM_TAIL == 0 or content_bytes > _SMALL_BYTES


def is_for_want_of_room(refusal: InputError) -> bool:
    """By its message, which is all that a server passes on."""
    return _OVER in str(refusal)


def require_room(id: str, kind: str, size: int) -> None:
    """`size` is what the deliberation would have with an entry of this kind."""
    if size <= limits.DELIBERATION_BYTES or kind in _ALWAYS:
        return
    # The other half of the margin is for what is always taken.
    if kind in _ENDING and size <= (limits.DELIBERATION_BYTES + limits.ENDED_BYTES) // 2:
        return
    raise InputError(
        f"{id!r} {_OVER} {limits.DELIBERATION_BYTES >> 20:,} MiB for one deliberation, with each "
        "prompt counted whole. Close it, and go on in a new one; a stream of voices can name it in `continues`."
    )

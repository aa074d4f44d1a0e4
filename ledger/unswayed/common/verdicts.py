"""What a server says of a deliberation's verdict: fixed words and seats, never text.

A finding's message may quote a prompt or a stance. Leaving every message out is what keeps sealed text in.
"""

from msgspec import Struct


class Ground(Struct, frozen=True):
    """Why a gate fails or is unproven: a finding's code, and the seat that it is about."""

    gate: str
    severity: str
    code: str
    seat: int | None


class Verdict(Struct, frozen=True):
    """What `unswayed verify` concludes."""

    verdict: str
    gates: dict[str, str]
    grounds: list[Ground]


class Verdicts(Struct, frozen=True):
    """The verdict on a deliberation's first `length` entries.

    `if_concluded` is what a locked panel would get if it were closed now, with each divergence addressed.
    """

    length: int
    now: Verdict
    if_concluded: Verdict | None = None

"""What the rules conclude. These are the objects of `verify --json`."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Verdict = Literal["fail", "unproven", "pending", "pass"]
Severity = Literal["fail", "unproven", "warning"]
Status = Literal["contaminated", "late", "unknown", "independent"]
Basis = Literal["prompt-first", "prompt", "order"]
_WORST_FIRST: tuple[Verdict, ...] = ("fail", "unproven", "pending", "pass")


class Excerpt(Struct, frozen=True):
    """A passage of the prompt in `entry`, with the text around it. `locator` is its place in an imported file."""

    entry: int
    before: str
    passage: str
    after: str
    locator: str | None = None


class Finding(Struct, frozen=True):
    """`rule` is a gate, or for a warning its `code`: a fixed word for what was found."""

    rule: str
    severity: Severity
    entry: int
    message: str
    code: str
    participant: str | None = None
    excerpt: Excerpt | None = None


class AnswerStatus(Struct, frozen=True):
    by: str
    round: int
    entry: int
    status: Status
    basis: Basis | None
    saw: list[str]


class Judgement(Struct):
    """The verdict on one deliberation. `untrusted` says why trust that the reader has keys for was not granted."""

    id: str
    protocol: str
    verdict: Verdict
    capture: str
    trust: list[str]
    gates: dict[str, Verdict]
    answers: list[AnswerStatus]
    findings: list[Finding]
    untrusted: dict[str, str] = {}


def worst(verdicts: Iterable[str]) -> Verdict:
    present = set(verdicts)
    return next((verdict for verdict in _WORST_FIRST if verdict in present), "pass")


def warning(code: str, entry: int, message: str, participant: str | None = None) -> Finding:
    return Finding(code, "warning", entry, message, code, participant)

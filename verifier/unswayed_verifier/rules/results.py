"""What the rules conclude. These are the objects of `verify --json`."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

RULES = 2  # the version of the rules in this package, which judge every deliberation whenever it was opened

Verdict = Literal["fail", "unproven", "pending", "pass"]
Severity = Literal["fail", "unproven", "warning"]
Status = Literal["contaminated", "late", "unknown", "independent"]
Basis = Literal["prompt-first", "prompt", "order"]
Judged = Literal["first", "last"]  # which of a participant's answers G1 judges in an observed run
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
    """`accounted`: nothing in its prompts can have come from a peer, in any words. `new_words` counts the words of its
    prompts that have no known origin. `judged`: a gate rests on this answer.
    """

    by: str
    round: int
    entry: int
    status: Status
    basis: Basis | None
    saw: list[str]
    accounted: bool = False
    new_words: int = 0
    judged: bool = False


class Judgement(Struct):
    """The verdict on one deliberation, under that version of the `rules`.

    `untrusted` says why trust that the reader has keys for was not granted.
    """

    id: str
    protocol: str
    verdict: Verdict
    capture: str
    trust: list[str]
    gates: dict[str, Verdict]
    answers: list[AnswerStatus]
    findings: list[Finding]
    untrusted: dict[str, str] = {}
    rules: int = RULES


def worst(verdicts: Iterable[str]) -> Verdict:
    present = set(verdicts)
    return next((verdict for verdict in _WORST_FIRST if verdict in present), "pass")


def warning(code: str, entry: int, message: str, participant: str | None = None) -> Finding:
    return Finding(code, "warning", entry, message, code, participant)

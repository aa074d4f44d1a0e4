"""What the rules conclude. These are the objects of `verify --json`."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

RULES = 3  # the version of the rules in this package, which judge every deliberation whenever it was opened

Verdict = Literal["fail", "unproven", "pending", "pass"]
Severity = Literal["fail", "unproven", "warning"]
Status = Literal["contaminated", "late", "unknown", "independent"]
Basis = Literal["prompt-first", "prompt", "order", "approved"]
Judged = Literal["first", "last"]  # which of a participant's answers G1 judges in an observed run
# docs/rules.md says what each of these means.
GateCode = Literal[
    "contaminated", "unread", "unknown", "too-few", "stages", "cut-reply", "unnamed", "contact", "late", "twice",
    "unaccounted", "unattested", "import", "out-of-order", "unranked", "unrevealed", "dropped-dissent", "no-stance",
    "unaddressed", "breach", "no-selection", "discarded", "loser-returns", "no-prompt", "silent", "retired",
    "ineligible", "missing-text", "incomplete", "cancelled", "gap", "no-close", "unknown-entry", "too-large",
]  # fmt: skip
WarningCode = Literal[
    "absence", "alike-candidates", "blocked", "brief", "cascade-language", "caveat", "cross-talk", "discarded-attempt",
    "dropped-voice", "empty-voice", "erased-early", "erased-under-hold", "erasure", "first-wins", "many-voices",
    "own-approval", "own-round", "refers-to-peer", "rerun", "second-try",
    "senior-first", "unknown-field", "unlisted-approver",
]  # fmt: skip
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
    code: GateCode | WarningCode
    participant: str | None = None
    excerpt: Excerpt | None = None


class AnswerStatus(Struct, frozen=True):
    """`accounted`: it is independent on nobody's word. `new_words` counts the words of the messages in its prompts
    that are still unread. `judged`: a gate rests on this answer.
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

    `untrusted` says why trust that the reader has keys for was not granted. `approved_by` names the one on whose word
    some of it rests, and `approved_in_advance` says that their approval fixed those prompts before any output.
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
    approved_by: str | None = None
    approved_in_advance: bool = False


class Told(NamedTuple):
    """What was found, in words. `remedy` is a sentence that says what to do, without its full stop."""

    what: str
    remedy: str
    excerpt: Excerpt | None = None


def worst(verdicts: Iterable[str]) -> Verdict:
    present = set(verdicts)
    return next((verdict for verdict in _WORST_FIRST if verdict in present), "pass")


def warning(code: WarningCode, entry: int, message: str, participant: str | None = None) -> Finding:
    return Finding(code, "warning", entry, message, code, participant)

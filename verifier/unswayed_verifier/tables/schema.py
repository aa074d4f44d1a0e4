"""The tables, one class of rows each. docs/tables.md describes the columns.

`entry` backs the row. `time` is the claimed time where there is one, and `logged` is the log's own; both are UTC.
Text that is sealed, erased or withheld is None.
"""

from datetime import datetime
from types import UnionType
from typing import Any, get_args

from msgspec import Struct, structs

# Any change to a column needs a new version. A column keeps its place, and new ones come last.
VERSION = 3


class DeliberationRow(Struct):
    id: str
    entry: int
    protocol: str
    question: str | None
    labels: dict[str, str]
    opened: datetime
    closed: datetime | None
    logged: datetime
    capture: str
    verdict: str
    locked: datetime | None
    reveal_order: str | None
    continues: str | None
    source_format: str | None
    source_file: str | None
    source_sha256: str | None
    erased: bool
    entries: int
    head: str
    stances: list[str] | None  # the choices offered, or ["number"]
    truth: str | None
    cancelled: str | None
    rules: int
    labels_missing: bool  # erased or withheld, so `labels` has only those that an erasure kept
    approved_by: str | None
    subject: str | None
    subject_missing: bool  # erased or withheld
    outcome: str | None  # the close's, else the last synthesis's
    keep_until: datetime | None
    repeats: str | None
    signed_off: str | None  # the decision of the review that counts


class Row(Struct):
    deliberation: str
    entry: int


class Timed(Row):
    time: datetime
    logged: datetime


class ParticipantRow(Row):
    participant: str
    kind: str
    role: str | None
    status: float | None
    key: str | None


class AnswerRow(Timed):
    participant: str
    model: str | None
    round: int
    status: str
    basis: str | None
    stance: str | None
    confidence: float | None
    text: str | None
    saw: list[str]
    doubt: str | None
    sealed: bool
    reveal_entry: int | None
    revealed: datetime | None
    accounted: bool
    new_words: int
    judged: bool
    unread: bool  # it is `unknown` only because nobody has approved some text in its prompts


class ExposureRow(Row):
    participant: str
    round: int
    source: str
    how: str
    evidence: str
    evidence_entry: int


class DivergenceRow(Timed):
    key: str | None
    participants: list[str]
    text: str | None
    resolution: str | None


class SynthesisRow(Timed):
    participant: str | None
    text: str | None
    outcome: str | None
    addresses: dict[str, str]


class GateRow(Row):
    gate: str
    verdict: str


class FindingRow(Row):
    rule: str
    severity: str
    code: str
    participant: str | None
    message: str
    passage: str | None
    passage_before: str | None
    passage_after: str | None


class ReviewRow(Timed):
    reviewer: str | None
    decision: str | None
    reason: str | None
    counts: bool
    why_not: str | None  # why it is only a comment


class PromptRow(Timed):
    participant: str | None
    position: int | None  # in the prompt that first held it
    role: str | None
    name: str | None
    text: str | None
    last_entry: int  # the last prompt that held it


class HindsightRow(Timed):
    truth: str | None
    tick: int | None
    right_voices: list[str] | None
    stands: bool  # no later one has replaced it


class AttemptRow(Timed):
    participant: str | None
    reason: str | None
    text: str | None


class StepRow(Timed):
    participant: str
    kind: str | None
    text: str | None
    model: str | None
    tool: str | None


class ApprovalRow(Timed):
    approver: str | None
    sources: list[str] | None
    templates: str | None  # JSON, with the keys `opening` and `message`


class AbsenceRow(Timed):
    participant: str
    reason: str | None


class RemarkRow(Timed):
    kind: str
    participant: str | None
    text: str | None


class CandidateRow(Timed):
    tick: int
    position: int
    voice: str
    selected: bool
    text: str
    reason: str | None
    model: str | None


class VoiceRow(Row):
    voice: str
    active: bool
    ticks: int
    wins: int
    window_win_rate: float | None
    last_win: int | None
    listed_first: int
    wins_listed_first: int
    eligible: bool


class RetirementRow(Timed):
    voice: str
    decision: str
    reason: str | None
    tick: int
    wins: int
    winless: int
    window_size: int
    eligible: bool


class ErasureRow(Timed):
    participant: str | None
    reason: str | None
    fields: int
    override: str | None


class HoldRow(Timed):
    kind: str  # hold or release
    ordered_by: str | None
    reason: str | None
    stands: bool  # a hold that no release has lifted


class EntryRow(Struct):
    deliberation: str | None
    entry: int
    time: datetime
    logged: datetime
    number: int
    kind: str
    participant: str | None
    author: str
    hash: str


class Rows(Struct):
    """The rows of some deliberations, by table."""

    deliberations: list[DeliberationRow] = []
    participants: list[ParticipantRow] = []
    answers: list[AnswerRow] = []
    exposures: list[ExposureRow] = []
    divergences: list[DivergenceRow] = []
    syntheses: list[SynthesisRow] = []
    gates: list[GateRow] = []
    findings: list[FindingRow] = []
    reviews: list[ReviewRow] = []
    attempts: list[AttemptRow] = []
    absences: list[AbsenceRow] = []
    remarks: list[RemarkRow] = []
    candidates: list[CandidateRow] = []
    voices: list[VoiceRow] = []
    retirements: list[RetirementRow] = []
    erasures: list[ErasureRow] = []
    entries: list[EntryRow] = []
    steps: list[StepRow] = []
    approvals: list[ApprovalRow] = []
    holds: list[HoldRow] = []
    prompts: list[PromptRow] = []
    hindsights: list[HindsightRow] = []


TABLES = Rows.__struct_fields__
ROW_TYPES: dict[str, type[Struct]] = {field.name: get_args(field.type)[0] for field in structs.fields(Rows)}
# What the rules decide, and so may differ between their versions. Every other table and column is recorded: it follows
# from the signed entries alone. In these tables, even which rows there are is judged:
JUDGED_TABLES = frozenset({"exposures", "gates", "findings"})
JUDGED_COLUMNS = {
    "deliberations": frozenset({"verdict", "rules", "approved_by", "repeats", "signed_off"}),
    "reviews": frozenset({"counts", "why_not"}),
    "answers": frozenset({"status", "basis", "saw", "doubt", "accounted", "new_words", "judged", "unread"}),
}
_SQL_TYPES = {
    str: "VARCHAR",
    int: "BIGINT",
    float: "DOUBLE",
    bool: "BOOLEAN",
    datetime: "TIMESTAMP",
    list[str]: "VARCHAR[]",
    dict[str, str]: "MAP(VARCHAR, VARCHAR)",
}


def column_types(row: type[Struct]) -> dict[str, Any]:
    """Each column's Python type, None aside."""
    hints = {field.name: field.type for field in structs.fields(row)}
    return {name: get_args(hint)[0] if isinstance(hint, UnionType) else hint for name, hint in hints.items()}


def is_judged(table: str, column: str) -> bool:
    return table in JUDGED_TABLES or column in JUDGED_COLUMNS.get(table, ())


def columns() -> list[tuple[str, str, str]]:
    """Every table's columns, with their SQL types."""
    rows = ROW_TYPES | {"losers": ROW_TYPES["candidates"]}
    return [(table, name, _SQL_TYPES[hint]) for table, row in rows.items() for name, hint in column_types(row).items()]

"""What the verifier proposes to erase, and the ledger then does."""

from dataclasses import dataclass
from typing import NamedTuple


class PlannedField(NamedTuple):
    """One field of an entry. `number` is the entry's place within its deliberation."""

    entry: int
    number: int
    kind: str
    field: str


@dataclass(frozen=True)
class ErasurePlan:
    """`fields` is what would go. `quoted` is where others' own words quote the text; those stay.

    `head` is the deliberation's last entry when the plan was made.
    """

    id: str
    participant: str | None
    head: str
    fields: tuple[PlannedField, ...]
    quoted: tuple[PlannedField, ...]

"""What the verifier proposes to erase, and the ledger then does."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import NamedTuple

from unswayed.drafting.retention import Retention


class PlannedField(NamedTuple):
    """One field of an entry. `number` is the entry's place within its deliberation."""

    entry: int
    number: int
    kind: str
    field: str


@dataclasses.dataclass(frozen=True)
class ErasurePlan:
    """`fields` is what would go. `quoted` is where others' own words may quote the text; those stay.

    `head` is the deliberation's last entry when the plan was made. `kept_labels` go into the erasure's record.
    `clear_cache` is the verifier's step, which the ledger runs afterwards with its own location.
    `retention` is for showing: the ledger reads the holds again as it erases.
    `reruns` hold words of what would go, or may. Each gets a `gap`, so that it gains no pass.
    """

    id: str
    participant: str | None
    head: str
    fields: tuple[PlannedField, ...]
    quoted: tuple[PlannedField, ...]
    kept_labels: Mapping[str, str] = dataclasses.field(default_factory=dict, hash=False)
    clear_cache: Callable[[str], None] | None = dataclasses.field(default=None, compare=False, repr=False)
    retention: Retention = dataclasses.field(default_factory=Retention)
    reruns: tuple[str, ...] = ()

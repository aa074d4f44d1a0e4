"""What the verifier proposes to erase, and the ledger then does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ErasurePlan:
    """`fields` is what would go, each as its entry, that entry's number and kind, and the field's name.

    `quoted` lists, the same way, where others' own words quote the text; those stay. `head` is the deliberation's last
    entry when the plan was made.
    """

    id: str
    participant: str | None
    head: str
    fields: tuple[tuple[int, int, str, str], ...]
    quoted: tuple[tuple[int, int, str, str], ...]

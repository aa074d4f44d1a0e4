"""What the proxy needs of the verifier's rules. The ledger never judges, so the command hands them in.

`records` are all of a deliberation's so far, and `earlier` those of the run that it repeats, if any. The guard gets
several such runs. Judgements and findings are as in `verify --json`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from unswayed.format.record import Record


class Guard(Protocol):
    """Follows one deliberation. After an approval or an erasure it is out of date, and a new one must be made."""

    def take(self, record: Record) -> None:
        """The next entry."""

    def objection(self, ask: Record) -> Mapping[str, Any] | None:
        """The finding, if this prompt would be unread or contaminated as the next entry. Nothing of it is kept."""


class Rules(Protocol):
    def guard(self, records: Sequence[Record], earlier: Sequence[Sequence[Record]]) -> Guard: ...

    def judgement(self, records: Sequence[Record], earlier: Sequence[Record]) -> Mapping[str, Any]: ...

    def judgement_of_bundle(self, bundle: bytes) -> Mapping[str, Any]: ...

"""What the proxy needs of the verifier's rules. The ledger never judges, so the command hands them in."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from unswayed.format.record import Record


class Rules(Protocol):
    def judgement(self, records: Sequence[Record]) -> Mapping[str, Any]:
        """Of a whole deliberation, as in `verify --json`."""

"""What the proxy needs of the verifier's rules. The ledger never judges, so the command hands them in."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from unswayed.format.record import Record


class Rules(Protocol):
    def judgement(self, records: Sequence[Record], earlier: Sequence[Record]) -> Mapping[str, Any]:
        """Of a whole deliberation, as in `verify --json`. `earlier` is the run that it repeats, if any."""

    def judgement_of_bundle(self, bundle: bytes) -> Mapping[str, Any]:
        """The same for a server's ledger, where only the server can find the earlier run."""

"""What a deliberation's erasures took, by the signatures under which a client keeps its copies."""

from collections.abc import Sequence

from unswayed.format.content import Openings
from unswayed.format.record import Record, Signed

_EVERYONE = -1


class Erased:
    def __init__(self, records: Sequence[Record]) -> None:
        erasures = [record for record in records if record.kind == "erasure"]
        self._seats = {erasure.seat for erasure in erasures}
        self._fields = {field for erasure in erasures for field in erasure.content.erased or ()}
        self._numbers = {record.entry.signature: record.number for record in records}

    def is_logged(self, signature: str) -> bool:
        return signature in self._numbers

    def covers_author_of(self, signed: Signed) -> bool:
        return _EVERYONE in self._seats or signed.statement.seat in self._seats

    def left_of(self, signature: str, openings: Openings) -> Openings:
        """For a statement that is in the log."""
        number = self._numbers[signature]
        return {field: opening for field, opening in openings.items() if (number, field) not in self._fields}

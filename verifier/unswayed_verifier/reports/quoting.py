"""Content as a report shows it: the words where they are at hand, else why they are not."""

from dataclasses import dataclass

from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports.document import Note, Quote, Room
from unswayed_verifier.reports.wording import MISSING, short, when
from unswayed_verifier.tables.schema import Timed


@dataclass(frozen=True)
class Quoter:
    account: Account
    room: Room

    def why_missing(self, entry: int, field: str) -> str | None:
        return self.account.missing.get(entry, {}).get(field)

    def quote(self, entry: int, field: str, text: str | None, label: str = "") -> list[Quote | Note]:
        if text is not None:
            return self.room.quote(text, label)
        why = self.why_missing(entry, field)
        return [Note(f"The {field} is {MISSING[why]}.")] if why else []

    def word(self, entry: int, field: str, text: str | None) -> str:
        """For content that stands in a title."""
        return short(text) if text is not None else f"({field} {self.why_missing(entry, field) or 'not given'})"


def stamp(row: Timed, verb: str = "") -> list[str]:
    """When a row's entry was made. A time that its author claimed is told apart from the log's own."""
    times = [f"{verb} {when(row.time)}".strip()]
    if abs(row.time - row.logged).total_seconds() >= 1:
        times = [f"{times[0]} (claimed)", f"logged {when(row.logged)}"]
    return [*times, f"entry {row.entry}"]

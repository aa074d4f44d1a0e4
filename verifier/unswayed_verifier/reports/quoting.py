"""Content as a report shows it: the words where they are at hand, else why they are not."""

from dataclasses import dataclass

from unswayed.format.caching import cached_property
from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.reports import times
from unswayed_verifier.reports.document import Note, Quote, Room
from unswayed_verifier.reports.wording import MISSING, short
from unswayed_verifier.tables.schema import EntryRow, Timed


@dataclass(frozen=True)
class Quoter:
    account: Account
    room: Room

    @cached_property
    def entries(self) -> dict[int, EntryRow]:
        return {row.entry: row for row in self.account.tables.entries}

    @property
    def imported(self) -> bool:
        return self.account.judgement.capture == "import"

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

    def stamp(self, row: Timed, verb: str = "") -> list[str]:
        return times.stamp(row, verb, imported=self.imported)

    def happened(self, verb: str, entry: int) -> str:
        """Such as "locked 2026-03-01 09:00:00 UTC", or the verb alone where the time is not known."""
        return f"{verb} {times.moment(self.entries[entry], imported=self.imported)}".strip()

    def none(self, sentence: str = "None was recorded.") -> Note:
        """For an empty part. What this release cannot read may belong in it."""
        return Note(sentence if self.account.unknown_entry is None else "None in the entries that can be read.")

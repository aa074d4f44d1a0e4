"""What a finding points to, besides its own entry."""

import bisect
import re

from unswayed_verifier.auditing.accounts import Account
from unswayed_verifier.rules.results import Finding
from unswayed_verifier.rules.view import quote

_ENTRY = re.compile(r"\bentry (\d+)\)")


def told(finding: Finding) -> str:
    """Its message, less the passage that it quotes."""
    return finding.message.replace(quote(finding.excerpt), "") if finding.excerpt else finding.message


def cited(finding: Finding) -> list[int]:
    """The other entries that it names, in order. One that tells of a leak names the output that leaked last."""
    entries = map(int, _ENTRY.findall(told(finding)))
    return [entry for entry in entries if entry != finding.entry]


class Ticks:
    """The numbers of a stream's ticks, from 1. A panel has none."""

    def __init__(self, account: Account) -> None:
        rows = account.tables.entries
        self.entries = [row.entry for row in rows if row.kind == "tick"]
        self._kinds = {row.entry: row.kind for row in rows}

    def of(self, entry: int) -> int | None:
        """The tick that an entry is, is an attempt at, or follows."""
        if entry not in self._kinds:  # it is in the stream before
            return None
        number = bisect.bisect_right(self.entries, entry) + (self._kinds[entry] == "attempt")
        return number if 1 <= number <= len(self.entries) else None

    def place(self, entry: int) -> str:
        """An entry's place in words, such as "tick 7". Empty where no tick gives it one."""
        number = self.of(entry)
        if number is None:
            return ""
        relation = {"tick": "", "attempt": "an attempt at "}.get(self._kinds[entry], "after ")
        return f"{relation}tick {number:,}"

    def named_by(self, finding: Finding) -> list[int]:
        numbers = map(self.of, [finding.entry, *cited(finding)])
        return list(dict.fromkeys(number for number in numbers if number is not None))

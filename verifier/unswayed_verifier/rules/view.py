"""One deliberation as the rules see it, and what may be quoted from it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

from unswayed.common.printable import one_line
from unswayed.format.caching import cached_property
from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed_verifier.privacy.sealed import Secrets
from unswayed_verifier.rules.results import Excerpt
from unswayed_verifier.rules.signers import ANYONE, Signers
from unswayed_verifier.rules.text.quoting import as_recorded, shortened, word_edge
from unswayed_verifier.rules.text.readable import Span
from unswayed_verifier.rules.text.text import Text

LOST_HINT = "Verify a copy that has the text, if there is one"
_CONTEXT = 160
_PASSAGE = 2000
_QUOTATION = 240


class View:
    """`records` are verified, in order, and without what was erased; so `records[n].number == n`."""

    def __init__(self, chain: Chain, records: Sequence[Record], signers: Signers = ANYONE) -> None:
        self.chain, self.records, self.signers = chain, records, signers
        self._kinds: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            self._kinds[record.kind].append(record)
        self._names = [*map(one_line, chain.names), "the facilitator"]
        self._texts: dict[str, Text] = {}

    def take(self, record: Record) -> None:
        """One more entry, which the chain has taken. Only for a view whose `records` are a list of its own."""
        cast(list[Record], self.records).append(record)
        self._kinds[record.kind].append(record)
        self._names[-1:-1] = map(one_line, self.chain.names[len(self._names) - 1 :])
        vars(self).pop("secrets", None)

    def all(self, kind: str) -> list[Record]:
        return self._kinds.get(kind, [])

    def first(self, kind: str) -> Record | None:
        return next(iter(self.all(kind)), None)

    def name(self, seat: int) -> str:
        """Fit to print. Seat -1 is the facilitator's."""
        return self._names[seat]

    def participant(self, record: Record) -> str | None:
        return self.chain.names[record.seat] if record.seat >= 0 else None

    def describe(self, source: Record, what: str | None = None) -> str:
        what = what or ("discarded attempt" if source.kind == "attempt" else source.kind)
        whose = "an unattributed" if source.seat < 0 and source.kind == "attempt" else f"{self.name(source.seat)}'s"
        return f"{whose} {what} (entry {source.index})"

    def text(self, raw: str) -> Text:
        """Each distinct text is prepared once."""
        if raw not in self._texts:
            self._texts[raw] = Text(raw)
        return self._texts[raw]

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.chain, self.records)

    @property
    def sealed(self) -> dict[int, frozenset[str]]:
        """The sealed fields, by entry number."""
        return self.secrets.sealed

    def gives_away(self, text: str) -> bool:
        """Whether quoting a text would show something that is sealed."""
        return self.secrets.gives_away(text)

    def excerpt(self, prompt: Record, text: Text, span: Span, source: Record | None = None) -> Excerpt | None:
        """None where the passage is sealed. While anything is, the text around a passage may hold it, and stays out."""
        if source is not None and source.number in self.sealed:
            return None
        return self.recorded_excerpt(prompt, text.raw, as_recorded(text, span))

    def recorded_excerpt(self, prompt: Record, raw: str, span: Span) -> Excerpt | None:
        """The same for a passage of a text as it was recorded."""
        start, stop = span
        if self.gives_away(raw[start:stop]):
            return None
        stop = stop if stop - start <= _PASSAGE else word_edge(raw, start + _PASSAGE, -1)
        reach = 0 if self.sealed else _CONTEXT
        before = raw[min(word_edge(raw, max(start - reach, 0), 1), start) : start]
        after = raw[stop : word_edge(raw, min(stop + reach, len(raw)), -1)]
        return Excerpt(prompt.index, before, raw[start:stop], after, prompt.content.locator)


def quote(excerpt: Excerpt | None) -> str:
    return ": the text is sealed" if excerpt is None else f': "{shortened(one_line(excerpt.passage), _QUOTATION)}"'


def at_place(record: Record) -> str:
    locator = record.content.locator
    return f"entry {record.index}" + (f", {one_line(locator, 200)}" if locator else "")

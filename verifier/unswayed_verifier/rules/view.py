"""One deliberation as the rules see it, and what may be quoted from it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from unswayed.common.printable import one_line
from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed.format.vocabulary import STRUCTURES
from unswayed_verifier.privacy.sealed import Secrets
from unswayed_verifier.rules.matching import LONG
from unswayed_verifier.rules.results import Excerpt
from unswayed_verifier.rules.sightings import Sighter
from unswayed_verifier.rules.text import Span, Text

TALK = ("remark", "divergence", "synthesis")
_CONTEXT = 160
_PASSAGE = 2000


class View:
    """`records` are verified, in order, and without what was erased; so `records[n].number == n`."""

    def __init__(self, chain: Chain, records: Sequence[Record]) -> None:
        self.chain, self.records = chain, records
        self._kinds: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            self._kinds[record.kind].append(record)
        self._names = [*map(one_line, chain.names), "the facilitator"]
        self.sources = [record for record in records if record.kind in ("answer", "attempt") or self._passes_on(record)]

    def _passes_on(self, record: Record) -> bool:
        """Elsewhere talk is contact for all. A structure judges what prompts show, so it is looked for there."""
        if record.kind not in TALK or self.chain.protocol not in STRUCTURES:
            return False
        return record.content.text is None or Text(record.content.text).reaches(LONG)

    def all(self, kind: str) -> list[Record]:
        return self._kinds.get(kind, [])

    def first(self, kind: str) -> Record | None:
        return next(iter(self.all(kind)), None)

    def name(self, seat: int) -> str:
        """Fit to print. Seat -1 is the facilitator's."""
        return self._names[seat]

    def participant(self, record: Record) -> str | None:
        return self.chain.names[record.seat] if record.seat >= 0 else None

    def describe(self, source: Record) -> str:
        what = "discarded attempt" if source.kind == "attempt" else source.kind
        whose = "an unattributed" if source.seat < 0 and source.kind == "attempt" else f"{self.name(source.seat)}'s"
        return f"{whose} {what} (entry {source.index})"

    @cached_property
    def sighter(self) -> Sighter:
        return Sighter(self.chain, self.records, self.sources)

    def text(self, raw: str) -> Text:
        """Each distinct text is prepared once."""
        return self.sighter.text(raw)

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
        if (source is not None and source.number in self.sealed) or self.gives_away(text.readable[span[0] : span[1]]):
            return None
        start, stop = span[0], min(span[1], span[0] + _PASSAGE)
        reach = 0 if self.sealed else _CONTEXT
        before, after = text.readable[max(start - reach, 0) : start], text.readable[stop : stop + reach]
        return Excerpt(prompt.index, before, text.readable[start:stop], after, prompt.content.locator)


def quote(excerpt: Excerpt | None) -> str:
    return ": the text is sealed" if excerpt is None else f': "{one_line(excerpt.passage, 240)}"'


def at_place(record: Record) -> str:
    locator = record.content.locator
    return f"entry {record.index}" + (f", {one_line(locator, 200)}" if locator else "")

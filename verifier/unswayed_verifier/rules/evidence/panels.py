"""Looks through a panel's prompts and notices for the outputs of each reader's peers."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator

from unswayed.format.record import Record
from unswayed_verifier.rules.evidence import sightings
from unswayed_verifier.rules.evidence.copied import Copied
from unswayed_verifier.rules.evidence.earlier import Earlier
from unswayed_verifier.rules.evidence.issued import Issued
from unswayed_verifier.rules.evidence.losses import Losses
from unswayed_verifier.rules.evidence.named import under_names
from unswayed_verifier.rules.evidence.quotations import quotation_in
from unswayed_verifier.rules.evidence.reruns import Recollection, Rerun, passed_on
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.evidence.stock import Read, Stock
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.results import Told
from unswayed_verifier.rules.view import View


class Evidence:
    """`sightings`, and `doubts` about what could not be searched, are by the number of the reader's entry.

    So is what they certainly `recalled` of the `earlier` run. `recollections` has all that was found of that run.
    """

    def __init__(self, view: View, permission: Permission, earlier: Earlier | None = None) -> None:
        self._view = view
        self.sightings: dict[int, list[Sighting]] = defaultdict(list)
        self.doubts: dict[int, Told] = {}
        self._stock, self._losses = stock, losses = Stock(view, permission), Losses(view)
        self._copied, self._issued = Copied(stock), Issued(view)
        self._search(stock.reads)
        for record in view.records if self._issued else ():
            self._search_opaque_items(record)
            self._issued.take(record)
        for source in stock.sources:
            if source.record.kind == "answer" and (quotation := quotation_in(stock, source)):
                self.sightings[source.record.number].append(quotation)
        for record, turn in stock.turns if losses else ():
            if lost := losses.hides(record, turn):
                self.doubts.setdefault(turn.number, lost)
        self.recalled: dict[int, list[Recollection]] = defaultdict(list)
        self.recollections = self.rerun_of(earlier).recollections() if earlier else []
        for one in (*self.recollections, *passed_on(stock, self.recollections)):
            if one.peer is None or view.chain.is_moderator(one.turn.seat):
                self.doubts.setdefault(one.turn.number, one.told)
            else:
                self.recalled[one.turn.number].append(one)

    def rerun_of(self, earlier: Earlier) -> Rerun:
        return Rerun(self._stock, self.sightings, earlier)

    def first_contacts(self) -> dict[int, int]:
        """By seat, the number of the first entry at which they certainly read a panellist's output."""
        first: dict[int, int] = {}
        for number, found in sorted(self.sightings.items()):
            if any(one.doubt is None and not self._view.chain.is_moderator(one.source.record.seat) for one in found):
                first.setdefault(self._view.records[number].seat, number)
        return first

    def take(self, record: Record) -> None:
        """One more entry of a panel that goes on. Only a moderator's is searched: a panellist's was tried before."""
        reads = self._stock.take(record)
        self._losses.take(record)
        if self._view.chain.is_moderator(record.seat):
            self._search(reads)
            self._search_opaque_items(record)
        self._issued.take(record)

    @contextlib.contextmanager
    def trying(self, ask: Record, reruns: list[Rerun]) -> Iterator[None]:
        """Meanwhile `sightings` and `recalled` have what a panellist's prompt would hold as the next entry."""
        try:
            reads = self._stock.trial(ask)
            self._search(reads)
            self._search_opaque_items(ask)
            found = (one for rerun in reruns for one in rerun.in_prompt(ask, reads))
            self.recalled[ask.number] = [one for one in found if one.peer is not None]
            yield
        finally:
            self.sightings.pop(ask.number, None)
            self.recalled.pop(ask.number, None)

    def _search(self, reads: list[Read]) -> None:
        for read in reads:
            found = list(under_names(self._stock, read))
            named = {sighting.source for sighting in found if sighting.doubt is None}
            found += [sighting for sighting in self._copied.in_message(read) if sighting.source not in named]
            for sighting in found:
                if sighting.doubt is None and self._losses.may_explain(sighting.source.record, read.turn):
                    sighting.doubt = sightings.NOT_AT_HAND
                self.sightings[read.turn.number].append(sighting)

    def _search_opaque_items(self, record: Record) -> None:
        for sighting in self._issued.in_prompt(record):
            self.sightings[record.number].append(sighting)

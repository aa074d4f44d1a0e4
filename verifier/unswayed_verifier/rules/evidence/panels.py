"""Looks through a panel's prompts and notices for the outputs of each reader's peers."""

from collections import defaultdict

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed.format.vocabulary import Opaque
from unswayed_verifier.rules.evidence import sightings
from unswayed_verifier.rules.evidence.copied import Copied
from unswayed_verifier.rules.evidence.copies import Source
from unswayed_verifier.rules.evidence.earlier import Earlier
from unswayed_verifier.rules.evidence.losses import Losses
from unswayed_verifier.rules.evidence.named import under_names
from unswayed_verifier.rules.evidence.quotations import quotation_in
from unswayed_verifier.rules.evidence.reruns import Recollection, Rerun, passed_on
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.evidence.stock import Stock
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
        stock, losses = Stock(view, permission), Losses(view)
        self._search_messages(stock, losses)
        self._search_opaque_items()
        for source in stock.sources:
            if source.record.kind == "answer" and (quotation := quotation_in(stock, source)):
                self.sightings[source.record.number].append(quotation)
        for record, turn in stock.turns if losses else ():
            if lost := losses.hides(record, turn):
                self.doubts.setdefault(turn.number, lost)
        self.recalled: dict[int, list[Recollection]] = defaultdict(list)
        self.recollections = Rerun(stock, self.sightings, earlier).recollections() if earlier else []
        for one in (*self.recollections, *passed_on(stock, self.recollections)):
            if one.peer is None or view.chain.is_moderator(one.turn.seat):
                self.doubts.setdefault(one.turn.number, one.told)
            else:
                self.recalled[one.turn.number].append(one)

    def first_contacts(self) -> dict[int, int]:
        """By seat, the number of the first entry at which they certainly read a panellist's output."""
        first: dict[int, int] = {}
        for number, found in sorted(self.sightings.items()):
            if any(one.doubt is None and not self._view.chain.is_moderator(one.source.record.seat) for one in found):
                first.setdefault(self._view.records[number].seat, number)
        return first

    def _search_messages(self, stock: Stock, losses: Losses) -> None:
        copied = Copied(stock)
        for read in stock.reads:
            found = list(under_names(stock, read))
            named = {sighting.source for sighting in found if sighting.doubt is None}
            found += [sighting for sighting in copied.in_message(read) if sighting.source not in named]
            for sighting in found:
                if sighting.doubt is None and losses.may_explain(sighting.source.record, read.turn):
                    sighting.doubt = sightings.NOT_AT_HAND
                self.sightings[read.turn.number].append(sighting)

    def _search_opaque_items(self) -> None:
        """What a reply gave out to a peer alone. Servers reuse ids, so the reader may have been given it too."""
        issuers: dict[str, Record] = {}  # by hash, the first
        for record in reversed(self._view.records):
            issuers.update(dict.fromkeys(record.content.issued or (), record))
        own: set[tuple[int, str]] = set()  # by seat, the ids that they were given so far
        unsure: set[int] = set()  # the seats whose own ids are not all at hand
        for record in self._view.records if issuers else ():
            for item in record.content.opaque or ():
                output = issuers.get(item.hash)
                if output and output.seat != record.seat and (record.seat, item.hash) not in own:
                    self._sight_opaque_item(record, item, output, is_sure=record.seat not in unsure)
            own.update((record.seat, issued) for issued in record.content.issued or ())
            if record.lacks("issued"):
                unsure.add(record.seat)

    def _sight_opaque_item(self, record: Record, item: Opaque, output: Record, *, is_sure: bool) -> None:
        what = one_line(item.what, 120).replace("{}", "{ }") + ", which was issued with {}"
        sighting = Sighting(record, Source(output, self._view.text("")), what)
        if output.number > record.number:
            sighting.doubt = sightings.LOGGED_FIRST
        elif not is_sure:
            sighting.doubt = sightings.NOT_AT_HAND
        self.sightings[record.number].append(sighting)

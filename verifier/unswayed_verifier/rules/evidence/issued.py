"""An opaque item that a reply gave out to a peer alone. Servers reuse ids, so the reader may have been given it too."""

from collections.abc import Iterator

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed_verifier.rules.evidence import sightings
from unswayed_verifier.rules.evidence.copies import Source
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.view import View


class Issued:
    """Go through the entries in order: look `in_prompt`, and then `take` it."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._issuers: dict[str, Record] = {}  # by hash, the first. It may come after a prompt that has the item
        for record in reversed(view.records):
            self._issuers.update(dict.fromkeys(record.content.issued or (), record))
        self._own: set[tuple[int, str]] = set()  # by seat, the ids that they were given so far
        self._unsure: set[int] = set()  # the seats whose own ids are not all at hand

    def __bool__(self) -> bool:
        return bool(self._issuers)

    def take(self, record: Record) -> None:
        for issued in record.content.issued or ():
            self._issuers.setdefault(issued, record)
            self._own.add((record.seat, issued))
        if record.lacks("issued"):
            self._unsure.add(record.seat)

    def in_prompt(self, record: Record) -> Iterator[Sighting]:
        for item in record.content.opaque or ():
            output = self._issuers.get(item.hash)
            if output is None or output.seat == record.seat or (record.seat, item.hash) in self._own:
                continue
            what = one_line(item.what, 120).replace("{}", "{ }") + ", which was issued with {}"
            sighting = Sighting(record, Source(output, self._view.text("")), what)
            if output.number > record.number:
                sighting.doubt = sightings.LOGGED_FIRST
            elif record.seat in self._unsure:
                sighting.doubt = sightings.NOT_AT_HAND
            yield sighting

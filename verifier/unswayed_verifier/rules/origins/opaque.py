"""The origins of what cannot be searched: an image, encrypted reasoning, a reply's id, a field that nobody knows.

One's own is harmless. A peer's is seen. One that was sent before any peer's output is given. Any other is a hole.
"""

from unswayed.common.printable import one_line
from unswayed.format.record import Record
from unswayed.format.vocabulary import Opaque
from unswayed_verifier.rules.accounted import Accounts
from unswayed_verifier.rules.origins.evidence import LOST_HINT, Evidence, Reading
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.sightings import Sighting
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.results import Finding, warning
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View, at_place

_REMEDY = "Send it as text, or log it in a prompt before the first call ends"


class Opaques:
    def __init__(self, view: View, sources: Sources, accounts: Accounts) -> None:
        self._view, self._sources, self._accounts = view, sources, accounts
        self._issuers: dict[str, dict[int, Record]] = {}  # by hash and seat, the first
        self._sent: dict[str, int] = {}  # by hash, the first entry's number
        self._issued_lost: dict[int, int] = {}  # by seat, the first entry whose `issued` is not at hand
        self.warnings: dict[str, Finding] = {}  # by what each is about
        for record in view.records:
            for item in record.content.opaque or ():
                self._sent.setdefault(item.hash, record.number)
            for issued in record.content.issued or ():
                self._issuers.setdefault(issued, {}).setdefault(record.seat, record)
            if record.lacks("issued"):
                self._issued_lost.setdefault(record.seat, record.number)

    def read(self, record: Record) -> Reading:
        reading = Reading(record, record.seat)
        if record.lacks("opaque"):
            reading.hole = Evidence(f"a part of its prompt ({at_place(record)}) is erased or withheld", LOST_HINT)
        for item in record.content.opaque or ():
            if not self.is_own(item, record.seat, record.number - 1):
                self._trace(item, record, reading)
        return reading

    def is_own(self, item: Opaque, seat: int, number: int) -> bool:
        """Whether a reply to the seat had given it out by that entry. Another's may have too: servers reuse ids."""
        issuer = self._issuers.get(item.hash, {}).get(seat)
        return issuer is not None and issuer.number <= number

    def _trace(self, item: Opaque, record: Record, reading: Reading) -> None:
        what, place = one_line(item.what, 120), at_place(record)
        peers = [issuer for issuer in self._issuers.get(item.hash, {}).values() if issuer.seat != record.seat]
        may_be_own = self._issued_lost.get(record.seat, record.number) < record.number
        if peers and peers[0].number < record.number and not may_be_own:
            reading.sightings.append(self._sighting(what, peers[0]))
            reading.accounted = False
        # What a peer issues only later in the log was sent before its time, so the log's order is not the true one.
        elif peers or self._sent[item.hash] > self._accounts.horizon(record.seat):
            told = f"its prompt ({place}) holds {what}, which cannot be searched and may have come from a peer"
            reading.hole = reading.hole or Evidence(told, _REMEDY)
        elif item.unknown:
            message = f"a prompt ({place}) holds {what}, which is not understood. It was sent before any output"
            finding = warning("unknown-field", record.index, message, self._view.participant(record))
            self.warnings.setdefault(what, finding)

    def _sighting(self, what: str, issuer: Record) -> Sighting:
        source = self._sources.of_record.get(issuer.number) or Output(issuer, issuer.seat, issuer.number, Text(""))
        literal = what.replace("{", "{{").replace("}", "}}")
        return Sighting("issued", source, literal + ", which was issued with {}", None, (0, 0))

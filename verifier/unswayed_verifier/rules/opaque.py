"""The origins of what cannot be searched: an image, encrypted reasoning, the id of a reply, a field that nobody knows."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from unswayed.format.record import Record
from unswayed.format.vocabulary import Opaque
from unswayed_verifier.rules.accounted import Accounts
from unswayed_verifier.rules.view import View


class Traced(NamedTuple):
    """`issuer` is the peer's output that gave the item out."""

    item: Opaque
    origin: Literal["own", "peer", "given", "unknown"]
    issuer: Record | None = None


class Opaques:
    def __init__(self, view: View, accounts: Accounts) -> None:
        self._accounts = accounts
        self._issuers: dict[str, dict[int, Record]] = {}  # by hash and seat, the first
        self._sent: dict[str, int] = {}
        self._issued_lost: dict[int, int] = {}  # by seat, the first entry whose `issued` is not at hand
        for record in view.records:
            for item in record.content.opaque or ():
                self._sent.setdefault(item.hash, record.number)
            for issued in record.content.issued or ():
                self._issuers.setdefault(issued, {}).setdefault(record.seat, record)
            if record.lacks("issued"):
                self._issued_lost.setdefault(record.seat, record.number)

    def trace(self, record: Record) -> Iterator[Traced]:
        for item in record.content.opaque or ():
            issuers = self._issuers.get(item.hash, {})
            earlier = [issuer for issuer in issuers.values() if issuer.number < record.number]
            if any(issuer.seat == record.seat for issuer in earlier):
                yield Traced(item, "own")
            elif earlier and self._issued_lost.get(record.seat, record.number) >= record.number:
                yield Traced(item, "peer", earlier[0])
            # What a peer issued only later in the log was sent before its time, so the log's order is not the true one.
            elif issuers.keys() <= {record.seat} and self._sent[item.hash] <= self._accounts.horizon(record.seat):
                yield Traced(item, "given")
            else:
                yield Traced(item, "unknown")

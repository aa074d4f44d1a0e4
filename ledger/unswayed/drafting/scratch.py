"""A log in memory under throw-away keys, to judge or vet events that no ledger is to keep."""

import time
from collections import defaultdict

from unswayed.drafting.events import Event
from unswayed.drafting.sequencing import place
from unswayed.drafting.statements import draft
from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed.format.signing import Signer


class Scratch:
    def __init__(self) -> None:
        self.chains: dict[str, Chain] = {}
        self.records: dict[str, list[Record]] = defaultdict(list)
        self.size = 0
        self._own = Signer()
        self._named: dict[str, Signer] = defaultdict(Signer)

    def append(self, event: Event) -> Record:
        """Raises InputError for exactly what a ledger would refuse."""
        signed = draft(event, "scratch", self.chains.get, self)
        now = time.time_ns() // 1000
        record, self.chains[event.id] = place(signed, self.chains.get(event.id), self.size, now, self._own.key)
        self.records[event.id].append(record)
        self.size += 1
        return record

    def facilitator(self, chain: Chain | None) -> Signer:
        return self._own

    def named(self, name: str) -> Signer:
        return self._named[name]

    def holding(self, key: str, whose: str) -> Signer:
        return self._named[whose]

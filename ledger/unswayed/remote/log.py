"""A log on a server. Statements are signed here, and a blind answer's text stays here until its reveal."""

import logging
import threading
from collections.abc import Iterable, Iterator, Sequence

from unswayed.common.forks import in_each_child
from unswayed.drafting import events
from unswayed.format.chain import Chain
from unswayed.format.errors import UnswayedError
from unswayed.format.record import Record
from unswayed.recording.keyring import Keyring
from unswayed.recording.log import Appended, Heading
from unswayed.recording.tracking import require_understood
from unswayed.remote.client import Client
from unswayed.remote.following import Following
from unswayed.remote.holding_back import Holding
from unswayed.remote.sending import Sender


class RemoteLog:
    def __init__(self, link: str, keyring: Keyring, token: str | None = None) -> None:
        self.keyring = keyring
        self.client = Client(link, keyring, token)
        self._start()
        in_each_child(self, RemoteLog._start)

    def _start(self) -> None:
        self._following = Following(self.client)
        self._holding = Holding(self.client, self._following)
        self.sender = Sender(self.client, self.keyring, self._following, self._holding)
        self._lock = threading.RLock()

    # log.Log

    def append(self, events: Sequence[events.Event]) -> Appended:
        entries: list[int] = []
        unsettled: set[str] = set()
        with self._lock:
            try:
                for sent in self.sender.send(events):
                    unsettled.update(event.id for event in events[len(entries) : len(entries) + len(sent)])
                    entries += sent
                    # Where a deliberation goes on at once, its reveals will carry what is due.
                    going_on = {event.id for event in events[len(entries) : len(entries) + 1]}
                    self._settle(unsettled - going_on)
                    unsettled &= going_on
            except UnswayedError as refusal:
                self._settle(unsettled)
                return Appended(entries, refusal)
        return Appended(entries)

    def _settle(self, ids: Iterable[str]) -> None:
        for id in ids:
            try:
                self._holding.settle(id)
            except UnswayedError as fault:  # the event is recorded, and to raise would invite a second copy
                logging.getLogger("unswayed").warning("what is due in %r will be sent later: %s", id, fault)

    def chain(self, id: str) -> Chain | None:
        with self._lock:
            chain = self._following.catch_up(id)
            self._holding.settle(id)
            return chain

    def records(self, id: str, start: int = 0) -> list[Record]:
        with self._lock:
            return list(self._scan(id, start))

    def without_prompts(self, id: str, start: int = 0) -> list[Record]:
        with self._lock:
            return [record.without({"prompt"}) for record in self._scan(id, start)]

    def outline(self, id: str) -> list[Heading]:
        with self._lock:
            return list(map(Heading.of, self._scan(id, 0)))

    def _scan(self, id: str, start: int) -> Iterator[Record]:
        if chain := self.chain(id):
            require_understood(chain)
        return self._following.scan(id, start)

    def record(self, id: str, number: int) -> Record:
        with self._lock:
            (record,), _ = self.client.page(id, number, number + 1)
            return record

    def retirements(self, id: str) -> list[Record]:
        with self._lock:
            numbers = self.client.connection.call("retirements", list[int], id=id)
            return [record for number in numbers for record in self.client.page(id, number, number + 1)[0]]

    def elsewhere(self, answer: Record) -> bool:
        return not self.keyring.has(answer.statement.author)

    def verifier_key(self) -> str:
        with self._lock:
            self.client.refresh_keys()
            return str(self.client.keys.current)

    def checkpoint(self) -> bytes:
        with self._lock:
            return self.client.checkpoint()

    def close(self) -> None:
        with self._lock:
            self.client.close()

    # What only a server offers

    def invitations(self, id: str) -> dict[str, str]:
        invitations = self.client.connection.call("invitations", dict[str, str], id=id)
        return {name: f"{self.client.url}#{invitation}" for name, invitation in invitations.items()}

    def bundle(self, id: str) -> bytes:
        return self.client.connection.fetch("bundle", id=id)

    def receipts(self, id: str) -> list[dict[str, str]]:
        with self._lock:
            return [{"entry": receipt.entry, "proof": receipt.proof} for receipt in self.client.custody.receipts(id)]

    def own_answer(self, id: str, seat: int) -> Record:
        """A seat's first answer, with what this machine holds of it."""
        with self._lock:
            record = next(record for record in self.records(id) if (record.kind, record.seat) == ("answer", seat))
            return Record.of(record.entry, record.data, self.client.custody.held_for(record) | record.openings)

    def recover_receipts(self, id: str, key: str) -> None:
        """Fetch the receipts of a key's statements that reached the log, but whose replies were lost."""
        with self._lock:
            for pending, signed in self.client.custody.all_pending().items():
                own = (signed.statement.id, signed.statement.author) == (id, key)
                if own and any(record.statement == signed.statement for record in self.without_prompts(id)):
                    self.sender.send_signed(pending, signed)

"""Signing events and sending them: a facilitator's many at once, and a guest's one by one."""

import contextlib
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

import msgspec

from unswayed.drafting import events
from unswayed.drafting.statements import draft
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError, UnavailableError
from unswayed.format.record import Signed
from unswayed.format.statement import parse_statement, verify_statement
from unswayed.recording.keyring import Keyring, KeyringError
from unswayed.remote import wire
from unswayed.remote.batching import Batching
from unswayed.remote.client import Client
from unswayed.remote.custody import Acknowledged, Outgoing
from unswayed.remote.following import Following
from unswayed.remote.holding_back import Holding, Parted
from unswayed.remote.signers import ClientSigners, ForLedgerKeyError

# These have no salt, so only the entry that they follow tells one from another. And a reveal attests to the lock.
_AFTER_LATEST = (events.Join, events.Lock, events.Reveal, events.Expose, events.Close)


class _Ready(NamedTuple):
    key: bytes
    signed: Signed
    parted: Parted

    @property
    def id(self) -> str:
        return self.signed.statement.id or ""


class Sender:
    def __init__(self, client: Client, keyring: Keyring, following: Following, holding: Holding) -> None:
        self.signers = ClientSigners(client, keyring)
        self._client, self._following, self._holding = client, following, holding

    def send(self, events: Sequence[events.Event]) -> Iterator[list[int]]:
        """Yields the entries that each request made durable. Raises at the first event that is refused."""
        done = 0
        current: set[str] = set()  # the chains that a reply has shown to be up to date
        while done < len(events):
            waiting = events[done : done + wire.BATCH_STATEMENTS]
            batch = self._gather(waiting, current) if self._client.seat is None and len(events) > 1 else []
            entries = self._send_batch(batch, current) if batch else []
            if entries:
                done += len(entries)
                yield entries
            # Alone, an event that could not go in a batch either gets through, or gets the true reason why not.
            if not batch or len(entries) < len(batch):
                current.discard(events[done].id)
                yield [self._send_alone(events[done])]
                done += 1

    # Many at once

    def _gather(self, waiting: Sequence[events.Event], current: set[str]) -> list[_Ready]:
        batching, batch = Batching(), list[_Ready]()
        for event in waiting:
            digest = _digest(event)
            if not batching.may_sign(event) or self._client.custody.pending(digest) is not None:
                break
            if event.id not in current and self._needs_news(event):
                self._following.catch_up(event.id)
                current.add(event.id)
            try:
                signed = self._draft(event)
                parted = self._holding.part(signed)
            except (InputError, KeyringError, ForLedgerKeyError):
                break
            if not batching.take(event, signed, parted.submission):
                break
            batch.append(_Ready(digest + len(batch).to_bytes(2), signed, parted))
        return batch

    def _send_batch(self, batch: list[_Ready], current: set[str]) -> list[int]:
        self._prepare(batch)
        acknowledged: list[Acknowledged] = []
        lengths: dict[str, int] = {}
        with contextlib.suppress(InputError):  # sent alone, the first event then gets the reason
            acknowledged, lengths = self._client.submit_batch([(one.signed, one.parted.submission) for one in batch])
        self._conclude(batch, acknowledged)
        for id, length in lengths.items():
            current.discard(id)
            if self._follow_up_to(id, length - 1):
                current.add(id)
        return [one.record.index for one in acknowledged]

    # One by one

    def _send_alone(self, event: events.Event) -> int:
        self._client.take_seat()
        digest = _digest(event)
        if (unacknowledged := self._client.custody.pending(digest)) is not None:
            self._following.catch_up(event.id)
            return self.send_signed(*unacknowledged)
        if self._needs_news(event):
            self._following.catch_up(event.id)
            return self.send_signed(digest, self._sign(event))
        known = self._following.chains.get(event.id)
        head = known and known.head
        try:
            return self.send_signed(digest, self._sign(event))
        except InputError:
            # What others recorded meanwhile may make the event right, or give the true reason why it is not.
            known = self._following.catch_up(event.id)
            if (known and known.head) == head:
                raise
        return self.send_signed(digest, self._sign(event))

    def send_signed(self, key: bytes, signed: Signed) -> int:
        ready = _Ready(key, signed, self._holding.part(signed))
        self._prepare([ready])
        try:
            acknowledged = self._client.submit(signed, ready.parted.submission)
        except InputError:
            self._client.custody.abandon(key)
            raise
        self._conclude([ready], [acknowledged])
        self._follow_up_to(ready.id, acknowledged.record.number)
        return acknowledged.record.index

    def _sign(self, event: events.Event) -> Signed:
        try:
            return self._draft(event)
        except ForLedgerKeyError:
            listed = self._following.chains[event.id].names
            if isinstance(event, events.Join) and event.key is None and event.name in listed:
                event = msgspec.structs.replace(event, key=self.signers.named(event.name).key)
        drafted = self._client.connection.call("drafts", wire.Submission, event)
        with self._client.checked():
            statement = parse_statement(drafted.statement.encode())
            verify_statement(statement, drafted.signature)
        return Signed(statement, drafted.signature, drafted.content)

    # For both

    def _needs_news(self, event: events.Event) -> bool:
        """Whether to fetch the deliberation's latest entries before signing."""
        if event.id in self._following.chains:
            return isinstance(event, (events.Open, *_AFTER_LATEST))
        return not isinstance(event, events.Open)

    def _draft(self, event: events.Event) -> Signed:
        def chains(id: str) -> Chain | None:
            return self._following.chains.get(id) if id == event.id else self._following.catch_up(id)

        return draft(event, self._client.keys.ledger, chains, self.signers)

    def _prepare(self, batch: list[_Ready]) -> None:
        self._client.custody.prepare([Outgoing(one.key, one.signed, one.parted.held) for one in batch])

    def _conclude(self, batch: list[_Ready], acknowledged: list[Acknowledged]) -> None:
        """The first statements are in the log, and the server has said that the rest are not."""
        taken, refused = batch[: len(acknowledged)], batch[len(acknowledged) :]
        released = [(one.id, signature) for one in taken for signature in one.parted.revealed]
        released += [(one.id, one.signed.signature) for one in refused]
        self._client.custody.conclude([one.key for one in batch], acknowledged, released, self._client.latest)
        for one, (record, _) in zip(taken, acknowledged, strict=True):
            if one.parted.held:
                self._holding.unsettle(one.id)
            self._following.take(record)

    def _follow_up_to(self, id: str, number: int) -> bool:
        """Fetch what others recorded meanwhile. If that fails, it can wait: our own statements are acknowledged."""
        with contextlib.suppress(UnavailableError):
            chain = self._following.chains.get(id)
            if chain is None or chain.number < number:
                self._following.catch_up(id)
            return True
        return False


def _digest(event: events.Event) -> bytes:
    return sha256(msgspec.json.encode(event)).digest()

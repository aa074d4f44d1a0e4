"""A log on a server. Statements are signed here, and a blind answer's text stays here until its reveal."""

import contextlib
import logging
import threading
from collections.abc import Sequence
from hashlib import sha256

import msgspec

from unswayed.drafting import events
from unswayed.drafting.sequencing import make_record
from unswayed.drafting.statements import draft
from unswayed.format.chain import Chain
from unswayed.format.content import Openings
from unswayed.format.encoding import canonical_struct
from unswayed.format.errors import InputError, UnavailableError, UnswayedError
from unswayed.format.record import Record, Signed
from unswayed.format.sealing import sealed
from unswayed.format.signing import Signer
from unswayed.format.statement import parse_statement, verify_statement
from unswayed.recording.keyring import Keyring
from unswayed.recording.log import Appended
from unswayed.remote import checking, wire
from unswayed.remote.client import Client
from unswayed.remote.following import Following

_FACILITATOR = "(facilitator)"
# These have no salt, so only the entry that they follow tells one from another. And a reveal attests to the lock.
_AFTER_LATEST = (events.Open, events.Join, events.Lock, events.Reveal, events.Expose, events.Close)


class _ForLedgerKeyError(Exception):
    """The deliberation was opened with a key that is not here, so the ledger's key signs in its place."""


class RemoteLog:
    def __init__(self, link: str, keyring: Keyring, token: str | None = None) -> None:
        self.keyring = keyring
        self.client = Client(link, keyring, token)
        self._following = Following(self.client)
        self._settled: dict[str, tuple[bool, bool]] = {}  # whether each was locked, and closed, when last settled
        self._lock = threading.RLock()

    # drafting.Signers

    def facilitator(self, chain: Chain | None) -> Signer:
        if self.client.seat is not None:
            raise InputError("only the facilitator records that. An invitation writes for its own seat alone.")
        if chain is None:
            return self.keyring.named(_FACILITATOR)
        if chain.facilitator is None or not self.keyring.has(chain.facilitator):
            raise _ForLedgerKeyError
        return self.keyring.holding(chain.facilitator, "the facilitator")

    def named(self, name: str) -> Signer:
        return self.keyring.named(name)

    def holding(self, key: str, whose: str) -> Signer:
        if not self.keyring.has(key):
            raise InputError(
                f"{whose!r} signs with a key that is not in {self.keyring.folder}, and nobody else can write as them. "
                "Record this on their machine, or point UNSWAYED_KEYS at the folder that has the key."
            )
        return self.keyring.holding(key, whose)

    # log.Log

    def append(self, events: Sequence[events.Event]) -> Appended:
        entries: list[int] = []
        with self._lock:
            for event in events:
                try:
                    entries.append(self._append(event))
                except UnswayedError as refusal:
                    return Appended(entries, refusal)
                try:
                    self._settle(event.id)
                except UnswayedError as fault:  # the event is recorded, and to raise would invite a second copy
                    logging.getLogger("unswayed").warning("what is due in %r will be sent later: %s", event.id, fault)
        return Appended(entries)

    def chain(self, id: str) -> Chain | None:
        with self._lock:
            chain = self._following.catch_up(id)
            self._settle(id)
            return chain

    def records(self, id: str, start: int = 0) -> list[Record]:
        with self._lock:
            self.chain(id)
            return self._following.read(id, start)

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
            held = self.client.custody.held(id).get(record.entry.signature, {})
            return Record.of(record.entry, record.data, held | record.openings)

    def recover_receipts(self, id: str, key: str) -> None:
        """Fetch the receipts of a key's statements that reached the log, but whose replies were lost."""
        with self._lock:
            for digest, signed in self.client.custody.all_pending().items():
                own = (signed.statement.id, signed.statement.author) == (id, key)
                if own and any(record.statement == signed.statement for record in self.records(id)):
                    self._send(digest, signed)

    # Sending

    def _append(self, event: events.Event) -> int:
        self.client.take_seat()
        digest = sha256(msgspec.json.encode(event)).digest()
        if (unacknowledged := self.client.custody.pending(digest)) is not None:
            self._following.catch_up(event.id)
            return self._send(digest, unacknowledged)
        known = self._following.chains.get(event.id)
        if known is not None and not isinstance(event, _AFTER_LATEST):
            head = known.head
            try:
                return self._send(digest, self._sign(event))
            except InputError:
                # What others recorded meanwhile may make the event right, or give the true reason why it is not.
                self._following.catch_up(event.id)
                if known.head == head:
                    raise
        else:
            self._following.catch_up(event.id)
        return self._send(digest, self._sign(event))

    def _sign(self, event: events.Event) -> Signed:
        def chains(id: str) -> Chain | None:
            return self._following.chains.get(id) if id == event.id else self._following.catch_up(id)

        try:
            return draft(event, self.client.keys.ledger, chains, self)
        except _ForLedgerKeyError:
            listed = self._following.chains[event.id].names
            if isinstance(event, events.Join) and event.key is None and event.name in listed:
                event = msgspec.structs.replace(event, key=self.named(event.name).key)
        drafted = self.client.connection.call("drafts", wire.Submission, event)
        with self.client.checked():
            statement = parse_statement(drafted.statement.encode())
            verify_statement(statement, drafted.signature)
        return Signed(statement, drafted.signature, drafted.content)

    def _send(self, digest: bytes, signed: Signed) -> int:
        statement, custody = signed.statement, self.client.custody
        id = statement.id or ""
        chain, unplaced = self._following.chains.get(id), make_record(signed, 0, 0, 0, None)
        kept = sealed(chain, unplaced) if chain else frozenset()
        revealing = self._to_reveal(chain, unplaced.seat) if chain and statement.kind == "reveal" else []
        submission = wire.Submission(
            canonical_struct(statement).decode(),
            signed.signature,
            unplaced.without(kept).openings,
            {record.number: openings for record, openings in revealing},
        )
        custody.prepare(digest, signed, {field: signed.openings[field] for field in kept & signed.openings.keys()})
        try:
            record = self.client.submit(digest, signed, submission)
        except InputError:
            custody.abandon(digest)
            raise
        if kept:
            self._settled.pop(id, None)  # the lock may have come first
        self._following.take(record)
        with contextlib.suppress(UnavailableError):  # the statement is acknowledged, and the rest can wait
            if self._following.chains[id].number < record.number:
                self._following.catch_up(id)
            if revealing:
                custody.release(id, [record.entry.signature for record, _ in revealing])
        return record.index

    def _held(self, id: str) -> list[tuple[Record, Openings]]:
        """The entries of a deliberation that have openings on this machine."""
        held = self.client.custody.held(id)
        records = self._following.held_back[id]
        return [(record, held[record.entry.signature]) for record in records if record.entry.signature in held]

    def _to_reveal(self, chain: Chain, seat: int) -> list[tuple[Record, Openings]]:
        # A facilitator may record an early reveal for a seat that it runs, as in a folder: the verifier judges that.
        if self.client.seat is not None and chain.blind and not checking.is_locked_in(chain, seat):
            raise InputError(
                f"the log holds no lock that covers the answer of {chain.names[seat]!r}, "
                "so its text stays on this machine. Wait for the facilitator to lock."
            )
        return [(record, openings) for record, openings in self._held(chain.id) if record.seat == seat]

    def _settle(self, id: str) -> None:
        """Hand over what is no longer sealed, such as confidences once the lock is in the log."""
        chain = self._following.chains.get(id)
        if chain is None or not chain.blind:
            return
        state = (chain.lock is not None, chain.closed)
        if state == self._settled.get(id, (False, False)):
            return
        # At the close a facilitator hands over the rest. It stays sealed there, and prompts can be searched for it.
        everything = chain.closed and self.client.seat is None
        due: dict[int, Openings] = {}
        done: list[str] = []
        for record, openings in self._held(id):
            if self.client.seat is not None and record.seat != self.client.seat.seat:
                continue
            kept = frozenset() if everything else sealed(chain, record)
            if fields := openings.keys() - kept:
                due[record.number] = {field: openings[field] for field in fields}
            if not kept:
                done.append(record.entry.signature)
        if due:
            self.client.connection.fetch("openings", wire.Supply(id, due))
        self.client.custody.release(id, done)
        self._settled[id] = state

"""One server, as a client sees it: who the ledger is, who we are to it, and replies that have been checked."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from hashlib import sha256

from unswayed.format.checkpoint import Checkpoint
from unswayed.format.encoding import b64
from unswayed.format.errors import InputError, IntegrityError
from unswayed.format.note import VerifierKey
from unswayed.format.record import Record, Signed
from unswayed.format.rotation import KeyHistory
from unswayed.recording.keyring import Keyring
from unswayed.remote import checking, tokens, wire
from unswayed.remote.connection import Connection, NotFoundError
from unswayed.remote.custody import Acknowledged, Custody


class Client:
    """Not safe to share between threads."""

    def __init__(self, link: str, keyring: Keyring, token: str | None) -> None:
        self.url, carried = tokens.split_link(link)
        token = token or carried or os.environ.get("UNSWAYED_TOKEN")
        token = token and tokens.require_token(token)
        invited = tokens.parse_invitation(token) if token and token.startswith(tokens.PREFIX) else None
        self.connection = Connection(self.url, token)
        self.seat: wire.InvitedSeat | None = None
        try:
            self.keys = self._fetch_keys()
            self._require_pinned(keyring, invited)
            if token and invited:
                self._present_key(keyring, token)
            self.custody = Custody(keyring, self.keys.ledger)
            self.latest = self.custody.latest()
        except BaseException:
            self.connection.close()
            raise

    def _require_pinned(self, keyring: Keyring, invited: tokens.Invited | None) -> None:
        """An invitation names its ledger. Otherwise an address is held to the ledger that it served first."""
        if invited is not None:
            if invited.ledger != self.keys.ledger:
                raise IntegrityError(f"{self.url} serves another ledger than the invitation's. Tell the facilitator.")
            return
        pin = keyring.folder / "remote" / f"{sha256(self.url.encode()).hexdigest()[:32]}.pin"
        first = f"{self.keys.keys[0]}\n".encode()
        if not pin.exists():
            with contextlib.suppress(FileExistsError):
                keyring.write(pin, first)
        if pin.read_bytes() != first:
            raise IntegrityError(
                f"{self.url} now serves another ledger than before, with the key {self.keys.keys[0]}. "
                f"If its operator confirms that key, delete {pin} and try again."
            )

    def _present_key(self, keyring: Keyring, invitation: str) -> None:
        self.seat = seat = self.connection.call("seat", wire.InvitedSeat)
        if seat.key is not None and not keyring.has(seat.key):
            raise InputError(
                f"the seat of {seat.name!r} is bound to a key that is not in {keyring.folder} ({seat.key}). "
                "Use the machine or browser that took the seat. If that was not you, tell the facilitator."
            )
        self.signer = keyring.named(seat.name) if seat.key is None else keyring.holding(seat.key, seat.name)
        self.connection.headers[wire.PROOF_HEADER] = b64(self.signer.sign(tokens.access_message(invitation)))

    def take_seat(self) -> None:
        """Bind an invitation to our key, unless that is done."""
        if self.seat is not None and self.seat.key is None:
            self.seat = self.connection.call("seat", wire.InvitedSeat, wire.Binding(self.signer.key))

    @contextlib.contextmanager
    def checked(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise IntegrityError(
                f"the reply of {self.url} does not check out: {error}. Keep your key folder, which holds the "
                "receipts that show it, and ask the operator to run `unswayed verify`."
            ) from None

    def _fetch_keys(self) -> KeyHistory:
        try:
            keys = self.connection.call("ledger", wire.LedgerKeys)
        except NotFoundError:
            raise InputError(f"there is no Unswayed server at {self.url}. Check the address's path.") from None
        with self.checked():
            return checking.key_history(keys)

    def refresh_keys(self) -> None:
        keys = self._fetch_keys()
        with self.checked():
            if keys.keys[: len(self.keys.keys)] != self.keys.keys:
                raise ValueError("its key is not the ledger's, or a successor of it")
        self.keys = keys

    def _key_for(self, checkpoint: Checkpoint) -> VerifierKey:
        if checking.signing_key(checkpoint, self.keys) is None:
            self.refresh_keys()
        return checking.signing_key(checkpoint, self.keys) or self.keys.current

    def _accept(self, receipt: wire.Receipt, record: Record) -> Checkpoint:
        checkpoint = checking.checkpoint_of(receipt)
        checking.verify_receipt(receipt, record, self._key_for(checkpoint))
        self.latest = checking.connect(self.latest, checkpoint, receipt.consistency)
        return self.latest

    def _since(self) -> int:
        return self.latest.size if self.latest else 0

    def submit(self, signed: Signed, submission: wire.Submission) -> Acknowledged:
        """Send a statement, and check its receipt."""
        receipt = self.connection.call("statements", wire.Receipt, submission, since=self._since())
        with self.checked():
            record = checking.own_record(receipt.entry, signed, submission.content)
            self._accept(receipt, record)
        return Acknowledged(record, receipt.proof)

    def submit_batch(
        self, batch: Sequence[tuple[Signed, wire.Submission]]
    ) -> tuple[list[Acknowledged], dict[str, int]]:
        """Send statements, and check the receipts of those before the first that is refused.

        Also returns how many entries their deliberations have.
        """
        body = wire.Batch([submission for _, submission in batch])
        receipts = self.connection.call("batch", wire.Receipts, body, since=self._since())
        with self.checked():
            checkpoint = Checkpoint.parse(receipts.checkpoint.encode())
            checkpoint.verify(self._key_for(checkpoint))
            acknowledged = [
                Acknowledged(*checking.included_record(included, checkpoint, signed, submission.content))
                for included, (signed, submission) in zip(receipts.entries, batch, strict=False)
            ]
            checking.require_order([one.record for one in acknowledged])
            self.latest = checking.connect(self.latest, checkpoint, receipts.consistency)
        return acknowledged, receipts.lengths

    def page(self, id: str, start: int, stop: int | None = None) -> tuple[list[Record], int]:
        """Entries that are proven to be in the log, and how many the deliberation has."""
        page = self.connection.call("entries", wire.Page, id=id, start=start, stop=stop, since=self._since())
        with self.checked():
            records = checking.linked_records(page, id, start)
            if records and page.receipt:
                self._accept(page.receipt, records[-1])
            elif records or start < min(page.length, page.length if stop is None else stop):
                raise ValueError("it lacks entries or their proof")
        return records, page.length

    def checkpoint(self) -> bytes:
        with self.checked():
            checkpoint = Checkpoint.parse(self.connection.fetch("checkpoint"))
            checkpoint.verify(self._key_for(checkpoint))
            path = []
            if checkpoint.size > self._since():
                path = self.connection.call(
                    "consistency", wire.Consistency, since=self._since(), size=checkpoint.size
                ).consistency
            self.latest = checking.connect(self.latest, checkpoint, path)
        self.custody.advance(self.latest)
        return checkpoint.data

    def close(self) -> None:
        self.connection.close()
        self.custody.close()

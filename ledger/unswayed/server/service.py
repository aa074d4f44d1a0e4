"""What each route does, without HTTP. All state is in the ledger, so a server can be killed or doubled at any time."""

import contextlib
from collections.abc import Iterator

from unswayed.drafting import events
from unswayed.drafting.statements import draft
from unswayed.format.chain import Chain
from unswayed.format.encoding import canonical_struct
from unswayed.format.errors import InputError, UnavailableError
from unswayed.format.record import Record, Signed
from unswayed.format.sealing import sealed
from unswayed.format.signing import Signer
from unswayed.format.statement import parse_statement
from unswayed.recording.anchoring import anchor_lock
from unswayed.recording.local import LocalLog
from unswayed.remote import tokens, wire
from unswayed.server import access, admission
from unswayed.server.access import Guest, RefusedError
from unswayed.server.admission import existing
from unswayed.server.visibility import Visibility

PAGE_ENTRIES = 500
_PAGE_BYTES = 8 * 2**20
_LISTED = 100
_QUEUE_SECONDS = 10


class Service:
    """Call each method but `submit` inside `turn`."""

    def __init__(self, log: LocalLog) -> None:
        self._log, self._writer = log, log.writer
        self._rotations: list[str] = []
        with self._reading():
            self.ledger = self._writer.keys.ledger
            self._writer.signer()  # a server without the ledger's key should fail now, not at the first answer
        self.token = access.facilitator_token(log.keyring, self.ledger)

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """One request at a time uses the connection. When the database stalls, the rest are sent away."""
        if not self._writer.lock.acquire(timeout=_QUEUE_SECONDS):
            raise UnavailableError(f"the ledger has been busy for {_QUEUE_SECONDS} s")
        try:
            yield
        finally:
            self._writer.lock.release()

    def _reading(self) -> contextlib.AbstractContextManager[None]:
        return self._writer.transaction(write=False)

    def _admit(self, guest: Guest | None, id: str) -> Chain:
        access.require_invited(guest, id)
        chain = existing(self._writer, id)
        if guest is not None and guest.seat in chain.keys:
            access.require_key(guest, chain.keys[guest.seat])
        return chain

    def require(self, id: str) -> None:
        with self._reading():
            existing(self._writer, id)

    # The ledger

    def keys(self) -> wire.LedgerKeys:
        with self._reading():
            history = self._writer.keys.keys
            # Anyone may ask, so the ledger's own entries, with all their anchors' receipts, are read once a rotation.
            if len(self._rotations) != len(history) - 1:
                retired = {key.key for key in history[:-1]}
                own = (record for record in self._writer.stored("") if record.statement.author in retired)
                self._rotations = [record.data.decode() for record in own if record.kind == "rotation"]
        return wire.LedgerKeys(str(history[0]), self._rotations)

    def checkpoint(self) -> bytes:
        return self._log.checkpoint()

    def consistency(self, since: int, size: int) -> wire.Consistency:
        return wire.Consistency(self._log.consistency(since, size))

    def proof(self, index: int, size: int | None) -> bytes:
        return self._log.prove(index, size)

    def _receipt(self, record: Record, size: int | None, since: int) -> wire.Receipt:
        proof = self._log.prove(record.index, size)
        old, new = sorted((since, size or self._writer.tree.size))
        # A caller that knows a larger tree than ours gets no proof, and so finds the rollback.
        path = self._log.consistency(old, new) if 0 < old < new <= self._writer.tree.size else []
        return wire.Receipt(record.data.decode(), proof.decode(), path)

    # Reading

    def deliberations(self) -> list[wire.Summary]:
        sql = "SELECT deliberation FROM entries WHERE kind = 'open' ORDER BY idx DESC LIMIT ?"
        with self._reading():
            ids = [id for (id,) in self._writer.reader.database.execute(sql, (_LISTED,))]
            return [wire.Summary(id, self._writer.stored(id, 0, 1)[0].content.question) for id in ids]

    def entries(self, guest: Guest | None, id: str, start: int, stop: int, since: int) -> wire.Page:
        with self._reading():
            chain = self._admit(guest, id)
            length = chain.number + 1
            stop = min(stop, length, start + PAGE_ENTRIES)
            if start >= stop:
                return wire.Page(length, [], None)
            whole = self._writer.stored(id) if chain.blind or guest else []
            records = whole[start:stop] or self._writer.stored(id, start, stop)
        visibility = Visibility(chain, whole, guest.seat if guest else None)
        items, room = [], _PAGE_BYTES
        for record in map(visibility.shown, records):
            items.append(wire.Item(record.data.decode(), record.openings))
            if (room := room - sum(map(len, record.openings.values()))) < 0:
                break
        return wire.Page(length, items, self._receipt(records[len(items) - 1], None, since))

    def retirements(self, id: str) -> list[int]:
        self.require(id)
        return [record.number for record in self._log.retirements(id)]

    # Seats

    def invitations(self, id: str) -> dict[str, str]:
        with self._reading():
            chain = existing(self._writer, id)
        if chain.stream or chain.imported:
            raise InputError(f"{id!r} is a stream of voices or an import, so it has no seat that someone could take")
        return {
            name: tokens.sign_invitation(self.token, tokens.Invited(id, seat, self.ledger))
            for seat, name in enumerate(chain.names)
        }

    def seat(self, guest: Guest) -> wire.InvitedSeat:
        with self._reading():
            chain = existing(self._writer, guest.id)
        if guest.seat >= len(chain.seats):
            raise RefusedError(404, f"{guest.id!r} has no such seat. Ask the facilitator for a new invitation.")
        return wire.InvitedSeat(guest.id, guest.seat, chain.names[guest.seat], chain.keys.get(guest.seat))

    def bind(self, guest: Guest, binding: wire.Binding) -> wire.InvitedSeat:
        access.require_key(guest, binding.key)
        seat, refusal = self.seat(guest), None
        if seat.key is None:
            refusal = self._log.append([events.Join(id=guest.id, name=seat.name, key=binding.key)]).refusal
            seat = self.seat(guest)  # another server may have been first
        if seat.key is None:
            raise refusal or UnavailableError("the key was not bound")
        access.require_key(guest, seat.key)
        return seat

    # Writing

    def submit(self, guest: Guest | None, submission: wire.Submission, since: int) -> wire.Receipt:
        """Takes its own turn, and gives it up while the anchors are asked: they may be slow, and they need proofs."""
        try:
            statement = parse_statement(submission.statement.encode())
        except (ValueError, RecursionError) as error:
            raise InputError(f"the statement is refused: {error}") from None
        access.require_invited(guest, statement.id)
        if submission.earlier and statement.kind != "reveal":
            raise InputError("only a reveal carries `earlier`. Send other openings to /v1/openings.")
        id, signed = statement.id or "", Signed(statement, submission.signature, submission.content)
        with self.turn():
            if guest is not None or submission.earlier:
                with self._reading():
                    chain = self._admit(guest, id)
                    if guest is not None:
                        access.require_own(guest, chain, statement)
                    self._earlier(chain, submission.earlier, statement.seat)
            record = admission.submit(self._writer, signed, submission.earlier)
            receipt = self._receipt(record, record.index + 1, since)
            unanchored = record.kind == "lock" and self._awaits_anchors(id)
        if unanchored:
            anchor_lock(self._writer, self._log.consistency, id)
        return receipt

    def _awaits_anchors(self, id: str) -> bool:
        """True also of a lock that is sent again, because the server that stored it died before it could ask."""
        with self._reading():
            chain = existing(self._writer, id)
            return not (chain.anchors or chain.revealed or chain.closed)

    def supply(self, guest: Guest | None, supply: wire.Supply) -> dict[str, str]:
        with self._reading():
            chain = self._admit(guest, supply.id)
            records = self._earlier(chain, supply.earlier, guest.seat if guest else None)
        for record in records if guest or not chain.closed else ():
            for field in sealed(chain, record) & supply.earlier[record.number].keys():
                raise InputError(f"the {field} of entry {record.index} is still sealed. Keep it until its time.")
        admission.supply(self._writer, supply.id, supply.earlier)
        return {}

    def _earlier(self, chain: Chain, earlier: wire.Earlier, seat: int | None) -> list[Record]:
        records = [record for number in earlier for record in self._writer.stored(chain.id, number, number + 1)]
        if seat is not None and any(record.seat != seat for record in records):
            raise RefusedError(403, "a seat opens only its own commitments")
        return records

    def draft(self, event: events.Event) -> wire.Submission:
        with self._reading():
            signed = draft(event, self.ledger, self._writer.chain, _LedgerKeyAlone(self._writer.signer()))
        return wire.Submission(canonical_struct(signed.statement).decode(), signed.signature, signed.openings)


class _LedgerKeyAlone:
    """Signers for a draft. The server never signs for a participant, whatever keys its folder holds."""

    def __init__(self, signer: Signer) -> None:
        self._signer = signer

    def facilitator(self, chain: Chain | None) -> Signer:
        return self._signer

    def named(self, name: str) -> Signer:
        raise RefusedError(403, f"only {name!r} can sign that, with their own key")

    def holding(self, key: str, whose: str) -> Signer:
        return self.named(whose)

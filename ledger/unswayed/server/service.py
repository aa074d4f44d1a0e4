"""What each route does, without HTTP. All state is in the ledger, so a server can be killed or doubled at any time."""

import msgspec

from unswayed.drafting import events
from unswayed.drafting.statements import draft
from unswayed.format.chain import Chain
from unswayed.format.encoding import canonical_struct
from unswayed.format.errors import InputError
from unswayed.format.record import Record
from unswayed.format.signing import Signer
from unswayed.recording import proving
from unswayed.recording.local import LocalLog
from unswayed.remote import tokens, wire
from unswayed.server import access
from unswayed.server.access import Guest, RefusedError
from unswayed.server.admission import existing
from unswayed.server.pool import ReadPool
from unswayed.server.sequencer import Sequencer, open_to, receipt_for
from unswayed.server.visibility import Visibility

PAGE_ENTRIES = 500
_PAGE_BYTES = 8 * 2**20
_LISTED = 100


class Service:
    """Safe to call from several threads."""

    def __init__(self, log: LocalLog) -> None:
        with log.writer.reading():
            self.ledger = log.writer.keys.ledger
            log.writer.signer()  # a server without the ledger's key should fail now, not at the first answer
        self.token = access.facilitator_token(log.keyring, self.ledger)
        self._sequencer = Sequencer(log)
        self._pool = ReadPool(log.writer.where, log.keyring)
        self._rotations: list[str] = []

    def close(self) -> None:
        self._pool.close()

    def require(self, id: str) -> None:
        with self._pool.reading() as state:
            existing(state, id)

    # The ledger

    def keys(self) -> wire.LedgerKeys:
        with self._pool.reading() as state:
            history, rotations = state.keys.keys, self._rotations
            # Anyone may ask, so the ledger's own entries are read only once a rotation.
            if len(rotations) != len(history) - 1:
                retired = {key.key for key in history[:-1]}
                own = (record for record in state.bare("") if record.statement.author in retired)
                self._rotations = rotations = [record.data.decode() for record in own if record.kind == "rotation"]
            return wire.LedgerKeys(str(history[0]), rotations)

    def checkpoint(self) -> bytes:
        with self._pool.reading() as state:
            return state.checkpoint

    def consistency(self, since: int, size: int) -> wire.Consistency:
        with self._pool.reading() as state:
            return wire.Consistency(proving.consistency(state, since, size))

    def proof(self, index: int, size: int | None) -> bytes:
        with self._pool.reading() as state:
            return proving.prove(state, index, size)

    # Reading

    def deliberations(self) -> list[wire.Summary]:
        sql = "SELECT deliberation FROM entries WHERE kind = 'open' ORDER BY idx DESC LIMIT ?"
        with self._pool.reading() as state:
            ids = [id for (id,) in state.reader.database.execute(sql, (_LISTED,))]
            return [wire.Summary(id, state.stored(id, 0, 1)[0].content.question) for id in ids]

    def entries(self, guest: Guest | None, id: str, start: int, stop: int, since: int) -> wire.Page:
        with self._pool.reading() as state:
            tracked = open_to(state, guest, id)
            chain, length = tracked.chain, tracked.chain.number + 1
            stop = min(stop, length, start + PAGE_ENTRIES)
            if start >= stop:
                return wire.Page(length, [], None)
            whole = state.listing(tracked).records if chain.blind or guest else []
            visibility = Visibility(chain, whole, guest.seat if guest else None)
            items, room = [], _PAGE_BYTES
            for stored in state.reader.scan(id, start, stop):
                record = visibility.shown(Record.unverified(stored))
                items.append(wire.Item(record.data.decode(), record.openings))
                if (room := room - sum(map(len, record.openings.values()))) < 0:
                    break
            return wire.Page(length, items, receipt_for(state, record, state.tree.size, since))

    def retirements(self, id: str) -> list[int]:
        with self._pool.reading() as state:
            existing(state, id)
            return [Record.unverified(stored).number for stored in state.reader.retirements(id)]

    # Seats

    def invitations(self, id: str) -> dict[str, str]:
        with self._pool.reading() as state:
            chain = existing(state, id).chain
            if chain.stream or chain.imported:
                raise InputError(
                    f"{id!r} is a stream of voices or an import, so it has no seat that someone could take"
                )
            return {
                name: tokens.sign_invitation(self.token, tokens.Invited(id, seat, self.ledger))
                for seat, name in enumerate(chain.names)
            }

    def seat(self, guest: Guest) -> wire.InvitedSeat:
        with self._pool.reading() as state:
            chain = existing(state, guest.id).chain
            if guest.seat >= len(chain.seats):
                raise RefusedError(404, f"{guest.id!r} has no such seat. Ask the facilitator for a new invitation.")
            return wire.InvitedSeat(guest.id, guest.seat, chain.names[guest.seat], chain.keys.get(guest.seat))

    def bind(self, guest: Guest, binding: wire.Binding) -> wire.InvitedSeat:
        access.require_key(guest, binding.key)
        seat = self.seat(guest)
        key = seat.key or self._sequencer.bind(guest, binding.key)
        access.require_key(guest, key)
        return msgspec.structs.replace(seat, key=key)

    # Writing

    def submit(self, guest: Guest | None, submission: wire.Submission, since: int) -> wire.Receipt:
        return self._sequencer.submit(guest, submission, since)

    def submit_batch(self, batch: wire.Batch, since: int) -> wire.Receipts:
        return self._sequencer.submit_batch(batch, since)

    def supply(self, guest: Guest | None, supply: wire.Supply) -> dict[str, str]:
        self._sequencer.supply(guest, supply)
        return {}

    def draft(self, event: events.Event) -> wire.Submission:
        with self._pool.reading() as state:
            signed = draft(event, self.ledger, state.chain, _LedgerKeyAlone(state.signer()))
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

"""The server's writes. Requests that arrive together commit together, and get their receipts from that transaction."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from unswayed.drafting import events
from unswayed.drafting.statements import draft
from unswayed.format import merkle
from unswayed.format.errors import InputError
from unswayed.format.record import Record
from unswayed.format.sealing import sealed
from unswayed.recording import proving
from unswayed.recording.anchoring import anchor_lock
from unswayed.recording.local import LocalLog
from unswayed.recording.state import State
from unswayed.recording.tracking import Tracked, require_understood
from unswayed.remote import wire
from unswayed.server import access, admission, late_reveals
from unswayed.server.access import Guest
from unswayed.server.admission import Authentic, existing
from unswayed.server.pool import QUEUE_SECONDS

T = TypeVar("T")


def open_to(state: State, guest: Guest | None, id: str) -> Tracked:
    """A deliberation that the caller may follow."""
    access.require_invited(guest, id)
    tracked = existing(state, id)
    if guest is not None and guest.seat in tracked.chain.keys:
        access.require_key(guest, tracked.chain.keys[guest.seat])
    require_understood(tracked.chain)
    return tracked


def receipt_for(state: State, record: Record, size: int, since: int) -> wire.Receipt:
    proof = proving.prove(state, record.index, size)
    return wire.Receipt(record.data.decode(), proof.decode(), _connection(state, size, since))


def _connection(state: State, size: int, since: int) -> list[bytes]:
    old, new = sorted((since, size))
    # A caller that knows a larger tree than ours gets no proof, and so finds the rollback.
    return proving.consistency(state, old, new) if 0 < old < new <= state.tree.size else []


class Sequencer:
    def __init__(self, log: LocalLog) -> None:
        self._log, self._writer = log, log.writer

    def _commit(self, work: Callable[[], T]) -> T:
        return self._log.group.run(work, QUEUE_SECONDS)

    def submit(self, guest: Guest | None, submission: wire.Submission, since: int) -> wire.Receipt:
        authentic = admission.authenticate(submission)

        def work() -> tuple[wire.Receipt, list[str]]:
            if guest is not None:
                tracked, statement = open_to(self._writer, guest, authentic.id), authentic.signed.statement
                access.require_own(guest, tracked.chain, statement)
                if statement.kind == "reveal":
                    late_reveals.require_not_passed_over(self._writer, tracked, guest.seat)
            record = admission.admit(self._writer, authentic)
            return receipt_for(self._writer, record, record.index + 1, since), self._unanchored([record])

        receipt, unanchored = self._commit(work)
        for id in unanchored:
            anchor_lock(self._writer, self._log.consistency, id)
        return receipt

    def submit_batch(self, batch: wire.Batch, since: int) -> wire.Receipts:
        authentic: list[Authentic] = []
        refusal = None
        try:
            for submission in batch.statements:
                authentic.append(admission.authenticate(submission))
        except InputError as error:
            refusal = error
        receipts, unanchored = self._commit(lambda: self._admit_all(authentic, refusal, since))
        for id in unanchored:
            if anchor_lock(self._writer, self._log.consistency, id) is not None:
                receipts.lengths[id] += 1
        return receipts

    def _admit_all(
        self, batch: Sequence[Authentic], refusal: InputError | None, since: int
    ) -> tuple[wire.Receipts, list[str]]:
        writer = self._writer
        records: list[Record] = []
        for authentic in batch:
            try:
                records.append(admission.admit(writer, authentic))
            except InputError as error:
                refusal = error
                break
        # This size does not depend on what else shares the transaction, so a batch sent again gets the same reply.
        size = max((record.index + 1 for record in records), default=writer.tree.size)
        ids = {authentic.id for authentic in batch[: len(records)]}
        receipts = wire.Receipts(
            [wire.Included(one.data.decode(), merkle.prove_inclusion(writer.node, one.index, size)) for one in records],
            proving.checkpoint_at(writer, size).decode(),
            _connection(writer, size, since),
            {id: existing(writer, id).chain.number + 1 for id in ids},
            None if refusal is None else wire.Refusal("input", str(refusal)[:2000]),
        )
        return receipts, self._unanchored(records)

    def _unanchored(self, records: Sequence[Record]) -> list[str]:
        """The deliberations whose locks go to the anchors, once durable. They may be slow, so no transaction waits.

        That includes a lock that is sent again, because the server that stored it died before it could ask.
        """
        chains = [
            existing(self._writer, record.statement.id or "").chain for record in records if record.kind == "lock"
        ]
        return [chain.id for chain in chains if not (chain.anchors or chain.revealed or chain.closed)]

    def supply(self, guest: Guest | None, supply: wire.Supply) -> None:
        seat = guest.seat if guest else None

        def work() -> None:
            tracked = open_to(self._writer, guest, supply.id)
            for number, openings in supply.earlier.items() if guest or not tracked.chain.closed else ():
                record = admission.numbered(self._writer, tracked, number, seat)
                for field in sealed(tracked.chain, record) & openings.keys():
                    raise InputError(f"the {field} of entry {record.index} is still sealed. Keep it until its time.")
            admission.supply(self._writer, supply.id, supply.earlier, seat)

        self._commit(work)

    def bind(self, guest: Guest, key: str) -> str:
        """Give the guest's seat this key, unless it has one. Returns the one that it has."""

        def work() -> str:
            chain = existing(self._writer, guest.id).chain
            if guest.seat not in chain.keys:
                join = events.Join(id=guest.id, name=chain.names[guest.seat], key=key)
                self._writer.add(draft(join, self._writer.keys.ledger, self._writer.chain, self._log))
            return chain.keys[guest.seat]

        return self._commit(work)

"""What of a blind round stays on this machine, and when it leaves."""

from typing import NamedTuple

from unswayed.drafting.sequencing import make_record
from unswayed.format.chain import Chain
from unswayed.format.content import Openings
from unswayed.format.encoding import canonical_struct
from unswayed.format.errors import InputError
from unswayed.format.record import Record, Signed
from unswayed.format.sealing import sealed
from unswayed.remote import checking, wire
from unswayed.remote.client import Client
from unswayed.remote.following import Following


class Parted(NamedTuple):
    """A signed statement's content, in what is sent and what is not."""

    submission: wire.Submission
    held: Openings
    revealed: list[str]  # the signatures of the earlier statements whose held openings go with this one


class Holding:
    def __init__(self, client: Client, following: Following) -> None:
        self._client, self._following = client, following
        self._settled: dict[str, tuple[bool, bool]] = {}  # whether each was locked, and closed, when last settled

    def part(self, signed: Signed) -> Parted:
        statement, unplaced = signed.statement, make_record(signed, 0, 0, 0, None)
        chain = self._following.chains.get(statement.id or "")
        kept = sealed(chain, unplaced) if chain else frozenset()
        revealing = self._to_reveal(chain, unplaced.seat) if chain and statement.kind == "reveal" else []
        submission = wire.Submission(
            canonical_struct(statement).decode(),
            signed.signature,
            {field: opening for field, opening in signed.openings.items() if field not in kept},
            {record.number: openings for record, openings in revealing},
        )
        held = {field: opening for field, opening in signed.openings.items() if field in kept}
        return Parted(submission, held, [record.entry.signature for record, _ in revealing])

    def _to_reveal(self, chain: Chain, seat: int) -> list[tuple[Record, Openings]]:
        # A facilitator may record an early reveal for a seat that it runs, as in a folder: the verifier judges that.
        if self._client.seat is not None and chain.blind and not checking.is_locked_in(chain, seat):
            raise InputError(
                f"the log holds no lock that covers the answer of {chain.names[seat]!r}, "
                "so its text stays on this machine. Wait for the facilitator to lock."
            )
        records = self._following.held_back[chain.id].get(seat, [])
        return [(record, held) for record in records if (held := self._client.custody.held_for(record))]

    def unsettle(self, id: str) -> None:
        """After more was held back, since the lock may have come first."""
        self._settled.pop(id, None)

    def settle(self, id: str) -> None:
        """Hand over what is no longer sealed, such as confidences once the lock is in the log."""
        chain = self._following.chains.get(id)
        if chain is None or not chain.blind:
            return
        state = (chain.lock is not None, chain.closed)
        if state == self._settled.get(id, (False, False)):
            return
        # At the close a facilitator hands over the rest. It stays sealed there, and prompts can be searched for it.
        everything = chain.closed and self._client.seat is None
        due: dict[int, Openings] = {}
        done: list[str] = []
        for record, openings in self._held(id):
            kept = frozenset() if everything else sealed(chain, record)
            if fields := openings.keys() - kept:
                due[record.number] = {field: openings[field] for field in fields}
            if not kept:
                done.append(record.entry.signature)
        if due:
            self._client.connection.fetch("openings", wire.Supply(id, due))
        if done:
            self._client.custody.release(id, done)
        self._settled[id] = state

    def _held(self, id: str) -> list[tuple[Record, Openings]]:
        """The entries of a deliberation that are this client's to open, and have openings on this machine."""
        held, own = self._client.custody.held(id), self._client.seat
        return [
            (record, held[record.entry.signature])
            for seat, records in self._following.held_back[id].items()
            if own is None or seat == own.seat
            for record in records
            if record.entry.signature in held
        ]

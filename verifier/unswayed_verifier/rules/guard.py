"""The rules, one entry at a time: would a prompt be unread or contaminated if it were logged next?

The proof, the evidence and the standing are those that `judge` uses. They differ from its in what cannot be known yet:
a call that has not ended moves no horizon, and no answer follows the prompt. A prompt costs the same however long the
run is, since each part keeps what it has worked out.
"""

from collections.abc import Sequence

from msgspec import structs

from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed_verifier.rules.evidence.earlier import Earlier
from unswayed_verifier.rules.evidence.panels import Evidence
from unswayed_verifier.rules.gates.structures import StructureGate
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.proof.approval import approval_in_force
from unswayed_verifier.rules.proof.explaining import Proof
from unswayed_verifier.rules.proof.unread import told_of
from unswayed_verifier.rules.results import Finding, Judged
from unswayed_verifier.rules.standing import Standing
from unswayed_verifier.rules.view import View

_APPROVE_ELSEWHERE = (
    "If no panellist can have steered it, record a run with this prompt without --guard, add it to the approval file "
    "with `unswayed approve -o`, and restart the proxy"
)


class Guard:
    """For a panel, from its records so far. After a further approval or an erasure, make a new one."""

    def __init__(self, so_far: View, judged: Judged | None = None, earlier: Sequence[Earlier] = ()) -> None:
        opening, *records = so_far.records
        self._view = view = View(Chain(opening, opening.statement.author), [opening])
        self._judges_the_last = judged == "last" and view.chain.protocol == "observed"
        self._permission = Permission(view)
        self._evidence = Evidence(view, self._permission)
        self._reruns = list(map(self._evidence.rerun_of, earlier))
        self._proof = Proof(view, self._permission, approval_in_force(so_far))
        self._standing = Standing(view, self._evidence, self._proof)
        self._structure = StructureGate(view, self._permission, self._evidence, self._proof, self._standing)
        for record in records:
            self.take(record)

    def take(self, record: Record) -> None:
        record = structs.replace(record)
        self._view.chain.apply(record)
        for part in (self._view, self._permission, self._evidence, self._proof, self._standing, self._structure):
            part.take(record)
        for rerun in self._reruns:
            rerun.take(record)
        self._let_go_of(record)

    def objection(self, ask: Record) -> Finding | None:
        """None also for a prompt that no gate would judge, or that would only leave a doubt. Nothing of it is kept."""
        chain, seat = self._view.chain, ask.seat
        is_governed = self._permission.governs(ask)
        if chain.is_moderator(seat) or (seat in chain.answered and not is_governed and not self._judges_the_last):
            return None
        with self._evidence.trying(ask, self._reruns):
            contact = self._breach(ask) if is_governed else self._contamination(ask)
        return contact or self._unread(ask, "S1" if is_governed else "G1")

    def _contamination(self, ask: Record) -> Finding | None:
        view, evidence = self._view, self._evidence
        contacts = (one.told(view) for one in evidence.sightings[ask.number] if self._standing.is_contact(one))
        told = next(contacts, None) or next((one.told for one in evidence.recalled[ask.number]), None)
        if told is None:
            return None
        message = f"{view.name(ask.seat)} would have seen a peer before answering: {told.what}. {told.remedy}"
        return Finding("G1", "fail", ask.index, message, "contaminated", view.participant(ask), told.excerpt)

    def _breach(self, ask: Record) -> Finding | None:
        return next((finding for finding in self._structure.breaches(ask) if finding.severity == "fail"), None)

    def _unread(self, ask: Record, gate: str) -> Finding | None:
        view, reading = self._view, self._proof.trial(ask)
        if reading.misfit is None:
            return None
        told = told_of(view, reading)
        message = f"no leak to {view.name(ask.seat)} was found, but {told.what}. {_APPROVE_ELSEWHERE}"
        return Finding(gate, "unproven", ask.index, message, "unread", view.participant(ask), told.excerpt)

    def _let_go_of(self, record: Record) -> None:
        """A prompt repeats its whole history. The parts keep each message once, and only openings are read again."""
        self._proof.readings.pop(record.number, None)
        self._evidence.sightings.pop(record.number, None)
        if record.content.prompt and self._proof.openings.of.get(record.seat) is not record:
            record.content = structs.replace(record.content, prompt=None)
            record.openings = record.openings | {"prompt": b""}

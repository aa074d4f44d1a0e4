"""The verbs of one deliberation."""

import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from typing import Any, TypeAlias, cast

from unswayed.drafting.approval_file import Approved, read_approved
from unswayed.drafting.events import Close, Event, to_event
from unswayed.drafting.reveal_calls import CALL, POLL_SECONDS
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.format.record import Record
from unswayed.format.sealing import reveal_rank
from unswayed.format.vocabulary import Decision, Message, ParticipantKind, Role
from unswayed.recording.closing import closing_entry, standing_answers
from unswayed.recording.log import Log, Served
from unswayed.recording.size_limit import is_for_want_of_room

Prompt: TypeAlias = str | Sequence[Message | Mapping[str, str]]
At: TypeAlias = datetime | str | None
Details: TypeAlias = Mapping[str, Any] | None


def append_event(log: Log, event: Mapping[str, Any] | Event) -> int:
    entries, refusal = log.append([to_event(event)])
    if refusal is not None:
        raise refusal
    return entries[0]


@dataclass(frozen=True)
class Answer:
    """An answer as it was recorded. What is sealed or erased is None."""

    entry: int
    by: str
    round: int
    text: str | None
    stance: str | None
    confidence: float | None


class Deliberation:
    """A deliberation in a ledger, from `Ledger.open` or `Ledger.deliberation`.

    Each verb records the event of its name, and returns the entry once that is durable. `at` is the claimed time.
    """

    id: str

    def __init__(self, log: Log, id: str) -> None:
        self._log = log
        self.id = id

    def _record(self, event: str, **fields: Any) -> int:
        return append_event(self._log, {"event": event, "id": self.id, **fields})

    def _chain(self) -> Chain:
        chain = self._log.chain(self.id)
        if chain is None:
            raise InputError(f"there is no deliberation {self.id!r}. See `unswayed list`.")
        return chain

    def join(
        self,
        name: str,
        *,
        kind: ParticipantKind | None = None,
        role: Role | None = None,
        key: str | None = None,
        at: At = None,
    ) -> int:
        """Add a participant to an observed run, or bind a listed one's key."""
        return self._record("join", name=name, kind=kind, role=role, key=key, at=at)

    def ask(self, to: str, prompt: Prompt, *, round: int | None = None, at: At = None, details: Details = None) -> int:
        """Log a prompt, before the call."""
        return self._record("ask", to=to, prompt=prompt, round=round, at=at, details=details)

    def answer(
        self,
        by: str,
        text: str,
        *,
        stance: str | float | None = None,
        confidence: float | None = None,
        prompt: Prompt | None = None,
        round: int = 1,
        model: str | None = None,
        at: At = None,
        details: Details = None,
    ) -> int:
        """Commit an answer, the moment that it arrives."""
        if isinstance(confidence, float) and not math.isfinite(confidence):  # JSON would turn it into null
            raise InputError(f"a confidence is a number from 0 to 1, not {confidence}")
        position = {"text": text, "stance": stance, "confidence": confidence}
        return self._record(
            "answer", by=by, prompt=prompt, round=round, model=model, at=at, details=details, **position
        )

    def attempt(
        self,
        text: str,
        reason: str,
        *,
        by: str | None = None,
        prompt: Prompt | None = None,
        at: At = None,
        details: Details = None,
    ) -> int:
        """Record a model's reply that was discarded."""
        return self._record("attempt", text=text, reason=reason, by=by, prompt=prompt, at=at, details=details)

    def step(
        self,
        by: str,
        text: str,
        *,
        kind: str | None = None,
        tool: str | None = None,
        prompt: Prompt | None = None,
        at: At = None,
        details: Details = None,
    ) -> int:
        """Record what a model wrote on the way to its answer: a call to `tool`, reasoning or a draft."""
        return self._record("step", by=by, text=text, kind=kind, tool=tool, prompt=prompt, at=at, details=details)

    def absent(self, by: str, reason: str, *, at: At = None) -> int:
        """Record that a participant will not answer."""
        return self._record("absent", by=by, reason=reason, at=at)

    def lock(self, *, at: At = None) -> int:
        """End the blind round."""
        return self._record("lock", at=at)

    def reveal(self, by: str, *, at: At = None) -> int:
        """Make a participant's first answer visible to all."""
        return self._record("reveal", by=by, at=at)

    def lock_and_reveal(self, *, timeout: float = 120) -> list[Answer]:
        """Lock, then reveal each locked answer in the order that `open` fixed. Returns them in that order.

        Called again after an interruption, it does what is left. A participant on another machine is called on, and
        passed over after `timeout` seconds: their answer comes back without its text.
        """
        if self._chain().lock is None:
            self.lock()
        chain, records = self._chain(), self._log.without_prompts(self.id)
        locked = [
            records[number]
            for seat, number in chain.answered.items()
            if number < (chain.lock or 0) and records[number].round == 1 and not chain.is_moderator(seat)
        ]
        remote = [answer for answer in locked if answer.seat not in chain.revealed and self._log.elsewhere(answer)]
        if remote and chain.opening.statement.order == "confidence":
            _wait(lambda: not any(self._reread(answer).lacks("confidence") for answer in remote), timeout)
            locked = list(map(self._reread, locked))
        locked.sort(key=lambda answer: math.inf if (rank := reveal_rank(chain, answer)) is None else rank)
        called = {answer.seat for answer in remote}
        for answer in locked:
            if answer.seat in called:
                self._call_on(answer.seat, timeout)
            elif answer.seat not in chain.revealed:
                self.reveal(chain.names[answer.seat])
        records = self._log.without_prompts(self.id)
        return [_answer(chain, records[answer.number]) for answer in locked]

    def _reread(self, record: Record) -> Record:
        return self._log.without_prompts(self.id, record.number)[0]

    def _call_on(self, seat: int, timeout: float) -> None:
        self._record("notice", text=CALL, run={"turn": seat})
        if not _wait(lambda: seat in self._chain().revealed, timeout):
            name = self._chain().names[seat]
            logging.getLogger("unswayed").warning("%r did not reveal in %g s, and was passed over.", name, timeout)

    def answers(self) -> list[Answer]:
        """Every answer so far, in the order of the log."""
        records = self._log.without_prompts(self.id)
        chain = self._chain()
        return [_answer(chain, record) for record in records if record.kind == "answer"]

    def expose(self, to: str, of: Sequence[str], *, at: At = None) -> int:
        """Record that the latest answers of some participants were shown to one."""
        return self._record("expose", to=to, of=of, at=at)

    def remark(self, by: str, text: str, *, at: At = None) -> int:
        """Record cross-talk, which all can see."""
        return self._record("remark", by=by, text=text, at=at)

    def notice(self, text: str, *, at: At = None, details: Details = None) -> int:
        """Record a word on procedure. It is not contact, but it is searched like a prompt."""
        return self._record("notice", text=text, at=at, details=details)

    def divergence(self, key: str, between: Sequence[str], text: str, *, at: At = None) -> int:
        """List a disagreement, which the synthesis must address under its key."""
        return self._record("divergence", key=key, between=between, text=text, at=at)

    def synthesis(
        self,
        text: str,
        *,
        addresses: Mapping[str, str] | None = None,
        outcome: str | None = None,
        by: str | None = None,
        at: At = None,
        details: Details = None,
    ) -> int:
        """Record the conclusion. `addresses` says for each divergence how it was settled, or why it stays open."""
        return self._record("synthesis", text=text, addresses=addresses, outcome=outcome, by=by, at=at, details=details)

    def tick(
        self,
        completion: str,
        *,
        prompt: Prompt | None = None,
        model: str | None = None,
        at: At = None,
        details: Details = None,
    ) -> int:
        """Record one raw completion of a stream of voices."""
        return self._record("tick", completion=completion, prompt=prompt, model=model, at=at, details=details)

    def retirement(self, voice: str, decision: Decision, reason: str, *, at: At = None) -> int:
        """Retire a voice, or keep it."""
        return self._record("retirement", voice=voice, decision=decision, reason=reason, at=at)

    def review(self, by: str, decision: str, reason: str, *, at: At = None) -> int:
        """Record someone's response to the verdict, which it never changes."""
        return self._record("review", by=by, decision=decision, reason=reason, at=at)

    def approval(self, approved: Approved | str | PathLike[str], *, by: str | None = None, at: At = None) -> int:
        """Sign an approval file into the deliberation, in place of any earlier one. `by` overrides the file's name."""
        if not isinstance(approved, Approved):
            approved = read_approved(approved, by=by)
        return self._record("approval", at=at, **approved.fields() | ({"by": by} if by else {}))

    def hold(self, reason: str, *, by: str | None = None, at: At = None) -> int:
        """Forbid erasing any of the deliberation until a `release`. The reason stays for good, so name nobody in it."""
        return self._record("hold", reason=reason, by=by, at=at)

    def release(self, reason: str, *, hold: str | None = None, by: str | None = None, at: At = None) -> int:
        """Lift the hold whose reason was `hold` or, without that, every hold."""
        return self._record("release", reason=reason, hold=hold, by=by, at=at)

    def hindsight(
        self, truth: str | None = None, *, tick: int | None = None, right: Sequence[str] | None = None, at: At = None
    ) -> int:
        """Record what turned out to be so: a panel's `truth`, or for a stream's `tick` the voices that were `right`."""
        return self._record("hindsight", truth=truth, tick=tick, right=right, at=at)

    def close(self, *, outcome: str | None = None, at: At = None) -> int:
        """End the deliberation, with what was decided. Closing it again changes nothing, and returns the same entry.

        Where the proxy recorded someone's last call as a call to a tool, that first becomes their answer. If a full
        deliberation has no room for that, it ends as cancelled.
        """
        return self._close({"event": "close", "id": self.id, "outcome": outcome, "at": at})

    def _close(self, event: Mapping[str, Any] | Close) -> int:
        chain, close = self._chain(), cast(Close, to_event(event))
        if chain.closed:
            return closing_entry(self._log, close)
        for answer in standing_answers(self._log, chain) if chain.protocol == "observed" else ():
            try:
                append_event(self._log, answer)
            except InputError as refusal:
                if not is_for_want_of_room(refusal):
                    raise
                close.cancelled = "it is full, so a last call to a tool could not be recorded as an answer"
                break
        return append_event(self._log, close)

    def cancel(self, reason: str, *, at: At = None) -> int:
        """End the deliberation without a result. It can never pass."""
        return self._record("close", cancelled=reason, at=at)

    def invitations(self) -> dict[str, str]:
        """On a server: each participant's link, by name. A link binds to the first key that uses it."""
        return self._server("give invitations").invitations(self.id)

    def receipts(self) -> list[dict[str, str]]:
        """On a server: the `entry` and the `proof` of each statement that was sent from this key folder."""
        return self._server("give receipts").receipts(self.id)

    def bundle(self) -> bytes:
        """On a server: the deliberation as a bundle that verifies alone."""
        return self._server("send bundles").bundle(self.id)

    def _server(self, purpose: str) -> Served:
        if not isinstance(self._log, Served):
            raise InputError(f"only a server can {purpose}. Start `unswayed serve`, and use its address as the ledger.")
        return self._log


def _wait(done: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


def _answer(chain: Chain, record: Record) -> Answer:
    content = record.content
    return Answer(
        record.index, chain.names[record.seat], record.round, content.text, content.stance, content.confidence
    )

"""The ledger's side of a call: its prompt before it is forwarded, and its reply before the caller has all of it."""

import secrets
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

from unswayed.capture.masking import masked
from unswayed.capture.outputs import Asked, failure, outputs_of, undelivered
from unswayed.capture.replies import Reply
from unswayed.capture.shown import Shown
from unswayed.drafting.approval_file import Approved
from unswayed.drafting.events import Answer, Ask, Blocked, Close, Event, Join, Open, Participant, Streaming
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.ledger import Ledger
from unswayed.proxy.following import Followed, Following
from unswayed.proxy.headers import About
from unswayed.proxy.histories import Histories
from unswayed.proxy.known_credentials import KnownCredentials, masking_key
from unswayed.proxy.logs import proxys_log
from unswayed.proxy.rules import Rules
from unswayed.recording.deliberation import Deliberation

_UNSAID = About()
_EARLIER_RUNS = 8  # that the guard searches. The latest may have been stopped before the leak was reached


class BlockedError(Exception):
    """The guard objects to a prompt. It is recorded as blocked, and must not be forwarded."""

    def __init__(self, id: str, finding: Mapping[str, Any]) -> None:
        super().__init__(f"a prompt in {id!r} was blocked as {finding['code']} (entry {finding['entry']})")
        self.finding = finding


class Recorder:
    """Safe to call from several threads. All that it knows of a run is in the ledger, so a restart loses nothing.

    With rules to `guard` by, it takes no prompt that they object to.
    """

    def __init__(
        self,
        ledger: Ledger,
        moderators: Collection[str] = (),
        labels: Mapping[str, str] | None = None,
        approved: Approved | None = None,
        guard: Rules | None = None,
    ) -> None:
        self._log, self._labels, self._approved, self._guard = ledger._log, dict(labels or {}), approved, guard
        self._moderators = {name.casefold() for name in moderators}
        self.log = proxys_log(self._log)
        self._following, self.histories = Following(self.log), Histories()
        self._credentials, self._credentials_lock = KnownCredentials(), threading.Lock()
        self._masking_key = masking_key(self._log.keyring)

    def ask(
        self, id: str, by: str, shown: Shown, model: str | None, credentials: Collection[str], about: About = _UNSAID
    ) -> Asked:
        """Raises BlockedError."""
        with self._credentials_lock:
            self._credentials.add(id, credentials)
            known = self._credentials.to_mask_in(id)
        asked = Asked(id, by, secrets.token_hex(8), shown, model, known)
        opaque = shown.distinct_opaque or None
        ask = Ask(id=id, to=by, prompt=shown.messages, prompt_gap=shown.gap, opaque=opaque, call=asked.call)
        ask = masked(ask, self._masking_key, known)
        with self._following.alone_with(id) as followed:
            if self._guard and followed.earlier is None:
                followed.earlier = self._earlier_runs(followed, asked, about)
            objection = followed.transact(lambda: self._ask(followed, asked, ask, about))
        if objection:
            raise BlockedError(id, objection)
        return asked

    def _earlier_runs(self, followed: Followed, asked: Asked, about: About) -> list[str]:
        """Those with its subject. They can be looked up only once its `open` is committed."""
        chain = self._log.chain(asked.id)
        if chain is None and about.subject:
            chain = followed.transact(lambda: self._opened(followed, asked, about))
        if chain is None or not chain.opening.content.subject:
            return []
        ids = [asked.id]
        while len(ids) <= _EARLIER_RUNS and (earlier := self.log.earlier(ids[-1])):
            ids.append(earlier)
        return ids[1:]

    def _ask(self, followed: Followed, asked: Asked, ask: Ask, about: About) -> Mapping[str, Any] | None:
        id, name = asked.id, asked.by
        if self._opened(followed, asked, about).find(name) is None:
            followed.add(Join(id=id, name=name, role=self._role_of(name)))
        seat = followed.seat_of(name)
        if followed.turns.pending(seat).is_concluded_by(asked.shown):
            followed.add(followed.turns.standing_answer(id, seat, name))
        objection = followed.objection(self._guard, ask, seat) if self._guard else None
        if objection:
            followed.add(Blocked(id=id, to=name, prompt=ask.prompt, reason=objection["code"], caveat=ask.caveat))
        else:
            followed.add(ask)
        return objection

    def _role_of(self, name: str) -> Literal["moderator"] | None:
        return "moderator" if name.casefold() in self._moderators else None

    def _opened(self, followed: Followed, asked: Asked, about: About) -> Chain:
        opening = Open(id=asked.id, protocol="observed", question="", inferred_rounds=True, subject=about.subject)
        if followed.chain is None:
            opening.question, opening.labels = asked.shown.question, {**self._labels, **(about.labels or {})} or None
            opening.participants = [Participant(name, role=self._role_of(name)) for name in about.panel] or None
            followed.add(masked(opening, self._masking_key, asked.credentials))
        chain = followed.opened
        if chain.imported:
            raise InputError(f"{chain.id!r} was imported, and takes no live calls. Choose another name.")
        chain.require_kind("ask")
        if about.subject is not None:
            _require_the_subject(chain, masked(opening, self._masking_key, asked.credentials).subject)
        # Also where a program has opened the deliberation itself, or another proxy has.
        if self._approved and not followed.turns.has_an_approval:
            followed.add(self._approved.event(chain.id))
        return chain

    def streaming(self, asked: Asked) -> None:
        """Before the caller gets the first of a reply, which it could pass on long before the reply has ended."""
        self._append(asked, [Streaming(id=asked.id, by=asked.by, call=asked.call)])

    def reply(self, asked: Asked, reply: Reply) -> None:
        self._append(asked, outputs_of(asked, reply))

    def abandon(self, asked: Asked, reply: Reply) -> None:
        """End a call whose caller hung up before it got any of the reply."""
        self._append(asked, undelivered(asked, reply))

    def fail(self, asked: Asked) -> None:
        """End a call from which the caller got no word of the model's."""
        self._append(asked, [failure(asked)])

    def _append(self, asked: Asked, events: Sequence[Event]) -> None:
        """In one transaction, so that no crash leaves a call ended with only some of its reply."""
        events = [masked(event, self._masking_key, asked.credentials) for event in events]

        def add() -> None:
            if isinstance(answer := events[-1], Answer):
                answer.round = followed.turns.next_round(followed.seat_of(asked.by))
            followed.add(*events)

        with self._following.alone_with(asked.id) as followed:
            followed.transact(add)

    def close(self, close: Close) -> int:
        if self._log.chain(close.id) is None:
            raise InputError(f"no call came for {close.id!r}, so there is nothing to close. Check the agents' clients.")
        with self._following.alone_with(close.id):
            self._following.forget(close.id)
            self.histories.forget(close.id)
            return Deliberation(self._log, close.id)._close(masked(close, self._masking_key))

    def close_if_idle(self, id: str, seconds: float) -> bool:
        """False if it must be looked at again, since another program has added to it meanwhile."""
        chain = self._log.chain(id)
        if chain is None or chain.closed or not _is_a_proxys(chain):
            return True
        if time.time() - self._log.record(id, chain.number).entry.time / 1e6 < seconds:
            return False
        self.close(Close(id=id, caveat=f"nobody closed it, so the proxy did after {seconds:g} s without a call"))
        return True

    def require_the_ledger(self) -> None:
        """Raises if it cannot be read."""
        self._log.checkpoint()


def _require_the_subject(chain: Chain, subject: str | None) -> None:
    """Otherwise one fixed URL would merge several applicants into one verdict."""
    if chain.opening.content.subject != subject and not chain.opening.lacks("subject"):
        had = "no subject" if chain.opening.content.subject is None else "another subject"
        raise InputError(f"{chain.id!r} was opened with {had}. Give each decision a deliberation of its own.")


def _is_a_proxys(chain: Chain) -> bool:
    return bool(chain.opening.statement.inferred_rounds) and not chain.imported

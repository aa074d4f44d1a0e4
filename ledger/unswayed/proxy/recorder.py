"""The ledger's side of a call: its prompt before it is forwarded, and its reply before the caller has all of it."""

import secrets
import threading
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from unswayed.capture.masking import masked
from unswayed.capture.outputs import Asked, failure, outputs_of, undelivered
from unswayed.capture.replies import Reply
from unswayed.capture.shown import Shown
from unswayed.drafting.approval_file import Approved
from unswayed.drafting.events import Answer, Ask, Close, Event, Join, Open, Streaming
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.proxy.following import Followed, Following
from unswayed.proxy.headers import About
from unswayed.proxy.known_credentials import KnownCredentials, masking_key
from unswayed.proxy.rules import Rules
from unswayed.recording.deliberation import Deliberation
from unswayed.recording.ledger import Ledger
from unswayed.recording.local import LocalLog

_UNSAID = About()


class Recorder:
    """Safe to call from several threads. All that it knows of a run is in the ledger, so a restart loses nothing."""

    def __init__(
        self,
        ledger: Ledger,
        moderators: Collection[str] = (),
        labels: Mapping[str, str] | None = None,
        approved: Approved | None = None,
    ) -> None:
        self._ledger, self._log, self._labels, self._approved = ledger, ledger._log, dict(labels or {}), approved
        self._moderators = {name.casefold() for name in moderators}
        self._following = Following(self._log)
        self._credentials, self._credentials_lock = KnownCredentials(), threading.Lock()
        self._masking_key = masking_key(self._log.keyring)

    def ask(
        self, id: str, by: str, shown: Shown, model: str | None, credentials: Collection[str], about: About = _UNSAID
    ) -> Asked:
        with self._credentials_lock:
            self._credentials.add(id, credentials)
            known = self._credentials.to_mask_in(id)
        asked = Asked(id, by, secrets.token_hex(8), shown, model, known)
        opaque = shown.distinct_opaque or None
        ask = Ask(id=id, to=by, prompt=shown.messages, prompt_gap=shown.gap, opaque=opaque, call=asked.call)
        ask = masked(ask, self._masking_key, known)
        with self._following.alone_with(id) as followed:
            seat = self._seat(followed, asked, about)
            if followed.turns.pending(seat).is_concluded_by(shown):
                followed.append([followed.turns.standing_answer(id, seat, by)])
            followed.append([ask])
        return asked

    def streaming(self, asked: Asked) -> None:
        """Before the caller gets the first of a reply, which it could pass on long before the reply has ended."""
        self._append(asked, [Streaming(id=asked.id, by=asked.by, call=asked.call)])

    def reply(self, asked: Asked, reply: Reply) -> None:
        outputs = self._masked(asked, outputs_of(asked, reply))
        with self._following.alone_with(asked.id) as followed:
            if isinstance(answer := outputs[-1], Answer) and (chain := followed.catch_up()):
                answer.round = followed.turns.next_round(chain.seat_of(asked.by))
            followed.append(outputs)

    def abandon(self, asked: Asked, reply: Reply) -> None:
        """End a call whose caller hung up before it got any of the reply."""
        self._append(asked, self._masked(asked, undelivered(asked, reply)))

    def fail(self, asked: Asked) -> None:
        """End a call from which the caller got no word of the model's."""
        self._append(asked, [failure(asked)])

    def close(self, close: Close, rules: Rules) -> tuple[int, Mapping[str, Any]]:
        """Returns the entry, and the judgement."""
        if close.id not in self._ledger:
            raise InputError(f"no call came for {close.id!r}, so there is nothing to close. Check the agents' clients.")
        entry = self._close(close)
        if isinstance(self._log, LocalLog):
            return entry, rules.judgement(self._log.records(close.id), self._log.repeated(close.id))
        return entry, rules.judgement_of_bundle(Deliberation(self._log, close.id).bundle())

    def close_if_idle(self, id: str, seconds: float) -> bool:
        """False if it must be looked at again, since another program has added to it meanwhile."""
        chain = self._log.chain(id)
        if chain is None or chain.closed or not _is_a_proxys(chain):
            return True
        if time.time() - self._log.record(id, chain.number).entry.time / 1e6 < seconds:
            return False
        self._close(Close(id=id, caveat=f"nobody closed it, so the proxy did after {seconds:g} s without a call"))
        return True

    def left_open(self) -> list[str]:
        """A server does not list them."""
        return self._log.unclosed() if isinstance(self._log, LocalLog) else []

    def require_the_ledger(self) -> None:
        """Raises if it cannot be read."""
        self._log.checkpoint()

    def _close(self, close: Close) -> int:
        with self._following.alone_with(close.id):
            self._following.forget(close.id)
            return Deliberation(self._log, close.id)._close(masked(close, self._masking_key))

    def _masked(self, asked: Asked, events: Sequence[Event]) -> list[Event]:
        return [masked(event, self._masking_key, asked.credentials) for event in events]

    def _append(self, asked: Asked, events: Sequence[Event]) -> None:
        with self._following.alone_with(asked.id) as followed:
            followed.append(events)

    def _seat(self, followed: Followed, asked: Asked, about: About) -> int:
        """Records what must come before the prompt."""
        chain = followed.catch_up()
        while chain is None or (seat := self._ready_seat(chain, followed, asked, about)) is None:
            known = followed.turns.taken
            try:
                followed.append(list(self._missing(chain, followed, asked, about)))
            except InputError:
                followed.catch_up()
                if followed.turns.taken == known:  # or another proxy shares the ledger, and got there first
                    raise
            chain = followed.catch_up()
        return seat

    def _ready_seat(self, chain: Chain, followed: Followed, asked: Asked, about: About) -> int | None:
        if chain.imported:
            raise InputError(f"{chain.id!r} was imported, and takes no live calls. Choose another name.")
        chain.require_kind("ask")
        if about.subject is not None and not chain.opening.lacks("subject"):
            self._require_the_subject(chain, asked, about)
        return None if self._approved and not followed.turns.has_an_approval else chain.find(asked.by)

    def _require_the_subject(self, chain: Chain, asked: Asked, about: About) -> None:
        """Otherwise one fixed URL would merge several applicants into one verdict."""
        opening = Open(id=asked.id, protocol="observed", question="", subject=about.subject)
        if chain.opening.content.subject != masked(opening, self._masking_key, asked.credentials).subject:
            had = "no subject" if chain.opening.content.subject is None else "another subject"
            raise InputError(f"{chain.id!r} was opened with {had}. Give each decision a deliberation of its own.")

    def _missing(self, chain: Chain | None, followed: Followed, asked: Asked, about: About) -> Iterator[Event]:
        id, name = asked.id, asked.by
        if chain is None:
            opening = Open(id=id, protocol="observed", question=asked.shown.question, inferred_rounds=True)
            opening.subject, opening.labels = about.subject, {**self._labels, **(about.labels or {})} or None
            yield masked(opening, self._masking_key, asked.credentials)
        # Also where a program has opened the deliberation itself, or another proxy has.
        if self._approved and not followed.turns.has_an_approval:
            yield self._approved.event(id)
        if chain is None or chain.find(name) is None:
            yield Join(id=id, name=name, role="moderator" if name.casefold() in self._moderators else None)


def _is_a_proxys(chain: Chain) -> bool:
    return bool(chain.opening.statement.inferred_rounds) and not chain.imported

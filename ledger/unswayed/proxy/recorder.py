"""The ledger's side of a call: its prompt before it is forwarded, and its reply before the caller has all of it."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping, Sequence

from unswayed.capture.masking import masked
from unswayed.capture.outputs import Asked, failure, outputs_of, undelivered
from unswayed.capture.replies import Reply
from unswayed.capture.shown import Shown
from unswayed.capture.turns import Turns
from unswayed.drafting.approval_file import Approved
from unswayed.drafting.events import Answer, Ask, Event, Open, Streaming, to_event
from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Role
from unswayed.proxy.known_credentials import KnownCredentials, masking_key
from unswayed.recording.ledger import Ledger

_DELIBERATIONS_KEPT = 1000  # whose turns are kept in memory


class Recorder:
    """Safe to call from several threads. All that it knows of a run is in the ledger, so a restart loses nothing."""

    def __init__(
        self,
        ledger: Ledger,
        moderators: Collection[str] = (),
        labels: Mapping[str, str] | None = None,
        approved: Approved | None = None,
    ) -> None:
        self._ledger, self._labels, self._approved = ledger, labels, approved
        self._moderators = {name.casefold() for name in moderators}
        self._lock = threading.Lock()
        self._turns: OrderedDict[str, Turns] = OrderedDict()
        self._credentials = KnownCredentials()
        self._masking_key = masking_key(ledger._log.keyring)

    def ask(self, id: str, by: str, shown: Shown, model: str | None, credentials: Collection[str]) -> Asked:
        with self._lock:
            self._credentials.add(id, credentials)
            known = self._credentials.to_mask_in(id)
        asked = Asked(id, by, secrets.token_hex(8), shown, model, known)
        opaque = shown.distinct_opaque or None
        ask = Ask(id=id, to=by, prompt=shown.messages, prompt_gap=shown.gap, opaque=opaque, call=asked.call)
        ask = masked(ask, self._masking_key, known)
        with self._lock:
            seat, turns = self._seat(asked), self._turns_of(id)
            is_concluded = turns.pending(seat).is_concluded_by(shown)
            self._append([turns.standing_answer(id, seat, by), ask] if is_concluded else [ask])
        return asked

    def streaming(self, asked: Asked) -> None:
        """Before the caller gets the first of a reply, which it could pass on long before the reply has ended."""
        self._append([Streaming(id=asked.id, by=asked.by, call=asked.call)])

    def reply(self, asked: Asked, reply: Reply) -> None:
        outputs = self._masked(asked, outputs_of(asked, reply))
        with self._lock:
            if isinstance(answer := outputs[-1], Answer):
                answer.round = self._turns_of(asked.id).next_round(self._chain(asked.id).seat_of(asked.by))
            self._append(outputs)

    def abandon(self, asked: Asked, reply: Reply) -> None:
        """End a call whose caller hung up before it got any of the reply."""
        self._append(self._masked(asked, undelivered(asked, reply)))

    def fail(self, asked: Asked) -> None:
        """End a call from which the caller got no word of the model's."""
        self._append([failure(asked)])

    def close(self, id: str) -> int:
        with self._lock:
            return self._ledger.deliberation(id).close()

    def _masked(self, asked: Asked, events: Sequence[Event]) -> list[Event]:
        return [masked(event, self._masking_key, asked.credentials) for event in events]

    def _append(self, events: Sequence[Event]) -> None:
        """In one transaction, so that no crash leaves a call ended with only some of its reply."""
        if refusal := self._ledger._log.append(list(map(to_event, events))).refusal:
            raise refusal

    def _chain(self, id: str) -> Chain:
        return self._ledger.deliberation(id)._chain()

    def _seat(self, asked: Asked) -> int:
        ledger, id, name = self._ledger, asked.id, asked.by
        opening = Open(id=id, protocol="observed", question=asked.shown.question, inferred_rounds=True)
        opening.labels = None if self._labels is None else dict(self._labels)
        _ensure(lambda: id in ledger, lambda: self._append(self._masked(asked, [opening])))
        if self._chain(id).imported:
            raise InputError(f"{id!r} was imported, and takes no live calls. Choose another name.")
        # Also where a program has opened the deliberation itself, or another proxy has.
        if self._approved and not self._turns_of(id).has_an_approval:
            self._append([self._approved.event(id)])
        role: Role | None = "moderator" if name.casefold() in self._moderators else None
        _ensure(lambda: self._chain(id).find(name) is not None, lambda: ledger.deliberation(id).join(name, role=role))
        return self._chain(id).seat_of(name)

    def _turns_of(self, id: str) -> Turns:
        """Each entry is read back once, however long the run grows."""
        turns = self._turns[id] = self._turns.pop(id, Turns())
        if len(self._turns) > _DELIBERATIONS_KEPT:
            self._turns.popitem(last=False)
        for record in self._ledger._log.without_prompts(id, turns.taken):
            turns.take(record)
        return turns


def _ensure(is_done: Callable[[], bool], do: Callable[[], object]) -> None:
    """A proxy for another provider may share the ledger, and get there first."""
    try:
        if not is_done():
            do()
    except InputError:
        if not is_done():
            raise

"""The proof that no rewording of a peer can be in a prompt. It compares whole messages, and rests on no search.

A message is accounted for if its reader wrote it, as a recorded output, or if the very same was in the log before any
peer had written anything.
"""

import math
from collections.abc import Sequence

from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message

OUTPUTS = ("answer", "attempt", "step")
TALK = ("remark", "divergence", "synthesis")


def messages_of(record: Record) -> list[Message]:
    """A notice, and a prompt that is one string, are a user's message."""
    prompt = record.content.text if record.kind == "notice" else record.content.prompt
    return [Message("user", prompt)] if isinstance(prompt, str) else prompt or []


def unended_calls(records: Sequence[Record]) -> list[Record]:
    """The `ask` of each call whose reply may have been passed on without being recorded."""
    ended = {(record.seat, record.content.call) for record in records if record.kind in OUTPUTS}
    asks = (record for record in records if record.kind == "ask" and "call" in record.statement.content)
    return [ask for ask in asks if ask.lacks("call") or (ask.seat, ask.content.call) not in ended]


def _is_output(record: Record) -> bool:
    """All but the empty step or attempt that only ends a failed call."""
    if record.kind in ("step", "attempt") and record.content.text == "":
        return not {"issued", "details"}.isdisjoint(record.statement.content)
    return record.kind in OUTPUTS or record.kind in TALK


def _identity(message: Message) -> tuple[str, str | None, str]:
    """Instructions count alike in any of their roles. Other roles matter: an assistant's turn may be a draft."""
    return message.content, message.name, "user" if message.role in ("system", "developer") else message.role


class Accounts:
    def __init__(self, chain: Chain, records: Sequence[Record]) -> None:
        self._chain = chain
        self.unended = unended_calls(records)
        self._first: list[Record] = []  # the first output, and the first that is somebody else's
        self._logged = {_identity(Message("user", chain.opening.content.question or "")): 0}  # and since which entry
        self._written: dict[tuple[int, str], int] = {}  # by seat and text, the same
        unended = {ask.number for ask in self.unended}
        for record in records:
            if record.kind in OUTPUTS and record.content.text is not None:
                self._written.setdefault((record.seat, record.content.text), record.number)
            if len(self._first) < 2:
                self._log(record, _is_output(record) or record.number in unended)

    def _log(self, record: Record, is_output: bool) -> None:
        messages = list(messages_of(record))
        if is_output and self._chain.is_moderator(record.seat) and not self._first:
            # A brief: there was nothing yet that it could pass on.
            text, names = record.content.text or "", (None, self._chain.names[record.seat])
            messages += [Message(role, text, name) for role in ("user", "assistant") for name in names]
        elif is_output and all(record.seat != first.seat for first in self._first):
            self._first.append(record)
        for message in messages:
            self._logged.setdefault(_identity(message), record.number)

    def horizon(self, seat: int) -> float:
        """The number of a peer's first output. Nothing logged up to there, its own prompt too, can hold a peer's."""
        for first in self._first:
            if first.seat != seat:
                return first.number
        return math.inf

    def is_early(self, message: Message, seat: int) -> bool:
        return self._logged.get(_identity(message), math.inf) <= self.horizon(seat)

    def is_own(self, message: Message, seat: int, number: int) -> bool:
        """Whether a message in the entry with that number is an output that the seat had recorded before."""
        is_unsigned = message.name in (None, self._chain.names[seat])
        return is_unsigned and self._written.get((seat, message.content), number) < number

    def explain(self, record: Record, seat: int) -> bool:
        """Whether each message of a prompt or a notice is accounted for."""
        return all(self.is_early(one, seat) or self.is_own(one, seat, record.number) for one in messages_of(record))

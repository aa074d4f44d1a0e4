"""The ledger's side of a call: its prompt before it is forwarded, and its reply before the caller has all of it."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Message
from unswayed.importers.messages import BESIDE_TOOLS, FURTHER_CHOICE, Reply, Shown
from unswayed.recording.ledger import Ledger
from unswayed.voices.completion import split_reasoning

_BROKEN_OFF = "the stream broke off"
_COUNTED = 1000  # deliberations whose rounds are kept in memory
_SECRET_CHARS = 12  # anything shorter is a stand-in, such as "ollama", and may be an ordinary word
_CUT_SHORT = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "content_filter")


@dataclass
class Asked:
    """A call whose prompt is in the ledger."""

    id: str
    by: str
    prompt: list[Message]
    round: int
    secrets: list[str] = field(repr=False)


@dataclass
class _Rounds:
    read: int = 0  # how many of the deliberation's entries are counted
    answers: Counter[int] = field(default_factory=Counter)  # by seat


def _without(secrets: list[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, "[credential]")
    return text


class Recorder:
    """Safe to call from several threads. All that it knows is in the ledger, so a restart loses nothing."""

    def __init__(
        self, ledger: Ledger, moderators: Collection[str] = (), labels: Mapping[str, str] | None = None
    ) -> None:
        self._ledger, self._labels = ledger, labels
        self._moderators = {name.casefold() for name in moderators}
        self._lock = threading.Lock()
        self._rounds: OrderedDict[str, _Rounds] = OrderedDict()

    def ask(self, id: str, by: str, shown: Shown, credentials: Collection[str]) -> Asked:
        secrets = sorted((secret for secret in credentials if len(secret) >= _SECRET_CHARS), key=len, reverse=True)
        prompt = [Message(m.role, _without(secrets, m.content), m.name) for m in shown.messages]
        with self._lock:
            self._seat(id, by, next((message.content for message in prompt if message.role == "user"), ""))
            self._ledger.record({"event": "ask", "id": id, "to": by, "prompt": prompt, "prompt_gap": shown.gap})
            return Asked(id, by, prompt, self._next_round(id, by), secrets)

    def reply(self, asked: Asked, replies: list[Reply], model: Any, *, broken: bool = False) -> None:
        """The first choice is the answer, unless it calls tools, is empty or broke off."""
        deliberation = self._ledger.deliberation(asked.id)
        with self._lock:
            for place, reply in enumerate(replies):
                # Frameworks pass on only what follows a raw model's reasoning, so that is what to search for.
                reasoning, text = split_reasoning(_without(asked.secrets, reply.text))
                text = text.lstrip() if reasoning else text
                details = {key: value for key, value in (("finish", reply.finish), ("reasoning", reasoning)) if value}
                if broken or reply.calls_tools or place or not text.strip():
                    reason = _BROKEN_OFF if broken else FURTHER_CHOICE if place else BESIDE_TOOLS
                    if text.strip():
                        deliberation.attempt(text, reason, by=asked.by, details=details or None)
                    elif not broken and not reply.calls_tools:
                        deliberation.attempt("", "the reply was empty", by=asked.by, details=details or None)
                    continue
                round = self._next_round(asked.id, asked.by)
                self._ledger.record(
                    {
                        "event": "answer",
                        "id": asked.id,
                        "by": asked.by,
                        "text": text,
                        "round": round,
                        # Another call of theirs was answered meanwhile, and an answer needs a prompt since the last.
                        "prompt": asked.prompt if round != asked.round else None,
                        "model": _without(asked.secrets, model) if isinstance(model, str) else None,
                        "caveat": f"the provider cut the answer short ({reply.finish})"
                        if reply.finish in _CUT_SHORT
                        else None,
                        "details": details or None,
                    }
                )

    def close(self, id: str) -> int:
        """End a deliberation. For one who never answered, the last words that its caller got stand as its answer."""
        with self._lock:
            deliberation, chain = self._ledger.deliberation(id), self._chain(id)
            records = self._ledger._log.records(id)
            if chain.closed:
                return next(record.index for record in records if record.kind == "close")
            unjudged = {
                record.seat: record.content
                for record in (records if chain.protocol == "observed" else ())
                if record.kind == "attempt" and record.content.reason in (BESIDE_TOOLS, _BROKEN_OFF)
            }
            for seat, words in unjudged.items():
                if seat not in chain.answered and words.text:
                    caveat = f"no answer followed, so this stands for it ({words.reason})"
                    answer = {"event": "answer", "id": id, "by": chain.names[seat], "text": words.text}
                    self._ledger.record(answer | {"caveat": caveat})
            return deliberation.close()

    def _chain(self, id: str) -> Chain:
        return self._ledger.deliberation(id)._chain()

    def _seat(self, id: str, name: str, question: str) -> None:
        ledger = self._ledger
        _ensure(lambda: id in ledger, lambda: ledger.open(id, question, protocol="observed", labels=self._labels))
        if self._chain(id).imported:
            raise InputError(f"{id!r} was imported, and takes no live calls. Choose another name.")
        role: Any = "moderator" if name.casefold() in self._moderators else None
        _ensure(lambda: self._chain(id).find(name) is not None, lambda: ledger.deliberation(id).join(name, role=role))

    def _next_round(self, id: str, name: str) -> int:
        rounds = self._rounds[id] = self._rounds.pop(id, _Rounds())
        if len(self._rounds) > _COUNTED:
            self._rounds.popitem(last=False)
        for record in self._ledger._log.records(id, rounds.read):
            rounds.read = record.number + 1
            rounds.answers[record.seat] += record.kind == "answer"
        return rounds.answers[self._chain(id).seat_of(name)] + 1


def _ensure(is_done: Callable[[], bool], do: Callable[[], object]) -> None:
    """A proxy for another provider may share the ledger, and get there first."""
    try:
        if not is_done():
            do()
    except InputError:
        if not is_done():
            raise

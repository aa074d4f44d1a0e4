"""Reading only what is new in an agent's request. Each call repeats the whole conversation so far."""

import threading
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from unswayed.capture.credentials import credentials_in
from unswayed.capture.requests import TURNS, conversation_in, read_after_the_conversation, read_request
from unswayed.capture.shown import Shown

_UNSETTLED = 4  # the last turns, among which clients move their marks for a cache
_WORTH_KEEPING = 16  # turns
_BYTES_KEPT = 2**25  # of all histories together


class _History(NamedTuple):
    """The first `turns` of a conversation: as the start of a JSON list, and as they were read."""

    text: bytes
    turns: int
    shown: Shown
    credentials: frozenset[str]


class Histories:
    """Safe to call from several threads."""

    def __init__(self) -> None:
        self._latest: OrderedDict[tuple[str, str], _History] = OrderedDict()  # by deliberation and participant
        self._bytes = 0
        self._lock = threading.Lock()

    def read(self, id: str, by: str, request: Mapping[str, Any]) -> tuple[Shown, set[str]]:
        """The same as `read_request` and `credentials_in`."""
        instructions, turns = conversation_in(request)
        if len(turns) < _WORTH_KEEPING:
            return read_request(request), set(credentials_in(request))
        history = self._history((id, by), instructions, turns[:-_UNSETTLED])
        shown, last_turns = history.shown.copy(), turns[-_UNSETTLED:]
        shown.add_messages(last_turns)
        read_after_the_conversation(shown, request)
        settings = {name: value for name, value in request.items() if name not in TURNS}
        return shown, {*history.credentials, *credentials_in([last_turns, settings])}

    def _history(self, key: tuple[str, str], instructions: list[Any], turns: list[Any]) -> _History:
        text = msgspec.json.encode([instructions, *turns]).removesuffix(b"]") + b","
        known = self._latest.get(key)
        if known is None or not text.startswith(known.text):
            known = _History(b"", 0, Shown(), frozenset())
            known.shown.add("system", instructions)
        shown, new = known.shown.copy(), turns[known.turns :]
        shown.add_messages(new)
        history = _History(text, len(turns), shown, known.credentials.union(credentials_in(new)))
        self._keep(key, history)
        return history

    def forget(self, id: str) -> None:
        with self._lock:
            for key in [key for key in self._latest if key[0] == id]:
                self._drop(key)

    def _keep(self, key: tuple[str, str], history: _History) -> None:
        with self._lock:
            if key in self._latest:
                self._drop(key)
            self._latest[key] = history
            self._bytes += len(history.text)
            while self._bytes > _BYTES_KEPT:
                self._drop(next(iter(self._latest)))

    def _drop(self, key: tuple[str, str]) -> None:
        self._bytes -= len(self._latest.pop(key).text)

"""Asking the verifier for a deliberation's verdict, once for each state of its bytes."""

import hashlib
import itertools
import threading
from typing import Protocol

from unswayed.common.verdicts import Verdicts
from unswayed.store.reading import Reader, kept_reruns

_KEPT = 2048


class Judge(Protocol):
    """Verifies and judges a deliberation. The ledger's package cannot import the verifier, so `serve` gives it."""

    def __call__(self, reader: Reader, id: str, *, read_sealed: bool) -> Verdicts: ...


class Remembered:
    """A judge that does not judge the same bytes twice. Content can arrive, or be erased, without a new entry."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._known: dict[tuple[bytes, bool], Verdicts] = {}
        self._one_at_a_time = threading.Lock()

    def verdicts(self, reader: Reader, id: str, *, read_sealed: bool = True) -> Verdicts:
        digest = hashlib.sha256()
        earlier = kept_reruns(reader).earlier(id, reader.bare)
        for stored in itertools.chain(reader.chain(id), reader.scan(earlier) if earlier else ()):
            digest.update(stored.data + hashlib.sha256(stored.packed or b"").digest())
        key = (digest.digest(), read_sealed)
        if known := self._known.get(key):
            return known
        with self._one_at_a_time:
            if len(self._known) >= _KEPT:
                del self._known[next(iter(self._known))]
            if key not in self._known:
                self._known[key] = self._judge(reader, id, read_sealed=read_sealed)
            return self._known[key]

"""The credentials of recent calls, since one agent's key may turn up in another's prompt."""

import contextlib
import itertools
import secrets
from collections import OrderedDict
from collections.abc import Collection

from unswayed.capture.issued_secrets import looks_random
from unswayed.recording.keyring import Keyring, KeyringError

_KEPT = 1000
_KEY_BYTES = 32


class KnownCredentials:
    """They are kept in memory only."""

    def __init__(self) -> None:
        self._of: OrderedDict[str, set[str]] = OrderedDict()  # by deliberation
        self._random: OrderedDict[str, None] = OrderedDict()

    def add(self, id: str, credentials: Collection[str]) -> None:
        own = self._of.pop(id, set())
        self._of[id] = {*credentials, *itertools.islice(own, _KEPT)}
        for credential in credentials:
            if credential in self._random or looks_random(credential):
                self._random[credential] = None
                self._random.move_to_end(credential)
        for latest in self._of, self._random:
            while len(latest) > _KEPT:
                latest.popitem(last=False)

    def to_mask_in(self, id: str) -> set[str]:
        """Another deliberation's count only if they look random, since a stand-in may be ordinary text here."""
        return {*self._of.get(id, ()), *self._random}


def masking_key(keyring: Keyring) -> bytes:
    """Made on first use and kept, so that a second or a restarted proxy gives a secret the same placeholder."""
    file = keyring.folder / "masking" / "placeholders.key"
    if not file.exists():
        with contextlib.suppress(FileExistsError):  # another proxy was first
            keyring.write(file, secrets.token_bytes(_KEY_BYTES))
    key = file.read_bytes()
    if len(key) != _KEY_BYTES:
        raise KeyringError(f"the key file {file} is damaged. Delete it, and a new one is made.")
    return key

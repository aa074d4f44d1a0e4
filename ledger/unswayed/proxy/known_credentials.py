"""The credentials of recent calls, since one agent's key may turn up in another's prompt."""

import contextlib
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
        self._latest: OrderedDict[tuple[str, str], bool] = OrderedDict()  # (deliberation, credential): looks random

    def add(self, id: str, credentials: Collection[str]) -> None:
        for credential in credentials:
            self._latest[id, credential] = looks_random(credential)
            self._latest.move_to_end((id, credential))
        while len(self._latest) > _KEPT:
            self._latest.popitem(last=False)

    def to_mask_in(self, id: str) -> set[str]:
        """Another deliberation's count only if they look random, since a stand-in may be ordinary text here."""
        return {credential for (source, credential), is_random in self._latest.items() if source == id or is_random}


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

"""A ledger's anchors, kept with the private keys.

In the ledger's folder they would let whoever hands that folder over make the receiver's machine contact a host, and
would show a password in a URL to every auditor.
"""

import functools
from hashlib import sha256
from pathlib import Path

import msgspec

from unswayed.anchors.settings import Anchors
from unswayed.format.errors import InputError
from unswayed.recording.keyring import Keyring, KeyringError


@functools.lru_cache(maxsize=64)
def _file(keys: Path, ledger: str) -> Path:
    return keys / "anchors" / f"{sha256(ledger.encode()).hexdigest()[:32]}.json"


def load_anchors(keyring: Keyring, ledger: str) -> Anchors:
    file = _file(keyring.folder, ledger)
    try:
        return msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=Anchors)
    except FileNotFoundError:
        return Anchors()
    except (OSError, ValueError, InputError):
        raise KeyringError(f"{file} cannot be read as anchors. Set them again with `unswayed anchor --save`.") from None


def save_anchors(keyring: Keyring, ledger: str, anchors: Anchors) -> None:
    keyring.write(_file(keyring.folder, ledger), msgspec.json.encode(anchors), replace=True)

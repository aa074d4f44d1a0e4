"""Which anchors a ledger uses.

The settings are kept with the private keys. In the ledger's folder they would let whoever hands that folder over make
the receiver's machine contact a host, and would show a password in a URL to every auditor.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from unswayed.format.errors import InputError
from unswayed.format.note import WITNESS, VerifierKey
from unswayed.keyring import Keyring, KeyringError

_MOST = 32


@dataclass(frozen=True)
class Anchors:
    """`timestamp_urls` are RFC 3161 authorities. `witnesses` maps a witness's verifier key to its URL."""

    timestamp_urls: Sequence[str] = ()
    witnesses: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.timestamp_urls) + len(self.witnesses) > _MOST:
            raise InputError(f"a ledger uses at most {_MOST} anchors")
        try:
            for key in self.witnesses:
                VerifierKey.parse(key, WITNESS)
            for url in (*self.timestamp_urls, *self.witnesses.values()):
                if urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname:
                    raise ValueError("not given by a URL that starts with https:// or http://")
        except ValueError as error:
            raise InputError(f"an anchor is {error}.") from None

    def __bool__(self) -> bool:
        return bool(self.timestamp_urls or self.witnesses)


def _file(keyring: Keyring, ledger: str) -> Path:
    return keyring.folder / "anchors" / f"{sha256(ledger.encode()).hexdigest()[:32]}.json"


def load_anchors(keyring: Keyring, ledger: str) -> Anchors:
    file = _file(keyring, ledger)
    try:
        return msgspec.json.decode(file.read_bytes(), type=Anchors)
    except FileNotFoundError:
        return Anchors()
    except (OSError, ValueError, InputError):
        raise KeyringError(f"{file} is damaged. Set the anchors again with `unswayed anchor --save`.") from None


def save_anchors(keyring: Keyring, ledger: str, anchors: Anchors) -> None:
    keyring.write(_file(keyring, ledger), msgspec.json.encode(anchors), replace=True)

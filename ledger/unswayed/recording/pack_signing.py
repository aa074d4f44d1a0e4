"""Signing an audit pack, which the verifier writes without any private key."""

from collections.abc import Callable
from pathlib import Path

from unswayed.format.note import VerifierKey, sign_note
from unswayed.format.pack import pack_text
from unswayed.recording.keyring import Keyring


def pack_signer(verifier_key: str, *, keys: str | Path | None = None) -> Callable[[bytes], bytes] | None:
    """Pass this function as `signer` to `unswayed_verifier.audit_pack`. It gives None without that key's private half.

    `keys` is the folder of private keys, as for a `Ledger`.
    """
    keyring, key = Keyring(keys), VerifierKey.parse(verifier_key)
    if not keyring.has(key.key):
        return None
    signer = keyring.holding(key.key, "the ledger")
    return lambda manifest: sign_note(pack_text(manifest), key, signer)

"""Ed25519 (RFC 8032) through libsodium.

A public key is written `ed25519:` and its 32 bytes in base64; the prefix leaves room for other algorithms.
libsodium refuses keys of small order, under which one signature would fit every message.
"""

import functools
import secrets

from nacl import bindings, exceptions

from unswayed.format.encoding import b64, unb64

KEY_PREFIX = "ed25519:"


class Signer:
    """A private key. Its repr shows the public half only."""

    def __init__(self, seed: bytes | None = None) -> None:
        self.seed = seed or secrets.token_bytes(32)
        raw, self._secret = bindings.crypto_sign_seed_keypair(self.seed)
        self.key = key_text(raw)

    def sign(self, message: bytes) -> bytes:
        return bindings.crypto_sign(message, self._secret)[:64]

    def __repr__(self) -> str:
        return f"Signer({self.key})"


def key_text(raw: bytes) -> str:
    return KEY_PREFIX + b64(raw)


@functools.lru_cache(maxsize=4096)
def key_bytes(key: str) -> bytes:
    """The 32 bytes of a public key. Raises ValueError, without repeating the text, which may be a secret."""
    try:
        raw = unb64(key.removeprefix(KEY_PREFIX), 32)
    except ValueError:
        raw = b""
    if not (key.startswith(KEY_PREFIX) and raw and bindings.crypto_core_ed25519_is_valid_point(raw)):
        raise ValueError("not a usable public key: expected `ed25519:` and base64, as `unswayed keys public` prints")
    return raw


def verify_signature(key: str, message: bytes, signature: bytes) -> None:
    """Raises ValueError unless `key` signed `message`."""
    if len(signature) != 64:
        raise ValueError("the signature is not 64 bytes")
    try:
        bindings.crypto_sign_open(signature + message, key_bytes(key))
    except exceptions.BadSignatureError:
        raise ValueError("the signature does not match") from None

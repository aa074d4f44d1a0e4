"""Things that cannot be searched. Each is kept as a hash, by which the verifier finds where it came from."""

import json
from hashlib import sha256
from typing import Any

from unswayed.capture.issued_secrets import issued_secrets
from unswayed.common.printable import one_line
from unswayed.format.vocabulary import EARLIER_REPLY, Opaque

__all__ = ["EARLIER_REPLY", "hash_of", "in_one_alphabet", "not_understood", "opaque", "quoted"]


def hash_of(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return sha256(text.encode(errors="replace")).hexdigest()


def in_one_alphabet(token: Any) -> Any:
    """Gemini gives bytes out in base64, and its SDK hands them back in the alphabet for URLs."""
    return token.replace("-", "+").replace("_", "/") if isinstance(token, str) else token


def opaque(value: Any, what: str) -> Opaque:
    return Opaque(hash_of(value), what)


def not_understood(noun: str, name: str, value: Any) -> Opaque:
    """A field, or a part of a message, that is on none of the lists."""
    return Opaque(hash_of([name, value]), f"the {noun} {quoted(name)}", unknown=True)


def quoted(name: str) -> str:
    """A name from a request or a reply, fit to stand in a finding."""
    name = name[:1000]
    secret_start = min((secret.start for secret in issued_secrets(name)), default=None)
    shown = name if secret_start is None else f"{name[:secret_start]}…"  # once cut short, it could not be masked
    return f"`{one_line(shown, 60)}`"

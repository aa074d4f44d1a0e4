"""Base64 and canonical JSON, each with exactly one accepted spelling of a value."""

import binascii
from typing import Any

import msgspec

from unswayed.format import limits

_SORTED = msgspec.json.Encoder(order="sorted")


def b64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def unb64(text: str, length: int | None = None) -> bytes:
    """Decode standard, padded base64. Raises ValueError for any other spelling, or another length."""
    data = binascii.a2b_base64(text, strict_mode=True)
    # Spare bits would let two strings stand for one hash or signature.
    if b64(data) != text or length not in (None, len(data)):
        raise ValueError("not the canonical base64 of the expected bytes")
    return data


def canonical(value: Any) -> bytes:
    """RFC 8785 for the values that format 1 signs: ASCII keys, integers and no floats."""
    _require_subset(value)
    return _SORTED.encode(value)


def canonical_struct(value: msgspec.Struct) -> bytes:
    """The same for a struct whose field types already keep it within that subset."""
    return _SORTED.encode(value)


def _require_subset(value: Any) -> None:
    if isinstance(value, dict):
        if not all(key.isascii() for key in value):
            raise ValueError("signed JSON has ASCII keys only")
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            _require_subset(item)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) > limits.INTEGER):
        raise ValueError("signed JSON has no floats, and no integers past 2**53 - 1")

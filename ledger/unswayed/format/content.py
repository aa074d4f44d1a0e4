"""Content: the text that is kept beside the log, and the commitments that tie it to a statement.

    commitment = SHA-256("unswayed commitment v1" LF || lp(id) || lp(author) || lp(field) || lp(salt) || lp(bytes))
    lp(x)      = the length of x as 4 big-endian bytes || x
    opening    = salt (32 bytes) || bytes

The salt keeps a one-word answer from being guessed. The id and the author keep a commitment from being copied.
"""

import functools
import os
from collections.abc import Mapping
from hashlib import sha256
from typing import Annotated, Any, TypeAlias

import msgspec
from msgspec import Meta, Struct

from unswayed.format import limits
from unswayed.format.encoding import b64
from unswayed.format.statement import Index, Statement
from unswayed.format.vocabulary import (
    Confidence,
    Imported,
    Opaque,
    ParticipantKind,
    Prompt,
    Role,
    Stances,
    Status,
    Templates,
)

Openings: TypeAlias = dict[str, bytes]
SALT_BYTES = 32
WITHHELD = b""  # stands for an opening that a bundle or an export declares left out
# The log cannot be checked without these, and they hold no user's text: they are never erased or withheld.
PERMANENT = frozenset({"roster", "erased", "receipt"})
# Nor is any content of these kinds, or an erasure could hide the hold that forbade it.
NEVER_ERASED = ("hold", "release")


class Seat(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A participant or a voice, without the name."""

    kind: ParticipantKind = "model"
    status: Status | None = None
    role: Role | None = None
    key: str | None = None


class Roster(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    seats: Annotated[list[Seat], Meta(max_length=limits.PARTICIPANTS)]
    edges: list[tuple[Index, Index]] = []


class RawReceipt(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A signed checkpoint with its witnesses' cosignatures, and RFC 3161 replies over the checkpoint's text."""

    checkpoint: str
    timestamps: list[bytes] = []


class Content(Struct, kw_only=True, gc=False):
    """The content of one entry, decoded. A field is None where the entry has none or it is not at hand."""

    text: str | None = None
    stance: str | None = None
    confidence: float | None = None
    prompt: Prompt | None = None
    prompt_gap: str | None = None
    model: str | None = None
    reason: str | None = None
    question: str | None = None
    labels: dict[str, str] | None = None
    roster: Roster | None = None
    names: dict[int, str] | None = None  # the fields name0, name1 and so on
    imported: Imported | None = None
    key: str | None = None
    addresses: dict[str, str] | None = None
    outcome: str | None = None
    completion: str | None = None
    by: str | None = None
    decision: str | None = None
    erased: list[tuple[int, str]] | None = None  # entry number and field
    receipt: RawReceipt | None = None
    locator: str | None = None
    caveat: str | None = None
    details: dict[str, Any] | None = None  # the user's own
    run: dict[str, Any] | None = None  # what Unswayed's runners, proxy and importers note for themselves
    kind: str | None = None  # of a step
    opaque: list[Opaque] | None = None
    issued: list[str] | None = None  # the hashes of what a reply gave out that a later prompt may hand back
    call: str | None = None  # ties an `ask` to the outputs that end its call
    stances: Stances | None = None
    truth: str | None = None
    cancelled: str | None = None
    subject: str | None = None  # whom or what the decision is about
    tool: str | None = None  # that a step calls
    templates: Templates | None = None
    hold: str | None = None  # the reason of the hold that a release lifts
    override: str | None = None  # why an erasure came before `keep_until`


_JSON: dict[str, msgspec.json.Decoder[Any]] = {
    "confidence": msgspec.json.Decoder(Confidence),
    "prompt": msgspec.json.Decoder(Prompt),
    "labels": msgspec.json.Decoder(dict[str, str]),
    "addresses": msgspec.json.Decoder(dict[str, str]),
    "roster": msgspec.json.Decoder(Roster),
    "imported": msgspec.json.Decoder(Imported),
    "erased": msgspec.json.Decoder(list[tuple[Index, str]]),
    "receipt": msgspec.json.Decoder(RawReceipt),
    "details": msgspec.json.Decoder(dict[str, Any]),
    "run": msgspec.json.Decoder(dict[str, Any]),
    "opaque": msgspec.json.Decoder(list[Opaque]),
    "issued": msgspec.json.Decoder(list[str]),
    "stances": msgspec.json.Decoder(Stances),
    "templates": msgspec.json.Decoder(Templates),
}
_TEXT = frozenset(Content.__struct_fields__) - _JSON.keys() - {"names"}  # in UTF-8
_PACKED = msgspec.msgpack.Decoder(Openings)


def _lp(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data


@functools.lru_cache(maxsize=256)
def _prefix(id: str | None, author: str) -> bytes:
    return b"unswayed commitment v1\n" + _lp((id or "").encode()) + _lp(author.encode())


@functools.lru_cache(maxsize=64)
def _up_to_salt(field: str) -> bytes:
    return _lp(field.encode()) + SALT_BYTES.to_bytes(4)


def _commitment(prefix: bytes, field: str, opening: bytes) -> str:
    length = (len(opening) - SALT_BYTES).to_bytes(4)
    return b64(
        sha256(b"".join((prefix, _up_to_salt(field), opening[:SALT_BYTES], length, opening[SALT_BYTES:]))).digest()
    )


def commit_content(id: str | None, author: str, values: Mapping[str, Any]) -> tuple[dict[str, str], Openings]:
    """Salt each value. Returns the commitments, for the statement, and the openings, to keep beside it."""
    prefix = _prefix(id, author)
    commitments, openings = {}, {}
    for field, value in values.items():
        data = msgspec.json.encode(value) if field in _JSON else value.encode()
        openings[field] = opening = os.urandom(SALT_BYTES) + data
        commitments[field] = _commitment(prefix, field, opening)
    return commitments, openings


def verify_content(statement: Statement, openings: Openings) -> None:
    """Raises ValueError unless each opening is the one that the statement commits to."""
    prefix = _prefix(statement.id, statement.author)
    for field, opening in openings.items():
        if len(opening) < SALT_BYTES or _commitment(prefix, field, opening) != statement.content.get(field):
            raise ValueError(f"its {field[:40]!r} is not what was signed")


def decode_content(openings: Openings) -> Content:
    """Raises ValueError where a field does not have its type."""
    values: dict[str, Any] = {}
    for field, opening in openings.items():
        data = opening[SALT_BYTES:]
        try:
            if decoder := _JSON.get(field):
                values[field] = decoder.decode(data)
            elif field in _TEXT:
                values[field] = data.decode()
            elif field.startswith("name"):
                values.setdefault("names", {})[int(field[4:])] = data.decode()
        except (ValueError, RecursionError):
            raise ValueError(f"its {field[:40]!r} is malformed") from None
    return Content(**values)


def pack(openings: Openings) -> bytes | None:
    """Openings as stores and exports keep them: a MessagePack map from field to bytes."""
    return msgspec.msgpack.encode(openings) if openings else None


def unpack(packed: bytes | None) -> Openings:
    try:
        return {} if packed is None else _PACKED.decode(packed)
    except (ValueError, TypeError):
        raise ValueError("its stored content is malformed") from None

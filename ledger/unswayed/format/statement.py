"""Statements, which authors sign, and entries, which add the log's place for each.

    signature  = Ed25519("unswayed statement v1" LF || canonical JSON of the statement)
    entry hash = the entry's Merkle leaf hash, in base64 where an entry names it

A statement holds numbers, hashes, keys and fixed words, and its deliberation's id. All other text is content
(content.py). For example, with long values cut:

    {"index":7,"number":7,"prev":"x3Jm…","signature":"Yk9p…","statement":{"after":6,"author":"ed25519:Q2…",
     "id":"db","kind":"lock","open":"b1Zs…","seen":"x3Jm…","v":1},"time":1772357400000000}

The parsers accept only the one canonical spelling, and raise ValueError. Of an entry that a later release wrote, only
the envelope is read, and its kind is UNKNOWN.
"""

import functools
from collections.abc import Callable
from hashlib import sha256
from operator import attrgetter
from typing import Annotated, Any, Literal, NamedTuple, get_args

import msgspec
from msgspec import Meta, Struct

from unswayed.format import limits
from unswayed.format.encoding import b64, canonical, canonical_struct, unb64
from unswayed.format.errors import UnknownError
from unswayed.format.shapes import ABOUT_THE_LEDGER, IN_A_DELIBERATION, Shape
from unswayed.format.signing import KEY_PREFIX, Signer, verify_signature
from unswayed.format.vocabulary import Capture, Count, Decision, LastN, Name, Order, Protocol

VERSION = 3
OPENED_UNDER = 1  # `rules` in every `open`. It decides nothing: the reader's newest rules judge
UNKNOWN = "unknown"
_DOMAIN = b"unswayed statement v1\n"
Index = Annotated[int, Meta(ge=0, le=limits.INTEGER)]
Micros = Annotated[int, Meta(ge=-limits.INTEGER, le=limits.INTEGER)]


class Statement(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    v: int
    kind: str
    author: str
    id: Name | None = None  # absent from a statement about the ledger itself
    ledger: str | None = None
    open: str | None = None
    seen: str | None = None  # the hash of the latest entry of the deliberation that the author had seen
    after: Index | None = None  # that entry's number
    at: Micros | None = None
    content: dict[str, str] = {}  # field: commitment
    seat: Index | None = None  # the participant or voice, by place in the roster
    of: list[Index] | None = None
    round: Count | None = None
    anchor: str | None = None
    decision: Decision | None = None
    key: str | None = None
    consent: str | None = None
    rules: Count | None = None
    protocol: Protocol | None = None
    capture: Capture | None = None
    order: Order | None = None
    last_n: LastN | None = None
    blind_first: Literal[1] | None = None
    window: Count | None = None
    continues: Name | None = None
    continues_head: str | None = None
    inferred_rounds: Literal[1] | None = None
    keep_until: Micros | None = None
    tick: Count | None = None  # of a stream, from 1


class Entry(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    index: Index
    number: Index
    prev: str | None = None
    time: Micros
    signature: str
    statement: Statement


class _Envelope(Struct, kw_only=True):
    """What a statement of any version has."""

    v: Count
    kind: str
    author: str
    id: Name | None = None
    ledger: str | None = None
    open: str | None = None
    seen: str | None = None
    after: Index | None = None
    content: dict[str, str] = {}


_FIXED_WORDS = {"protocol": Protocol, "capture": Capture, "order": Order, "decision": Decision}
_ENTRY = msgspec.json.Decoder(Entry)
_STATEMENT = msgspec.json.Decoder(Statement)


def ledger_id(first_vkey: str) -> str:
    """What names a ledger for good: the hash of the verifier key that it was created with."""
    return b64(sha256(b"unswayed ledger v1\n" + first_vkey.encode()).digest())


def _shape(statement: Statement, version: int) -> Shape | None:
    return (ABOUT_THE_LEDGER if statement.id is None else IN_A_DELIBERATION).get((version, statement.kind))


class _Getters(NamedTuple):
    """Of the fields that a shape requires, and of those foreign to it, which give `unset` if none is set."""

    required: Callable[[Statement], tuple[object, ...]]
    foreign: Callable[[Statement], tuple[object, ...]]
    unset: tuple[None, ...]


@functools.cache
def _getters(shape: Shape) -> _Getters:
    foreign = [name for name in Statement.__struct_fields__ if name not in shape.fields]
    return _Getters(attrgetter(*shape.required_fields), attrgetter(*foreign), (None,) * len(foreign))


def _fits(statement: Statement, shape: Shape) -> bool:
    """Whether the shape has each of the statement's fields."""
    _, get_foreign, unset = _getters(shape)
    return get_foreign(statement) == unset and shape.has_content(statement.content.keys())


def _require_shape(statement: Statement) -> None:
    shape = _shape(statement, statement.v)
    if statement.v < 1:
        raise ValueError("it is of no version")
    if shape is None or not _fits(statement, shape):
        raise UnknownError("it has a kind, a field or a version that this release does not know")
    if None in _getters(shape).required(statement) or not shape.required_content <= statement.content.keys():
        raise ValueError(f"it lacks a field that a statement of kind {statement.kind} must have")


def parse_statement(data: bytes) -> Statement:
    if len(data) > limits.ENTRY_BYTES:
        raise ValueError(f"it is longer than {limits.ENTRY_BYTES:,} bytes")
    statement = _STATEMENT.decode(data)
    if canonical_struct(statement) != data:
        raise ValueError("it is not canonical JSON")
    _require_shape(statement)
    return statement


def parse_entry(data: bytes) -> Entry:
    if len(data) > limits.ENTRY_BYTES:
        raise ValueError(f"it is longer than {limits.ENTRY_BYTES:,} bytes")
    try:
        entry = _ENTRY.decode(data)
    except msgspec.ValidationError:
        if not _is_newer(_loosely(data).get("statement")):
            raise
        return _unknown_entry(data)
    if canonical_struct(entry) != data:
        raise ValueError("it is not canonical JSON")
    try:
        _require_shape(entry.statement)
    except UnknownError:
        return _unknown_entry(data)
    return entry


def _loosely(data: bytes) -> dict[str, Any]:
    try:
        entry = msgspec.json.decode(data, type=dict[str, Any])
        if canonical(entry) != data:
            raise ValueError("it is not canonical JSON")
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    return entry


def _is_newer(statement: object) -> bool:
    """Whether it has a version, a kind, a field or a fixed word that this release does not."""
    if not isinstance(statement, dict) or not isinstance(statement.get("v"), int):
        return False
    if statement["v"] > VERSION or not statement.keys() <= set(Statement.__struct_fields__):
        return True
    words = {field: get_args(vocabulary) for field, vocabulary in _FIXED_WORDS.items()}
    words["kind"] = tuple(kind for _, kind in (*IN_A_DELIBERATION, *ABOUT_THE_LEDGER))
    return any(isinstance(statement.get(field), str) and statement[field] not in words[field] for field in words)


def _unknown_entry(data: bytes) -> Entry:
    entry = _loosely(data)
    envelope = msgspec.structs.asdict(msgspec.convert(entry["statement"], _Envelope))
    return msgspec.convert(entry | {"statement": envelope | {"kind": UNKNOWN}}, Entry)


def sign_statement(statement: Statement, signer: Signer) -> str:
    return b64(signer.sign(_DOMAIN + canonical_struct(statement)))


def verify_statement(statement: Statement, signature: str) -> None:
    verify_signature(statement.author, _DOMAIN + canonical_struct(statement), unb64(signature))


def verify_entry(entry: Entry, data: bytes) -> None:
    """Check the signature over the statement as it stands in the entry's bytes, whether or not it is understood."""
    author = entry.statement.author
    if entry.statement.v > VERSION and not author.startswith(KEY_PREFIX):
        return  # a later algorithm. The entry is UNKNOWN, so nothing will rest on it
    signed = data.partition(b',"statement":')[2].rpartition(b',"time":')[0]
    verify_signature(author, _DOMAIN + signed, unb64(entry.signature))

"""Statements, which authors sign, and entries, which add the log's place for each.

    signature  = Ed25519("unswayed statement v1" LF || canonical JSON of the statement)
    entry hash = the entry's Merkle leaf hash, in base64 where an entry names it

A statement holds numbers, hashes, keys and fixed words, and its deliberation's id. All other text is content
(content.py). For example, with long values cut:

    {"index":7,"number":7,"prev":"x3Jm…","signature":"Yk9p…","statement":{"after":6,"author":"ed25519:Q2…",
     "id":"db","kind":"lock","open":"b1Zs…","seen":"x3Jm…","v":1},"time":1772357400000000}

The parsers accept only the one canonical spelling, and raise ValueError.
"""

import functools
import re
from collections.abc import Callable
from hashlib import sha256
from operator import attrgetter
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from unswayed.format import limits
from unswayed.format.encoding import b64, canonical_struct, unb64
from unswayed.format.errors import UnknownError, too_new
from unswayed.format.shapes import ABOUT_THE_LEDGER, IN_A_DELIBERATION, Shape
from unswayed.format.signing import Signer, verify_signature
from unswayed.format.vocabulary import Count, Decision, LastN, Name, Order, Protocol

VERSION = 2
OPENED_UNDER = 1  # `rules` in every `open`. It decides nothing: the reader's newest rules judge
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
    capture: Literal["live", "import"] | None = None
    order: Order | None = None
    last_n: LastN | None = None
    blind_first: Literal[1] | None = None
    window: Count | None = None
    continues: Name | None = None
    continues_head: str | None = None
    inferred_rounds: Literal[1] | None = None


class Entry(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    index: Index
    number: Index
    prev: str | None = None
    time: Micros
    signature: str
    statement: Statement


_ENTRY = msgspec.json.Decoder(Entry)
_STATEMENT = msgspec.json.Decoder(Statement)


def ledger_id(first_vkey: str) -> str:
    """What names a ledger for good: the hash of the verifier key that it was created with."""
    return b64(sha256(b"unswayed ledger v1\n" + first_vkey.encode()).digest())


def oldest_version(statement: Statement) -> int:
    """The oldest version that has the statement's kind and fields, so that older readers can read it."""
    return 1 if _fits(statement, 1) else VERSION


def _shape(statement: Statement, version: int) -> Shape | None:
    return (ABOUT_THE_LEDGER if statement.id is None else IN_A_DELIBERATION).get((version, statement.kind))


@functools.cache
def _foreign_fields(shape: Shape) -> tuple[Callable[[Statement], object], tuple[None, ...]]:
    """A getter for all the fields that a shape does not have, and what it gives when none of them is set."""
    foreign = [name for name in Statement.__struct_fields__ if name not in shape.fields]
    return attrgetter(*foreign), (None,) * len(foreign)


def _fits(statement: Statement, version: int) -> bool:
    """Whether that version has the statement's kind, and each of its fields."""
    shape = _shape(statement, version)
    if shape is None:
        return False
    get_foreign, unset = _foreign_fields(shape)
    return get_foreign(statement) == unset and shape.has_content(statement.content.keys())


def _require_shape(statement: Statement) -> None:
    shape = _shape(statement, statement.v)
    if statement.v < 1:
        raise ValueError("it is of no version")
    if shape is None or not _fits(statement, statement.v):
        raise UnknownError("it has a kind, a field or a version that this release does not know")
    lacks_field = any(getattr(statement, name) is None for name in shape.required_fields)
    if lacks_field or not shape.required_content <= statement.content.keys():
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
        if newer := re.search(rb'"v":([2-9]|[1-9][0-9]{1,5})[,}]', data):
            raise too_new("an entry", newer[1].decode()) from None
        raise
    if canonical_struct(entry) != data:
        raise ValueError("it is not canonical JSON")
    _require_shape(entry.statement)
    return entry


def sign_statement(statement: Statement, signer: Signer) -> str:
    return b64(signer.sign(_DOMAIN + canonical_struct(statement)))


def verify_statement(statement: Statement, signature: str) -> None:
    verify_signature(statement.author, _DOMAIN + canonical_struct(statement), unb64(signature))

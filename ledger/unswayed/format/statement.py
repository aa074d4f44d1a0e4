"""Statements, which authors sign, and entries, which add the log's place for each.

    signature  = Ed25519("unswayed statement v1" LF || canonical JSON of the statement)
    entry hash = the entry's Merkle leaf hash, in base64 where an entry names it

A statement holds numbers, hashes, keys and fixed words, and its deliberation's id. All other text is content
(content.py). For example, with long values cut:

    {"index":7,"number":7,"prev":"x3Jm…","signature":"Yk9p…","statement":{"after":6,"author":"ed25519:Q2…",
     "id":"db","kind":"lock","open":"b1Zs…","seen":"x3Jm…","v":1},"time":1772357400000000}

The parsers accept only the one canonical spelling, and raise ValueError.
"""

import re
from hashlib import sha256
from operator import attrgetter
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from unswayed.format import limits
from unswayed.format.encoding import b64, canonical_struct, unb64
from unswayed.format.errors import too_new
from unswayed.format.events import Count, Decision, LastN, Name, Order, Protocol
from unswayed.format.signing import Signer, verify_signature

VERSION = 1
RULES = 1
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


class Entry(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    index: Index
    number: Index
    prev: str | None = None
    time: Micros
    signature: str
    statement: Statement


class _Shape:
    """The fields and the content of one kind of statement. A `?` marks what may be absent."""

    def __init__(self, fields: str, content: str = "") -> None:
        named = {"v", "kind", "author", "content", "at", *fields.replace("?", "").split()}
        others = [name for name in Statement.__struct_fields__ if name not in named]
        self.required = attrgetter("v", *(name for name in fields.split() if not name.endswith("?")))
        self.others, self.nothing = attrgetter(*others), (None,) * len(others)
        self.needs = frozenset(name for name in content.split() if not name.endswith("?"))
        self.takes = frozenset({"locator", "caveat", "details", *content.replace("?", "").split()})


_IN = "id open seen after "
_SHAPES = {
    "open": _Shape(
        "id ledger rules protocol capture order? last_n? blind_first? window? continues? continues_head?",
        "question roster labels? imported?",
    ),
    "join": _Shape(_IN + "seat key?", "roster?"),
    "ask": _Shape(_IN + "seat round?", "prompt prompt_gap?"),
    "answer": _Shape(_IN + "seat round", "text stance? confidence? prompt? model? prompt_gap?"),
    "attempt": _Shape(_IN + "seat?", "text reason prompt?"),
    "absent": _Shape(_IN + "seat", "reason"),
    "lock": _Shape(_IN),
    "close": _Shape(_IN),
    "reveal": _Shape(_IN + "seat anchor?"),
    "expose": _Shape(_IN + "seat of"),
    "remark": _Shape(_IN + "seat", "text"),
    "notice": _Shape(_IN, "text"),
    "divergence": _Shape(_IN + "of", "key text"),
    "synthesis": _Shape(_IN + "seat?", "text addresses? outcome?"),
    "tick": _Shape(_IN, "completion prompt? model?"),
    "retirement": _Shape(_IN + "seat decision", "reason"),
    "review": _Shape(_IN, "by decision reason"),
    "erasure": _Shape(_IN + "seat?", "erased reason"),
    "anchor": _Shape(_IN, "receipt"),
}
_LEDGER_SHAPES = {"rotation": _Shape("ledger key consent"), "anchor": _Shape("ledger", "receipt")}
NAME_FIELD = re.compile(r"name(0|[1-9][0-9]{0,3})")
_ENTRY = msgspec.json.Decoder(Entry)
_STATEMENT = msgspec.json.Decoder(Statement)


def ledger_id(first_vkey: str) -> str:
    """What names a ledger for good: the hash of the verifier key that it was created with."""
    return b64(sha256(b"unswayed ledger v1\n" + first_vkey.encode()).digest())


def _require_shape(statement: Statement) -> None:
    if statement.v > VERSION or (statement.rules or RULES) > RULES:
        raise too_new("a statement", max(statement.v, statement.rules or RULES))
    shape = (_LEDGER_SHAPES if statement.id is None else _SHAPES).get(statement.kind)
    if shape is None or statement.v != VERSION:
        raise ValueError("it is of no known kind or version")
    fields = statement.content.keys()
    if (
        None in shape.required(statement)
        or shape.others(statement) != shape.nothing
        or not shape.needs <= fields
        or not (fields <= shape.takes or _only_names(statement.kind, fields - shape.takes))
    ):
        raise ValueError(f"its fields are not those of a statement of kind {statement.kind}")


def _only_names(kind: str, fields: set[str]) -> bool:
    return kind in ("open", "join") and all(map(NAME_FIELD.fullmatch, fields))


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

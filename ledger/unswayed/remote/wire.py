"""The bodies of version 1 of the HTTP API. Bytes travel as base64; signed JSON travels as a string, unchanged."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from unswayed.format import limits
from unswayed.format.content import Openings
from unswayed.format.statement import Index
from unswayed.format.vocabulary import Name

BODY_BYTES = 32 * 2**20  # the content of the largest entry in base64, and room to spare
BATCH_STATEMENTS = 1000
PROOF_HEADER = "Unswayed-Key-Proof"
Earlier = Annotated[dict[Index, Openings], Meta(max_length=limits.PARTICIPANTS * 10)]


class Submission(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A signed statement, and the openings (salt, then bytes) of its commitments that are not held back.

    `earlier` opens commitments of earlier entries, by number, as a reveal must.
    """

    statement: str
    signature: str
    content: Openings = {}
    earlier: Earlier = {}


class Supply(Struct, forbid_unknown_fields=True):
    """Openings of a deliberation's entries, by number, that are no longer sealed."""

    id: Name
    earlier: Earlier


class Receipt(Struct, omit_defaults=True):
    """An entry, and a tlog-proof file that puts it in a signed checkpoint.

    `consistency` connects that checkpoint with the one of size `since`.
    """

    entry: str
    proof: str
    consistency: list[bytes] = []


class Item(Struct):
    """An entry, with those of its openings that the caller may see now."""

    entry: str
    content: Openings


class Page(Struct):
    """Consecutive entries of a deliberation that has `length` in all. `receipt` is for the last of the page."""

    length: int
    entries: list[Item]
    receipt: Receipt | None


class LedgerKeys(Struct):
    """The verifier key that the ledger was created with, and the entries that rotated it."""

    vkey: str
    rotations: list[str]


class Consistency(Struct):
    """An RFC 6962 consistency proof."""

    consistency: list[bytes]


class InvitedSeat(Struct):
    """The seat that an invitation is for, and the key that it is bound to."""

    id: str
    seat: int
    name: str
    key: str | None


class Binding(Struct, forbid_unknown_fields=True):
    """The public key that is to sign for a seat."""

    key: str


class Summary(Struct):
    """A deliberation in a list."""

    id: str
    question: str | None


class Refusal(Struct):
    """Why a request was not met. After `unavailable`, the same request may be sent again."""

    error: Literal["input", "unavailable", "integrity"]
    message: str


class Batch(Struct, forbid_unknown_fields=True):
    """Statements to append in this order, up to the first that is refused."""

    statements: Annotated[list[Submission], Meta(min_length=1, max_length=BATCH_STATEMENTS)]


class Included(Struct):
    """An entry, and its RFC 6962 inclusion proof."""

    entry: str
    path: list[bytes]


class Receipts(Struct):
    """The entries of a batch's first statements, in one signed checkpoint. `refusal` is about the next statement.

    `consistency` connects the checkpoint with the one of size `since`. `lengths` says how many entries each of their
    deliberations has now.
    """

    entries: list[Included]
    checkpoint: str
    consistency: list[bytes]
    lengths: dict[str, int]
    refusal: Refusal | None

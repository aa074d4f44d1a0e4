"""Giving a signed statement its place in a log."""

from time import time_ns

from unswayed.drafting.events import Ask
from unswayed.format import limits
from unswayed.format.chain import Chain
from unswayed.format.content import SALT_BYTES, Content
from unswayed.format.encoding import canonical_struct
from unswayed.format.errors import InputError
from unswayed.format.record import Record, Signed
from unswayed.format.statement import VERSION, Entry, Statement


def make_record(signed: Signed, index: int, time: int, number: int, prev: str | None) -> Record:
    entry = Entry(
        index=index, number=number, prev=prev, time=time, signature=signed.signature, statement=signed.statement
    )
    data = canonical_struct(entry)
    if len(data) > limits.ENTRY_BYTES:
        raise InputError(f"the entry would be over {limits.ENTRY_BYTES:,} bytes. List fewer participants.")
    if sum(map(len, signed.openings.values())) > limits.EVENT_BYTES + SALT_BYTES * len(signed.openings):
        raise InputError(f"the content is over the limit of {limits.EVENT_BYTES >> 20} MiB. Shorten its text.")
    try:
        return Record.of(entry, data, signed.openings)
    except ValueError as error:
        raise InputError(f"the statement is refused: {error}") from None


def place(signed: Signed, chain: Chain | None, index: int, time: int, ledger_key: str) -> tuple[Record, Chain]:
    """Make the next entry of a deliberation, or its first where `chain` is None. Raises InputError."""
    if chain is None:
        record = make_record(signed, index, time, 0, None)
        return record, Chain(record, ledger_key)
    record = make_record(signed, index, time, chain.number + 1, chain.head)
    chain.admit(record, ledger_key)
    return record, chain


def unsigned_ask(ask: Ask, seat: int, index: int, number: int) -> Record:
    """What the rules would see of a prompt at that place in a log. It has no bytes, so it can never be stored."""
    fields = [field for field in ("prompt", "prompt_gap", "opaque", "call") if getattr(ask, field) is not None]
    statement = Statement(v=VERSION, kind="ask", author="", id=ask.id, seat=seat, content=dict.fromkeys(fields, ""))
    entry = Entry(index=index, number=number, time=time_ns() // 1000, signature="", statement=statement)
    content = Content(prompt=ask.prompt, prompt_gap=ask.prompt_gap, opaque=ask.opaque, call=ask.call)
    return Record.of(entry, b"", dict.fromkeys(fields, b""), content)

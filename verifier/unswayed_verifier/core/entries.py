"""The checks that every entry gets, about a deliberation or the ledger itself: steps 1, 2 and 4 of integrity.py."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from unswayed.format.content import WITHHELD, unpack, verify_content
from unswayed.format.errors import damaged
from unswayed.format.record import Record, Stored
from unswayed.format.rotation import KeyHistory
from unswayed.format.statement import parse_entry, verify_statement

_SHARE = 512  # entries from which one deliberation's signatures are worth spreading over the cores


def open_entry(stored: Stored, may_withhold: bool, withheld: set[tuple[int, str]]) -> Record:
    try:
        entry = parse_entry(stored.data)  # 1
        if entry.index != stored.entry:
            raise ValueError(f"it says that it is entry {entry.index}")
        openings = unpack(stored.packed)
        if may_withhold and WITHHELD in openings.values():
            for field in [field for field, opening in openings.items() if opening == WITHHELD]:
                if field in entry.statement.content:
                    withheld.add((entry.number, field))
                    del openings[field]
        if openings:
            verify_content(entry.statement, openings)  # 4
        return Record.of(entry, stored.data, openings)
    except (ValueError, TypeError) as error:
        raise damaged(stored.entry, str(error)) from None


def _verify_each(records: Sequence[Record]) -> None:
    for record in records:
        try:
            verify_statement(record.statement, record.entry.signature)  # 2
        except ValueError as error:
            raise damaged(record.index, str(error)) from None


def verify_signatures(records: Sequence[Record]) -> None:
    if len(records) < 2 * _SHARE:
        _verify_each(records)
        return
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # libsodium works outside the interpreter's lock
        list(pool.map(_verify_each, (records[at : at + _SHARE] for at in range(0, len(records), _SHARE))))


def require_link(record: Record, before: Record | None) -> None:
    number, prev = (0, None) if before is None else (before.number + 1, before.hash)
    if record.number != number:
        raise damaged(record.index, f"it is number {record.number} of its chain, where number {number} should be")
    if record.entry.prev != prev or (before is not None and before.index >= record.index):
        place = "nothing" if before is None else f"entry {before.index}"
        raise damaged(record.index, f"it does not follow {place}, so one of the two was altered")


def check_own(entries: Sequence[Stored], keys: KeyHistory, *, whole: bool) -> list[Record]:
    """Check the statements about the ledger itself, and apply them to `keys`. A bundle holds only some of them."""
    records = [open_entry(stored, False, set()) for stored in entries]
    verify_signatures(records)
    for before, record in zip([None, *records], records, strict=False):
        if whole:
            require_link(record, before)
        try:
            if record.statement.id is not None or (before is not None and before.index >= record.index):
                raise ValueError("it is out of place among the statements about the ledger")
            if record.openings.keys() != record.statement.content.keys():
                raise ValueError("its content is missing")
            keys.apply(record)
        except ValueError as error:
            raise damaged(record.index, str(error)) from None
    return records

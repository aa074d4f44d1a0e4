"""Checking one deliberation's entries: pure, and the same for a ledger, a bundle and an export.

For each entry:
1. It is canonical, and sits where it says: index, number and the hash of the one before.
2. Its author signed it.
3. The entry that its author had seen is there, before it, and the statement appears only once.
4. Its content is what it commits to.
5. The deliberation could take it (format/chain.py).
Then, for the deliberation:
6. Whatever content is missing is sealed, erased under a signed record, or declared withheld.

That the entries are in the signed tree is for the caller to check (evidence.py).
"""

import itertools
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from unswayed.format.chain import Chain
from unswayed.format.content import PERMANENT, WITHHELD, unpack, verify_content
from unswayed.format.errors import InputError, IntegrityError, damaged
from unswayed.format.record import Record, Stored
from unswayed.format.rotation import KeyHistory
from unswayed.format.sealing import held_back
from unswayed.format.statement import parse_entry, verify_statement
from unswayed_verifier.rules.view import View

_SHARE = 512  # entries from which one deliberation's signatures are worth spreading over the cores


def _open(stored: Stored, may_withhold: bool, withheld: set[tuple[int, str]]) -> Record:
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


def _verify_signatures(records: Sequence[Record]) -> None:
    for record in records:
        try:
            verify_statement(record.statement, record.entry.signature)  # 2
        except ValueError as error:
            raise damaged(record.index, str(error)) from None


def _require_link(record: Record, before: Record | None) -> None:
    number, prev = (0, None) if before is None else (before.number + 1, before.hash)
    if record.number != number:
        raise damaged(record.index, f"it is number {record.number} of its chain, where number {number} should be")
    if record.entry.prev != prev or (before is not None and before.index >= record.index):
        place = "nothing" if before is None else f"entry {before.index}"
        raise damaged(record.index, f"it does not follow {place}, so one of the two was altered")


def check_chain(id: str, entries: Sequence[Stored], keys: KeyHistory, *, may_withhold: bool) -> View:
    """Raises IntegrityError. `may_withhold` is for bundles and exports, which can declare content left out."""
    withheld: set[tuple[int, str]] = set()
    records = [_open(stored, may_withhold, withheld) for stored in entries]
    if not records:
        raise IntegrityError(f"the entries of {id!r} are missing. Compare this evidence with another copy.")
    if len(records) < 2 * _SHARE:
        _verify_signatures(records)
    else:
        with ThreadPoolExecutor(os.cpu_count()) as pool:  # libsodium works outside the interpreter's lock
            list(pool.map(_verify_signatures, (records[at : at + _SHARE] for at in range(0, len(records), _SHARE))))
    opening = record = records[0]
    _require_link(opening, None)
    if opening.statement.id != id or opening.statement.ledger != keys.ledger:
        raise damaged(opening.index, f"it does not open {id!r} in this ledger")
    signatures = set()
    try:
        chain = Chain(opening, keys.at(opening.index).key)
        for before, record in itertools.pairwise(records):
            _require_link(record, before)
            after = record.statement.after
            if after is None or after >= record.number or records[after].hash != record.statement.seen:  # 3
                raise damaged(record.index, "its author had seen an entry that does not come before it")
            # Otherwise the log could repeat an answer, and so accuse its author of answering twice.
            if record.entry.signature in signatures:
                raise damaged(record.index, "it repeats an earlier statement")
            signatures.add(record.entry.signature)
            chain.admit(record, keys.at(record.index).key)  # 5
    except InputError as error:
        raise damaged(record.index, f"no ledger would have taken it: {str(error).split('. ')[0].rstrip('.')}") from None
    for record in records:  # 6
        if len(record.openings) < len(record.statement.content):
            for field in record.statement.content.keys() - record.openings.keys() - held_back(chain, record):
                pair = (record.number, field)
                if field in PERMANENT or not (pair in chain.erased or pair in withheld):
                    raise damaged(record.index, f"its {field!r} is missing, and no signed erasure covers it")
    # Erased text that someone has put back stays erased, so that every copy of the ledger gives one verdict.
    returned = [(n, field) for n, field in chain.erased if n < len(records) and field in records[n].openings]
    return without(View(chain, records), {pair for pair in returned if pair[1] not in PERMANENT})


def without(view: View, fields: set[tuple[int, str]]) -> View:
    """The same deliberation, as it looks to someone who lacks these fields."""
    if not fields:
        return view
    by_number: dict[int, set[str]] = {}
    for number, field in fields:
        by_number.setdefault(number, set()).add(field)
    records = [record.without(by_number.get(record.number, set())) for record in view.records]
    chain = Chain(records[0], view.chain.opening.statement.author if view.chain.facilitator is None else "")
    for record in records[1:]:
        chain.apply(record)
    return View(chain, records)


def check_own(entries: Sequence[Stored], keys: KeyHistory, *, whole: bool) -> list[Record]:
    """Check the statements about the ledger itself, and apply them to `keys`. A bundle holds only some of them."""
    records = [_open(stored, False, set()) for stored in entries]
    _verify_signatures(records)
    for before, record in zip([None, *records], records, strict=False):
        if whole:
            _require_link(record, before)
        try:
            if record.statement.id is not None or (before is not None and before.index >= record.index):
                raise ValueError("it is out of place among the statements about the ledger")
            if record.openings.keys() != record.statement.content.keys():
                raise ValueError("its content is missing")
            keys.apply(record)
        except ValueError as error:
            raise damaged(record.index, str(error)) from None
    return records

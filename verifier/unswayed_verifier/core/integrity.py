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
from collections.abc import Sequence

from unswayed.format.chain import Chain
from unswayed.format.content import PERMANENT
from unswayed.format.errors import InputError, IntegrityError, damaged
from unswayed.format.record import Stored
from unswayed.format.rotation import KeyHistory
from unswayed.format.sealing import held_back
from unswayed_verifier.core.entries import open_entry, require_link, verify_signatures
from unswayed_verifier.rules.view import View


def check_chain(id: str, entries: Sequence[Stored], keys: KeyHistory, *, may_withhold: bool) -> View:
    """Raises IntegrityError. `may_withhold` is for bundles and exports, which can declare content left out."""
    withheld: set[tuple[int, str]] = set()
    records = [open_entry(stored, may_withhold, withheld) for stored in entries]
    if not records:
        raise IntegrityError(f"the entries of {id!r} are missing. Compare this evidence with another copy.")
    verify_signatures(records)
    opening = record = records[0]
    require_link(opening, None)
    if opening.statement.id != id or opening.statement.ledger != keys.ledger:
        raise damaged(opening.index, f"it does not open {id!r} in this ledger")
    signatures = set()
    try:
        chain = Chain(opening, keys.at(opening.index).key)
        for before, record in itertools.pairwise(records):
            require_link(record, before)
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

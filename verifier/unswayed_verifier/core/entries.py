"""The checks of steps 3 and 4 that any chain of entries gets, about a deliberation or the ledger itself."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from unswayed.format.content import WITHHELD, unpack, verify_content
from unswayed.format.errors import damaged
from unswayed.format.record import Record
from unswayed.format.statement import parse_entry, verify_entry
from unswayed_verifier.core.evidence import Raw, Tip, Withheld

# Calls a check on all the records, in as many shares and on as many threads as it likes.
Spread: TypeAlias = Callable[[Callable[[Sequence[Record]], None], Sequence[Record]], None]


def open_entries(entries: Iterable[Raw], withheld: Withheld) -> list[Record]:
    """Each is canonical, has the fields of its kind and sits where it says, and its content is what it commits to."""
    records = []
    for index, data, packed in entries:
        try:
            entry = parse_entry(data)
            if entry.index != index:
                raise ValueError(f"it says that it is entry {entry.index}")
            openings = unpack(packed)
            for field in withheld.get(index, ()):
                if field in entry.statement.content and openings.get(field) == WITHHELD:
                    del openings[field]
            if openings:
                verify_content(entry.statement, openings)
            records.append(Record.of(entry, data, openings))
        except (ValueError, TypeError) as error:
            raise damaged(index, str(error)) from None
    return records


def verify_signatures(records: Sequence[Record]) -> None:
    for record in records:
        try:
            verify_entry(record.entry, record.data)
        except ValueError as error:
            raise damaged(record.index, str(error)) from None


def require_links(records: Iterable[Record], before: Tip | None = None) -> None:
    """Numbers count up, from 0 or on from `before`; indexes rise; and each names the hash of the one before it."""
    number, prev = (0, None) if before is None else (before.number + 1, before.hash)
    index = -1
    for record in records:
        if record.number != number:
            raise damaged(record.index, f"it is number {record.number} of its chain, where number {number} should be")
        if record.entry.prev != prev or record.index <= index:
            place = f"entry {index}" if index >= 0 else "nothing" if before is None else "what was verified before"
            raise damaged(record.index, f"it does not follow {place}, so one of the two was altered")
        number, prev, index = number + 1, record.hash, record.index


def require_seen(records: Iterable[Record], start: Tip) -> None:
    """What each author had seen is `start` or a later entry before theirs, and no statement appears twice.

    Otherwise the log could repeat an answer, and so accuse its author of answering twice. A statement from before
    `start` cannot be repeated here, since it had seen something earlier still.
    """
    hashes = {start.number: start.hash}
    signatures = set()
    for record in records:
        after, seen = record.statement.after, record.statement.seen
        if after not in hashes or hashes[after] != seen:
            raise damaged(record.index, "its author had seen an entry that does not come before it")
        if record.entry.signature in signatures:
            raise damaged(record.index, "it repeats an earlier statement")
        signatures.add(record.entry.signature)
        hashes[record.number] = record.hash

"""Steps 2, 5 and 6: what a chain may hold, and which of its content may be missing."""

from collections.abc import Iterable, Sequence

from unswayed.format.chain import Chain
from unswayed.format.errors import InputError, damaged
from unswayed.format.record import Record
from unswayed.format.rotation import KeyHistory
from unswayed.format.sealing import held_back
from unswayed.format.statement import UNKNOWN
from unswayed_verifier.core.evidence import Withheld


def follow_rotations(first_vkey: str, own: Sequence[Record]) -> KeyHistory:
    """`own` are statements about the ledger itself."""
    keys, before = KeyHistory(first_vkey), -1
    for record in own:
        try:
            if record.statement.id is not None or record.index <= before:
                raise ValueError("it is out of place among the statements about the ledger")
            if record.kind != UNKNOWN and record.openings.keys() != record.statement.content.keys():
                raise ValueError("its content is missing")
            keys.apply(record)
        except ValueError as error:
            raise damaged(record.index, str(error)) from None
        before = record.index
    return keys


def admit_all(records: Sequence[Record], keys: KeyHistory) -> tuple[Chain, list[Record]]:
    """Put each entry to the ledger's own test. From the first unknown one on, all come back unknown."""
    record = records[0]
    admitted = [record]
    try:
        chain = Chain(record, keys.at(record.index).key)
        for record in records[1:]:
            if record.kind == UNKNOWN or chain.unknown is not None:
                if record.statement.open != chain.opening.hash or record.statement.id != chain.id:
                    raise InputError("the statement was signed for another deliberation")
                admitted.append(record.as_unknown())
                chain.apply(admitted[-1])
            else:
                chain.admit(record, keys.at(record.index).key)
                admitted.append(record)
    except InputError as error:
        cause = str(error).split(". ")[0].rstrip(".")
        raise damaged(record.index, f"no ledger would have taken it: {cause}") from None
    return chain, admitted


def require_content(chain: Chain, records: Sequence[Record], withheld: Withheld) -> None:
    """Whatever content is missing is held back by its author, erased under a signed record, or declared withheld."""
    if chain.unknown is not None:
        return  # an entry that we cannot read may have erased it
    for record in records:
        if len(record.openings) == len(record.statement.content):
            continue
        for field in record.statement.content.keys() - record.openings.keys() - held_back(chain, record):
            excused = (record.number, field) in chain.erased or field in withheld.get(record.index, ())
            if record.is_permanent(field) or not excused:
                raise damaged(record.index, f"its {field!r} is missing, and no signed erasure covers it")


def put_back(chain: Chain, records: Sequence[Record]) -> list[tuple[int, str]]:
    """The fields that were erased, and yet are at hand."""
    return [
        (number, field)
        for number, field in chain.erased
        if number < len(records) and field in records[number].openings and not records[number].is_permanent(field)
    ]


def without(chain: Chain, records: Sequence[Record], fields: Iterable[tuple[int, str]]) -> tuple[Chain, list[Record]]:
    """The same deliberation, as it looks to someone who lacks these fields, each given with its entry's number."""
    by_number: dict[int, set[str]] = {}
    for number, field in fields:
        by_number.setdefault(number, set()).add(field)
    if not by_number:
        return chain, list(records)
    left = [record.without(by_number.get(record.number, set())) for record in records]
    ledger_key = chain.opening.statement.author if chain.facilitator is None else ""
    replayed = Chain(left[0], ledger_key)
    for record in left[1:]:
        replayed.apply(record)
    return replayed, left

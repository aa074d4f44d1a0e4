"""Taking statements and openings that were made on another machine into the log. Who may send them is access.py's."""

from collections.abc import Mapping

from unswayed.drafting import events
from unswayed.format import limits
from unswayed.format.chain import Chain
from unswayed.format.content import SALT_BYTES, Openings, decode_content, pack, verify_content
from unswayed.format.errors import InputError
from unswayed.format.record import Record, Signed
from unswayed.format.sealing import held_back
from unswayed.format.statement import Statement, verify_statement
from unswayed.recording.writer import Writer
from unswayed.server.access import RefusedError
from unswayed.store import writing


def existing(writer: Writer, id: str) -> Chain:
    """Call it inside a transaction."""
    chain = writer.chain(id)
    if chain is None:
        raise RefusedError(404, f"there is no deliberation {id!r}. Check the id, or record its `open` first.")
    return chain


def submit(writer: Writer, signed: Signed, earlier: Mapping[int, Openings] | None = None) -> Record:
    """Append a statement that was parsed with `parse_statement`, or find its first copy.

    `earlier` opens commitments of earlier entries, by number, as a reveal must for what its author held back.
    """
    statement = signed.statement
    try:
        verify_statement(statement, signed.signature)
        _check_openings(statement, signed.openings)
    except ValueError as error:
        raise InputError(f"the statement is refused: {error}") from None
    if statement.id is None or statement.kind in ("erasure", "anchor"):
        raise InputError("only the ledger itself makes such a statement")
    with writer.transaction():
        since = writer.stored(statement.id, statement.after or 0, 1 if statement.kind == "open" else None)
        for record in since:
            if record.statement == statement:
                return record
        if statement.kind == "open":
            _check_open(writer, statement)
        elif not since or since[0].hash != statement.seen:
            raise InputError("the statement names an entry that this deliberation does not hold")
        _supply(writer, statement.id, earlier or {})
        record = writer.add(signed)
        chain = existing(writer, statement.id)
        for due in writer.stored(chain.id) if record.kind == "reveal" else [record]:
            for field in due.statement.content.keys() - due.openings.keys() - held_back(chain, due):
                if (due.number, field) not in chain.erased:
                    raise InputError(f"the {field} of entry {due.index} is due, and was not sent with the statement")
        return record


def supply(writer: Writer, id: str, earlier: Mapping[int, Openings]) -> None:
    """Open commitments of a deliberation's entries, by number, without a new statement."""
    with writer.transaction():
        _supply(writer, id, earlier)


def _supply(writer: Writer, id: str, earlier: Mapping[int, Openings]) -> None:
    for number, openings in earlier.items():
        chain = existing(writer, id)
        if not 0 <= number <= chain.number:
            raise InputError(f"{id!r} has no entry number {number}")
        (record,) = writer.stored(id, number, number + 1)
        try:
            _check_openings(record.statement, openings)
        except ValueError as error:
            raise InputError(f"entry {record.index}: {error}") from None
        whole = record.openings | {field: one for field, one in openings.items() if (number, field) not in chain.erased}
        if sum(len(opening) - SALT_BYTES for opening in whole.values()) > limits.EVENT_BYTES:
            raise RefusedError(413, f"entry {record.index} would be over the limit of {limits.EVENT_BYTES >> 20} MiB")
        if len(whole) > len(record.openings):
            writing.replace_content(writer.reader.database, record.index, pack(whole))


def _check_openings(statement: Statement, openings: Openings) -> None:
    """Raises ValueError, or InputError where `details` or `run` is nested deeper than an event's may be."""
    verify_content(statement, openings)
    content = decode_content(openings)
    if content.details is not None or content.run is not None:
        events.to_event(events.Close(id="-", details=content.details, run=content.run))


def _check_open(writer: Writer, statement: Statement) -> None:
    if statement.ledger != writer.keys.ledger:
        raise InputError("the statement was signed for another ledger")
    if statement.continues is not None:
        previous = existing(writer, statement.continues)
        if not previous.stream or previous.head != statement.continues_head:
            raise InputError(f"the statement does not name the latest entry of a stream {previous.id!r}")

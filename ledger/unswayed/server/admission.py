"""Taking statements and openings that were made on another machine into the log. Who may send them is access.py's.

Many callers share a transaction, so everything is checked before anything is written: a refusal changes nothing.
"""

from collections.abc import Mapping
from typing import NamedTuple

from unswayed.drafting import events
from unswayed.drafting.sequencing import make_record
from unswayed.format import limits
from unswayed.format.chain import Chain
from unswayed.format.content import SALT_BYTES, Openings, decode_content, verify_content
from unswayed.format.errors import InputError, UnknownError
from unswayed.format.record import Record, Signed
from unswayed.format.sealing import held_back
from unswayed.format.statement import Statement, parse_statement, verify_statement
from unswayed.recording.state import State
from unswayed.recording.tracking import Tracked
from unswayed.recording.writer import Writer
from unswayed.remote import wire
from unswayed.server.access import RefusedError


class Authentic(NamedTuple):
    """A statement that its author signed, with content that it commits to. `earlier` has not been checked."""

    id: str
    signed: Signed
    earlier: Mapping[int, Openings]


class _Supplied(NamedTuple):
    """Openings that are right, and that the store lacks. `fields` is all that the entry then has."""

    entry: int
    openings: Openings
    fields: set[str]


def existing(state: State, id: str) -> Tracked:
    tracked = state.tracked(id)
    if tracked is None:
        raise RefusedError(404, f"there is no deliberation {id!r}. Check the id, or record its `open` first.")
    return tracked


def authenticate(submission: wire.Submission) -> Authentic:
    """The checks that need no ledger, and so run before the transaction."""
    try:
        statement = parse_statement(submission.statement.encode())
        verify_statement(statement, submission.signature)
        _check_openings(statement, submission.content)
    except UnknownError as error:
        raise InputError(f"the statement is refused: {error}. Upgrade Unswayed on the server.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"the statement is refused: {error}") from None
    if statement.id is None or statement.kind in ("erasure", "anchor"):
        raise InputError("only the ledger itself makes such a statement")
    if submission.earlier and statement.kind != "reveal":
        raise InputError("only a reveal carries `earlier`. Send other openings to /v1/openings.")
    return Authentic(statement.id, Signed(statement, submission.signature, submission.content), submission.earlier)


def admit(writer: Writer, authentic: Authentic) -> Record:
    """Append a statement, or find its first copy."""
    id, signed, earlier = authentic
    statement, tracked = signed.statement, writer.tracked(id)
    if statement.kind == "open":
        return _admit_open(writer, tracked, signed)
    if tracked is None or not _has_seen(writer, tracked, statement):
        raise InputError("the statement names an entry that this deliberation does not hold")
    if first := _first_copy(writer, tracked, statement):
        return first
    tracked.chain.require_kind(statement.kind)
    _require_sent(writer, tracked.chain, signed)
    supplied = _check_supply(writer, tracked, earlier, statement.seat)
    if statement.kind == "reveal":
        _require_revealed(writer, tracked, statement.seat or 0, supplied)
    record = writer.add(signed)
    _store(writer, tracked, supplied)
    return record


def supply(writer: Writer, id: str, earlier: Mapping[int, Openings], seat: int | None) -> None:
    """Open commitments of a deliberation's entries, by number, without a new statement: any, or those of one seat."""
    tracked = existing(writer, id)
    _store(writer, tracked, _check_supply(writer, tracked, earlier, seat))


def numbered(state: State, tracked: Tracked, number: int, seat: int | None) -> Record:
    """An entry without its content. It must be about the seat, if one is given."""
    if not 0 <= number <= tracked.chain.number:
        raise InputError(f"{tracked.chain.id!r} has no entry number {number}")
    record = state.listing(tracked, number).at(number)
    if seat is not None and record.seat != seat:
        raise RefusedError(403, "a seat opens only its own commitments")
    return record


def _admit_open(writer: Writer, tracked: Tracked | None, signed: Signed) -> Record:
    statement = signed.statement
    if tracked is not None and tracked.chain.opening.statement == statement:
        return tracked.chain.opening
    if statement.ledger != writer.keys.ledger:
        raise InputError("the statement was signed for another ledger")
    if statement.continues is not None:
        previous = existing(writer, statement.continues).chain
        if not previous.stream or previous.head != statement.continues_head:
            raise InputError(f"the statement does not name the latest entry of a stream {previous.id!r}")
    _require_sent(writer, None, signed)
    record = writer.add(signed)
    writer.listing(existing(writer, statement.id or ""))  # begun now, it needs no read
    return record


def _has_seen(state: State, tracked: Tracked, statement: Statement) -> bool:
    after, chain = statement.after or 0, tracked.chain
    if after >= chain.number:
        return after == chain.number and statement.seen == chain.head
    return statement.seen == state.listing(tracked, after).at(after).hash


def _first_copy(state: State, tracked: Tracked, statement: Statement) -> Record | None:
    """A copy can only come after the entry that the statement names."""
    after = statement.after or 0
    return state.listing(tracked, after).find(statement) if after < tracked.chain.number else None


def _require_sent(writer: Writer, chain: Chain | None, signed: Signed) -> None:
    lacking = signed.statement.content.keys() - signed.openings.keys()
    if lacking and chain is not None and (signed.statement.seat or 0) < len(chain.seats):
        lacking -= held_back(chain, make_record(signed, 0, 0, 0, None))
    if lacking:
        raise _due(min(lacking), writer.tree.size)


def _require_revealed(writer: Writer, tracked: Tracked, seat: int, supplied: dict[int, _Supplied]) -> None:
    chain = tracked.chain
    if chain.stream:  # which takes no reveal
        return
    for record in writer.listing(tracked).by_seat.get(seat, ()):
        if held_back(chain, record):
            at_hand = supplied[record.number].fields if record.number in supplied else writer.held_fields(record.index)
            for field in record.statement.content:
                if field not in at_hand and (record.number, field) not in chain.erased:
                    raise _due(field, record.index)


def _due(field: str, index: int) -> InputError:
    return InputError(f"the {field} of entry {index} is due, and was not sent with the statement")


def _check_supply(
    writer: Writer, tracked: Tracked, earlier: Mapping[int, Openings], seat: int | None
) -> dict[int, _Supplied]:
    supplied, added = {}, 0
    for number, openings in earlier.items():
        record = numbered(writer, tracked, number, seat)
        try:
            _check_openings(record.statement, openings)
        except ValueError as error:
            raise InputError(f"entry {record.index}: {error}") from None
        held = writer.held_fields(record.index)
        # Only what its author could hold back is ever lacking, unless it was erased. A stream holds nothing back.
        wanted = (openings.keys() & held_back(tracked.chain, record)) - held.keys()
        new = {field: openings[field] for field in wanted if (number, field) not in tracked.chain.erased}
        lengths = [*held.values(), *map(len, new.values())]
        if sum(lengths) - SALT_BYTES * len(lengths) > limits.EVENT_BYTES:
            raise RefusedError(413, f"entry {record.index} would be over the limit of {limits.EVENT_BYTES >> 20} MiB")
        supplied[number] = _Supplied(record.index, new, held.keys() | new.keys())
        added += sum(map(len, new.values()))
    if added:
        writer.require_room(tracked, "reveal", added)
    return supplied


def _store(writer: Writer, tracked: Tracked, supplied: dict[int, _Supplied]) -> None:
    for index, openings, _ in supplied.values():
        if openings:
            writer.add_openings(tracked, index, openings)


def _check_openings(statement: Statement, openings: Openings) -> None:
    """Raises ValueError, or InputError where `details` or `run` is nested deeper than an event's may be."""
    verify_content(statement, openings)
    content = decode_content(openings)
    if content.details is not None or content.run is not None:
        events.to_event(events.Close(id="-", details=content.details, run=content.run))

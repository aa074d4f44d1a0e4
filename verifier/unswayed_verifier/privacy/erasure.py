"""What an erasure takes: a whole deliberation's content, or one participant's with its copies."""

from collections.abc import Iterable, Sequence, Set

from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed_verifier.privacy.copies import Copies, Field, copies_of, messages_of
from unswayed_verifier.privacy.matcher import Matcher
from unswayed_verifier.privacy.unsearchable import is_unsearchable, possible_copies
from unswayed_verifier.privacy.words import words_of


def all_fields(records: Iterable[Record]) -> set[Field]:
    """All of these entries' content that can be erased. It needs none of that content at hand."""
    return {
        (record.number, field)
        for record in records
        if record.kind != "erasure"
        for field in record.statement.content
        if not record.is_permanent(field)
    }


def fields_of(chain: Chain, records: Sequence[Record], seat: int) -> Copies:
    """A participant's content with its copies, which go; and where others' own words may quote it, which stay."""
    theirs = [record for record in records if record.seat == seat or is_their_review(chain, record, seat)]
    fields = all_fields(theirs)
    name, was_prompted = f"name{seat}", any(field == "prompt" for _, field in fields)
    for record in records:
        if name in record.statement.content:
            fields.add((record.number, name))
        # A divergence that names them describes their position, in whatever words.
        if record.kind == "divergence" and seat in (record.statement.of or ()):
            fields.add((record.number, "text"))
        if record.kind == "approval" and (was_prompted or _is_approved_by_name(record, chain.names[seat])):
            fields.add((record.number, "templates"))  # they spell out the prompts
        if record.kind == "notice" and (field := _profile_field(record, seat)):
            fields.add((record.number, field))
    outputs = [record for record in theirs if record.content.text is not None]
    copies = copies_of(outputs, records, Matcher(chain, records, outputs))
    possible = possible_copies([record for record in theirs if is_unsearchable(chain, record)], records)
    fields |= copies.passed_on | possible.passed_on
    fields |= borrowed_question(records, fields)
    may_quote = {field for field in possible.quoted if field[1] == "text"}
    return Copies(fields, (copies.quoted | may_quote) - fields)


def borrowed_question(records: Sequence[Record], going: Set[Field]) -> set[Field]:
    """The proxy and the importers take the question from someone's first prompt, which may hold a persona.

    So it goes with the last of the prompts that hold it.
    """
    opening = records[0]
    question = opening.content.question
    if not question or not (opening.statement.inferred_rounds or opening.statement.capture == "import"):
        return set()
    prompts = {(record.number, "prompt"): messages_of(record) for record in records if record.content.prompt}
    is_borrowed = any(question in messages for messages in prompts.values())
    staying = [message for field, messages in prompts.items() if field not in going for message in messages]
    if is_borrowed and not any(question in message for message in staying):
        return {(0, "question")}
    return set()


def unsearched(records: Sequence[Record]) -> set[Field]:
    """Where a deliberation is too large to search, any prompt or notice may hold a copy."""
    return {field for field in all_fields(records) if field[1] == "prompt" or records[field[0]].kind == "notice"}


def _is_approved_by_name(approval: Record, name: str) -> bool:
    templates = approval.content.templates
    return templates is not None and any(opening.of == name for opening in templates.opening)


def is_their_review(chain: Chain, record: Record, seat: int) -> bool:
    """A review has no seat. It is someone's if it bears their name or their key."""
    if record.kind != "review":
        return False
    name = words_of(chain.names[seat])
    bears_name = record.content.by == chain.names[seat] or (bool(name) and words_of(record.content.by or "") == name)
    return bears_name or record.statement.author == chain.keys.get(seat)


def _profile_field(notice: Record, seat: int) -> str | None:
    """Where a runner's notice keeps how this seat's persona came about, such as a life story."""
    if (notice.content.run or {}).get("seat") == seat:
        return "run"
    # Format 1 kept that in `details`, where a user's own "seat" means nothing to us.
    details = notice.content.details or {}
    from_runner = "profile" in details or "discarded" in details
    return "details" if from_runner and details.get("seat") == seat else None

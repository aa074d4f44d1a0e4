"""Where someone's text has been copied to, so that erasing, withholding or sealing it takes the copies too."""

from collections.abc import Iterator, Sequence

import msgspec

from unswayed.format.content import PERMANENT
from unswayed.format.record import Record
from unswayed.format.vocabulary import Prompt
from unswayed_verifier.rules.sightings import NOBODY, Sighter
from unswayed_verifier.rules.view import View

Field = tuple[int, str]  # an entry's number, and one of its fields
_OWN_WORDS = ("answer", "attempt", "remark", "synthesis", "review")


def _texts(record: Record) -> Iterator[tuple[str, Prompt]]:
    for field in record.openings:
        value = getattr(record.content, field, None)
        if field in ("prompt", "text", "reason", "outcome", "caveat", "prompt_gap") and value is not None:
            yield field, value
        elif field in ("details", "run", "addresses"):
            yield field, msgspec.json.encode(value).decode()


def copies_of(view: View, sources: Sequence[Record]) -> tuple[set[Field], set[Field]]:
    """Fields that hold the sources' text: prompts and the like, and apart from those, what others said themselves."""
    sighter, own = Sighter(view.chain, view.records, sources), {source.number for source in sources}
    passed_on: set[Field] = set()
    quoted: set[Field] = set()
    for record in view.records[1:] if sources else ():
        for field, text in _texts(record):
            if record.number in own and field != "prompt":
                continue
            sightings = sighter.sight(text, NOBODY, record.number)
            if field == "prompt" or record.kind == "notice":
                if sightings:
                    passed_on.add((record.number, field))
            elif any(sighting.certain for sighting in sightings):
                (quoted if record.kind in _OWN_WORDS else passed_on).add((record.number, field))
    return passed_on, quoted


def sealed_fields(view: View) -> set[Field]:
    """All that must stay out of a bundle, an export or a table: what is sealed, and its copies."""
    sealed = {(number, field) for number, fields in view.sealed.items() for field in fields}
    passed_on, quoted = copies_of(view, view.secrets)
    revealed = {view.chain.answered[seat] for seat in view.chain.revealed}  # shown on purpose, whatever they quote
    return sealed | passed_on | {field for field in quoted if field[0] not in revealed}


def fields_of(view: View, seat: int | None) -> tuple[set[Field], set[Field]]:
    """A participant's content with its copies, or all content; and where others' own words quote it."""
    fields = {
        (record.number, field)
        for record in view.records
        if record.kind != "erasure" and (seat is None or record.seat == seat)
        for field in record.statement.content
        if field not in PERMANENT
    }
    if seat is None:
        return fields, set()
    name = f"name{seat}"
    fields |= {(record.number, name) for record in view.records if name in record.statement.content}
    # A divergence that names them describes their position, in whatever words.
    fields |= {(record.number, "text") for record in view.all("divergence") if seat in (record.statement.of or ())}
    # A runner keeps how a member's persona came about, such as a life story, in a notice that gives their seat.
    about = (record for record in view.all("notice") if (record.content.run or {}).get("seat") == seat)
    fields |= {(record.number, "run") for record in about}
    spoken = [record for record in view.records if record.seat == seat and record.content.text is not None]
    passed_on, quoted = copies_of(view, spoken)
    return fields | passed_on, quoted - fields

"""From a file's bytes to events that a ledger will take: the format, the ids, the provenance and the moderators."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from unswayed.common.printable import encodable
from unswayed.common.times import to_micros
from unswayed.drafting.events import Close, Event, Join, Open, to_event
from unswayed.drafting.scratch import Scratch
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Imported
from unswayed.importers import (
    ag2,
    answers_csv,
    autogen_result,
    autogen_state,
    du_debate,
    event_file,
    llm_council,
    otel,
    plurals,
    plurals_csv,
)
from unswayed.importers.contract import Importer
from unswayed.importers.source import Source, UnrecognisedError

# They are tried in this order, the most distinctive first.
FORMATS: dict[str, Importer] = {
    "events": event_file,
    "otel": otel,
    "autogen-state": autogen_state,
    "plurals": plurals,
    "llm-council": llm_council,
    "autogen-result": autogen_result,
    "ag2": ag2,
    "du-debate": du_debate,
    "plurals-csv": plurals_csv,
    "csv": answers_csv,
}
_PART_CHARS = 100


@dataclass(frozen=True)
class Transcript:
    """One file as events. `read_transcript` makes it."""

    file: Path
    format: str
    _sha256: str = field(repr=False)
    _events: list[Event] = field(repr=False)

    @property
    def events(self) -> list[dict[str, Any]]:
        """A copy of the events as JSON objects, for `unswayed_verifier.check`."""
        return list(map(msgspec.to_builtins, self._events))

    @property
    def ids(self) -> list[str]:
        """The file's deliberations."""
        return [event.id for event in self._events if isinstance(event, Open)]

    @property
    def _participants(self) -> set[str]:
        """Everyone whom the file names, moderators included."""
        listed = {seat.name for event in self._events if isinstance(event, Open) for seat in event.participants or ()}
        return listed | {event.name for event in self._events if isinstance(event, Join)}


def id_prefix(format: str, digest: str) -> str:
    return f"{format}-{digest[:12]}-"


def recognise(source: Source) -> str:
    if source.data.startswith((b"\x80", b"(lp", b"(dp")):
        raise UnrecognisedError("it is a pickle, and loading one can run any code. Save the data as JSON.")
    if source.data.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf")):
        raise UnrecognisedError("it is an archive or a workbook. Unpack it, or save the sheet as CSV.")
    if not source.text.strip():
        raise InputError("the file is empty. Export it again.")
    for format, importer in FORMATS.items():
        if importer.recognises(source):
            return format
    if source.is_json and source.documents:
        raise UnrecognisedError("it is in no known format. Name one with --format to see what is amiss.")
    if ".json" in Path(source.name).suffix.lower():
        raise InputError(
            "line 1: it does not start as JSON does. Remove any comment or code fence, or export it again."
        )
    raise UnrecognisedError(
        "it is neither JSON nor a table with the columns `participant` and `text`. "
        "Name other columns with --column participant=NAME --column text=NAME."
    )


def convert(source: Source, format: str, moderators: Collection[str]) -> Transcript:
    file, digest = Path(source.name), sha256(source.data).hexdigest()
    imported = Imported(format, digest, encodable(file.name))
    events: list[Event] = list(FORMATS[format].read(source))
    if all(isinstance(event, Open | Close) for event in events) and (format != "events" or not events):
        raise InputError(f"read as {format}, it holds no deliberation. Check that it is the export of a finished run.")
    chosen = {name.casefold() for name in moderators}
    for event in events:
        if format != "events":
            event.id = id_prefix(format, digest) + _short(event.id)
        if isinstance(event, Open):
            event.imported = imported
            event.participants = event.participants and [
                replace(seat, role="moderator") if seat.name.casefold() in chosen else seat
                for seat in event.participants
            ]
        elif isinstance(event, Join) and event.name.casefold() in chosen:
            event.role = "moderator"
    _vet(events, in_full=format == "events")
    return Transcript(file, format, digest, events)


def _short(part: str) -> str:
    return part if len(part) <= _PART_CHARS else f"{part[:_PART_CHARS]}-{sha256(part.encode()).hexdigest()[:8]}"


def _vet(events: Iterable[Event], *, in_full: bool) -> None:
    """Refuse what a ledger would. The events that we build can be wrong only in their values and their rosters."""
    scratch = Scratch()
    for event in events:
        try:
            to_event(event)
            if isinstance(event, Open):
                # The stream that it continues may be in the ledger already.
                scratch.append(event if event.continues in scratch.chains else replace(event, continues=None))
            elif in_full:
                scratch.append(event)
            elif event.at is not None:
                to_micros(event.at)
        except (InputError, ValueError) as error:
            raise InputError(f"{event.locator or 'the start of a run'}: {str(error).rstrip('.')}.") from None

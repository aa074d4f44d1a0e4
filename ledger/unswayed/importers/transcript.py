"""From a file's bytes to events that a ledger will take: the format, the ids, the provenance and the moderators."""

import hmac
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from unswayed.capture.masking import masked
from unswayed.common.printable import encodable
from unswayed.common.times import to_micros
from unswayed.drafting.events import Close, Event, Join, Open, to_event
from unswayed.drafting.scratch import Scratch
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Imported
from unswayed.importers import event_file
from unswayed.importers.calls.call import CallLog
from unswayed.importers.calls.participants import attributes_of, is_named, telling_attributes
from unswayed.importers.calls.timeline import observed
from unswayed.importers.contract import Importer
from unswayed.importers.frameworks import (
    ag2,
    autogen_result,
    autogen_state,
    claude_code,
    du_debate,
    llm_council,
    plurals,
    plurals_csv,
)
from unswayed.importers.inspect import eval_log
from unswayed.importers.observed import Observed
from unswayed.importers.rows import advice, csv_file, json_file, xlsx_file
from unswayed.importers.source import Source, UnrecognisedError
from unswayed.importers.traces import langfuse, langsmith, mlflow, otel, otel_protobuf, phoenix

# They are tried in this order, the most distinctive first.
FORMATS: dict[str, Importer] = {
    "events": event_file,
    "inspect": eval_log,
    "langfuse": langfuse,
    "langsmith": langsmith,
    "claude-code": claude_code,
    "mlflow": mlflow,
    "phoenix": phoenix,
    "otel": otel,
    "otel-protobuf": otel_protobuf,
    "autogen-state": autogen_state,
    "plurals": plurals,
    "llm-council": llm_council,
    "json": json_file,
    "autogen-result": autogen_result,
    "ag2": ag2,
    "du-debate": du_debate,
    "plurals-csv": plurals_csv,
    "csv": csv_file,
    "xlsx": xlsx_file,
}
_IN_ARCHIVES = ("inspect", "xlsx")
_PART_CHARS = 100
_FROM_PARQUET = 'pandas.read_parquet(FILE).to_json("spans.jsonl", orient="records", lines=True)'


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
    if source.data.startswith((b"\x1f\x8b", b"\xd0\xcf")):
        raise UnrecognisedError("it is compressed, locked or an old workbook. Unpack it, or save it as .xlsx or CSV.")
    if source.data.startswith(b"PAR1") and source.data.endswith(b"PAR1"):
        raise UnrecognisedError(f"it is a Parquet file. Save it as JSON, with {_FROM_PARQUET}.")
    if otel_protobuf.recognises(source):  # it is no text
        return "otel-protobuf"
    if not source.is_archive and not source.text.strip():
        raise InputError("the file is empty. Export it again.")
    if _is_as_described(source):
        return "json"
    for format in _IN_ARCHIVES if source.is_archive else FORMATS:
        if FORMATS[format].recognises(source):
            return format
    raise advice.for_unknown(source)


def _is_as_described(source: Source) -> bool:
    """Whether JSON has the rows that the user's options describe. That outweighs any likeness to another format."""
    try:
        return bool(source.columns or source.rows is not None) and json_file.recognises(source)
    except InputError:  # another format may put up with the damage
        return False


def transcript_of(source: Source, format: str | None) -> Transcript:
    """Without a `format`, it is recognised."""
    try:
        return convert(source, format or recognise(source))
    except advice.ColumnsError as error:
        kind = UnrecognisedError if isinstance(error, UnrecognisedError) else InputError
        raise kind(f"{error} {_next_step(error.trial)}") from None


def _next_step(trial: Source | None) -> str:
    """A command is advised only once it has been seen to work."""
    if trial is None:
        return (
            "If it has a row for each answer, name its columns: --column participant=NAME --column text=NAME. "
            "If it has a column for each round, list those: --column text=FIRST,SECOND."
        )
    try:
        convert(trial, recognise(trial))
    except InputError as error:
        return f"Nor can it be read as one answer a row: {error}"
    return f"If each row is an answer, run: {advice.command(trial)}"


def convert(source: Source, format: str) -> Transcript:
    file, digest = Path(source.name), sha256(source.data).hexdigest()
    imported = Imported(format, digest, encodable(file.name), source.in_order)
    found = list(FORMATS[format].read(source))
    _require_the_attribute(source.agent_from, [one for one in found if isinstance(one, CallLog)])
    events = [event for one in found for event in _events_of(one, source)]
    if all(isinstance(event, Open | Close) for event in events) and (format != "events" or not events):
        raise InputError(
            f"read as {format}, it holds no deliberation. Check that it is the export of a finished run, "
            "and that the calls to models were logged."
        )
    for event in events:
        if format != "events":
            event.id = id_prefix(format, digest) + _short(event.id)
        if isinstance(event, Open):
            event.imported = imported
            event.participants = event.participants and [
                replace(seat, role="moderator") if is_named(seat.name, source.moderators) else seat
                for seat in event.participants
            ]
        elif isinstance(event, Join) and is_named(event.name, source.moderators):
            event.role = "moderator"
    if format != "events":
        # Only someone who has the file, and so its secrets, can work this key out.
        key = hmac.digest(b"placeholders", source.data, "sha256")
        events = [masked(event, key) for event in events]
    _vet(events, in_full=format == "events")
    return Transcript(file, format, digest, events)


def _require_the_attribute(attribute: str | None, logs: list[CallLog]) -> None:
    calls = [call for log in logs for call in log.calls]
    if attribute and calls and not any(attribute in attributes_of(call) for call in calls):
        telling = advice.listed(telling_attributes(calls)) or "none"
        raise InputError(f"no call has the attribute {attribute!r}. Those that tell its calls apart are: {telling}.")


def _events_of(found: CallLog | Observed | Event, source: Source) -> list[Event]:
    if isinstance(found, CallLog):
        found = observed(found, source.moderators, source.agent_from)
    return found.events() if isinstance(found, Observed) else [found]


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

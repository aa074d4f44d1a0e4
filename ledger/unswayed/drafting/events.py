"""The events that users record, as typed values. docs/events.md describes each field."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias, get_args

import msgspec
from msgspec import Meta, Struct

from unswayed.format import limits
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import (
    Confidence,
    Count,
    Decision,
    Imported,
    LastN,
    MessageTemplate,
    Name,
    Names,
    Opaque,
    OpeningTemplate,
    Order,
    ParticipantKind,
    Prompt,
    Protocol,
    Role,
    Stances,
    Status,
    Templates,
)

TextOrNumber: TypeAlias = str | int | float  # a number is recorded as its text


class Participant(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A member of a panel. A lower `status` is more junior; `key` is the public key that must sign for them."""

    name: Name
    kind: ParticipantKind = "model"
    status: Status | None = None
    role: Role | None = None
    key: str | None = None


class Event(Struct, tag_field="event", tag=str.lower, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    id: Name
    at: str | float | None = None
    locator: str | None = None
    caveat: str | None = None
    details: dict[str, Any] | None = None
    run: dict[str, Any] | None = None


class Open(Event, kw_only=True):
    protocol: Protocol
    question: str
    labels: dict[str, str | int | float | bool] | None = None
    participants: Annotated[list[Participant], Meta(max_length=limits.PARTICIPANTS)] | None = None
    order: Order | None = None
    last_n: LastN | None = None
    edges: list[tuple[Name, Name]] | None = None
    blind_first: bool | None = None
    voices: Names | None = None
    window: Count | None = None
    continues: Name | None = None
    imported: Imported | None = None
    inferred_rounds: bool | None = None
    stances: Stances | None = None
    truth: TextOrNumber | None = None
    subject: str | None = None
    keep_until: str | float | None = None


class Join(Event, kw_only=True):
    name: Name
    kind: ParticipantKind | None = None
    role: Role | None = None
    key: str | None = None


class Ask(Event, kw_only=True):
    to: Name
    prompt: Prompt
    round: Count | None = None
    prompt_gap: str | None = None
    opaque: list[Opaque] | None = None
    call: str | None = None


class Blocked(Event, kw_only=True):
    """A prompt that was refused, and that nobody was shown."""

    to: Name
    prompt: Prompt
    reason: str


class Output(Event, kw_only=True):
    """What a participant's model wrote, with the call that it came from."""

    text: str
    prompt: Prompt | None = None
    model: str | None = None
    prompt_gap: str | None = None
    opaque: list[Opaque] | None = None
    issued: list[str] | None = None
    call: str | None = None


class Answer(Output, kw_only=True):
    by: Name
    stance: TextOrNumber | None = None
    confidence: Confidence | None = None
    round: Count | None = None


class Attempt(Output, kw_only=True):
    reason: str
    by: Name | None = None


class Step(Output, kw_only=True):
    by: Name
    kind: str | None = None
    tool: str | None = None


class Streaming(Event, kw_only=True):
    """The first of a reply is about to leave its model."""

    by: Name
    call: str | None = None


class Absent(Event, kw_only=True):
    by: Name
    reason: str


class Lock(Event, kw_only=True):
    pass


class Close(Event, kw_only=True):
    cancelled: str | None = None
    outcome: TextOrNumber | None = None


class Reveal(Event, kw_only=True):
    by: Name


class Expose(Event, kw_only=True):
    to: Name
    of: Names


class Remark(Event, kw_only=True):
    by: Name
    text: str


class Notice(Event, kw_only=True):
    text: str


class Divergence(Event, kw_only=True):
    key: str
    between: Names
    text: str


class Synthesis(Event, kw_only=True):
    text: str
    addresses: dict[str, str] | None = None
    outcome: TextOrNumber | None = None
    by: Name | None = None


class Tick(Event, kw_only=True):
    completion: str
    prompt: Prompt | None = None
    model: str | None = None


class Retirement(Event, kw_only=True):
    voice: Name
    decision: Decision
    reason: str


class Review(Event, kw_only=True):
    by: Name
    decision: str
    reason: str


class Approval(Event, kw_only=True):
    """It has the keys of an approval file."""

    by: Name
    sources: tuple[str, ...] | None = None
    opening: tuple[OpeningTemplate, ...] | None = None
    message: tuple[MessageTemplate, ...] | None = None
    fields: tuple[str, ...] | None = None

    @property
    def templates(self) -> Templates:
        return Templates(self.sources or (), self.opening or (), self.message or (), self.fields or ())


class Hold(Event, kw_only=True):
    """Nothing of the deliberation may be erased until a `release`."""

    reason: str
    by: Name | None = None


class Release(Event, kw_only=True):
    """It lifts the hold whose reason is `hold`; without that, every hold."""

    reason: str
    by: Name | None = None
    hold: str | None = None


class Hindsight(Event, kw_only=True):
    """A panel's `truth`; or for a stream's `tick`, the voices that were `right`."""

    truth: TextOrNumber | None = None
    tick: Count | None = None
    right: list[Name] | None = None


class Gap(Event, kw_only=True):
    """The record lacks something that could change its verdict, so it no longer passes."""

    reason: str


AnyEvent: TypeAlias = (
    Open | Join | Ask | Answer | Attempt | Step | Streaming | Absent | Lock | Close | Reveal | Expose | Remark | Notice
    | Divergence | Synthesis | Tick | Retirement | Review | Approval | Hold | Release | Hindsight | Gap
    | Blocked
)  # fmt: skip
KINDS: dict[type, str] = {cls: cls.__name__.lower() for cls in get_args(AnyEvent)}
_CLASSES = {kind: cls for cls, kind in KINDS.items()}
_DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(AnyEvent)
_TOO_DEEP = f"the event is nested more than {limits.NESTING} levels deep. Flatten it."


def parse_event(line: bytes | str) -> Event:
    """One line of JSON as an event. Raises InputError."""
    if len(line) > limits.EVENT_BYTES:
        raise InputError(f"the event is over the limit of {limits.EVENT_BYTES >> 20} MiB. Shorten its text.")
    try:
        event = _DECODER.decode(line)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. {_expected(line)}") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{error}. Write one JSON object a line, in UTF-8.") from None
    except UnicodeError:
        raise InputError("the text is not UTF-8. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    for free_form in (event.details, event.run):
        if free_form is not None:
            _require_shallow(free_form)
    return event


def to_event(event: Mapping[str, Any] | Event) -> Event:
    """Check an event that was built in Python, exactly as a line of JSON is checked."""
    if not isinstance(event, Event):
        event = dict(event)
        for field, value in event.items():
            if isinstance(value, bytes):  # JSON would turn it into base64, in which no leak could be found
                raise InputError(f"`{field}` is bytes. Decode it to text.")
    try:
        return parse_event(msgspec.json.encode(event, enc_hook=_plain))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the event cannot be written as JSON: {error}. Pass text, numbers and lists.") from None
    except RecursionError:
        raise InputError(_TOO_DEEP) from None


def _plain(value: object) -> str | float:
    """Frameworks return subclasses of `str`, and NumPy one of `float`."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float):
        return float(value)
    raise TypeError(f"it holds an object of the type {type(value).__name__}")


def _require_shallow(details: dict[str, Any]) -> None:
    level: list[Any] = [details]
    for _ in range(limits.NESTING):
        children = (item.values() if isinstance(item, dict) else item for item in level)
        level = [child for group in children for child in group if isinstance(child, dict | list)]
        if not level:
            return
    raise InputError(_TOO_DEEP)


class _Tagged(Struct):
    event: str


def _expected(line: bytes | str) -> str:
    try:
        kind = msgspec.json.decode(line, type=_Tagged).event
        cls = _CLASSES[kind]
    except (ValueError, KeyError, RecursionError):
        return f"Each line is an object whose `event` is one of: {', '.join(_CLASSES)}."
    own = [field for field in msgspec.structs.fields(cls) if field.name not in Event.__struct_fields__]
    own.sort(key=lambda field: not field.required)
    names = ["id", *(field.name + ("" if field.required else "?") for field in own), "at?"]
    protocols = f" The protocols are {', '.join(get_args(Protocol))}." if kind == "open" else ""
    return f"`{kind}` takes: {', '.join(names)}.{protocols}"

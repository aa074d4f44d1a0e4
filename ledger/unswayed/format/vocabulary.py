"""The fixed words and the small values that statements and their content are made of."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from unswayed.format import limits

Name = Annotated[str, Meta(min_length=1, max_length=limits.NAME_CHARS)]
Names = Annotated[list[Name], Meta(min_length=1, max_length=limits.PARTICIPANTS)]
Count = Annotated[int, Meta(ge=1, le=limits.COUNT)]
LastN = Annotated[int, Meta(ge=0, le=limits.COUNT)]
Confidence = Annotated[float, Meta(ge=0, le=1)]
Status = Annotated[float, Meta(ge=-1e15, le=1e15)]
Protocol = Literal["silent-start", "parallel-voice", "ensemble", "chain", "debate", "graph", "custom", "observed"]
Capture = Literal["live", "import"]
Order = Literal["status", "joined", "confidence"]
ParticipantKind = Literal["model", "person"]
Role = Literal["moderator"]
Decision = Literal["retire", "keep"]
# The stances that a panel is offered: some choices, or any number.
Stances: TypeAlias = Annotated[list[Name], Meta(min_length=2, max_length=limits.CHOICES)] | Literal["number"]
STRUCTURES = ("ensemble", "chain", "debate", "graph", "custom")
OF_A_STREAM = b'"protocol":"parallel-voice"'  # in the bytes of its `open`, and of no other entry
EARLIER_REPLY = "the id of an earlier reply"  # the `what` of an opaque item by which a provider recalls a conversation


class Message(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One message of a prompt. `name` says whose words it holds."""

    role: str
    content: str
    name: str | None = None


Prompt: TypeAlias = str | list[Message]


class MessageTemplate(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A message whose `text` may have blanks, such as `{{time}}`."""

    role: str
    text: str
    name: str | None = None


class OpeningTemplate(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """A whole prompt, for the participant `of` or for anyone."""

    of: str | None = None
    messages: tuple[MessageTemplate, ...]


class Templates(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What an approval vouches for. `sources` are tools whose results no panellist can influence.

    `fields` are fields of a request that the recorder did not know, and that put no text before a model.
    """

    sources: tuple[str, ...] = ()
    opening: tuple[OpeningTemplate, ...] = ()
    message: tuple[MessageTemplate, ...] = ()
    fields: tuple[str, ...] = ()


class Imported(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The file that a deliberation was imported from. `in_order` is the user's word that its order is true."""

    format: str
    sha256: str
    file: str
    in_order: bool = False


class Opaque(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Something in a prompt that cannot be searched, such as an image or the id of an earlier reply.

    `what` names it for a reader. `unknown` marks a field or a part whose meaning the recorder did not know.
    """

    hash: str
    what: str
    unknown: bool = False

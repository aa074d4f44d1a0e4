"""Calls to models, as a log has them. This is all that a format of calls has to provide."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, TypeAlias

from unswayed.capture.replies import Choice, Reply
from unswayed.capture.shown import INSTRUCTING, Shown
from unswayed.format.caching import cached_property
from unswayed.format.vocabulary import Message

# Where a call's name is from. The user's word and a framework's id are sure to be one agent's. A framework's name for
# an agent may be that of several copies, and a graph's node or a span's title may also be one stage of an agent.
NamedBy: TypeAlias = Literal["user", "id", "agent", "node"]


class Omission(Enum):
    """A part of a request that a log would not show."""

    SYSTEM = "the system prompt"
    TOOLS = "the tools on offer"
    SCHEMA = "a schema for the reply"
    FILES = "images and files"
    EARLIER_REPLY = "whether a call continues an earlier reply by its id"


@dataclass(eq=False)
class Call:
    """`shown` and `reply` are None where the log does not hold them."""

    by: str  # empty if the log names no agent
    shown: Shown | None
    reply: Reply | None
    locator: str
    start: int  # nanoseconds
    end: int | None  # None if it never ended
    instance: str | None = None  # tells apart agents that share a name
    named_by: NamedBy = "agent"
    attributes: Mapping[str, str] = field(default_factory=dict)  # that --agent-from can name
    omits: frozenset[Omission] = frozenset()
    model: str | None = None
    title: str | None = None  # that the user gave this one call
    failed: bool = False
    streamed: bool = False
    first_token: int | None = None  # when that came, if it was streamed and the log says
    is_a_helpers: bool = False  # a tool or a summariser made it for its agent, so its reply is no answer
    concludes: bool = False  # its agent's run ended with it, so a call to a tool is the answer
    results: Shown = field(default_factory=Shown)  # what tools returned, where the prompt may lack that

    @cached_property
    def messages(self) -> list[Message]:
        return [message for message in self.shown.messages if message.role != "tools"] if self.shown else []

    @cached_property
    def system_prompt(self) -> str:
        leading = itertools.takewhile(lambda message: message.role in INSTRUCTING, self.messages)
        return "\n".join(message.content for message in leading)

    @cached_property
    def turns(self) -> list[Message]:
        """Its messages, less those that only instruct."""
        return [message for message in self.messages if message.role not in INSTRUCTING]

    @property
    def choice(self) -> Choice:
        return self.reply.choices[0] if self.reply and self.reply.choices else Choice()

    @property
    def has_content(self) -> bool:
        return any(part.text or part.name for part in self.choice.content.parts)

    @property
    def is_final(self) -> bool:
        return not self.failed and not self.choice.calls_tools

    @property
    def tokens_read(self) -> int:
        """0 if the log does not say."""
        return self.reply.tokens_read if self.reply else 0

    @property
    def returns_a_result(self) -> bool:
        return any(message.role == "tool" for message in self.turns[-1:])

    @property
    def first_word(self) -> int:
        """The earliest time at which some of its reply may have been passed on."""
        if self.end is None or (self.streamed and not self.first_token):
            return self.start
        return max(self.start, min(self.first_token or self.end, self.end))

    def precedes(self, later: "Call") -> bool:
        return self is not later and self.end is not None and max(self.start, self.end) <= later.start

    def doubt(self, reason: str, cure: str | None = None) -> None:
        """A call with no prompt on record is in doubt already."""
        if self.shown:
            self.shown.lacks(reason, cure)


@dataclass
class CallLog:
    """One run. `part` tells it from the file's others, and `hint` says how to log whole prompts."""

    part: str
    calls: list[Call]  # at least one
    hint: str
    truth: str | None = None
    moderators: tuple[str, ...] = ()  # those that the format itself has
    subjects: tuple[str, ...] = ()  # whom or what the decision is about. There should be one
    if_alone: str | None = None  # what to say of a run that has only one agent

"""One call to a model, as a log has it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from unswayed.capture.opaque import EARLIER_REPLY
from unswayed.capture.replies import Choice, Reply
from unswayed.capture.shown import INSTRUCTING, Shown
from unswayed.format.vocabulary import Message

# Where a call's name is from. Only the user's word, in the call's metadata, is sure to be one agent's. A framework's
# name for an agent may be that of several copies, and the name of a span or a node may also be a team's.
NamedBy: TypeAlias = Literal["user", "agent", "span", "node"]

_RESPONSE = "resp_"  # how the ids of OpenAI's Responses API begin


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
    has_agent_id: bool = False  # the framework says which of its objects made the call
    model: str | None = None
    failed: bool = False
    streamed: bool = False
    first_token: int | None = None  # when that came, if it was streamed and the log says
    names_responses: bool = False  # the log says that it went to the Responses API
    logs_request: bool = True  # the log would show a `previous_response_id`
    concludes: bool = False  # its agent's run ended with it, so a call to a tool is the answer
    results: Shown = field(default_factory=Shown)  # what tools returned, where the prompt may lack that

    @cached_property
    def messages(self) -> list[Message]:
        return [message for message in self.shown.messages if message.role != "tools"] if self.shown else []

    def texts(self, *roles: str) -> list[str]:
        """Of all its messages, or of those in these roles."""
        return [message.content for message in self.messages if not roles or message.role in roles]

    @property
    def opaque(self) -> set[str]:
        """The hashes of what its prompt holds besides text."""
        return {item.hash for item in self.shown.opaque} if self.shown else set()

    @property
    def said(self) -> list[str]:
        """The words of its reply, and its calls to tools."""
        texts = (self.choice.text, *(part.text for part in self.choice.calls))
        return [text.strip() for text in texts if text.strip()]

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
    def is_to_responses(self) -> bool:
        return self.names_responses or any(id.startswith(_RESPONSE) for id in (self.reply.ids if self.reply else ()))

    @property
    def may_continue_unlogged(self) -> bool:
        """A call can continue only one reply, so not if the log names one."""
        if self.logs_request or self.shown is None or not self.is_to_responses:
            return False
        return all(item.what != EARLIER_REPLY for item in self.shown.opaque)

    @property
    def returns_a_result(self) -> bool:
        turns = [message for message in self.messages if message.role not in INSTRUCTING]
        return bool(turns) and turns[-1].role == "tool"

    def precedes(self, later: "Call") -> bool:
        return self is not later and self.end is not None and max(self.start, self.end) <= later.start

    def doubt(self, reason: str, cure: str) -> None:
        """A call with no prompt on record is in doubt already."""
        if self.shown:
            self.shown.lacks(reason, cure)

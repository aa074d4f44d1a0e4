"""One call to a model, as a log has it."""

from dataclasses import dataclass, field
from functools import cached_property

from unswayed.capture.replies import Choice, Reply
from unswayed.capture.shown import Shown
from unswayed.format.vocabulary import Message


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
    model: str | None = None
    failed: bool = False
    streamed: bool = False
    concludes: bool = False  # its agent's run ended with it, so a call to a tool is the answer
    results: Shown = field(default_factory=Shown)  # what tools returned, where the prompt may lack that

    @cached_property
    def messages(self) -> list[Message]:
        return [message for message in self.shown.messages if message.role != "tools"] if self.shown else []

    @property
    def choice(self) -> Choice:
        return self.reply.choices[0] if self.reply and self.reply.choices else Choice()

    @property
    def has_content(self) -> bool:
        return any(part.text or part.name for part in self.choice.content.parts)

    @property
    def is_final(self) -> bool:
        return not self.failed and not self.choice.calls_tools

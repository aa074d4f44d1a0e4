"""Prompts, cut down to the stretches that their reader had not been shown before, each with its channel."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.accounted import messages_of
from unswayed_verifier.rules.text.readable import readable
from unswayed_verifier.rules.text.repeats import SHORT, windows
from unswayed_verifier.rules.text.spans import Span
from unswayed_verifier.rules.text.text import Text
from unswayed_verifier.rules.view import View

# `turn` is an assistant's turn that names nobody else, and `output` is what the viewer wrote in reply.
Channel = Literal["user", "system", "tool", "turn", "history", "notice", "output"]
_CHANNELS: dict[str, Channel] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("system", "developer", "tools"), "system"),
    **dict.fromkeys(("tool", "function", "ipython", "observation", "tool_result", "function_call_output"), "tool"),
    **dict.fromkeys(("assistant", "ai", "model"), "turn"),
}


@dataclass(eq=False)
class Stretch:
    """A message, or a part of one. Outside `fresh`, its text only gives the setting."""

    message: Message
    text: Text
    fresh: Span
    channel: Channel
    speaker: str = ""  # whose words the message says that it holds
    example: bool = False  # an assistant's turn that is a worked example
    reply: bool = False  # one that directly answers the question
    readers: frozenset[int] = frozenset()  # the seats whose prompts have such a turn, if it is no recorded output

    @property
    def is_given(self) -> bool:
        """What first appears in one's own turn is one's output, unless it is a worked example."""
        return self.channel != "turn" or self.example

    @classmethod
    def whole(cls, message: Message, text: Text, channel: Channel, speaker: str = "") -> "Stretch":
        return cls(message, text, (0, len(text.readable)), channel, speaker)


class _Reader:
    """What one seat has been shown."""

    def __init__(self) -> None:
        self.messages: set[Message] = set()
        self.longest: dict[str, str] = {}  # by role, of its latest prompt that had a long message in that role


def stretches_by_entry(view: View) -> dict[int, list[Stretch]]:
    """For each entry of a participant that has a prompt, and each notice, in order."""
    readers: dict[int, _Reader] = defaultdict(_Reader)
    found = {}
    for record in view.records:
        if record.kind == "notice":
            found[record.number] = [Stretch.whole(one, view.text(one.content), "notice") for one in messages_of(record)]
        elif record.content.prompt is not None and record.seat >= 0:
            found[record.number] = _stretches(view, record, readers[record.seat])
    return found


def _stretches(view: View, record: Record, reader: _Reader) -> list[Stretch]:
    messages = [message for message in messages_of(record) if message not in reader.messages]
    reader.messages.update(messages)
    stretches = []
    for message in messages:
        channel, speaker = _channel(view, message, record.seat)
        if len(message.content) <= SHORT or message.role not in reader.longest:
            stretches.append(Stretch.whole(message, view.text(message.content), channel, speaker))
            continue
        for raw, (start, stop) in windows(message.content, reader.longest[message.role]):
            text = view.text(raw)
            fresh = (len(readable(raw[:start])), len(text.readable) - len(readable(raw[stop:])))
            stretches.append(Stretch(message, text, fresh, channel, speaker))
    long = sorted((one for one in messages if len(one.content) > SHORT), key=lambda one: len(one.content))
    reader.longest.update((message.role, message.content) for message in long)
    return stretches


def _channel(view: View, message: Message, viewer: int) -> tuple[Channel, str]:
    channel = _CHANNELS.get(message.role.strip().lower() if message.role.isascii() else "")
    speaker = message.name or ("" if channel else message.role)
    seat = view.chain.find(speaker)
    if channel in ("turn", None) and seat is not None:
        return "turn" if seat == viewer else "history", speaker
    return channel or "user", speaker

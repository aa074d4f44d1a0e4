"""The text of a prompt that its reader has not had before. An agent's prompt repeats its whole history."""

from collections.abc import Iterator

from unswayed.format.vocabulary import Message
from unswayed_verifier.rules.text.comparing import alike_at_the_ends

_LONG = 4096  # characters from which a message may be the previous one with something added
_MARGIN = 512  # characters that are read again on each side, so that no label or passage is cut


class News:
    def __init__(self) -> None:
        self._read: set[Message] = set()
        self._latest: dict[str, str] = {}  # by role, the latest long message

    def of(self, messages: list[Message]) -> Iterator[tuple[Message, str]]:
        """Each new message, with the part of it to read."""
        for message in messages:
            if message not in self._read:
                self._read.add(message)
                yield message, self._new_part(message) if len(message.content) > _LONG else message.content

    def peek(self, messages: list[Message]) -> Iterator[tuple[Message, str]]:
        """The same, but they stay new."""
        scratch = News()
        scratch._latest = dict(self._latest)
        return scratch.of([message for message in messages if message not in self._read])

    def _new_part(self, message: Message) -> str:
        text = message.content
        head, tail = alike_at_the_ends(text, self._latest.get(message.role, ""))
        self._latest[message.role] = text
        start = text.rfind("\n", 0, max(head - _MARGIN, 0)) + 1
        stop = text.find("\n", len(text) - tail + _MARGIN)
        return text[start:] if stop < 0 else text[start:stop]

"""Messages as the proof compares them: without white space, and with a developer's role as the system's."""

import string
from typing import NamedTuple

from unswayed.common.folding import category
from unswayed.format.vocabulary import Message

_ASCII_SPACE = b" \t\n\r\x0b\x0c\x1c\x1d\x1e\x1f"
_ASCII_MARKS = frozenset(string.punctuation)


class Line(NamedTuple):
    """Two messages are the same if their lines are."""

    role: str
    name: str | None
    text: str


def squeezed(text: str) -> str:
    return text.encode().translate(None, _ASCII_SPACE).decode() if text.isascii() else "".join(text.split())


def role_of(role: str) -> str:
    return "system" if role == "developer" else role


class Lines(dict[Message, Line]):
    """Each distinct message is squeezed once."""

    def __missing__(self, message: Message) -> Line:
        self[message] = line = Line(role_of(message.role), message.name, squeezed(message.content))
        return line


def is_punctuation(character: str) -> bool:
    return character in _ASCII_MARKS or (not character.isascii() and category(character).startswith("P"))


def past_punctuation(text: str, place: int) -> int:
    while place < len(text) and is_punctuation(text[place]):
        place += 1
    return place


def core(text: str) -> str:
    """Squeezed, and without the punctuation at its ends."""
    text = squeezed(text)
    start, stop = past_punctuation(text, 0), len(text)
    while stop > start and is_punctuation(text[stop - 1]):
        stop -= 1
    return text[start:stop]

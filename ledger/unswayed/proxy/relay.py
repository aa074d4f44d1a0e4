"""Passing a stream of server-sent events on, while reading the reply that it carries."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from unswayed.capture.replies import Reply
from unswayed.capture.streams import StreamedReply
from unswayed.capture.values import load_object

_EVENT_END = re.compile(rb"\r\n\r\n|\n\n|\r\r")
_FINAL = ("message_stop", "response.completed", "response.incomplete", "response.failed")
_LAST_WORDS = ("content_block_stop", "message_delta")
_SIGNS_OF_LIFE = ("ping", "keepalive")


def parse_object(data: bytes) -> Mapping[str, Any] | None:
    return load_object(data.decode(errors="replace"))


class Stream:
    """It passes events on unchanged, but holds back any that may tell the end. Signs of life overtake those."""

    def __init__(self) -> None:
        self.unreadable = False
        self.ended = False
        self._streamed = StreamedReply()
        self._pending = bytearray()  # the start of an event
        self._held = bytearray()

    @property
    def failed(self) -> bool:
        """Whether the provider sent an error."""
        return self._streamed.failed

    def feed(self, chunk: bytes) -> bytes:
        """Returns what the caller may have now."""
        searched, start, released = max(len(self._pending) - 3, 0), 0, bytearray()
        self._pending += chunk
        for end in [found.end() for found in _EVENT_END.finditer(self._pending, searched)]:
            event, start = bytes(self._pending[start:end]), end
            role = self._take(event)
            if role == "sign of life":
                released += event
                continue
            self._held += event
            if role == "words" and not self._streamed.has_a_finished_choice and not self.ended:
                released += self._held
                self._held.clear()
        del self._pending[:start]
        return bytes(released)

    def rest(self) -> bytes:
        """What was held back. Call it when the stream is over, and pass it on once the answer is signed."""
        self._take(bytes(self._pending))
        rest = bytes(self._held + self._pending)
        self._held.clear()
        self._pending.clear()
        return rest

    def reply(self) -> Reply | None:
        return self._streamed.reply()

    def _take(self, event: bytes) -> Literal["words", "maybe the end", "sign of life"]:
        lines = event.removeprefix(b"\xef\xbb\xbf").splitlines()
        data = b"\n".join(line[5:] for line in lines if line.startswith(b"data:")).strip()
        body = parse_object(data)
        if body is None:
            self.ended |= data == b"[DONE]"
            self.unreadable |= data not in (b"", b"[DONE]")
            return "maybe the end" if data else "sign of life"
        self._streamed.add(body)
        kind = str(body.get("type"))
        self.ended |= kind in _FINAL
        if kind in _SIGNS_OF_LIFE:
            return "sign of life"
        return "maybe the end" if kind in _LAST_WORDS or kind.endswith(".done") else "words"

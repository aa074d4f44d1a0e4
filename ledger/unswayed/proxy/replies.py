"""What a provider's reply says, whether it comes whole or as a stream of server-sent events."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from unswayed.importers.messages import Reply, said
from unswayed.importers.shapes import fields, items, load_object

_EVENT_END = re.compile(rb"\r\n\r\n|\n\n|\r\r")
_FINAL = ("message_stop", "response.completed", "response.incomplete", "response.failed")
_LAST_WORDS = ("content_block_stop", "message_delta")


def parse_object(data: bytes) -> Mapping[str, Any] | None:
    return load_object(data.decode(errors="replace"))


def replies_in(body: Mapping[str, Any]) -> list[Reply]:
    """One for each choice. None at all if the body is of no shape that we know."""
    if "choices" in body:
        choices = map(fields, items(body["choices"]))
        return [Reply.of(c.get("message") or {"content": c.get("text")}, c.get("finish_reason")) for c in choices]
    if isinstance(body.get("output"), list):
        output = [fields(item) for item in body["output"]]
        words = [said(item.get("content")) for item in output if item.get("type") == "message"]
        reply = Reply.of({"content": output}, fields(body.get("incomplete_details")).get("reason"))
        return [Reply("\n".join(filter(None, words)), reply.calls_tools, reply.finish)]
    return [Reply.of(body)] if "content" in body else []


class Stream:
    """Gathers a streamed reply. It passes events on unchanged, but holds back any that may tell the end."""

    def __init__(self) -> None:
        self.model: Any = None
        self.failed = False  # the provider sent an error
        self.unreadable = False
        self.ended = False
        self._pending = bytearray()  # the start of an event
        self._held = bytearray()
        self._finished = False  # some choice is complete
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._replies: dict[str, Reply] = defaultdict(Reply)
        self._whole: list[Reply] = []

    def feed(self, chunk: bytes) -> bytes:
        """Returns what the caller may have now."""
        searched, start, released = max(len(self._pending) - 3, 0), 0, bytearray()
        self._pending += chunk
        for end in [found.end() for found in _EVENT_END.finditer(self._pending, searched)]:
            event, start = bytes(self._pending[start:end]), end
            self._held += event
            if not self._take(event) and not self._finished and not self.ended:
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

    def replies(self) -> list[Reply]:
        for choice, pieces in self._texts.items():
            self._replies[choice].text = "".join(pieces)
        return self._whole or [self._replies[choice] for choice in sorted(self._replies)]

    def _take(self, event: bytes) -> bool:
        """Whether to hold the event until more of the reply follows it."""
        lines = event.removeprefix(b"\xef\xbb\xbf").splitlines()
        data = b"\n".join(line[5:] for line in lines if line.startswith(b"data:")).strip()
        body = parse_object(data)
        if body is None:
            self.ended |= data == b"[DONE]"
            self.unreadable |= data not in (b"", b"[DONE]")
            return len(self._held) > len(event)
        kind, whole = str(body.get("type")), fields(body.get("response") or body.get("message"))
        self.model = body.get("model") or whole.get("model") or self.model
        self.failed |= bool(body.get("error")) or kind in ("error", "response.failed")
        self.ended |= kind in _FINAL
        for choice in map(fields, items(body.get("choices"))):
            delta = choice.get("delta") or {"content": choice.get("text")}
            self._add(str(choice.get("index") or 0), Reply.of(delta, choice.get("finish_reason")))
            self._finished |= bool(choice.get("finish_reason"))
        delta = body.get("delta")
        if kind in ("message_start", "response.created"):  # a reply may stay empty
            self._add("0", Reply())
        elif kind == "content_block_start":
            self._add("0", Reply.of({"content": [body.get("content_block")]}))
        elif kind in ("content_block_delta", "message_delta"):
            self._add("0", Reply.of({"content": fields(delta).get("text")}, fields(delta).get("stop_reason")))
        elif kind in ("response.output_text.delta", "response.refusal.delta"):
            self._add("0", Reply(said(delta)))
        elif kind.startswith("response.") and kind in _FINAL and whole.get("output"):
            self._whole = replies_in(whole)
        elif kind == "response.output_item.added":
            self._add("0", Reply.of({"content": [body.get("item")]}))
        return kind in _LAST_WORDS or kind.endswith(".done") or (kind == "ping" and len(self._held) > len(event))

    def _add(self, choice: str, piece: Reply) -> None:
        reply = self._replies[choice]
        self._texts[choice].append(piece.text)
        reply.calls_tools |= piece.calls_tools
        reply.finish = piece.finish or reply.finish

"""AutoGen AgentChat's TaskResult, or its bare list of messages. It says who spoke when, but not who had read what."""

import json
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from unswayed.capture.replies import said
from unswayed.capture.shown import Shown
from unswayed.capture.values import fields, items
from unswayed.drafting.events import Notice
from unswayed.importers.observed import Observed, Turn
from unswayed.importers.shapes import shaped
from unswayed.importers.source import Source

_HINT = "Check the JSON of `await team.save_state()` instead, or run the team through `unswayed proxy`"


class ChatMessage(Struct):
    source: str
    content: Any = None
    type: str = "TextMessage"
    created_at: str | None = None
    models_usage: Any = None

    @property
    def text(self) -> str:
        return json.dumps(self.content, ensure_ascii=False) if isinstance(self.content, dict) else said(self.content)

    @property
    def is_spoken(self) -> bool:
        """Events are an agent's inner steps, and stops and handoffs only steer the team."""
        return not self.type.endswith("Event") and self.type not in ("StopMessage", "HandoffMessage")


def split_task(thread: list[ChatMessage], count: int) -> tuple[str, str | None]:
    """The question and its time, from the thread's first `count` messages."""
    return "\n\n".join(message.text for message in thread[:count]), thread[0].created_at if thread else None


def _messages(document: Any) -> tuple[str, Any]:
    return (".messages", document.get("messages")) if isinstance(document, dict) else ("", document)


def _is_message(value: Any) -> bool:
    return {"source", "content"} <= fields(value).keys() and bool({"type", "models_usage"} & value.keys())


def recognises(source: Source) -> bool:
    return _is_message(source.first) or any(map(_is_message, items(_messages(source.first)[1])))


def read(source: Source) -> Iterator[Observed]:
    runs = [("$", source.documents)] if _is_message(source.first) else source.roots  # one message a line
    for number, (root, document) in enumerate(runs, 1):
        key, messages = _messages(document)
        yield _run(str(number), shaped(messages, list[ChatMessage], root + key), root + key)


def _run(part: str, thread: list[ChatMessage], path: str) -> Observed:
    start = next((place for place, message in enumerate(thread) if message.source != "user"), len(thread))
    question, at = split_task(thread, start)
    run = Observed(part, question, hint=_HINT, at=at)
    for place, message in enumerate(thread[start:], start):
        locator = f"{path}[{place}]"
        if message.source == "user":
            run.add(Notice(id=run.id, text=message.text, at=message.created_at, locator=locator))
        elif message.is_spoken:
            run.answer(Turn(message.source, message.text, locator, at=message.created_at))
        elif message.type in ("ToolCallExecutionEvent", "MemoryQueryEvent"):
            shown = Shown(gap="the file holds only what its tools returned")
            shown.add("tool", message.content)
            run.ask(message.source, shown, locator, message.created_at)
    return run

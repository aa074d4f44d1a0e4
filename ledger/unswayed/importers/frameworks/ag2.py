"""Group chats of AG2 before 1.0 and AutoGen 0.2: a list of {content, role, name}. Each message is broadcast."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from unswayed.capture.replies import said
from unswayed.capture.shown import NO_PROMPT, Shown
from unswayed.capture.values import fields, items
from unswayed.importers.observed import Observed, Turn
from unswayed.importers.shapes import shaped
from unswayed.importers.source import Source

_HINT = "Give each agent's llm_config a base_url of `unswayed proxy` to record the prompts"
_KEYS = ("history", "chat_history", "messages")
_ROLES = ("user", "assistant", "system", "developer", "tool", "function")
_USERS = ("user", "human", "user_proxy", "userproxy", "admin", "chat_manager")


class _Message(Struct):
    content: str | list[Any] | None = None
    role: str = ""
    name: str | None = None

    @property
    def speaker(self) -> str:
        # Magentic-One's logs have no names, and roles such as "Orchestrator (thought)".
        return self.name or self.role.partition(" (")[0] or "unnamed"

    @property
    def is_tool_result(self) -> bool:
        ran_code = said(self.content).startswith("exitcode: ")
        return self.role in ("tool", "function") or self.name == "Computer_terminal" or ran_code


def _history(document: Any) -> tuple[str, Any]:
    return next(((f".{key}", document[key]) for key in _KEYS if key in fields(document)), ("", document))


def recognises(source: Source) -> bool:
    return any(
        "content" in message and "role" in message and (message.get("name") or message["role"] not in _ROLES)
        for message in map(fields, items(_history(source.first)[1]))
    )


def read(source: Source) -> Iterator[Observed]:
    for number, (root, document) in enumerate(source.roots, 1):
        key, history = _history(document)
        question = said(fields(document).get("question"))
        yield _chat(str(number), question, shaped(history, list[_Message], root + key), root + key)


def _chat(part: str, question: str, messages: list[_Message], path: str) -> Observed:
    # A chat starts with its task. Where the file states the question apart, whatever else a member sent is its own.
    start = 0
    for message in messages:
        text = said(message.content)
        if message.role != "system" and question and text.strip() != question.strip():
            break
        start += 1
        if message.role != "system":
            question = text
            break
    run = Observed(part, question, hint=_HINT)
    broadcast = any(message.name for message in messages)
    spoken: list[str] = []
    heard: dict[str, int] = {}
    shown = Shown()
    for place, message in enumerate(messages[start:], start):
        by, text, locator = message.speaker, said(message.content), f"{path}[{place}]"
        if message.is_tool_result or by.casefold() in (*_USERS, "system"):
            shown.add(message.role or "user", message.content)
        elif text.strip():
            run.seat(by, moderator=not broadcast and by == "Orchestrator")
            if broadcast:
                news = spoken[heard.get(by, 0) :]
                run.expose(by, news, f"{locator}: an AG2 group chat broadcasts every message to all")
            shown.lacks(NO_PROMPT)
            run.answer(Turn(by, text, locator, shown if shown.messages else None))
            spoken.append(by)
            heard[by], shown = len(spoken), Shown()
    return run

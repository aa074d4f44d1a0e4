"""AutoGen AgentChat's `team.save_state()`. What precedes an answer in an agent's context is what the agent saw.

Its `message_buffer` was delivered but not yet read, so it is no evidence.
"""

import itertools
import json
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from unswayed.capture.shown import Shown
from unswayed.capture.values import fields, items
from unswayed.importers.frameworks.autogen_result import ChatMessage, split_task
from unswayed.importers.observed import PROXY_HINT, Observed, Turn
from unswayed.importers.shapes import shaped
from unswayed.importers.source import Source

_CAVEAT = "AutoGen's saved state lacks each agent's system message, so a leak through that would not show"
_ROLES = {"AssistantMessage": "assistant", "SystemMessage": "system", "FunctionExecutionResultMessage": "tool"}
_TOOL_SUMMARY = "ToolCallSummaryMessage"


class _Entry(Struct):
    type: str
    content: Any
    source: str | None = None
    thought: str | None = None


class _Team(Struct):
    agent_states: dict[str, dict[str, Any]]


def _key(content: Any) -> str:
    """A structured reply is JSON text in the context and an object in the thread."""
    try:
        return json.dumps(json.loads(content) if isinstance(content, str) else content, sort_keys=True)
    except ValueError:
        return json.dumps(content.strip())


class _Context:
    """One agent's context, taken from answer to answer."""

    def __init__(self, name: str, entries: list[_Entry], path: str) -> None:
        self.name, self.entries, self.path = name, entries, path
        self.cursor = 0
        self.replies = [n for n, e in enumerate(entries) if e.type == "AssistantMessage" and isinstance(e.content, str)]
        self._places: dict[str, deque[int]] = defaultdict(deque)
        for place in self.replies:
            self._places[_key(entries[place].content)].append(place)
        for place, (entry, following) in enumerate(itertools.zip_longest(entries, entries[1:]), 1):
            if _ROLES.get(entry.type) == "tool" and (following is None or following.type != "AssistantMessage"):
                self._places[_TOOL_SUMMARY].append(place)

    def turn_of(self, message: ChatMessage, locator: str) -> Turn:
        summary = message.type == _TOOL_SUMMARY
        places = self._places[_TOOL_SUMMARY if summary else _key(message.content)]
        while places and places[0] < self.cursor:
            places.popleft()
        turn = Turn(self.name, message.text, locator, at=message.created_at)
        if places:
            self.take(turn, places.popleft())
            self.cursor -= summary  # a summary has no entry of its own
        return turn

    def take(self, turn: Turn, place: int) -> Turn:
        turn.shown, turn.prompt_locator = Shown(), f"{self.path}[{self.cursor}:{place}]"
        for entry in self.entries[self.cursor : place]:
            # An image is saved as {"data": its bytes}.
            parts = [{"type": "image"} if fields(part).keys() == {"data"} else part for part in items(entry.content)]
            turn.shown.add(_ROLES.get(entry.type, "user"), [entry.thought, parts or entry.content], entry.source)
        self.cursor = place + 1
        return turn


def recognises(source: Source) -> bool:
    return "agent_states" in fields(source.first) or fields(source.first).get("type") == "TeamState"


def read(source: Source) -> Iterator[Observed]:
    teams = deque(source.roots)
    for number in itertools.count(1):
        if not teams:
            return
        root, document = teams.popleft()
        contexts, thread, thread_path = {}, [], ""
        for key, state in shaped(document, _Team, root).agent_states.items():
            name, path = key.partition("/")[0], f"{root}.agent_states.{key}"
            if "message_thread" in state:
                thread_path = f"{path}.message_thread"
                thread = shaped(state["message_thread"], list[ChatMessage], thread_path)
                continue
            own, path = fields(state.get("agent_state")), f"{path}.agent_state"
            for inner, inner_path in (own, path), (own.get("inner_team_state"), f"{path}.inner_team_state"):
                if "agent_states" in fields(inner):
                    teams.append((inner_path, inner))
            saved = fields(own.get("llm_context") or own.get("model_context")).get("messages", [])
            path += ".llm_context.messages"
            contexts[name] = _Context(name, shaped(saved, list[_Entry], path), path)
        yield _run(str(number), contexts, thread, thread_path)


def _run(part: str, contexts: dict[str, _Context], thread: list[ChatMessage], path: str) -> Observed:
    # The task comes from "user", or under any name that is no agent's.
    setters = {"user", *(sent.source for sent in thread[:1] if sent.source not in contexts and not sent.models_usage)}
    start = next((place for place, sent in enumerate(thread) if sent.source not in setters), len(thread))
    question, at = split_task(thread, start)
    turns = [
        contexts.get(message.source, _Context(message.source, [], "")).turn_of(message, f"{path}[{place}]")
        for place, message in enumerate(thread[start:], start)
        if message.is_spoken and message.source not in setters
    ]
    # Without the manager's thread, the contexts still hold the answers. They grow alike, so a shorter one came first.
    unthreaded = [(place, name) for name, one in contexts.items() for place in one.replies if place >= one.cursor]
    for place, author in sorted(unthreaded):
        context = contexts[author]
        turns.append(context.take(Turn(author, context.entries[place].content, f"{context.path}[{place}]"), place))
    if not thread:
        tasks = (entry.content for context in contexts.values() for entry in context.entries if entry.source == "user")
        question = min((task for task in tasks if isinstance(task, str)), key=len, default="")
    run = Observed(part, question, hint=PROXY_HINT, at=at, caveat=_CAVEAT)
    for turn in turns:
        if turn.shown:
            for name in (message.name for message in turn.shown.messages):
                if name and name not in (turn.by, *setters) and not run.has_answered(name):
                    turn.shown.lacks(f"its context holds a message from {name}, who has no answer in the file")
        run.answer(turn)
    return run

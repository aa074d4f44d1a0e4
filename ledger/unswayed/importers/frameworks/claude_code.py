"""Claude Code's log of a session, with those of its subagents. They are the panel, and the main agent moderates.

A line is a user's turn, one block of a reply, or an attachment that was put into the prompt. Recent versions also log
each request, with its system prompt and its tools.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from unswayed.capture.replies import read_reply
from unswayed.capture.requests import read_request
from unswayed.capture.values import as_text, fields, items
from unswayed.importers.calls.call import Call, CallLog, Omission
from unswayed.importers.shapes import nanoseconds, shaped
from unswayed.importers.source import Source

_HINT = "Keep the session's log beside its folder of subagents, as Claude Code wrote them"
_MAIN = "main"
_TURNS = ("user", "assistant", "attachment")
_LINES_LOOKED_AT = 100  # notes on the session come before its first turn


class _Line(Struct, rename="camel"):
    type: str
    timestamp: str
    uuid: str = ""
    session_id: str = ""
    parent_uuid: str | None = None
    is_sidechain: bool = False
    agent_id: str | None = None
    attribution_agent: str | None = None
    request_ref: str | None = None
    is_api_error_message: bool = False
    message: dict[str, Any] = {}
    attachment: Any = None
    rendered: list[dict[str, Any]] | None = None
    rendered_role: str = "user"
    tool_use_result: Any = None


def subagents_folder(session: Path) -> Path:
    """Where the logs of a session's subagents are, if it is one and has any."""
    return session.parent / session.stem / "subagents"


def recognises(source: Source) -> bool:
    if fields(source.first).keys().isdisjoint(("sessionId", "leafUuid", "messageId")):
        return False
    lines = map(fields, source.documents[:_LINES_LOOKED_AT])
    return any(line.get("type") in _TURNS and {"sessionId", "uuid"} <= line.keys() for line in lines)


def read(source: Source) -> Iterator[CallLog]:
    documents = [(root, fields(document)) for root, document in source.roots]
    every = [line for _, line in documents]
    requests, roots = _requests(every), _roots(every)
    sessions: dict[str, dict[str, _Line]] = defaultdict(dict)
    for root, written in documents:
        if written.get("type") in _TURNS:
            line = shaped(written, _Line, root)
            sessions[line.session_id].setdefault(line.uuid or root, line)
    for number, lines in enumerate(sessions.values(), 1):
        tasks = _tasks(list(lines.values()))
        calls: list[Call] = []
        for agent, own in _conversations(lines.values(), roots).items():
            calls += _calls(agent, own, tasks.get(agent, {}), requests)
        if calls:
            yield CallLog(str(number), calls, _HINT, moderators=(_MAIN,))


def _requests(lines: list[Mapping[str, Any]]) -> dict[str, Mapping[str, Any]]:
    """The system prompt and the tools of each request, by its id."""
    shapes = {str(line.get("shapeHash")): fields(line["shape"]) for line in lines if "shape" in line}
    sent = (line for line in lines if line.get("type") == "api-request" and str(line.get("shapeHash")) in shapes)
    return {str(line.get("id")): shapes[str(line["shapeHash"])] for line in sent}


def _roots(lines: list[Mapping[str, Any]]) -> dict[str, str]:
    """For each line, the first of its chain."""
    roots: dict[str, str] = {}
    for line in lines:
        uuid = str(line.get("uuid"))
        roots.setdefault(uuid, roots.get(str(line.get("parentUuid")), uuid))
    return roots


def _conversations(lines: Iterable[_Line], roots: Mapping[str, str]) -> dict[str, list[_Line]]:
    """By the subagent's id. Early versions have none, so there a subagent is known by its first line."""
    conversations: dict[str, list[_Line]] = defaultdict(list)
    for line in lines:
        conversations[(line.agent_id or roots.get(line.uuid, "")) if line.is_sidechain else _MAIN].append(line)
    return conversations


def _tasks(lines: list[_Line]) -> dict[str, Mapping[str, Any]]:
    """What each subagent was started with, by its id."""
    inputs, tasks = {}, {}
    for line in lines:
        for block in map(fields, items(line.message.get("content"))):
            if block.get("type") == "tool_use":
                inputs[str(block.get("id"))] = fields(block.get("input"))
            elif agent := fields(line.tool_use_result).get("agentId"):
                tasks[str(agent)] = inputs.get(str(block.get("tool_use_id")), {})
    return tasks


def _calls(agent: str, lines: list[_Line], task: Mapping[str, Any], requests: Mapping[str, Any]) -> Iterator[Call]:
    """The main agent is not judged and its history may be very long, so it is recorded only as it grows."""
    replies: dict[str, list[_Line]] = defaultdict(list)
    for line in lines:
        if line.type == "assistant":
            replies[_reply_id(line)].append(line)
    type_ = next((line.attribution_agent for line in lines if line.attribution_agent), task.get("subagent_type"))
    has_requests = any(line.request_ref in requests for line in lines)
    history: list[Any] = []
    before, is_first = lines[0], True
    for line in lines:
        if blocks := replies.pop(_reply_id(line), None):
            settings = requests.get(line.request_ref or "")
            call = _call(blocks, {**(settings or {}), "messages": history}, before)
            call.by, call.instance = _MAIN if agent == _MAIN else str(type_ or "subagent"), agent
            call.attributes = {"description": str(task.get("description") or ""), "agent_id": agent}
            if settings is None and is_first:  # both are fixed when a subagent starts
                call.omits = frozenset({Omission.SYSTEM, Omission.TOOLS})
            is_first = False
            yield call
            history = [] if agent == _MAIN else history
        if not (line.is_api_error_message or (agent == _MAIN and line.type == "assistant")):
            history += _messages(line, has_requests=has_requests)
            before = line


def _reply_id(line: _Line) -> str:
    return str(line.message.get("id") or line.uuid) if line.type == "assistant" else ""


def _messages(line: _Line, *, has_requests: bool) -> list[Any]:
    """Versions that log requests also log what an attachment put into the prompt, if anything."""
    if line.type != "attachment":
        return [{"role": line.type, "content": line.message.get("content")}]
    if line.rendered or has_requests:
        return [{"role": line.rendered_role, "content": part.get("content")} for part in line.rendered or ()]
    return [{"role": "user", "content": as_text(line.attachment)}]


def _call(blocks: list[_Line], request: Mapping[str, Any], before: _Line) -> Call:
    last, locator = blocks[-1], f"uuid {blocks[0].uuid}"
    contents = [line.message.get("content") for line in blocks]
    reply = read_reply({**last.message, "content": [part for one in contents for part in items(one) or [one]]})
    start, end = nanoseconds(before.timestamp, locator), nanoseconds(last.timestamp, locator)
    return Call("", read_request(request), reply, locator, start, end, named_by="id", failed=last.is_api_error_message)

"""Claude Code's log of a session, with those of its subagents. They are the panel, and the main agent moderates.

A line is a user's turn, one block of a reply, or an attachment that was put into the prompt. Recent versions also log
each request, with its system prompt and its tools.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from unswayed.capture.replies import read_reply
from unswayed.capture.requests import read_request
from unswayed.capture.values import as_count, as_text, fields, items
from unswayed.format.errors import InputError
from unswayed.importers.calls.call import Call, CallLog, Omission
from unswayed.importers.shapes import nanoseconds, shaped
from unswayed.importers.source import Source

_HINT = "Keep the session's log beside its folder of subagents, as Claude Code wrote them"
_MAIN = "main"
_TURNS = ("user", "assistant", "attachment")
_SESSION_FILE = re.compile(r"[0-9a-f-]{36}\.jsonl")
_SUBAGENT_FILE = re.compile(r"agent-[0-9a-f]+\.jsonl")
_SUBAGENT_ID = re.compile(rb'"agentId": ?"([0-9a-f]{1,40})"')
_CHORE = re.compile(r"a(compact|prompt_suggestion)-")  # the ids of the main agent's own errands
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


class _Request(NamedTuple):
    settings: Mapping[str, Any]  # the system prompt and the tools
    messages: int


class _Task(NamedTuple):
    """What the main agent started a subagent with, and when that ran."""

    input: Mapping[str, Any]
    start: int
    end: int


def subagents_folder(session: Path) -> Path:
    """Where the logs of a session's subagents are, if it is one and has any."""
    return session.parent / session.stem / "subagents"


def logs_beside(session: Path, contents: bytes) -> list[Path]:
    """Version 2.0 has no such folder. The logs of all sessions' subagents lie beside those of the sessions."""
    ids = _SUBAGENT_ID.findall(contents) if _SESSION_FILE.fullmatch(session.name) else ()
    return [session.with_name(f"agent-{id.decode()}.jsonl") for id in dict.fromkeys(ids)]


def parts_of_sessions(paths: list[Path]) -> list[Path]:
    """Of a folder's files, the logs that lie beside their sessions."""
    has_sessions = any(_SESSION_FILE.fullmatch(path.name) for path in paths)
    return [path for path in paths if has_sessions and _SUBAGENT_FILE.fullmatch(path.name)]


def recognises(source: Source) -> bool:
    if _is_printed_output(source):
        return True
    if fields(source.first).keys().isdisjoint(("sessionId", "leafUuid", "messageId")):
        return False
    lines = map(fields, source.documents[:_LINES_LOOKED_AT])
    return any(line.get("type") in _TURNS and {"sessionId", "uuid"} <= line.keys() for line in lines)


def _is_printed_output(source: Source) -> bool:
    return {"session_id", "claude_code_version"} <= fields(source.first).keys()


def read(source: Source) -> Iterator[CallLog]:
    if _is_printed_output(source):
        raise InputError(
            "it is what Claude Code printed, which lacks the subagents' prompts. Check the session's own log, "
            "which is ~/.claude/projects/PROJECT/SESSION_ID.jsonl."
        )
    documents = [(root, fields(document)) for root, document in source.roots]
    every = [line for _, line in documents]
    requests, roots = _requests(every), _roots(every)
    sessions: dict[str, dict[str, _Line]] = defaultdict(dict)
    for root, written in documents:
        if written.get("type") in _TURNS:
            line = shaped(written, _Line, root)
            sessions[line.session_id].setdefault(line.uuid or root, line)
    for number, lines in enumerate(sessions.values(), 1):
        tasks, conversations = _tasks(lines.values()), _conversations(lines.values(), roots)
        calls: list[Call] = []
        for agent, own in conversations.items():
            task = tasks.get(agent)
            if task or not (_CHORE.match(agent) or (agent != _MAIN and own[0].message.get("content") == "Warmup")):
                logged = _calls(_with_its_prompt(own, task), requests, is_main=agent == _MAIN)
                calls += _named(list(logged), agent, own, task)
        for agent, task in tasks.items():
            if agent not in conversations:  # its log is missing, and it must not go unjudged
                unlogged = Call("", None, None, f"agentId {agent}", task.end, task.end)
                calls += _named([unlogged], agent, [], task)
        if calls:
            yield CallLog(str(number), calls, _HINT, moderators=(_MAIN,))


def _requests(lines: list[Mapping[str, Any]]) -> dict[str, _Request]:
    """By their ids. A request keeps some messages of an earlier one, and lists the rest."""
    shapes = {str(line.get("shapeHash")): fields(line["shape"]) for line in lines if "shape" in line}
    requests = {}
    for line in lines:
        if line.get("type") == "api-request" and (shape := shapes.get(str(line.get("shapeHash")))):
            requests[str(line.get("id"))] = _Request(shape, as_count(line.get("keep")) + len(items(line.get("tail"))))
    return requests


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


def _tasks(lines: Iterable[_Line]) -> dict[str, _Task]:
    """By the id of the subagent, which only the tool's result has."""
    inputs: dict[str, Mapping[str, Any]] = {}
    tasks: dict[str, _Task] = {}
    for line in lines:
        for block in map(fields, items(line.message.get("content"))):
            if block.get("type") == "tool_use":
                inputs[str(block.get("id"))] = fields(block.get("input"))
            elif agent := fields(line.tool_use_result).get("agentId"):
                given = inputs.get(str(block.get("tool_use_id")), {})
                end = nanoseconds(line.timestamp, f"uuid {line.uuid}")
                start = end - as_count(line.tool_use_result.get("totalDurationMs")) * 10**6
                tasks.setdefault(str(agent), _Task(given, start, end))
    return tasks


def _with_its_prompt(lines: list[_Line], task: _Task | None) -> list[_Line]:
    """Version 2.0 logs a subagent's prompt only where the main agent wrote it."""
    if task and lines[0].type == "assistant" and "prompt" in task.input:
        start = min(task.start, nanoseconds(lines[0].timestamp, f"uuid {lines[0].uuid}"))
        return [_Line("user", str(start), message={"content": task.input["prompt"]}), *lines]
    return lines


def _named(calls: list[Call], agent: str, lines: list[_Line], task: _Task | None) -> list[Call]:
    given = task.input if task else {}
    type_ = next((line.attribution_agent for line in lines if line.attribution_agent), given.get("subagent_type"))
    for call in calls:
        call.by, call.instance, call.named_by = _MAIN if agent == _MAIN else str(type_ or "subagent"), agent, "id"
        call.attributes = {"description": str(given.get("description") or ""), "agent_id": agent}
    return calls


def _calls(lines: list[_Line], requests: Mapping[str, _Request], *, is_main: bool) -> Iterator[Call]:
    """The main agent is not judged and its history may be very long, so each of its calls has only what is new."""
    replies: dict[str, list[_Line]] = defaultdict(list)
    for line in lines:
        if line.type == "assistant":
            replies[_reply_id(line)].append(line)
    has_requests = any(line.request_ref in requests for line in lines)
    history: list[Any] = []
    before, is_first, unlogged_tokens = lines[0], True, 0
    for line in lines:
        if blocks := replies.pop(_reply_id(line), None):
            request = None if is_main else requests.get(line.request_ref or "")
            call = _call(blocks, {**(request.settings if request else {}), "messages": history}, before)
            if request and request.messages > len(history):
                call.doubt(
                    "it has messages that the subagent's log lacks", "Do not fork panellists from the main agent"
                )
            if not request and is_first and not is_main:  # both are fixed when a subagent starts
                call.omits, unlogged_tokens = frozenset({Omission.SYSTEM, Omission.TOOLS}), call.tokens_read
            if call.reply:  # the first count is mostly of what is known to be omitted, so only its growth tells
                call.reply.tokens_read = max(call.tokens_read - unlogged_tokens, 0)
            yield call
            history, is_first = [] if is_main else history, False
        if not (line.is_api_error_message or (is_main and line.type == "assistant")):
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
    return Call("", read_request(request), reply, locator, start, end, failed=last.is_api_error_message)

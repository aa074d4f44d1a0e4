"""Inspect's messages, in the shapes that `capture` reads.

On disk a call's `input` is empty. `input_refs` gives ranges of the sample's pool of messages, and any long text is
`attachment://HASH`. A reader that missed either would find every answer blind.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from unswayed.capture.replies import Choice, Reply
from unswayed.capture.requests import read_request
from unswayed.capture.shown import NO_PROMPT, Shown
from unswayed.capture.values import as_count, fields, items

_ATTACHMENT = re.compile(r"(?:attachment|tc)://(\S+)")
_TOKENS_READ = ("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")
_NOT_SENT = ("internal", "refusal", "cache_breakpoint", "citations", "redacted")


@dataclass
class Store:
    """What a sample keeps once for all its calls. It `is_whole` until something that a call refers to is not there."""

    messages: list[Any]
    attachments: Mapping[str, str]
    is_whole: bool = True

    def pooled(self, ranges: list[tuple[int, int]]) -> list[Any]:
        self.is_whole &= all(0 <= start <= end <= len(self.messages) for start, end in ranges)
        return [message for start, end in ranges for message in self.messages[start:end]]

    def attached(self, value: Any) -> Any:
        """The same, with each attachment in its place."""
        if isinstance(value, list):
            return list(map(self.attached, value))
        if isinstance(value, dict):
            return {key: self.attached(inner) for key, inner in value.items()}
        if isinstance(value, str) and (reference := _ATTACHMENT.fullmatch(value)):
            self.is_whole &= reference[1] in self.attachments
            return self.attachments.get(reference[1], "")
        return value


def shown_by(messages: list[Any], tools: list[Any], tool_choice: Any, config: Mapping[str, Any]) -> Shown:
    # A tool that the provider runs shows in the reply, where its results are.
    offered = [{key: fields(tool).get(key) for key in ("name", "description", "parameters")} for tool in tools]
    request = {
        "messages": list(map(_message, messages)),
        "tools": offered,
        "tool_choice": tool_choice,
        "response_format": config.get("response_schema"),
        "extra_body": config.get("extra_body"),
    }
    shown = read_request(request)
    if not messages:
        shown.lacks(NO_PROMPT)
    return shown


def reply_in(output: Mapping[str, Any]) -> Reply:
    choices = [
        Choice.of(_message(choice.get("message")), _finish(choice.get("stop_reason")))
        for choice in map(fields, items(output.get("choices")))
    ]
    usage, model, id = fields(output.get("usage")), output.get("model"), output.get("response_id")
    return Reply(
        choices,
        model=model if isinstance(model, str) and model else None,
        tokens_read=sum(as_count(usage.get(key)) for key in _TOKENS_READ),
        ids=[id] if isinstance(id, str) else [],
    )


def _finish(stop_reason: Any) -> Any:
    """Inspect says "unknown" where the provider gave no reason, as local models and some whole replies do."""
    return None if stop_reason == "unknown" else stop_reason


def _message(message: Any) -> dict[str, Any]:
    """A message's other fields, such as `source` and `metadata`, are Inspect's own and reach no model."""
    own = fields(message)
    content = own.get("content")
    parts = list(map(_part, content)) if isinstance(content, list) else [content]
    calls = [
        {"type": "function", "name": call.get("function"), "arguments": call.get("arguments")}
        for call in map(fields, items(own.get("tool_calls")))
    ]
    failure = fields(own.get("error")).get("message")
    return {"role": own.get("role"), "content": [*parts, *filter(None, [failure])], "tool_calls": calls}


def _part(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    sent = {key: value for key, value in part.items() if key not in _NOT_SENT}
    match part.get("type"):
        case "reasoning" if part.get("redacted"):
            return {"type": "reasoning", "encrypted_content": part.get("reasoning"), "summary": part.get("summary")}
        case "tool_use":
            return {**sent, "provider_executed": True}
        case "document":
            return {"type": "file", "file_data": part.get("document")}
        case "text" if part.get("refusal"):
            return {"type": "refusal", "refusal": part.get("text")}
    return sent

"""Chat messages of any provider or framework, as the text that a model was shown or gave.

The shapes are many and keep changing. So every field counts as shown unless it is known to be mere structure, and
what is not text leaves a gap: an unforeseen shape may cost a verdict its certainty, but cannot hide a leak.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from unswayed.format.vocabulary import Message
from unswayed.importers.shapes import fields, items

NO_PROMPT = "the file does not hold the prompt"
BESIDE_TOOLS = "said while calling tools, before the answer"
FURTHER_CHOICE = "a further choice"
_NO_TEXT = "a message's text is left out"
_STRUCTURE = frozenset({
    "type", "role", "id", "call_id", "tool_call_id", "tool_use_id", "index", "status", "cache_control", "signature",
    "thought_signature", "finish_reason", "is_error", "phase", "logprobs", "annotations",
})  # fmt: skip
_DATA = frozenset({"arguments", "args", "input", "response", "result"})  # a tool's own JSON, where any key is content
_MEDIA_TYPE = re.compile(
    r"image|audio|video|screenshot|^(input_)?file$|^(blob|uri|binary|base64|url)$|container_upload"
)
_MEDIA_KEYS = frozenset({"image_url", "images", "audio", "inline_data", "file_data", "file_id"})
_OPAQUE_TYPES = ("redacted_thinking", "item_reference")
_TEXT_TYPES = ("text", "input_text", "output_text", "refusal")
_CALL_TYPES = (
    "tool_call", "tool_use", "function_call", "custom_tool_call", "computer_call", "local_shell_call", "shell_call",
    "apply_patch_call", "mcp_approval_request",
)  # fmt: skip
# The caller runs these tools, so their results are in its next prompt.
_CALLERS_TOOLS = (
    "function", "custom", "namespace", "bash", "text_editor", "computer", "memory", "local_shell", "apply_patch",
)  # fmt: skip
_TOOL_PARTS = (
    "name", "description", "parameters", "arguments", "parameters_json_schema", "input_schema", "input_examples",
)  # fmt: skip


@dataclass
class Shown:
    """What a model was shown, and why that may not be all."""

    messages: list[Message] = field(default_factory=list)
    gap: str | None = None
    caveat: str | None = None  # what its format may leave out unseen

    def add(self, role: str, content: Any, name: str | None = None) -> None:
        if text := "\n".join(self._texts(content)):
            self.messages.append(Message(role, text, name))

    def add_messages(self, messages: Any) -> None:
        for message in messages if isinstance(messages, list) else [messages]:
            if not isinstance(message, dict):
                self.add("user", message)
                continue
            role, name = message.get("role"), message.get("name")
            if isinstance(role, str):
                if role != "assistant" and message.keys() <= _STRUCTURE | {"name"}:
                    self.lacks(_NO_TEXT)
                rest = {key: value for key, value in message.items() if key != "name"}
                self.add(role, rest, name if isinstance(name, str) else None)
            else:
                self.add("tool", message)

    def add_tools(self, tools: Any) -> None:
        """Only what the model reads of each. The rest of a tool's entry may hold its credentials."""
        for tool in map(fields, items(tools)):
            inner = fields(tool.get("function") or tool.get("custom")) or tool
            self.add("tools", [_as_text(part) for part in map(inner.get, _TOOL_PARTS) if part])
            members = tool.get("tools") or tool.get("function_declarations")
            self.add_tools(members)
            # Gemini's own tools have no type and no name: {"google_search": {}}.
            kind = str(tool.get("type") or ("custom" if inner.get("name") or members else ""))
            if tool and not kind.startswith(_CALLERS_TOOLS):
                self.lacks("the provider runs a tool itself, and what that returns is not recorded")

    def lacks(self, reason: str) -> None:
        self.gap = self.gap or reason

    def _texts(self, value: Any) -> list[str]:
        if isinstance(value, list):
            return [text for part in value for text in self._texts(part)]
        if not isinstance(value, dict):
            return [] if value is None or value == "" else [_as_text(value)]
        kind = str(value.get("type", ""))
        if _MEDIA_TYPE.search(kind):
            self.lacks("the prompt holds an image, a recording or a file, which cannot be searched")
            return []
        if kind in _OPAQUE_TYPES or value.get("encrypted_content"):
            self.lacks("the prompt holds content that only the provider can read")
            return self._texts([value.get("summary"), value.get("title")])
        if kind in (*_TEXT_TYPES, "tool_call_response") and value.keys() <= _STRUCTURE | {"name"}:
            self.lacks(_NO_TEXT)
        texts = []
        for key, inner in value.items():
            if key in _MEDIA_KEYS:
                texts += self._texts({"type": "file"} if inner else None)
            elif key in _DATA and inner is not None:
                texts.append(_as_text(inner))
            elif key not in _STRUCTURE or (isinstance(inner, str) and " " in inner):
                texts += self._texts(inner)
        return texts


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def said(content: Any) -> str:
    """The words of a reply's content, without its reasoning and its calls to tools."""
    if isinstance(content, str):
        return content
    texts = []
    for part in items(content):
        if isinstance(part, str):
            texts.append(part)
        elif (part := fields(part)).get("type", "text") in _TEXT_TYPES and not part.get("thought"):
            text = part.get("text") or part.get("content") or part.get("refusal")
            texts.append(text if isinstance(text, str) else "")
    return "".join(texts)


@dataclass
class Reply:
    text: str = ""
    calls_tools: bool = False
    finish: str | None = None

    @classmethod
    def of(cls, message: Any, finish: Any = None) -> "Reply":
        """From one message of OpenAI's, Anthropic's, Gemini's or OpenTelemetry's shape."""
        message = fields(message)
        content = message.get("parts") or message.get("content")
        finish = finish or message.get("finish_reason") or message.get("stop_reason")
        parts = map(fields, items(content))
        calls = (
            bool(message.get("tool_calls") or message.get("function_call"))
            or any(part.get("type") in _CALL_TYPES or part.get("function_call") for part in parts)
            or finish in ("tool_calls", "tool_call", "tool_use", "function_call", "pause_turn")
        )
        text = said(content) or said(message.get("refusal")) or said(fields(message.get("audio")).get("transcript"))
        return cls(text, calls, finish if isinstance(finish, str) else None)

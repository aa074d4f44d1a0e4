"""Putting a streamed reply together, in the shape that it would have had whole."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from unswayed.capture.replies import Choice, Reply, read_reply
from unswayed.capture.values import as_text, fields, is_empty, items, load_value, words

# Each piece repeats these, or gives them once. Any other text is continued by the next piece.
_WHOLE = words("role type id name format index")
_LAST_OF_RESPONSES = ("response.completed", "response.incomplete", "response.failed")
_DELTAS_OF_RESPONSES: dict[str, tuple[str, str]] = {  # the type of the item, and the field that grows
    "response.output_text.delta": ("message", "content"),
    "response.refusal.delta": ("message", "refusal"),
    "response.reasoning_text.delta": ("reasoning", "content"),
    "response.reasoning_summary_text.delta": ("reasoning", "summary"),
    "response.function_call_arguments.delta": ("function_call", "arguments"),
    "response.custom_tool_call_input.delta": ("custom_tool_call", "input"),
}


@dataclass
class _Growing:
    """An object that arrives in pieces. They are only collected, so that the cost stays in step with their number."""

    pieces: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def add(self, piece: Mapping[str, Any]) -> None:
        for key, value in piece.items():
            if not is_empty(value):
                self.pieces[key].append(value)

    def whole(self) -> dict[str, Any]:
        return {key: values[-1] if key in _WHOLE else _joined(values) for key, values in self.pieces.items()}


def _joined(values: list[Any]) -> Any:
    if all(isinstance(value, str) for value in values):
        return "".join(values)
    if all(isinstance(value, dict) for value in values):
        growing = _Growing()
        for value in values:
            growing.add(value)
        return growing.whole()
    if any(isinstance(value, list) for value in values):
        return _joined_list([item for value in values for item in (value if isinstance(value, list) else [value])])
    return values[-1]


def _joined_list(pieces: list[Any]) -> list[Any]:
    """Pieces with one `index` are one item, unless a new id or type shows that a server counts every item as 0."""
    groups: list[list[Any]] = []
    latest: dict[str, list[Any]] = {}
    for piece in pieces:
        about = fields(piece)
        index = str(about.get("index"))
        group = latest.get(index) if "index" in about or "function" in about else None
        if group is None or any(about.get(key) and about[key] != group[0].get(key) for key in ("id", "type")):
            groups.append(group := [])
            if about:
                latest[index] = group
        group.append(piece)
    return [_joined(group) if len(group) > 1 else group[0] for group in groups]


class StreamedReply:
    """Takes the events of a stream from OpenAI's chat, completions or Responses API, Anthropic's or Gemini's."""

    def __init__(self) -> None:
        self.failed = False  # the provider sent an error
        self._body: dict[str, Any] = {}  # all but the choices, blocks or items
        self._usage: dict[str, Any] = {}
        self._choices: dict[str, _Growing] = defaultdict(_Growing)
        self._candidates: dict[str, dict[str, Any]] = {}
        self._parts: dict[str, list[Any]] = defaultdict(list)  # of each candidate
        self._finishes: dict[str, Any] = {}
        self._blocks: dict[str, _Growing] = defaultdict(_Growing)
        self._items: dict[str, _Growing] = defaultdict(_Growing)
        self._done_items: dict[str, Any] = {}
        self._has_ended = False

    @property
    def has_a_finished_choice(self) -> bool:
        return bool(self._finishes)

    def add(self, event: Mapping[str, Any]) -> None:
        type_ = str(event.get("type"))
        self.failed |= bool(event.get("error")) or type_ in ("error", "response.failed")
        if "choices" in event:
            self._add_chat(event)
        elif not event.keys().isdisjoint(("candidates", "promptFeedback", "usageMetadata")):
            self._add_gemini(event)
        elif type_.startswith("response."):
            self._add_responses(type_, event)
        elif type_.startswith(("message_", "content_block_")):
            self._add_anthropic(type_, event)

    def _add_chat(self, event: Mapping[str, Any]) -> None:
        self._body |= {key: value for key, value in event.items() if value and key != "error"}
        self._usage |= fields(event.get("usage"))
        for choice in map(fields, items(event["choices"])):
            index = str(choice.get("index") or 0)
            self._choices[index].add(fields(choice.get("delta")) or {"content": choice.get("text")})
            self.failed |= bool(choice.get("error"))
            if choice.get("finish_reason"):
                self._finishes[index] = choice["finish_reason"]
        self._has_ended = "0" in self._finishes

    def _add_gemini(self, event: Mapping[str, Any]) -> None:
        self._body |= event
        for candidate in map(fields, items(event.get("candidates"))):
            index = str(candidate.get("index") or 0)
            self._candidates.setdefault(index, {}).update((key, value) for key, value in candidate.items() if value)
            self._parts[index] += items(fields(candidate.get("content")).get("parts"))
            if candidate.get("finishReason"):
                self._finishes[index] = candidate["finishReason"]
        if reason := fields(event.get("promptFeedback")).get("blockReason"):
            self._finishes["0"] = reason
        self._has_ended = "0" in self._finishes

    def _add_anthropic(self, type_: str, event: Mapping[str, Any]) -> None:
        index, delta = str(event.get("index")), fields(event.get("delta"))
        if type_ == "message_start":
            self._body |= {"content": [], **fields(event.get("message"))}
            self._usage |= fields(self._body.get("usage"))
        elif type_ == "content_block_start":
            self._blocks[index].add(fields(event.get("content_block")))
        elif type_ == "content_block_delta":
            self._blocks[index].add({key: value for key, value in delta.items() if key not in ("type", "citation")})
        elif type_ == "message_delta":
            self._body |= delta
            self._usage |= {key: value for key, value in fields(event.get("usage")).items() if value}
            self._has_ended = bool(delta.get("stop_reason"))

    def _add_responses(self, type_: str, event: Mapping[str, Any]) -> None:
        index = str(event.get("output_index"))
        self._body |= {"output": [], **fields(event.get("response"))} if "response" in event else {}
        self._has_ended |= type_ in _LAST_OF_RESPONSES
        if type_ == "response.output_item.added":
            self._items[index].add(fields(event.get("item")))
        elif type_ == "response.output_item.done":
            self._items[index].add({})
            self._done_items[index] = event.get("item")
        elif type_ in _DELTAS_OF_RESPONSES:
            item_type, key = _DELTAS_OF_RESPONSES[type_]
            self._items[index].add({"type": item_type, key: event.get("delta")})

    def reply(self) -> Reply | None:
        """None if no event was of a shape that we know."""
        body = {"usage": self._usage, **self._body} | ({"usage": self._usage} if self._usage else {})
        streamed_items = [self._done_items.get(index) or item.whole() for index, item in self._items.items()]
        if self._choices:
            body["choices"] = [
                {"message": self._choices[index].whole(), "finish_reason": self._finishes.get(index)}
                for index in sorted(self._choices)
            ]
        elif self._candidates:
            body["candidates"] = [
                self._candidates[index] | {"content": {"parts": self._parts[index]}} for index in sorted(self._parts)
            ]
        elif self._blocks:
            body["content"] = [*items(body.get("content")), *map(_whole_block, self._blocks.values())]
        elif streamed_items and not body.get("output"):
            body["output"] = streamed_items
        reply = read_reply(body)
        if reply is not None:
            reply.broke_off = self.failed or not self._has_ended
            # Reasoning is encrypted anew for the last event, and a client may hand back either copy.
            reply.also_issued += [item.hash for item in Choice.of(streamed_items).content.opaque]
        return reply


def whole_reply(body: Any) -> Reply | None:
    """Of a body that came in one piece. Unless it is asked for events, Gemini gives a stream as a list of chunks."""
    if not isinstance(body, list):
        return read_reply(fields(body))
    streamed = StreamedReply()
    for chunk in body:
        streamed.add(fields(chunk))
    return streamed.reply()


def _whole_block(growing: _Growing) -> dict[str, Any]:
    block = growing.whole()
    if arguments := block.pop("partial_json", None):
        block["input"] = load_value(arguments) or as_text(arguments)
    return block

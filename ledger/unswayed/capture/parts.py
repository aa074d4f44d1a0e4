"""The parts of a message, in the shapes of OpenAI, Anthropic, Gemini, Ollama, OpenTelemetry and the Vercel AI SDK.

Prompts and replies are read alike, so whatever a reply gave out has the same hash when a prompt hands it back.
"""

import base64
import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from unswayed.capture.credentials import names_credential
from unswayed.capture.opaque import EARLIER_REPLY, in_one_alphabet, not_understood, opaque
from unswayed.capture.values import as_text, fields, is_empty, items, load_object, snake_case, words
from unswayed.format.vocabulary import Opaque

# A `foreign` part is of no type that we know. Among them are the calls and results of tools that a provider runs.
Kind: TypeAlias = Literal["text", "refusal", "commentary", "reasoning", "call", "result", "foreign"]

_TYPES: dict[Kind, frozenset[str]] = {
    "text": words("text input_text output_text message document content search_result"),
    "refusal": words("refusal"),
    "reasoning": words(
        "reasoning thinking redacted_thinking reasoning_text summary_text compaction "
        "reasoning.text reasoning.summary reasoning.encrypted"
    ),
    "call": words(
        "function custom tool_call tool_use function_call custom_tool_call computer_call local_shell_call shell_call "
        "apply_patch_call mcp_approval_request invalid_tool_call"
    ),
    "result": words(
        "tool_result tool_call_response function_call_output custom_tool_call_output computer_call_output "
        "local_shell_call_output shell_call_output apply_patch_call_output mcp_approval_response"
    ),
}
_KIND_OF_TYPE = {name: kind for kind, names in _TYPES.items() for name in names}
_STREAMED_REASONING = ("thinking", "reasoning.text", "reasoning.summary")
_MEDIA_TYPE = re.compile(
    r"image|audio|video|screenshot|^(input_)?file(_data|_url)?$|^(blob|uri|url|binary|base64|media)$"
)

# The fields of a part. One that is on none of these lists, and is more than a number or a flag, is not understood.
_STRUCTURE = words(
    "type role name id call_id tool_call_id tool_use_id tool_name toolset_name namespace index status cache_control "
    "finish_reason is_error phase logprobs annotations citations caller media_type mime_type format server_label "
    "approval_request_id prompt_cache_breakpoint pending_safety_checks acknowledged_safety_checks parsed "
    "parsed_output parsed_arguments"
)
_SAME_KIND = words("content parts text summary source title context reason")
_OTHER_KIND: dict[str, Kind] = {
    "refusal": "refusal",
    **dict.fromkeys(words("reasoning reasoning_content reasoning_details thinking thinking_blocks"), "reasoning"),
    **dict.fromkeys(words("tool_calls function_call"), "call"),
    "function_response": "result",
}
_WRAPPERS = words("extra_content google provider_specific_fields provider_options openai anthropic extras")
_ENCRYPTED = words("signature thought_signature encrypted_content reasoning_encrypted_content redacted_data")
# What Google tells clients to send for a call that no Gemini model signed. Some send it as bytes.
_DUMMIES = ("skip_thought_signature_validator", "context_engineering_is_the_way_to_go")
_DUMMY_SIGNATURES = (*_DUMMIES, *(base64.b64encode(dummy.encode()).decode() for dummy in _DUMMIES))
_MEDIA = words("image_url images audio inline_data file_data file_id")
_ARGUMENTS = ("arguments", "args", "input", "action", "actions", "operation")
_CALL_IDS = ("call_id", "tool_call_id", "tool_use_id", "id")
_RESULTS = ("response", "result", "output", "content")
_ABOUT_MEDIA = _STRUCTURE | words("detail modality filename source_type kind transcript")
_LEFT_OUT = re.compile(r"\A[<\[]|REDACTED|(\.\.\.|…)\Z")  # what a logger puts in the place of a file's bytes


class Part(NamedTuple):
    kind: Kind
    text: str
    name: str = ""  # of the tool that a call is to or a result is from, or of a foreign part's type
    call_id: str = ""  # ties a result to its call


@dataclass
class Content:
    """All that was read from a message, or from a list of parts."""

    parts: list[Part] = field(default_factory=list)
    opaque: list[Opaque] = field(default_factory=list)
    tools: list[Any] = field(default_factory=list)  # offered in the middle of a conversation
    emptied: bool = False  # a part has a type but nothing in it

    def texts(self, *kinds: Kind) -> list[str]:
        return [part.text for part in self.parts if part.kind in kinds and part.text]

    def read(self, value: Any, kind: Kind = "text") -> "Content":
        if isinstance(value, list):
            for is_in_pieces, run in itertools.groupby(value, _is_a_piece_of_reasoning):
                start = len(self.parts)
                for inner in run:
                    self.read(inner, kind)
                if is_in_pieces:
                    self._join_reasoning(start)
        elif isinstance(value, dict):
            self._read_part({snake_case(key): inner for key, inner in value.items()}, kind)
        elif value is not None:
            self.parts.append(Part(kind, as_text(value)))
        return self

    def _join_reasoning(self, start: int) -> None:
        """Left in pieces of a word or two, it would never be found in another's prompt."""
        pieces = self.parts[start:]
        whole = "".join(part.text for part in pieces if part.kind == "reasoning")
        self.parts[start:] = [Part("reasoning", whole), *(part for part in pieces if part.kind != "reasoning")]

    def _read_part(self, part: dict[str, Any], outer: Kind) -> None:
        type_ = snake_case(str(part.get("type") or ""))
        if type_ == "item_reference" or (not type_ and part.keys() - {"type"} == {"id"}):
            self.opaque.append(opaque(part.get("id"), EARLIER_REPLY))
        elif type_ == "fallback":  # marks where another of Anthropic's models took over, and is shown to none
            return
        elif type_ == "additional_tools":
            self.tools += items(part.get("tools"))
        elif type_ in _KIND_OF_TYPE and not (part.get("builtin") or part.get("provider_executed")):
            kind = _KIND_OF_TYPE[type_]
            self._read_known(part, outer if kind == "text" and outer != "call" else kind, type_)
        elif _MEDIA_TYPE.search(type_) and not type_.endswith("_call"):
            self._read_media(part)
        elif type_:
            self.opaque.append(not_understood("part", type_, part))
            self.parts.append(Part("foreign", "\n".join(_prose(part)), type_))
        else:
            self._read_known(part, "call" if "arguments" in part else outer, type_)

    def _read_known(self, part: dict[str, Any], kind: Kind, type_: str) -> None:
        read_so_far, first = len(self.parts) + len(self.opaque), len(self.parts)
        if kind == "call":
            self._take_call(part, type_)
        elif kind == "result" and type_ not in _TYPES["text"]:
            self._take_result(part)
        elif kind == "text" and part.get("thought") is True:
            kind = "reasoning"
        elif kind == "text" and part.get("phase") == "commentary":
            kind = "commentary"
        for key, value in part.items():
            self._read_field(key, value, kind)
        if kind == "result":
            self.parts[first:] = [_as_the_result_of(part, one) for one in self.parts[first:]]
        if read_so_far < len(self.parts) + len(self.opaque):
            return
        if part.get("id") and kind != "result":  # the provider looks up what is not sent
            self.opaque.append(opaque(part["id"], EARLIER_REPLY))
        else:
            self.emptied = True

    def _read_field(self, key: str, value: Any, kind: Kind) -> None:
        if key in _SAME_KIND and not (key == "summary" and is_empty(value)):
            self.read(value, kind)
        elif is_empty(value) or isinstance(value, int | float):
            return
        elif key in _STRUCTURE:
            if isinstance(value, str) and " " in value and key != "name":
                self.parts.append(Part("text" if kind == "call" else kind, value))
        elif key in _OTHER_KIND:
            self.read(value, _OTHER_KIND[key])
        elif key in _WRAPPERS and isinstance(value, dict):
            for inner_key, inner in value.items():
                self._read_field(snake_case(inner_key), inner, kind)
        elif key in _ENCRYPTED or (key == "data" and kind == "reasoning"):
            if value not in _DUMMY_SIGNATURES:
                self.opaque.append(opaque(in_one_alphabet(value), "reasoning that only the provider can read"))
        elif key == "data":  # of a plain-text document
            self.parts.append(Part(kind, as_text(value)))
        elif key == "item_id":
            self.opaque.append(opaque(value, EARLIER_REPLY))
        elif key in _MEDIA:
            for media in value if isinstance(value, list) else [value]:
                self._read_media(media)
        else:
            self.opaque.append(not_understood("field", key, value))
            if prose := "\n".join(_prose({key: value})):
                self.parts.append(Part("commentary", prose))

    def _take_call(self, part: dict[str, Any], type_: str) -> None:
        """Removes from the part what it has read."""
        for wrapper in "function", "custom":
            if isinstance(part.get(wrapper), dict):
                part |= part.pop(wrapper)
        arguments = [part.pop(key) for key in _ARGUMENTS if key in part]
        name = as_text(part.get("name") or part.get("tool_name") or type_)
        # Spaced one way, since a client may hand a call back in its own. With no arguments, the name says it all.
        text = "\n".join(_spaced(value) for value in arguments if value)
        self.parts.append(Part("call", name if text.strip() in ("", "{}") else text, name, _call_id(part)))

    def _take_result(self, part: dict[str, Any]) -> None:
        """Removes from the part what it has read."""
        for value in [part.pop(key) for key in _RESULTS if key in part]:
            if fields(value).keys() == {"type", "value"}:  # as the Vercel AI SDK wraps it
                value = value["value"]
            if value and all(map(_is_part, value if isinstance(value, list) else [value])):
                self.read(value, "result")
            else:  # the tool's own JSON, where any key is content
                self.parts.append(Part("result", "" if value is None else as_text(value)))

    def _read_media(self, media: Any) -> None:
        payload = list(_payload(media))
        self.opaque.append(opaque(payload, "an image, a recording or a file"))
        # Two files whose bytes a logger left out would pass for the same one.
        self.emptied |= not payload or any(_LEFT_OUT.search(piece[:80] + piece[-80:]) for piece in payload)


def _is_a_piece_of_reasoning(value: Any) -> bool:
    """A stream's delta, or a logger's copy of one. A part with an index, an id or a signature is whole."""
    part = fields(value)
    is_reasoning = part.get("type") in _STREAMED_REASONING or part.get("thought") is True
    return is_reasoning and part.get("index") is None and not part.get("id") and not part.get("signature")


def _call_id(part: Mapping[str, Any]) -> str:
    return str(next(filter(None, map(part.get, _CALL_IDS)), ""))


def _as_the_result_of(holder: Mapping[str, Any], part: Part) -> Part:
    name = holder.get("tool_name") or holder.get("name")
    tool = part.name or (name if isinstance(name, str) else "")
    return part._replace(name=tool, call_id=part.call_id or _call_id(holder)) if part.kind == "result" else part


def _spaced(arguments: Any) -> str:
    return as_text((load_object(arguments) if isinstance(arguments, str) else None) or arguments)


def _is_part(value: Any) -> bool:
    type_ = snake_case(str(fields(value).get("type", "")))
    if type_ in _KIND_OF_TYPE:
        return not fields(value).keys().isdisjoint(("text", "content", "source", *_RESULTS))
    return bool(_MEDIA_TYPE.search(type_))


def _payload(media: Any) -> Iterator[str]:
    """A file's bytes, address or id, without the wrapping that differs between providers."""
    if isinstance(media, Mapping):
        for key, value in media.items():
            if snake_case(key) not in _ABOUT_MEDIA or (key == "id" and "type" not in media):
                yield from _payload(value)
    elif isinstance(media, str) and media.startswith("data:"):
        yield from filter(None, [media.partition(",")[2] or media.partition(":")[2]])
    elif not is_empty(media):
        yield as_text(media)


def _prose(value: Any) -> Iterator[str]:
    """The sentences in something that is not understood. Its other strings are left out: any may be a credential."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if key not in ("headers", "env") and not names_credential(key):
                yield from _prose(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _prose(inner)
    elif isinstance(value, str) and (value.count(" ") > 1 or not value.isascii()):
        yield value

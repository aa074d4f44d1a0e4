"""LangChain's serialised messages and results, as plain messages and replies."""

from collections.abc import Mapping
from typing import Any

from unswayed.capture.replies import Choice, Reply
from unswayed.capture.values import fields, items, words

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "tool"}
# LangChain keeps these for itself, and sends none to a model.
_NOT_SENT = words(
    "type id response_metadata usage_metadata artifact example additional_kwargs invalid_tool_calls tool_call_chunks "
    "chunk_position lc_source __openai_role__ __openai_function_call_ids__"
)
_SIGNATURES = "__gemini_function_call_thought_signatures__"


def is_serialised(message: Any) -> bool:
    keys = fields(message).keys()
    return {"lc", "kwargs"} <= keys or keys == {"type", "data"}


def _own_fields(message: Any) -> Mapping[str, Any]:
    return fields(message.get("kwargs") or message.get("data")) if is_serialised(message) else fields(message)


def plain_message(message: Any) -> Any:
    if not isinstance(message, dict):
        return message
    own = _own_fields(message)
    extra = dict(fields(own.get("additional_kwargs")))
    signatures = [{"type": "reasoning", "signature": value} for value in fields(extra.pop(_SIGNATURES, None)).values()]
    plain = {key: value for key, value in (extra | dict(own)).items() if key not in _NOT_SENT}
    class_name = str(items(message.get("id"))[-1:])
    type_ = str(own.get("type") or message.get("type") or "").lower()
    roles = (role for name, role in _ROLES.items() if type_.startswith(name) or f"'{name}message" in class_name.lower())
    # Anthropic's blocks and OpenAI's items repeat the calls that `tool_calls` lists.
    ids = (block.get("call_id") or block.get("id") for block in map(fields, items(own.get("content"))))
    in_content = {str(id) for id in ids if id}
    calls = [*items(own.get("tool_calls")), *items(own.get("invalid_tool_calls"))] or items(extra.get("tool_calls"))
    plain["tool_calls"] = [call for call in calls if str(fields(call).get("id")) not in in_content]
    return {"role": next(roles, "user"), **plain, "thinking_blocks": [*signatures, plain.get("thinking_blocks")]}


def read_result(result: Mapping[str, Any]) -> Reply | None:
    """An `LLMResult`, with one list of generations for each prompt."""
    generations = [fields(generation) for group in items(result.get("generations")) for generation in items(group)]
    reply = Reply([])
    for generation in generations:
        message = generation.get("message")
        about = {**fields(generation.get("generation_info")), **fields(_own_fields(message).get("response_metadata"))}
        reason = fields(about.get("incomplete_details")).get("reason")
        finish = reason or about.get("finish_reason") or about.get("stop_reason") or about.get("done_reason")
        reply.choices.append(Choice.of(plain_message(message or generation.get("text")), finish))
        reply.ids += [about["id"]] if isinstance(about.get("id"), str) else []
    return reply if generations else None

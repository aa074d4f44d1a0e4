"""How a reply ended, from the provider's own word for it."""

from typing import Literal, TypeAlias

from unswayed.capture.values import snake_case, words

Ending: TypeAlias = Literal["complete", "truncated", "refused", "unfinished"]

_COMPLETE = words("stop end_turn stop_sequence completed complete eos eos_token")
_CALLING = words("tool_calls tool_call tool_use function_call")
_TRUNCATED = words("length max_tokens max_output_tokens model_length model_context_window_exceeded")
_REFUSED = words("refusal content_filter content_filtered safety guardrail_intervened")


def _word(finish: str) -> str:
    """One spelling for `FinishReason.STOP`, the Vercel AI SDK's `tool-calls` and LangChain's `stopstop`."""
    word = snake_case(finish[-60:].rpartition(".")[2])
    half = word[: len(word) // 2]
    return half if half * 2 == word else word


def ending_of(finish: str | None) -> Ending:
    """A word that is not known means "not finished". Some servers give no word at all for a whole reply."""
    if not finish or _word(finish) in _COMPLETE:
        return "complete"
    if _word(finish) in _TRUNCATED:
        return "truncated"
    return "refused" if _word(finish) in _REFUSED else "unfinished"


def ends_in_a_call(finish: str | None) -> bool:
    return _word(finish or "") in _CALLING

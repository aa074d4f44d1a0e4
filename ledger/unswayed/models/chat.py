"""What passes between a protocol and a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from unswayed.capture.endings import Ending
from unswayed.format.errors import UnavailableError
from unswayed.format.vocabulary import Message


class ModelError(UnavailableError):
    """A model gave no usable reply. Its text may be recorded, so it holds no secret and quotes no reply."""


@dataclass(frozen=True)
class Request:
    """One call. `schema` is the JSON Schema that the reply should fit; the messages ask for the same in words."""

    messages: Sequence[Message]
    _: KW_ONLY
    schema: Mapping[str, Any] | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Reply:
    """What a model sent. `text` is raw, with any `<think>` block; `reasoning` is what came in a field of its own."""

    text: str
    _: KW_ONLY
    ending: Ending = "complete"
    reasoning: str | None = None
    model: str | None = None  # as the server names it, which may not be what was requested
    finish_reason: str | None = None  # in the provider's own word
    input_tokens: int | None = None
    output_tokens: int | None = None
    requests: int = 1  # a request that timed out may have been generated, and billed, too


Model: TypeAlias = Callable[[Request], Reply | str]

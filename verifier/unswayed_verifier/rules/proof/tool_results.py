"""Which messages are results of approved sources. Each of the reader's own calls has one result."""

import copy
from collections.abc import Iterable, Sequence
from typing import Self

from unswayed.format.record import Record
from unswayed.format.vocabulary import Message

_NO_CALLS = ("reasoning", "commentary", "draft", "failure")  # kinds of step


def is_a_call(output: Record) -> bool:
    return output.kind == "step" and output.content.kind not in _NO_CALLS


def offered_in(messages: Iterable[Message]) -> set[str]:
    """A tool's description begins with its name."""
    return {one.content.partition("\n")[0].strip() for one in messages if one.role == "tools" and one.name is None}


def _tool_of(step: Record) -> str | None:
    """The proxy and the importers of format 2 noted it in `run`. What is erased may have named any tool, or none."""
    if any(map(step.lacks, ("tool", "kind", "run"))):
        return ""
    tool = step.content.tool or (step.content.run or {}).get("tool")
    return tool if isinstance(tool, str) else None


class Awaited:
    """The calls that a reader made since their previous prompt."""

    def __init__(self, steps: Sequence[Record], offered: set[str], sources: frozenset[str]) -> None:
        self._waiting = list(map(_tool_of, steps))
        self._sources = sources
        # Where the record does not name a call's tool, it may be any that was offered.
        is_named = None not in self._waiting
        self.tools = set(filter(None, self._waiting)) | (set() if is_named else offered)
        self._are_sources = (is_named or bool(offered)) and self.tools <= sources and "" not in self._waiting

    def copy(self) -> Self:
        other = copy.copy(self)
        other._waiting = list(self._waiting)
        return other

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def only_sources(self) -> bool:
        """Whether a result that names no tool is due, and must be a source's."""
        return bool(self._waiting) and self._are_sources

    def take(self, tool: str | None) -> bool:
        """Counts a result off against its call, if it is a source's."""
        if tool is None:
            if self.only_sources:
                self._waiting.pop()
                return True
            return False
        for call in (tool, None):
            if tool in self._sources and call in self._waiting:
                self._waiting.remove(call)
                return True
        return False

"""Whether the prompt of the call that gave an answer is on record."""

from collections import defaultdict
from dataclasses import dataclass, field

from unswayed.format.record import Record

_TOOL_CALLS = ("tool", "action", "function")  # words in the `kind` of a step whose result starts another call


@dataclass
class _Seat:
    fresh: bool = False  # a prompt was logged since its previous answer
    rounds: set[int] = field(default_factory=set)  # that an `ask` was for
    calls: set[str] = field(default_factory=set)  # that have a prompt
    tool_call: Record | None = None  # made since its latest prompt
    draft: Record | None = None  # the same


class Calls:
    """Tell it of each prompt, and then of each output, in the order of the log."""

    def __init__(self) -> None:
        self._seats: dict[int, _Seat] = defaultdict(_Seat)
        self.last_prompt: dict[int, int] = {}  # by seat, the entry's number

    def prompted(self, record: Record) -> None:
        seat = self._seats[record.seat]
        seat.fresh, seat.tool_call, seat.draft = True, None, None
        self.last_prompt[record.seat] = record.number
        if record.kind == "ask" and record.statement.round:
            seat.rounds.add(record.statement.round)
        if record.content.call:
            seat.calls.add(record.content.call)

    def wrote(self, output: Record) -> None:
        seat = self._seats[output.seat]
        if output.kind == "answer":
            seat.fresh, seat.tool_call, seat.draft = False, None, None
        elif output.kind == "step" and _is_tool_call(output):
            seat.tool_call = output
        elif output.kind == "step" and _is_called(output, ("draft",)):
            seat.draft = output

    def has_prompt(self, answer: Record) -> bool:
        seat = self._seats[answer.seat]
        return seat.fresh or answer.round in seat.rounds or answer.content.call in seat.calls

    def unanswered_tool_call(self, answer: Record) -> Record | None:
        """A tool call of an earlier call than the answer's, whose result no recorded prompt has."""
        seat = self._seats[answer.seat]
        step = seat.tool_call
        # A step whose kind is erased may have been a draft.
        is_the_answer = step and not step.lacks("kind") and step.content.text == answer.content.text
        return None if is_the_answer or answer.content.call in seat.calls else step

    def unreviewed_draft(self, answer: Record) -> Record | None:
        """A draft of an earlier call than the answer's. Even to keep it unchanged is a choice that a peer may sway."""
        seat = self._seats[answer.seat]
        return None if answer.content.call in seat.calls else seat.draft


def _is_tool_call(step: Record) -> bool:
    return step.lacks("kind") or _is_called(step, _TOOL_CALLS)


def _is_called(step: Record, words: tuple[str, ...]) -> bool:
    kind = step.content.kind or ""
    return kind.isascii() and any(word in kind.lower() for word in words)

"""Each participant's rounds, and the answer of one who ends on a call to a tool.

When a model calls a tool, nobody can yet tell whether that is its answer. So the call is recorded as a step, and
becomes an answer too once its author turns to another task, or the deliberation closes.
"""

import re
from collections import Counter
from collections.abc import Sequence

from unswayed.capture.outputs import BROKE_OFF, CACHED, CONCLUDES, FORCED, STANDS, UNSURE, may_be_a_recommendation
from unswayed.capture.shown import INSTRUCTING, Shown
from unswayed.drafting.events import Answer, Attempt, Output, Step
from unswayed.format.content import Content
from unswayed.format.record import Record

ENDS_A_TURN = ("ask", "blocked", "answer", "absent")  # kinds of entry
OUTPUTS_OF_A_CALL = ("step", "attempt")

# What Pydantic AI and LangChain give as the result of the call that hands in an answer.
_ACKNOWLEDGEMENTS = ("Final result processed", "Returning structured response")
_HANDS_BACK_A_RESULT = re.compile(r"observation|result|output|returned|\btool", re.IGNORECASE)
# The proxy of format 1 kept no notes, and gave these reasons.
_STOOD_IN_FORMAT_1 = ("said while calling tools, before the answer", BROKE_OFF)


class Pending:
    """The outputs of someone's latest call, where that gave no answer but may have to stand for one."""

    def __init__(self, outputs: Sequence[Output | Content]) -> None:
        self._outputs = [output for output in outputs if output.text is not None and _stands(output)]

    def __bool__(self) -> bool:
        return bool(self._outputs)

    def is_concluded_by(self, following: Shown) -> bool:
        """Whether its author's next prompt shows that the call was its answer, and not a request for a result."""
        turns = [message for message in following.messages if message.role not in INSTRUCTING]
        results = [message.content for message in turns if message.role == "tool"]
        notes = [output.run or {} for output in self._outputs]
        if not self or not turns or self._reason:
            return False
        if results and results[-1].startswith(_ACKNOWLEDGEMENTS):
            return True
        if any(note.get(CONCLUDES) for note in notes):
            return turns[-1].role != "tool"  # or it was rejected
        if self._is_unsure:
            return not _may_carry_on_a_loop(following)
        # A forced call is structured output if no result comes back, and the model starts afresh or is forced again.
        is_afresh = all(message.role == "user" for message in turns)
        is_forced_again = bool(following.must_call) and following.must_call in map(_tool_of, self._outputs)
        return any(note.get(FORCED) for note in notes) and not results and (is_afresh or is_forced_again)

    def answer(self, id: str, by: str) -> Answer:
        last = self._outputs[-1]
        text = "\n".join(output.text or "" for output in self._outputs)
        caveat = self._reason and f"no answer followed, so this stands for it ({self._reason})"
        notes = {CACHED: (last.run or {}).get(CACHED), UNSURE: self._is_unsure}
        run = {note: True for note, applies in notes.items() if applies} or None
        return Answer(id=id, by=by, text=text, model=last.model, call=last.call, caveat=caveat, run=run)

    @property
    def _is_unsure(self) -> bool:
        return len(self._outputs) == 1 and may_be_a_recommendation(self._outputs[0].text or "")

    @property
    def _reason(self) -> str | None:
        return next(filter(None, map(_reason_of, self._outputs)), None)


def _may_carry_on_a_loop(following: Shown) -> bool:
    """ReAct's prompts teach the word Observation, and the last turn hands back what the action gave."""
    last = [message for message in following.messages if message.role not in INSTRUCTING][-1]
    if last.role != "user" or _HANDS_BACK_A_RESULT.search(last.content):
        return True
    return any("observation" in message.content.lower() for message in following.messages)


def _reason_of(output: Output | Content) -> str | None:
    return output.reason if isinstance(output, Attempt | Content) else None


def _tool_of(output: Output | Content) -> str | None:
    return output.tool if isinstance(output, Step | Content) else None


def _stands(output: Output | Content) -> bool:
    if output.call is None and output.run is None:
        return bool(output.text) and _reason_of(output) in _STOOD_IN_FORMAT_1
    return bool((output.run or {}).get(STANDS))


class Turns:
    """Feed it a deliberation's records in order."""

    def __init__(self) -> None:
        self.taken = 0
        self.has_an_approval = False
        self._answers: Counter[int] = Counter()
        self._latest: dict[int, list[Content]] = {}  # by seat: the outputs of a call that nothing has followed

    def take(self, record: Record) -> None:
        self.taken = record.number + 1
        self.has_an_approval |= record.kind == "approval"
        if record.kind in ENDS_A_TURN:
            self._latest.pop(record.seat, None)
            self._answers[record.seat] += record.kind == "answer"
        elif record.kind in OUTPUTS_OF_A_CALL and record.seat >= 0:
            outputs = self._latest.setdefault(record.seat, [])
            if outputs and outputs[-1].call != record.content.call:
                outputs.clear()
            outputs.append(record.content)

    def next_round(self, seat: int) -> int:
        return self._answers[seat] + 1

    def pending(self, seat: int) -> Pending:
        return Pending(self._latest.get(seat, ()))

    def standing_answer(self, id: str, seat: int, name: str) -> Answer:
        answer = self.pending(seat).answer(id, name)
        answer.round = self.next_round(seat)
        return answer

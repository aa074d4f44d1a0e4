"""Closing a deliberation, in memory that does not grow with its prompts."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from unswayed.capture.standing_answers import ENDS_A_TURN, OUTPUTS_OF_A_CALL, Pending
from unswayed.drafting.events import Answer, Close
from unswayed.format.chain import Chain
from unswayed.format.content import Content
from unswayed.format.errors import InputError
from unswayed.recording.log import Log


def closing_entry(log: Log, again: Close) -> int:
    """Of a deliberation that is closed. An outcome or a cancelling that it lacks is refused, since it would be lost."""
    heading = next(heading for heading in log.outline(again.id) if heading.kind == "close")
    closed = log.record(again.id, heading.number)
    already = f"{again.id!r} is already closed (entry {heading.entry})"
    if again.outcome is not None and again.outcome != closed.content.outcome:
        raise InputError(f"{already}, and not with this outcome. Record it with `unswayed review`.")
    if again.cancelled is not None and "cancelled" not in closed.statement.content:
        raise InputError(f"{already}, so it cannot be cancelled. Record the reason with `unswayed review`.")
    return heading.entry


def standing_answers(log: Log, chain: Chain) -> Iterator[Answer]:
    """What to record before closing: the answers of those whose last call gave none."""
    answers: Counter[int] = Counter()
    unfollowed: dict[int, list[int]] = defaultdict(list)  # by seat, the numbers of the outputs since its last prompt
    for heading in log.outline(chain.id):
        if heading.kind in ENDS_A_TURN:
            unfollowed.pop(heading.seat, None)
            answers[heading.seat] += heading.kind == "answer"
        elif heading.kind in OUTPUTS_OF_A_CALL:
            unfollowed[heading.seat].append(heading.number)
    for seat, name in enumerate(chain.names):
        if pending := Pending(_of_the_last_call(log, chain.id, unfollowed[seat])):
            answer = pending.answer(chain.id, name)
            answer.round = answers[seat] + 1
            yield answer


def _of_the_last_call(log: Log, id: str, numbers: list[int]) -> list[Content]:
    """Those that may stand for an answer. They are read one at a time, since each may come with a prompt."""
    standing: list[Content] = []
    call = None
    for number in reversed(numbers):
        output = log.record(id, number).without({"prompt", "details"}).content
        if number == numbers[-1]:
            call = output.call
        if output.call != call:
            break
        if Pending([output]):
            standing.append(output)
    return standing[::-1]

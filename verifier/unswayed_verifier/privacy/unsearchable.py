"""Where text may have been copied to that cannot be searched for, since it is still on its author's machine.

What cannot be ruled out counts as a copy. Only these are ruled out:

- whatever was logged before the panel's first output;
- a prompt or a notice that has only messages which were logged by then, or which the author was given too;
- a call to reveal, whose words are fixed.
"""

from collections.abc import Sequence

from unswayed.drafting.reveal_calls import called_seat
from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed_verifier.privacy.copies import OWN_WORDS, Copies, messages_of, searchable
from unswayed_verifier.privacy.matcher import OWN_ROLES

_OUTPUTS = ("answer", "attempt", "step", "streaming")


def is_unsearchable(chain: Chain, output: Record) -> bool:
    return output.lacks("text") and (output.number, "text") not in chain.erased


def possible_copies(outputs: Sequence[Record], records: Sequence[Record]) -> Copies:
    """`outputs` are unsearchable, and in the order of the log."""
    copies = Copies(set(), set())
    if not outputs:
        return copies
    start = min([outputs[0].number, *(record.number for record in records if record.kind in _OUTPUTS)])
    harmless = _logged_first(records[:start]) | _given_to_all(outputs, records)
    for record in records[start:]:
        if called_seat(record) is not None:
            continue
        for field, _ in searchable(record):
            if field == "prompt" or (record.kind, field) == ("notice", "text"):
                if not harmless.issuperset(messages_of(record)):
                    copies.passed_on.add((record.number, field))
            else:
                fate = copies.quoted if record.kind in OWN_WORDS else copies.passed_on
                fate.add((record.number, field))
    return copies


def _logged_first(records: Sequence[Record]) -> set[str]:
    question = records[0].content.question or ""
    return {question, *(message for record in records for message in messages_of(record))}


def _given_to_all(outputs: Sequence[Record], records: Sequence[Record]) -> set[str]:
    """The messages that each author had been given when they wrote the first of these outputs."""
    firsts = {output.seat: output.number for output in reversed(outputs)}
    given: dict[int, set[str]] = {seat: set() for seat in firsts}
    for record in records:
        prompt = record.content.prompt
        if prompt is None or record.number > firsts.get(record.seat, -1):
            continue
        if isinstance(prompt, str):
            given[record.seat].add(prompt)
        else:
            given[record.seat].update(message.content for message in prompt if message.role not in OWN_ROLES)
    return set.intersection(*given.values())

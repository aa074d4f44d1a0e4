"""The prompts that templates are made from, with the blanks that one run alone can show."""

import bisect
import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import takewhile

from unswayed.common.times import from_micros
from unswayed.format.record import Record
from unswayed.format.vocabulary import Message
from unswayed_verifier.approving import blanking
from unswayed_verifier.approving.blanking import Blanked
from unswayed_verifier.approving.tokens import Tokens
from unswayed_verifier.rules.entries import messages_of
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.proof.lines import role_of, squeezed
from unswayed_verifier.rules.proof.narrow_blanks import days_meant_by
from unswayed_verifier.rules.proof.readings import Reading

Shape = tuple[tuple[str, str | None], ...]  # the role and the name of each message


@dataclass(eq=False)
class Sample:
    """Some messages of one prompt. It `is_needed` if its run stays unread until a template fits it.

    It `is_wanted` if it was early, but may not be next time: of agents that are called at once, one may lag.
    """

    case: Case
    reading: Reading
    messages: list[Message]
    is_needed: bool = True
    is_wanted: bool = False
    texts: list[Tokens] = field(default_factory=list)  # as templates

    @property
    def reader(self) -> str | None:
        return self.case.view.chain.names[self.reading.reader] if self.reading.reader >= 0 else None

    @property
    def shape(self) -> Shape:
        return tuple((role_of(one.role), None if one.role == "tool" else one.name) for one in self.messages)


def add_blanks(samples: Sequence[Sample]) -> None:
    """Fills in each one's `texts`. A time or an id that never varies from run to run stays as it is."""
    candidates = functools.cache(blanking.times_and_ids)
    tokens = functools.cache(Tokens)
    seen = {
        (id(sample.case), message.content[blank.start : blank.stop])
        for sample in samples
        for message in sample.messages
        for blank in candidates(message.content)
    }
    runs_with = Counter(value for _, value in seen)
    for sample in samples:
        sample.texts = []
        for message in sample.messages:
            text = message.content
            blanks = [one for one in candidates(text) if _varies(sample, one, text[one.start : one.stop], runs_with)]
            sample.texts.append(tokens(blanking.with_blanks(text, [*blanks, *_outputs_in(sample, message)])))


def _varies(sample: Sample, blank: Blanked, value: str, runs_with: Counter[str]) -> bool:
    fills, case = sample.reading.fills, sample.case
    if fills is None:
        return False
    if blank.kind == "id":
        return fills.is_id(value) and runs_with[value] == 1 and not _is_in_every_opening(case, value)
    if not fills.is_time(squeezed(value)):
        return False
    today = from_micros(sample.reading.record.when).date()
    if any(abs(day - today) <= timedelta(days=1) for day in days_meant_by(squeezed(value))):
        return True
    return ":" in value and not (runs_with[value] > 1 and _is_in_every_opening(case, value))


def _is_in_every_opening(case: Case, value: str) -> bool:
    openings = case.proof.openings.of.values()
    return len(openings) > 1 and all(any(value in one.content for one in messages_of(record)) for record in openings)


def _outputs_in(sample: Sample, message: Message) -> list[Blanked]:
    reading, proof, text = sample.reading, sample.case.proof, message.content
    if reading.fills is None or message.role == "tools":
        return []
    found: list[Blanked] = []
    if reading.fills.allowed:
        first = "".join(line.text for line in proof.openings.lines_of(proof.openings.first or reading.record))
        is_unchanged = not reading.is_opening and squeezed(text) in first
        found += () if is_unchanged else blanking.allowed_outputs(text, reading.fills, first)
    if not reading.is_opening:
        found += blanking.own_outputs(text, own_before(sample), reading.fills)
    return found


def own_before(sample: Sample) -> list[Record]:
    """In a stream, those are the attempts at the same tick."""
    view, reading = sample.case.view, sample.reading
    if view.chain.stream:
        earlier = (view.records[number] for number in reversed(range(reading.record.number)))
        return list(takewhile(lambda record: record.kind == "attempt", earlier))[::-1]
    outputs = sample.case.proof.readers[reading.reader].own.outputs
    return outputs[: bisect.bisect_left(outputs, reading.record.number, key=lambda output: output.number)]

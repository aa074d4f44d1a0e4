"""A panel's outputs, and who had been given what: all that `Origins` needs to know of it."""

import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from unswayed.format.record import Record
from unswayed.format.vocabulary import STRUCTURES
from unswayed_verifier.rules.accounted import OUTPUTS, TALK
from unswayed_verifier.rules.origins.drafts import drafts_of
from unswayed_verifier.rules.origins.origins import EVERYONE, Origins
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.stretches import Stretch, stretches_by_entry
from unswayed_verifier.rules.origins.values import Values
from unswayed_verifier.rules.text.mentions import names_of
from unswayed_verifier.rules.text.text import LONG
from unswayed_verifier.rules.view import View


class Sources:
    def __init__(self, view: View) -> None:
        self._view, chain = view, view.chain
        self.question = view.text(chain.opening.content.question or "")
        self.names = names_of(tuple(named for named in enumerate(chain.names) if named[0] not in chain.nameless))
        self.stretches = stretches_by_entry(view)
        self.of_record: dict[int, Output] = {}  # by entry number: the output that is its text
        self.lost: list[Record] = []  # outputs that cannot be looked for
        recorded = list(self._recorded())
        drafts = drafts_of(view, self.stretches, recorded, self.question)
        self.outputs = sorted([*drafts, *recorded], key=_number)
        self.by_author: dict[int, list[Output]] = defaultdict(list)
        self._first_prompts: dict[int, int] = {}  # by seat, the entry's number
        self._written: dict[tuple[int, str], int] = {}  # by author and text, the same
        self.origins = Origins(self.outputs, self.question)
        for output in self.outputs:
            self._add(output)
        for number, stretches in self.stretches.items():
            self._give(view.records[number], stretches)

    def _add(self, output: Output) -> None:
        self.by_author[output.author].append(output)
        # An output that no prompt accounts for may itself have copied what it holds.
        if output.prompted and output.author >= 0:
            self.origins.keep(output.text, output.author, output.number)
            self._written.setdefault((output.author, output.text.raw), output.number)

    def _give(self, record: Record, stretches: list[Stretch]) -> None:
        self._first_prompts.setdefault(record.seat, record.number)
        for stretch in stretches:
            if stretch.is_given:
                self.origins.give(stretch.text, EVERYONE if record.kind == "notice" else record.seat, record.number)

    def _recorded(self) -> Iterator[Output]:
        view, with_prompt = self._view, set()
        for record in view.records:
            if "prompt" in record.statement.content:
                with_prompt.add(record.seat)
            if not self._is_source(record):
                continue
            if record.seat in view.chain.nameless or any(map(record.lacks, ("text", "stance", "details"))):
                self.lost.append(record)
            content, seat, number, blind = record.content, record.seat, record.number, self.is_blind(record)
            prompted = seat in with_prompt or record.kind not in ("attempt", "step")
            if isinstance(reasoning := (content.details or {}).get("reasoning"), str):
                yield Output(record, seat, number, view.text(reasoning), "reasoning", None, blind, prompted)
            if content.text is not None:
                text = view.text(content.text)
                output = Output(record, seat, number, text, record.kind, content.stance, blind, prompted)
                self.of_record[number] = output
                yield output

    def _is_source(self, record: Record) -> bool:
        """Elsewhere talk is contact for all. A structure judges what prompts show, so there it is looked for."""
        if record.kind in TALK and self._view.chain.protocol in STRUCTURES:
            return record.content.text is None or self._view.text(record.content.text).reaches(LONG)
        return record.kind in OUTPUTS

    def is_blind(self, record: Record) -> bool:
        """Whether an output may have existed before it was logged. An import's order is only its importer's guess."""
        chain = self._view.chain
        if record.kind == "answer":
            return record.round == 1 or chain.imported
        return record.kind in OUTPUTS and record.number < chain.answered.get(record.seat, record.number + 1)

    @cached_property
    def values(self) -> Values:
        return Values(self.outputs)

    def latest_first(self, number: int) -> Iterator[Output]:
        """The outputs before an entry."""
        return _latest_first(self.outputs, number)

    def written_by(self, seat: int, number: int) -> Iterator[Output]:
        """One author's outputs before an entry, the latest first."""
        return _latest_first(self.by_author.get(seat, []), number)

    def first_output(self, seat: int) -> int:
        """Its entry's number, or one past the last entry."""
        outputs = self.by_author.get(seat)
        return outputs[0].number if outputs else len(self._view.records)

    def is_own_output(self, stretch: Stretch, seat: int, number: int) -> bool:
        """Whether a message is nothing but an earlier output of its reader's."""
        is_unsigned = not stretch.speaker or stretch.channel == "turn"
        return is_unsigned and self._written.get((seat, stretch.message.content), number) < number

    def first_prompt(self, seat: int, number: int) -> list[Stretch]:
        """Empty unless it was logged by that entry."""
        first = self._first_prompts.get(seat, number + 1)
        return self.stretches[first] if first <= number else []


def _number(output: Output) -> int:
    return output.number


def _latest_first(outputs: list[Output], number: int) -> Iterator[Output]:
    return (outputs[place] for place in reversed(range(bisect.bisect_left(outputs, number, key=_number))))

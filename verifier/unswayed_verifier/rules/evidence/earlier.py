"""The earlier run that a panel repeats, and which of its outputs a message holds.

The message is searched as if it were one more prompt of that run. So the same words are evidence as within a run, and
the same old wording is excused.
"""

import bisect
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import structs

from unswayed.common.gists import gist
from unswayed.format.caching import cached_property
from unswayed.format.record import Record
from unswayed_verifier.core.evidence import Listed
from unswayed_verifier.rules.entries import OUTPUTS, READS, messages_of
from unswayed_verifier.rules.evidence.copied import Copied
from unswayed_verifier.rules.evidence.losses import Losses
from unswayed_verifier.rules.evidence.named import under_names
from unswayed_verifier.rules.evidence.sightings import Sighting
from unswayed_verifier.rules.evidence.stock import Read, Stock
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.view import View

_NEWCOMER = -2  # the seat there of a reader who was not in it


class Earlier:
    """`opening` is that of the panel which repeats it.

    A bundle lacks this run's prompts, which could excuse a copy. So there only the copies that are `listed` count.
    """

    def __init__(self, opening: Record, view: View, listed: Sequence[Listed] | None = None) -> None:
        self._opening, self.view, self.listed = opening, view, listed

    @cached_property
    def same(self) -> Literal["subject", "question"] | None:
        """What the two runs share. None where a copy withholds that."""
        ours, theirs = self._opening.openings, self.view.chain.opening.openings
        field: Literal["subject", "question"] = "subject" if gist(ours.get("subject")) else "question"
        return field if gist(ours.get(field)) == gist(theirs.get(field)) != b"" else None

    def sightings(self, read: Read, reader: str) -> Iterator[Sighting]:
        """Those under a name first. Their `record` is a stand-in for the one that was read."""
        if read.message.content not in self._before_any_output:
            moved = self._moved(read, reader)
            for sighting in (*under_names(self._stock, moved), *self._copied.in_message(moved)):
                if sighting.source.record.index < read.record.index:
                    yield sighting

    def unsearchable(self, read: Read, reader: str) -> int | None:
        """The entry of a peer's output that is not at hand, and that the message could hold.

        A message that was in a first prompt there could not. An entry that is not understood may be any output.
        """
        unknown = self.view.chain.unknown
        if (unknown is None and not self._losses) or read.message.content in self._first_prompts:
            return None
        moved = self._moved(read, reader)
        lost = self._losses.lost_before(moved.record, moved.turn)
        return unknown if lost is None else lost.index

    def may_be_excused(self, output: Record) -> bool:
        """Whether something that its author was given is not at hand, so that its words may not be their own."""
        return self._losses.may_explain(output, output)

    @cached_property
    def _losses(self) -> Losses:
        return Losses(self.view)

    @cached_property
    def _stock(self) -> Stock:
        permission = Permission(self.view)
        permission.is_structure = False  # what a structure let its members see is not allowed in another run
        return Stock(self.view, permission)

    @cached_property
    def _copied(self) -> Copied:
        return Copied(self._stock)

    def _moved(self, read: Read, reader: str) -> Read:
        """The same message, read in this run by the one of that name, after all that had been logged by then."""
        seat = self.view.chain.find(reader)
        number = bisect.bisect_left(self.view.records, read.record.index, key=lambda record: record.index)
        statement = structs.replace(read.turn.statement, seat=_NEWCOMER if seat is None else seat)
        stand_in = structs.replace(read.record, number=number, statement=statement)
        return read._replace(record=stand_in, turn=stand_in)

    @cached_property
    def _before_any_output(self) -> set[str]:
        """The messages that were there before anyone had written anything, and the question."""
        texts = {self.view.chain.opening.content.question or ""}
        for record in self.view.records:
            texts.update(message.content for message in messages_of(record))
            if record.kind in OUTPUTS:
                break
        return texts

    @cached_property
    def _first_prompts(self) -> set[str]:
        """Those, and the messages of each participant's first prompt."""
        firsts = {one.seat: one for one in reversed(self.view.records) if one.kind in READS and one.content.prompt}
        return self._before_any_output | {message.content for one in firsts.values() for message in messages_of(one)}

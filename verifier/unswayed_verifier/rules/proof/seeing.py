"""What may be seen: briefs in any panel; in a structure also allowed outputs and one's own; in a stream, winners."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unswayed.format.record import Record
from unswayed.voices.completion import split_reasoning
from unswayed_verifier.rules.entries import OUTPUTS, TALK
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.proof.lines import core
from unswayed_verifier.rules.proof.pieces import Allowed, Piece, Shelf
from unswayed_verifier.rules.ticks import Tick
from unswayed_verifier.rules.view import View


@dataclass(frozen=True)
class Summary:
    """A moderator's output whose prompts are all explained. Without `sources`, which they held, it is a brief."""

    sources: tuple[Record, ...] = ()
    approved: bool = False  # that rests on the approval


class Seeing:
    """`ticks` are a stream's, after those of the stream that it continues. Fill `summaries` and `own` in order."""

    def __init__(self, view: View, permission: Permission, ticks: Sequence[Tick]) -> None:
        self._view, self._permission, self._ticks = view, permission, ticks
        self.summaries: dict[int, Summary] = {}  # by the entry's number
        self.own: set[int] = set()  # the outputs that can have come only from their authors' recorded prompts
        self._shelf, self._shelved = Shelf(), 0  # it is filled once somebody asks, up to that entry's number

    def at(self, turn: Record) -> Allowed:
        """What the one whose turn it is may see. A moderator's `turn` is any entry of theirs."""
        records = self._view.records
        if self._shelved < len(records):
            self._shelf.add(self._winners() if self._view.chain.stream else self._outputs(records[self._shelved :]))
            self._shelved = len(records)
        return Allowed(self._shelf, turn.index, lambda piece: self.allows(piece.record, turn))

    def allows(self, output: Record, turn: Record) -> bool:
        chain, permission = self._view.chain, self._permission
        if chain.stream:
            return True
        summary = self.summaries.get(output.number)
        if chain.is_moderator(output.seat) and summary is None:
            return False
        if summary is not None and not summary.sources and output.kind in OUTPUTS:
            return True
        if output.seat == turn.seat and output.kind != "answer" and output.number not in self.own:
            return False
        if chain.is_moderator(turn.seat):
            return permission.is_structure
        passed_on = summary.sources if summary else ()
        through = (permission.allows_through(output.seat, source, turn) for source in passed_on)
        return permission.allows(output, turn) and all(through)

    def _winners(self) -> Iterator[Piece]:
        for tick in self._ticks:
            if tick.completion and (voice := tick.completion.selected):
                yield Piece(tick.record, tick.completion.candidates[voice], (core(voice), core(f"voice:{voice}")))

    def _outputs(self, records: Sequence[Record]) -> Iterator[Piece]:
        chain, is_structure = self._view.chain, self._permission.is_structure
        for record in records:
            is_written = record.kind in OUTPUTS or record.kind in TALK
            if is_written and (is_structure or chain.is_moderator(record.seat)):
                content = record.content
                names = (core(self._view.participant(record) or content.key or ""),)
                texts = (content.text, split_reasoning(content.text or "")[1], content.stance)
                yield from (Piece(record, text, names) for text in dict.fromkeys(texts) if text)

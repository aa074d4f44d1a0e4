"""What erased, withheld or sealed text leaves open. It must neither earn a pass nor make an accusation."""

from unswayed.format.record import Record
from unswayed_verifier.rules.origins.outputs import Output
from unswayed_verifier.rules.origins.sources import Sources
from unswayed_verifier.rules.view import View


class Losses:
    def __init__(self, view: View, sources: Sources) -> None:
        self._view, self._sources = view, sources
        # Two authors of each kind are enough: one of them is not the viewer.
        self._unsearchable: list[Record] = []
        authors: dict[bool, set[int]] = {True: set(), False: set()}
        for record in sources.lost:
            seats = authors[sources.is_blind(record)]
            if len(seats) < 2 and record.seat not in seats:
                seats.add(record.seat)
                self._unsearchable.append(record)
        # By seat, the number of the first entry that lacks it. Notices are the facilitator's.
        self._prompts: dict[int, int] = {}
        for record in reversed(view.records):
            if record.lacks("text" if record.kind == "notice" else "prompt"):
                self._prompts[record.seat] = record.number
        self._outputs = {record.seat: record.number for record in reversed(sources.lost) if record.lacks("text")}

    def unsearchable(self, viewer: int, number: int) -> Record | None:
        """A peer's output that the prompt in that entry may hold, and that cannot be looked for."""
        peers = (record for record in self._unsearchable if record.seat != viewer)
        return next((record for record in peers if record.number < number or self._sources.is_blind(record)), None)

    def may_explain(self, source: Output, viewer: int, number: int) -> bool:
        """Whether missing text could show that what a prompt shares with an output is given, or the viewer's own."""
        never = len(self._view.records)
        return (
            (source.author < 0 and source.kind == "attempt")  # an attempt without `by` may be the viewer's own
            or self._view.chain.opening.lacks("question")
            or min(self._prompts.get(source.author, never), self._prompts.get(-1, never)) <= source.number
            or self._outputs.get(viewer, never) < number
        )

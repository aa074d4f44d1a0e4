"""What erased, withheld or sealed text leaves open. It must neither earn a pass nor make an accusation."""

from unswayed.format.record import Record
from unswayed_verifier.rules.entries import FACILITATOR, OUTPUTS, lacks_what_was_read
from unswayed_verifier.rules.results import Told
from unswayed_verifier.rules.view import LOST_HINT, View, at_place

_LOOKED_FOR = ("text", "stance", "details", "issued")


def may_predate_its_entry(view: View, output: Record) -> bool:
    """A first answer may have been formed long before it was logged. An import's order is only its importer's."""
    chain = view.chain
    if output.kind == "answer":
        return output.round == 1 or chain.imported
    return output.kind in OUTPUTS and output.number < chain.answered.get(output.seat, output.number + 1)


class Losses:
    """It is false where every output is at hand."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._outputs: dict[tuple[int, bool], Record] = {}  # the first by each author, of those that may predate or not
        self._texts: dict[int, int] = {}  # by seat, the first output that lacks its text
        self._prompts: dict[int, int] = {}  # by seat, the first prompt that is lacking. Notices are the facilitator's
        for record in view.records:
            if len(record.openings) < len(record.statement.content) or record.seat in view.chain.nameless:
                self.take(record)

    def take(self, record: Record) -> None:
        if lacks_what_was_read(record):
            self._prompts.setdefault(record.seat, record.number)
        if record.kind in OUTPUTS and (record.seat in self._view.chain.nameless or any(map(record.lacks, _LOOKED_FOR))):
            self._outputs.setdefault((record.seat, may_predate_its_entry(self._view, record)), record)
        if record.kind != "notice" and record.lacks("text"):
            self._texts.setdefault(record.seat, record.number)

    def __bool__(self) -> bool:
        return bool(self._outputs)

    def hides(self, record: Record, turn: Record) -> Told | None:
        """Why a prompt or a notice cannot be searched. Otherwise erasing an answer would hide its leak."""
        if (lost := self.lost_before(record, turn)) is None:
            return None
        what = f"{'a notice' if record.kind == 'notice' else 'its prompt'} ({at_place(record)}) cannot be searched"
        return Told(f"{what} for {self._view.describe(lost)}, which is sealed, erased or withheld", LOST_HINT)

    def lost_before(self, record: Record, turn: Record) -> Record | None:
        """A peer's output that is not at hand, and may have existed by then."""
        for (seat, may_predate), lost in self._outputs.items():
            if seat != turn.seat and (may_predate or lost.number < record.number):
                return lost
        return None

    def may_explain(self, output: Record, turn: Record) -> bool:
        """Whether missing text could show that what a prompt shares with an output is given, allowed or one's own."""
        view, never = self._view, len(self._view.records)
        if output.seat < 0 and output.kind == "attempt":  # without `by`, it may be the reader's own
            return True
        lost_prompt = min(self._prompts.get(output.seat, never), self._prompts.get(FACILITATOR, never))
        is_blind = view.chain.protocol in ("silent-start", "observed")
        lost_text = self._texts.get(turn.seat, never) if is_blind else min(self._texts.values(), default=never)
        return view.chain.opening.lacks("question") or lost_prompt <= output.number or lost_text < turn.number

"""Which content the server shows to whom. Entries hold no text, so all who may follow a deliberation get each one.

A guest is shown only what the log says has reached them. Anything more would be contact that no verifier can see.
"""

from collections.abc import Sequence

from unswayed.drafting.reveal_calls import called_seat
from unswayed.format.chain import Chain
from unswayed.format.content import PERMANENT
from unswayed.format.record import Record
from unswayed.format.sealing import sealed
from unswayed.format.shapes import NAME_FIELD

_FOR_ALL = PERMANENT | {"question", "stances", "cancelled"}
_ANSWER = frozenset({"text", "stance", "confidence", "model"})
_SAID = frozenset({"text", "key", "addresses", "outcome"})
_QUOTING = frozenset({"prompt", "prompt_gap"})


class Visibility:
    def __init__(self, chain: Chain, records: Sequence[Record], seat: int | None) -> None:
        """For the guest in `seat`, or the facilitator. `records` is the whole deliberation, unless nothing is blind."""
        self._chain, self._seat = chain, seat
        self._guarding = any(sealed(chain, record) for record in records if record.seat != seat)
        self._reached = {chain.answered[seat] for seat in chain.revealed}
        latest: dict[int, int] = {}
        for record in records:
            if record.kind == "answer":
                latest[record.seat] = record.number
            elif record.kind == "expose" and record.seat == seat:
                self._reached.update(latest[source] for source in record.statement.of or () if source in latest)

    def shown(self, record: Record) -> Record:
        hidden = set(sealed(self._chain, record))
        # A prompt or a notice may quote an answer, so they wait until none is sealed. What a facilitator signed on its
        # own machine is no news to it, and a run needs that to resume.
        if self._guarding and not (self._seat is None and record.statement.author == self._chain.facilitator):
            in_free_words = record.kind == "notice" and called_seat(record) is None
            hidden |= {"text"} if in_free_words else _QUOTING
        if self._seat is not None:
            wanted = self._for_guest(record, self._seat)
            hidden.update(field for field in record.openings if field not in wanted and not NAME_FIELD.fullmatch(field))
        return record.without(hidden)

    def _for_guest(self, record: Record, seat: int) -> frozenset[str]:
        chain, own = self._chain, record.seat == seat
        match record.kind:
            case "answer" | "attempt" | "step" if own:
                return frozenset(record.openings)
            case "answer" if record.number in self._reached or chain.is_moderator(seat):
                return _ANSWER
            case "answer" if chain.lock is not None and record.number < chain.lock:
                return frozenset({"confidence"})
            case "ask" if own:
                return _QUOTING
            case "notice":
                return frozenset({"text"} if called_seat(record) is None else {"text", "run", "details"})
            case "remark" | "divergence" | "synthesis" if chain.lock is not None or not self._guarding:
                return _SAID
        return _FOR_ALL

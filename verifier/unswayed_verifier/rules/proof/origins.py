"""Whether a time or an id came from a peer, as when one names a commit or proposes a slot."""

from unswayed.format.record import Record
from unswayed_verifier.rules.entries import OUTPUTS, TALK, messages_of
from unswayed_verifier.rules.proof.lines import squeezed
from unswayed_verifier.rules.view import View


class Origins:
    def __init__(self, view: View) -> None:
        self._view = view
        self._written: list[tuple[Record, str]] = []  # a panel's outputs with their texts, squeezed
        self._taken = 0

    def is_a_peers(self, fill: str, turn: Record) -> bool:
        """Whether another panellist was the first to write it, and nobody had read it before."""
        self._catch_up()
        first = next((output for output, text in self._written if fill in text), turn)
        if first.number >= turn.number or first.seat == turn.seat:
            return False
        earlier = self._view.records[: first.number + 1]
        return not any(fill in squeezed(message.content) for record in earlier for message in messages_of(record))

    def _catch_up(self) -> None:
        chain, records = self._view.chain, self._view.records
        for record in () if chain.stream else records[self._taken :]:
            if (record.kind in OUTPUTS or record.kind in TALK) and not chain.is_moderator(record.seat):
                texts = filter(None, (record.content.text, record.content.stance))
                self._written += [(record, squeezed(text)) for text in texts]
        self._taken = len(records)

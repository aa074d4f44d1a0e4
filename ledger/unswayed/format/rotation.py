"""Which key signs for the ledger at each index, and who handed over to whom.

A rotation is signed by the old key. Its `consent` is the new key's signature over

    "unswayed rotation v1" LF ledger id LF old key LF

so that nobody can claim another's key as their successor.
"""

import bisect

from unswayed.format.encoding import unb64
from unswayed.format.note import VerifierKey
from unswayed.format.record import Record
from unswayed.format.signing import verify_signature
from unswayed.format.statement import UNKNOWN, ledger_id


def consent_text(ledger: str, old: str) -> bytes:
    return f"unswayed rotation v1\n{ledger}\n{old}\n".encode()


class KeyHistory:
    def __init__(self, first_vkey: str) -> None:
        """Raises ValueError if the key is malformed."""
        self.keys = [VerifierKey.parse(first_vkey)]
        self.ledger = ledger_id(first_vkey)
        self.successors: dict[str, str] = {}  # participants' keys, old to new
        self.rotations: list[Record] = []  # of the ledger's key
        self._handovers: list[int] = []

    @property
    def current(self) -> VerifierKey:
        return self.keys[-1]

    def at(self, index: int) -> VerifierKey:
        """The key that signs entry `index`, and the checkpoint of size `index`."""
        return self.keys[bisect.bisect_left(self._handovers, index)]

    def apply(self, record: Record) -> None:
        """Take the next statement about the ledger itself. Raises ValueError."""
        statement = record.statement
        if statement.ledger != self.ledger:
            raise ValueError("it was signed for another ledger")
        if record.kind == UNKNOWN:
            return
        own = statement.author == self.current.key
        if statement.key is None:
            if not own:
                raise ValueError("it is not signed with the ledger's key")
            return
        verify_signature(statement.key, consent_text(self.ledger, statement.author), unb64(statement.consent or ""))
        if own:
            self.keys.append(VerifierKey(self.current.name, statement.key))
            self.rotations.append(record)
            self._handovers.append(record.index)
        else:
            # Only a key's first handover counts: a retired key that leaks cannot name a second successor.
            self.successors.setdefault(statement.author, statement.key)

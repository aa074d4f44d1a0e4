"""Which events may be signed and sent together. Pure.

A statement names an entry's hash, which only the log can give. So an event waits for the next batch where it has to
name an entry of this one, or where an entry of this one changes how it is signed or what it holds back.

A lock may follow its answers in one batch. The client checks their order before any reveal, which names the lock.
"""

from unswayed.drafting import events
from unswayed.format.record import Signed
from unswayed.remote import wire

_BYTES = 600_000  # in base64 this is still under the 1 MB that many reverse proxies allow
_STATEMENT_BYTES = 400  # beside its commitments
_COMMITMENT_BYTES = 60
_CHANGING = (events.Open, events.Join, events.Lock, events.Close)


class Batching:
    """What one batch holds so far."""

    def __init__(self) -> None:
        self._bytes = 0
        self._signatures: set[str] = set()
        self._ids: set[str] = set()
        self._changed: set[str] = set()
        self._speakers: set[tuple[str, str | None]] = set()  # by id and name
        self._revealed: set[tuple[str, str | None]] = set()

    def may_sign(self, event: events.Event) -> bool:
        if event.id in self._changed or len(self._signatures) == wire.BATCH_STATEMENTS:
            return False
        match event:
            case events.Open():
                return event.id not in self._ids and event.continues not in self._ids
            case events.Reveal():  # it opens its seat's entries by number
                return (event.id, event.by) not in self._speakers
            case events.Answer() | events.Attempt() | events.Step():  # after their seat's reveal, nothing is held back
                return (event.id, event.by) not in self._revealed
        return True

    def take(self, event: events.Event, signed: Signed, submission: wire.Submission) -> bool:
        """Add a signed event, unless it has to wait."""
        sent = (submission.content, *submission.earlier.values())
        size = _STATEMENT_BYTES + _COMMITMENT_BYTES * len(signed.openings)
        size += sum(len(opening) for openings in sent for opening in openings.values())
        # A statement without content has no salt, so a second like it would be taken for the first, sent again.
        if signed.signature in self._signatures or (self._signatures and self._bytes + size > _BYTES):
            return False
        self._bytes += size
        self._signatures.add(signed.signature)
        self._ids.add(event.id)
        if isinstance(event, _CHANGING):
            self._changed.add(event.id)
        elif isinstance(event, events.Reveal):
            self._revealed.add((event.id, event.by))
        elif isinstance(event, events.Answer | events.Attempt | events.Step):
            self._speakers.add((event.id, event.by))
        return True

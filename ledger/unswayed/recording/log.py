"""What the public classes need of a log, whether it is a store on this machine or a server."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from unswayed.drafting.events import Event
from unswayed.format.chain import Chain
from unswayed.format.errors import UnswayedError
from unswayed.format.record import Record
from unswayed.recording.keyring import Keyring


class Appended(NamedTuple):
    """The entries of the events that are now durable, and why the next one was refused, if it was."""

    entries: list[int]
    refusal: UnswayedError | None = None


class Heading(NamedTuple):
    """An entry's place, and what it is."""

    entry: int
    number: int
    kind: str
    seat: int

    @classmethod
    def of(cls, record: Record) -> "Heading":
        return cls(record.index, record.number, record.kind, record.seat)


class Log(Protocol):
    """Safe to call from several threads."""

    keyring: Keyring

    def append(self, events: Sequence[Event]) -> Appended:
        """Sign and append events in order, up to the first that is refused."""

    def chain(self, id: str) -> Chain | None:
        """The present state of a deliberation. Callers only read it."""

    def records(self, id: str, start: int = 0) -> list[Record]:
        """A deliberation's entries from number `start` on, without their sealed content."""

    def without_prompts(self, id: str, start: int = 0) -> list[Record]:
        """The same where the prompts are not needed, and need not fit in memory together."""

    def outline(self, id: str) -> list[Heading]:
        """Of all a deliberation's entries, whose content need not fit in memory."""

    def record(self, id: str, number: int) -> Record:
        """One entry of a deliberation, without its sealed content."""

    def retirements(self, id: str) -> list[Record]:
        """A stream's retirement entries, at a cost that does not grow with its ticks."""

    def elsewhere(self, answer: Record) -> bool:
        """Whether only another machine can reveal this answer."""

    def verifier_key(self) -> str: ...

    def checkpoint(self) -> bytes: ...

    def close(self) -> None: ...


@runtime_checkable
class Served(Protocol):
    """What a log on a server gives besides."""

    def invitations(self, id: str) -> dict[str, str]: ...

    def receipts(self, id: str) -> list[dict[str, str]]: ...

    def bundle(self, id: str) -> bytes: ...

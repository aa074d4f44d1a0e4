"""How far a panel has come. It is always read back from the ledger, so a resumed run is like any other."""

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeAlias

from unswayed.drafting.templates import RUNNER
from unswayed.format.errors import InputError, UnavailableError
from unswayed.format.record import Record
from unswayed.format.vocabulary import OpeningTemplate
from unswayed.ledger import Ledger
from unswayed.models import Reply
from unswayed.protocols.tally import Divergence
from unswayed.recording.deliberation import Answer, Deliberation
from unswayed.voices.completion import split_reasoning

Place: TypeAlias = tuple[str, int | str]  # a member's name, and the step of a turn


class State:
    def __init__(self, ledger: Ledger, id: str) -> None:
        self._log, self._deliberation = ledger._log, ledger.deliberation(id)
        self._lock, self._stopped = threading.Lock(), False
        self._next = 0
        self._names: dict[int, str] = {}
        self.asks: dict[str, Record] = {}  # each member's latest
        self.attempts: Counter[Place] = Counter()
        self.absent: set[Place] = set()
        self.answered: set[Place] = set()
        self.answers: list[Answer] = []
        self.profiles: dict[str, str] = {}
        self.divergences: list[Divergence] = []
        self.synthesis: Record | None = None
        self.approved: dict[OpeningTemplate, None] = {}  # by the runner itself, in order
        self.locked = self.closed = False
        self._read()

    @contextlib.contextmanager
    def recording(self) -> Iterator[Deliberation]:
        """Record through this, one thread at a time."""
        with self._lock:
            # Two runs of one spec would make everyone answer twice, and fail an honest panel.
            if self._stopped or {"ask", "answer", "attempt", "absent", "synthesis"} & self._read():
                self._stopped = True
                raise UnavailableError(f"another run is recording {self._deliberation.id!r}. Let it finish.")
            yield self._deliberation
            self._read()

    def note(self, name: str, text: str, run: dict[str, Any]) -> None:
        """Record how a member's profile came about. A notice is no contact and not sealed, so it can be read back."""
        with self.recording() as deliberation:
            seat = next(seat for seat, seated in self._names.items() if seated == name)
            deliberation._record("notice", text=text, run={"seat": seat, **run})

    def reasoned(self, name: str, reply: Reply) -> None:
        """Record the reasoning behind a reply as a step, so that it is looked for in others' prompts."""
        for reasoning in (reply.reasoning, split_reasoning(reply.text)[0]):
            if reasoning and reasoning.strip():
                with self.recording() as deliberation:
                    deliberation.step(name, reasoning, kind="reasoning")

    def stop(self) -> None:
        """Calls that are still under way will record nothing, since the run may have been resumed by then."""
        self._stopped = True

    def reveal(self) -> None:
        """Lock and reveal, as far as that is still to do. The blind answers then stand in their reveal order."""
        with self.recording() as deliberation:
            revealed = deliberation.lock_and_reveal()
        self.answers = revealed + [answer for answer in self.answers if answer.round > 1]

    def is_over(self, place: Place) -> bool:
        return place in self.answered or place in self.absent

    def _read(self) -> set[str]:
        records = self._log.records(self._deliberation.id, self._next)
        self._next += len(records)
        for record in records:
            self._take(record)
        return {record.kind for record in records}

    def _take(self, record: Record) -> None:
        content = record.content
        self._names |= content.names or {}
        name = self._names.get(record.seat, "")
        match record.kind:
            case "ask":
                self.asks[name] = record
            case "attempt":
                self.attempts[name, self._step(name)] += 1
            case "absent":
                self.absent.add((name, self._step(name)))
            case "answer":
                self.answered.add((name, record.round))
                self.answers.append(
                    Answer(record.index, name, record.round, content.text, content.stance, content.confidence)
                )
            case "notice" if name := self._names.get(run_of(record).get("seat", -1), ""):
                if "profile" in run_of(record):
                    self.profiles[name] = run_of(record)["profile"]
                elif "discarded" in run_of(record):
                    self.attempts[name, "profile"] += 1
            case "divergence":
                between = [self._names.get(seat, "") for seat in record.statement.of or ()]
                self.divergences.append(Divergence(content.key or "", between, content.text or ""))
            case "synthesis":
                self.synthesis = record
            case "approval" if content.by == RUNNER and content.templates:
                self.approved = dict.fromkeys(content.templates.opening)
            case "lock":
                self.locked = True
            case "close":
                self.closed = True
            case "erasure":
                raise InputError(
                    f"part of {self._deliberation.id!r} was erased, so it cannot be run. Choose another id."
                )

    def _step(self, name: str) -> int | str:
        """An attempt or an absence names no round: it belongs to the prompt before it."""
        step: int | str = run_of(self.asks[name]).get("step", 1) if name in self.asks else 1
        return step


def run_of(record: Record) -> dict[str, Any]:
    """What a runner noted beside an entry. Format 1 kept it in `details`, which are now the user's alone."""
    content = record.content
    return (content.details if record.statement.v == 1 else content.run) or {}

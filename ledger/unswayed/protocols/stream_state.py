"""How a stream of voices stands, from its last entries alone: the cost does not grow with its length."""

from collections import deque
from dataclasses import dataclass

from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed.format.record import Record
from unswayed.format.vocabulary import Decision
from unswayed.ledger import Ledger
from unswayed.protocols.state import run_of
from unswayed.voices.completion import parse_completion
from unswayed.voices.standing import Standing


@dataclass(frozen=True, kw_only=True)
class Winner:
    """The selected candidate of a tick. Ticks count from 1 in each stream."""

    entry: int
    tick: int
    voice: str
    text: str
    reason: str
    observation: str | None


class Tail:
    def __init__(self, ledger: Ledger, id: str, memory: int = 0) -> None:
        self._ledger, self._log, self.deliberation = ledger, ledger._log, ledger.deliberation(id)
        chain = self.deliberation._chain()
        if not chain.stream:
            raise InputError(f"{id!r} is no stream of voices: its protocol is {chain.protocol}. See `unswayed list`.")
        self._window = chain.opening.statement.window or 1
        self._depth = max(self._window, memory)
        self.winners: deque[Winner] = deque(maxlen=memory)
        self._restart()

    def _restart(self) -> None:
        self.winners.clear()
        chain, previous = self.deliberation._chain(), None
        if chain.nameless:
            raise InputError(f"the voices of {chain.id!r} were erased, so it cannot go on. Open a new stream.")
        self._earlier: tuple[str, int] | None = None  # the stream before, and how many of its entries were there
        if (continues := chain.opening.statement.continues) is not None:
            earlier = self._ledger.deliberation(continues)._chain()
            self._earlier = (continues, earlier.number + 1)
            self._load(earlier, None, chain.opening.index)
            previous = self.standing
        self._load(chain, previous, None)

    def _load(self, chain: Chain, previous: Standing | None, before: int | None) -> None:
        """Take a stream's last ticks, leaving out the entries from index `before` on."""
        self._chain, self.roster = chain, chain.names
        self.standing = Standing(chain.names, self._window, previous)
        self.ticks = self.attempts = 0  # the attempts since the last tick
        self.observation: str | None = None  # of the last tick
        self.closed = False
        reach = self._depth
        while True:
            self._next = max(chain.number - reach, 0)
            records = self._log.records(chain.id, self._next)
            records = [record for record in records if before is None or record.index < before]
            if self._next == 0 or sum(record.kind == "tick" for record in records) >= self._depth:
                break
            reach *= 2
        for record in self._log.retirements(chain.id):
            if record.number < self._next and (before is None or record.index < before):
                self._take(record)
        for record in records:
            self._take(record)

    def catch_up(self) -> None:
        """Take what was recorded since, such as a retirement from the command line."""
        records = self._log.records(self._chain.id, self._next)
        earlier = self._log.records(*self._earlier) if self._earlier and self.ticks < self._depth else []
        if earlier or any(record.kind == "erasure" for record in records):
            self._restart()  # erased text must not come back in a prompt
            return
        for record in records:
            self._take(record)

    def _take(self, record: Record) -> None:
        self._next = max(self._next, record.number + 1)
        match record.kind:
            case "tick":
                self._take_tick(record)
            case "attempt":
                self.attempts += 1
            case "retirement" if record.statement.decision == "retire":
                self.standing.retire(self.roster[record.seat])
            case "close":
                self.closed = True

    def _take_tick(self, record: Record) -> None:
        run, raw = run_of(record), record.content.completion
        self.ticks = run["tick"] if isinstance(run.get("tick"), int) else self.ticks + 1
        self.attempts, self.observation = 0, run.get("observation")
        completion = None if raw is None else parse_completion(raw, self.roster)
        self.standing.tick(completion)
        if completion and (voice := completion.selected):
            self.winners.append(
                Winner(
                    entry=record.index,
                    tick=self.ticks,
                    voice=voice,
                    text=completion.candidates[voice],
                    reason=completion.reason,
                    observation=self.observation,
                )
            )

    def eligible(self) -> list[str]:
        return [voice for voice in self.standing.active if self.standing.eligible(voice)]

    def decide(self, voice: str, decision: Decision, reason: str) -> int:
        """Record a retirement, unless it would fail gate V4 or leave too few voices for a tick."""
        self.catch_up()
        voice, active = self.roster[self._chain.seat_of(voice)], self.standing.active
        if not reason.strip():
            raise InputError("the reason is blank. Say why the voice is retired or kept.")
        if voice not in active:
            raise InputError(f"{voice!r} is retired already. To bring it back, continue the stream with that voice.")
        if decision == "retire" and not self.standing.eligible(voice):
            raise InputError(
                f"{voice!r} is not eligible for retirement: it has gone {active[voice].winless} ticks without a win, "
                f"and the window is {self._window}. Eligible now: {', '.join(self.eligible()) or 'none'}."
            )
        if decision == "retire" and len(active) <= 2:
            raise InputError(
                f"without {voice!r} no tick could have two candidates. Continue the stream with new voices."
            )
        return self.deliberation.retirement(voice, decision, reason)

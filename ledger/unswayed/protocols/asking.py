"""Takes turns: logs each prompt, calls the models in parallel, and records every reply the moment that it arrives."""

import graphlib
import logging
import queue
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from unswayed.models import ModelError, Reply, Request
from unswayed.protocols.agents import Agent
from unswayed.protocols.opening import call_seed
from unswayed.protocols.prompts import Turn
from unswayed.protocols.replies import MalformedError, Reading, call, model_name
from unswayed.protocols.specs import Panel
from unswayed.protocols.state import State, run_of
from unswayed.protocols.tally import best

_log = logging.getLogger(__name__)
Failures: TypeAlias = Mapping[str, ModelError | MalformedError]


@dataclass(frozen=True)
class Usable:
    """A well-formed reply."""

    reply: Reply
    reading: Reading
    run: dict[str, Any]


@dataclass(frozen=True)
class Turns:
    spec: Panel
    state: State
    on_turn: Callable[[], None]

    def take(
        self,
        waits: Mapping[str, Sequence[str]],
        turn_of: Callable[[str, Failures], Turn | None],
        commit: Callable[[Turn, Usable], None],
    ) -> Failures:
        """Give each member its turn once those that it waits for have had theirs. Returns who failed, and why.

        `turn_of` is told of the failures so far, and gives None to skip a member. The prompts of all who are ready are
        logged before any of them is called.
        """
        order = graphlib.TopologicalSorter(waits)
        order.prepare()
        asked: deque[Turn] = deque()
        ended: queue.SimpleQueue[tuple[str, BaseException | None]] = queue.SimpleQueue()
        failures: dict[str, ModelError | MalformedError] = {}
        running, crash = 0, None

        def work(turn: Turn) -> None:
            try:
                commit(turn, self._obtain(turn))
                ended.put((turn.member.name, None))
            except BaseException as error:
                ended.put((turn.member.name, error))

        while running or (crash is None and order.is_active()):
            for name in order.get_ready() if crash is None else ():
                if turn := turn_of(name, failures):
                    self._ask(turn)
                    asked.append(turn)
                else:
                    order.done(name)
            while asked and crash is None and running < self.spec.concurrency:
                # Daemons, so that an interrupted run does not wait minutes for a slow model.
                threading.Thread(target=work, args=[asked.popleft()], daemon=True).start()
                running += 1
            if running:
                name, error = ended.get()
                running -= 1
                if isinstance(error, ModelError | MalformedError):
                    failures[name] = error
                elif error is not None:
                    crash = crash or error  # the calls under way are paid for, so their replies are still recorded
                order.done(name)
                self.on_turn()
        if crash is not None:
            raise crash
        return failures

    def is_on_record(self, turn: Turn) -> bool:
        last = self.state.asks.get(turn.member.name)
        return last is not None and (last.content.prompt, run_of(last)) == (turn.messages, self._notes_on(turn))

    def _notes_on(self, turn: Turn) -> dict[str, Any]:
        return {"step": turn.step, "requested_model": model_name(self.spec._model_of(turn.member))}

    def _ask(self, turn: Turn) -> None:
        """A prompt that is on the record is not logged again, which would put it after the first answers."""
        if not self.is_on_record(turn):
            with self.state.recording() as deliberation:
                name, round = turn.member.name, turn.step if isinstance(turn.step, int) else None
                deliberation._record("ask", to=name, prompt=turn.messages, round=round, run=self._notes_on(turn))

    def _obtain(self, turn: Turn) -> Usable:
        """The reply that counts; every other is recorded as discarded. Raises ModelError or MalformedError."""
        member = turn.member
        wanted = member.best_of if isinstance(member, Agent) and isinstance(turn.step, int) else 1
        usable: list[Usable] = []
        try:
            self._collect(turn, wanted, usable)
            chosen = best(member, [one.reading for one in usable]) if isinstance(member, Agent) and wanted > 1 else 0
            return usable.pop(chosen)
        finally:
            for other in usable:
                self._discard(turn, other.reply, f"it was not chosen as the best of {wanted}", other.run)

    def _collect(self, turn: Turn, wanted: int, usable: list[Usable]) -> None:
        name, model = turn.member.name, self.spec._model_of(turn.member)
        number, malformed = self.state.attempts[name, turn.step], 0
        while len(usable) < wanted:
            seed = call_seed(self.spec, name, turn.step, number)
            number += 1
            try:
                reply, run = call(model, Request(turn.messages, schema=turn.form.schema, seed=seed))
                usable.append(Usable(reply, turn.form.read(reply), run))
                continue
            except MalformedError as fault:
                self._discard(turn, reply, str(fault), run)
                malformed += 1
                if malformed <= self.spec.retries:
                    continue
                failure: Exception = MalformedError(f"no usable reply in {malformed} tries; of the last, {fault}")
            except ModelError as error:
                failure = error
            if not usable:
                raise failure
            _log.warning(f"{name} gave only {len(usable)} of {wanted} replies: {failure}")
            return

    def _discard(self, turn: Turn, reply: Reply, reason: str, run: Mapping[str, Any]) -> None:
        name, run = turn.member.name, {**run, "model": reply.model}
        if turn.step == "profile":
            # As an attempt, a life story would count as a position, and accuse whoever's persona shares a cliché.
            self.state.note(name, "A profile was discarded.", {**run, "discarded": reply.text, "reason": reason})
            return
        self.state.reasoned(name, reply)
        with self.state.recording() as deliberation:
            deliberation._record("attempt", by=name, text=reply.text, reason=reason, run=run)

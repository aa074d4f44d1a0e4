"""Runs a panel from wherever the ledger says that it stands: profiles, rounds, the synthesis, the close."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from unswayed.common.progress import Progress
from unswayed.drafting.events import Participant
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import OpeningTemplate
from unswayed.ledger import Ledger
from unswayed.models import ModelError
from unswayed.models.client import Client
from unswayed.models.transport import UnreachableError
from unswayed.protocols import prompts, structures, tally
from unswayed.protocols.agents import Agent, Member
from unswayed.protocols.approving import runners_approval, template_of
from unswayed.protocols.asking import Failures, Turns, Usable
from unswayed.protocols.opening import open_for, require_same, require_usable, seeded
from unswayed.protocols.prompts import Turn
from unswayed.protocols.replies import model_name
from unswayed.protocols.specs import Panel
from unswayed.protocols.state import State, run_of
from unswayed.protocols.survey import Respondents
from unswayed.recording.deliberation import Answer

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Result:
    """What a panel said. The verdict on it is the verifier's to give."""

    id: str
    answers: list[Answer]
    synthesis: str | None = None
    outcome: str | None = None
    votes: dict[str, int] | None = None


def run_panel(spec: Panel, ledger: Ledger, progress: Progress) -> Result:
    require_same(ledger, spec)
    state = State(ledger, spec.id) if spec.id in ledger else None
    if state is not None:
        _require_same_models(spec, state)
    if state is None or not state.closed:
        require_usable(map(spec._model_of, spec._members))
        draws = _draw(spec, state.profiles if state else {})
        state = state or _open(spec, ledger)
        try:
            _Run(spec, ledger, state, progress).finish(draws)
        finally:
            state.stop()
    else:
        _log.warning(f"{spec.id!r} is finished already, so no model was called. To run it again, choose another id.")
    answers = ledger.deliberation(spec.id).answers()
    if state.synthesis is None:
        return Result(id=spec.id, answers=answers)
    content, votes = state.synthesis.content, run_of(state.synthesis).get("votes")
    return Result(id=spec.id, answers=answers, synthesis=content.text, outcome=content.outcome, votes=votes)


def _require_same_models(spec: Panel, state: State) -> None:
    """A wrong model name can be mended until that model has answered."""
    spoken = {name for name, _ in state.answered}
    for agent in spec.agents:
        if agent.name in spoken and agent.name in state.asks:
            before = run_of(state.asks[agent.name]).get("requested_model")
            if before != model_name(spec._model_of(agent)):
                raise InputError(
                    f"in {spec.id!r}, {agent.name!r} has answered on another model ({before}). "
                    "Restore that model to resume, or choose another id."
                )


def _draw(spec: Panel, recorded: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    respondents = Respondents()
    return {
        member.name: respondents.draw(member.survey, seeded(spec, "survey", member.name))
        for member in spec._members
        if member.survey and member.name not in recorded
    }


def _open(spec: Panel, ledger: Ledger) -> State:
    participants = [
        Participant(member.name, status=member.status)
        if isinstance(member, Agent)
        else Participant(member.name, role="moderator")
        for member in spec._members
    ]
    shape = {name: getattr(spec, name) for name in ("protocol", "order", "last_n", "edges", "blind_first")}
    open_for(ledger, spec, participants=participants, **shape)
    return State(ledger, spec.id)


def _writes_profile(member: Member) -> bool:
    return bool(member.interview or getattr(member, "automatic", False))


class _Run:
    def __init__(self, spec: Panel, ledger: Ledger, state: State, progress: Progress) -> None:
        self.spec, self.ledger, self.state, self.progress = spec, ledger, state, progress
        self.members = {member.name: member for member in spec._members}
        self.turns = Turns(spec, state, self._report)

    def finish(self, draws: Mapping[str, dict[str, Any]]) -> None:
        for name, draw in draws.items():
            self.state.note(name, "A persona was drawn from a survey.", draw)
        self._write_profiles()
        if self.spec.protocol not in ("silent-start", "ensemble"):
            self._approve(())
        for round in range(1, self.spec._rounds + 1):
            self._hold_round(round)
            if structures.is_blind(self.spec, round):
                self._reveal()
        if self.state.answers and self.state.synthesis is None:
            self._conclude()
        with self.state.recording() as deliberation:
            deliberation.close()

    def _report(self) -> None:
        total = len(self.spec.agents) * self.spec._rounds + bool(self.spec._moderator)
        self.progress(len(self.state.answered) + len(self.state.absent), total)

    def _system(self, member: Member) -> str | None:
        return prompts.system_text(self.spec, member, self.state.profiles.get(member.name))

    def _template(self, agent: Agent, *, sees: bool, lists: bool) -> OpeningTemplate:
        return prompts.answer_template(self.spec, agent, self._system(agent), sees=sees, lists=lists)

    def _approve(self, more: Iterable[OpeningTemplate]) -> None:
        """Approve each agent's first prompts, and `more`, unless that is on record."""
        spec, state = self.spec, self.state
        interviewed = (agent for agent in spec.agents if agent.interview)
        interviews = (template_of(agent.name, prompts.profile_turn(spec, agent).messages) for agent in interviewed)
        seeing = structures.seeing_in_round_one(spec)
        first = (self._template(agent, sees=agent.name in seeing, lists=False) for agent in spec.agents)
        approval = runners_approval([*state.approved, *interviews, *first, *more])
        if len(approval.templates.opening) > len(state.approved):
            with state.recording() as deliberation:
                deliberation.approval(approval)

    def _approve_turn(self, agent: Agent, round: int, *, sees: bool) -> None:
        """A prompt that a gate judges, and that may be logged after somebody has spoken, needs its template."""
        spec, state, lists = self.spec, self.state, bool(self.state.divergences)
        is_judged = round == 1 or spec.protocol != "silent-start"
        may_be_late = bool(state.answers or state.attempts or state.approved)
        if is_judged and may_be_late and self._template(agent, sees=sees, lists=lists) not in state.approved:
            self._approve([self._template(one, sees=sees, lists=lists) for one in spec.agents])

    def _write_profiles(self) -> None:
        def commit(turn: Turn, usable: Usable) -> None:
            what = "A persona was written in an interview." if turn.member.interview else "A moderator set its brief."
            run = {"profile": usable.reading.text, "model": usable.reply.model, **usable.run}
            self.state.note(turn.member.name, what, run)

        due = [name for name, member in self.members.items() if _writes_profile(member)]
        turns = {name: prompts.profile_turn(self.spec, self.members[name]) for name in due}
        waits = {name: () for name in due if name not in self.state.profiles}
        for name, failure in self.turns.take(waits, lambda name, _: turns[name], commit).items():
            raise self._halt(f"the profile of {name!r} could not be written", failure)

    def _hold_round(self, round: int) -> None:
        spec, state = self.spec, self.state
        agents = {agent.name: agent for agent in spec.agents}
        passed_over: set[str] = set()  # who failed, and then others spoke without them

        def outage(failures: Failures) -> list[str]:
            return self._outage(round, {name: failures[name] for name in failures.keys() - passed_over})

        def turn_of(name: str, failures: Failures) -> Turn | None:
            # Nobody speaks ahead of one whom a resumed run will ask again.
            if outage(failures):
                return None
            passed_over.update(failures)
            # Whoever missed the blind round stays out: a first answer given after the reveals would pass for one.
            if state.is_over((name, round)) or (state.locked and (name, 1) not in state.answered):
                return None
            seen = structures.visible(spec, name, round, state.answers)
            turn = prompts.answer_turn(spec, agents[name], round, self._system(agents[name]), seen, state.divergences)
            if not self.turns.is_on_record(turn):
                self._approve_turn(agents[name], round, sees=bool(seen))
            return turn

        def commit(turn: Turn, usable: Usable) -> None:
            reading, reply = usable.reading, usable.reply
            state.reasoned(turn.member.name, reply)
            with state.recording() as deliberation:
                deliberation._record(
                    "answer",
                    by=turn.member.name,
                    text=reading.text,
                    stance=reading.stance,
                    confidence=reading.confidence,
                    round=round,
                    model=reply.model,
                    run=_with_raw(usable),
                )

        failures = self.turns.take(structures.waits(spec, round), turn_of, commit)
        halting = outage(failures)
        if len(self._heard(round)) < (2 if structures.is_blind(spec, round) else 1):
            halting = [name for name in agents if isinstance(failures.get(name), ModelError)]
        for name in agents:
            if name in failures and name not in halting:
                self._mark_absent(name, failures[name])
        if halting:
            raise self._halt(f"{halting[0]!r} could not be asked", failures[halting[0]])

    def _heard(self, round: int) -> list[Agent]:
        return [agent for agent in self.spec.agents if (agent.name, round) in self.state.answered]

    def _outage(self, round: int, failures: Failures) -> list[str]:
        """The agents whose failure stops the run, to be resumed, however many others answer."""
        errors = {name: failures[name] for name in sorted(failures) if isinstance(failures[name], ModelError)}
        if not errors or self.spec.protocol == "debate":
            return list(errors)
        # A server that answered others in this round, and now takes no connection, has gone down.
        models = map(self.spec._model_of, self._heard(round))
        were_up = {model._transport().url for model in models if isinstance(model, Client)}
        return [name for name, error in errors.items() if isinstance(error, UnreachableError) and error.url in were_up]

    def _reveal(self) -> None:
        state = self.state
        state.reveal()
        listed = {divergence.key for divergence in state.divergences}
        for divergence in tally.divergences(answer for answer in state.answers if answer.round == 1):
            if divergence.key not in listed:
                with state.recording() as deliberation:
                    deliberation.divergence(divergence.key, divergence.between, divergence.text)

    def _conclude(self) -> None:
        spec, state, moderator = self.spec, self.state, self.spec._moderator
        vote = tally.count_votes(state.answers, spec._ballot) if spec._ballot else None
        votes = {"votes": vote.counts} if vote else {}

        def commit(turn: Turn, usable: Usable) -> None:
            state.reasoned(turn.member.name, usable.reply)
            with state.recording() as deliberation:
                deliberation._record(
                    "synthesis",
                    text=usable.reading.text,
                    addresses=usable.reading.addresses or None,
                    outcome=vote.outcome if vote else usable.reading.stance,
                    by=turn.member.name,
                    run={**_with_raw(usable), "model": usable.reply.model, **votes},
                )

        if moderator and (moderator.name, "synthesis") not in state.absent:
            system = self._system(moderator)
            turn = prompts.synthesis_turn(spec, moderator, system, state.answers, state.divergences, vote)
            for name, failure in self.turns.take({moderator.name: ()}, lambda *_: turn, commit).items():
                if isinstance(failure, ModelError):
                    raise self._halt("the moderator could not be asked", failure)
                self._mark_absent(name, failure)
        # A bare count addresses no divergence, and nobody may do that in the moderator's place.
        if vote and state.synthesis is None and not state.divergences:
            with state.recording() as deliberation:
                deliberation._record("synthesis", text=str(vote), outcome=vote.outcome, run=votes)

    def _mark_absent(self, name: str, failure: Exception) -> None:
        _log.warning(f"{name} is recorded as absent: {failure}")
        with self.state.recording() as deliberation:
            deliberation.absent(name, str(failure))

    def _halt(self, what: str, failure: Exception) -> ModelError:
        cause = str(failure).rstrip(".")
        return ModelError(f"{what}: {cause}. {self.spec.id!r} stays open: run it again to resume.")


def _with_raw(usable: Usable) -> dict[str, Any]:
    raw = usable.reply.text
    return usable.run if raw == usable.reading.text else {**usable.run, "raw": raw}

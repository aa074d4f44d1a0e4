"""What to run. A TOML spec has the same fields; docs/running.md and docs/voices.md describe them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from unswayed.common.folding import fold
from unswayed.format import limits
from unswayed.format.caching import cached_property
from unswayed.format.errors import InputError
from unswayed.format.vocabulary import STRUCTURES, Count, LastN, Name, Order
from unswayed.models import Model
from unswayed.models.fields import check_fields
from unswayed.protocols.agents import Agent, Member, Moderator, Text, check_model
from unswayed.protocols.templates import COMBINATIONS, preset_name

PanelProtocol: TypeAlias = Literal["silent-start", "ensemble", "chain", "debate", "graph", "custom"]
Labels: TypeAlias = Mapping[str, str | int | float | bool]
Retries: TypeAlias = Annotated[int, Meta(ge=0, le=20)]
VOICES = {
    "world-model": "says what is true now, going by the evidence",
    "critic": "says what could be wrong or has been overlooked",
    "prediction": "says what will happen next",
}
_PROTOCOLS_OF = {
    "shuffle": ("chain", "custom"),
    "last_n": ("chain", "debate", "graph", "custom"),
    "edges": ("graph", "custom"),
    "blind_first": (*STRUCTURES, "silent-start"),
}


@dataclass(frozen=True)
class Panel:
    """A Silent Start or a structure. `model` and `combination` serve each member that has none of its own."""

    id: Name
    question: Text
    agents: Sequence[Agent]
    _: KW_ONLY
    protocol: PanelProtocol = "silent-start"
    model: Model | None = None
    moderator: Moderator | None = None
    options: Annotated[Sequence[Text], Meta(min_length=2, max_length=250)] | None = None
    order: Order | None = None
    blind_first: bool = False
    cycles: Annotated[int, Meta(ge=0, le=1000)] | None = None
    shuffle: bool = False
    last_n: LastN | None = None
    edges: Sequence[tuple[Name, Name]] | None = None
    combination: Text | None = None
    labels: Labels | None = None
    seed: int | None = None
    retries: Retries = 2
    concurrency: Annotated[int, Meta(ge=1, le=limits.PARTICIPANTS)] = 16

    def __post_init__(self) -> None:
        check_fields(self, "the spec", skip=("agents", "model", "moderator"))
        check_model(self.model, "the spec")
        COMBINATIONS.check(self.combination, "the spec: `combination`")
        for name, protocols in _PROTOCOLS_OF.items():
            value = getattr(self, name)
            if value is not None and value is not False and self.protocol not in protocols:
                raise InputError(
                    f"`{name}` is foreign to the protocol {self.protocol}. It fits: {', '.join(protocols)}."
                )
        if self.cycles == 0 and not self._blind:
            raise InputError("with `cycles` at 0 and no blind round, nobody would answer. Raise it.")
        if len(set(map(fold, self.options or ()))) < len(self.options or ()):
            raise InputError("two `options` differ only in case or spacing. List each once.")
        self._check_members()
        self._check_edges()

    def _check_members(self) -> None:
        if not isinstance(self.agents, Sequence) or not all(isinstance(agent, Agent) for agent in self.agents):
            raise InputError("`agents` is a list of Agent. Pass Agent(name) for each.")
        if not isinstance(self.moderator, Moderator | None):
            raise InputError("`moderator` is not a Moderator. Pass Moderator().")
        if self.protocol == "debate" and len(self.agents) != 2:
            raise InputError(
                f"a debate has exactly two agents, not {len(self.agents)}. Use a chain, or make one the moderator."
            )
        if len(self.agents) < (2 if self._blind else 1):
            raise InputError("a panel needs an agent, and a blind round needs two. Add to `agents`.")
        if len(self._members) > limits.PARTICIPANTS:
            raise InputError(f"a panel has at most {limits.PARTICIPANTS:,} participants. Split it.")
        name, count = Counter(member.name for member in self._members).most_common(1)[0]
        if count > 1:
            raise InputError(f"{name!r} is listed twice, as an agent or the moderator. Give each its own name.")
        for agent in self.agents:
            self._model_of(agent)
            if self.order == "status" and agent.status is None:
                raise InputError(f"the order is by status, and the agent {agent.name!r} has none. Set its `status`.")
        if self.order and not self._blind:
            raise InputError("`order` is the reveal order of a blind round. Remove it, or set `blind_first`.")

    def _check_edges(self) -> None:
        if self.protocol in _PROTOCOLS_OF["edges"] and self.edges is None:
            raise InputError(f'the protocol {self.protocol} needs `edges`, such as [["ana", "bo"]] for bo to see ana.')
        names = dict.fromkeys(agent.name for agent in self.agents)
        for name in (name for edge in self.edges or () for name in edge if name not in names):
            raise InputError(f"an edge names {name!r}, who is no agent. The agents are: {', '.join(names)}.")

    @property
    def _blind(self) -> bool:
        return self.protocol == "silent-start" or self.blind_first

    @property
    def _rounds(self) -> int:
        cycles = self.protocol != "silent-start" if self.cycles is None else self.cycles
        return self._blind + cycles

    @cached_property
    def _moderator(self) -> Moderator | None:
        """A blind round always ends in a synthesis, since G4 asks for one."""
        return self.moderator or (Moderator() if self._blind else None)

    @property
    def _members(self) -> list[Member]:
        return [*self.agents, *filter(None, [self._moderator])]

    def _model_of(self, member: Member) -> Model:
        model = member.model or self.model or (self.agents[0].model if isinstance(member, Moderator) else None)
        if model is None:
            raise InputError(f"{member.name!r} has no model. Name one in its `model`, or in the spec's.")
        return model

    @cached_property
    def _ballot(self) -> str | None:
        """How the last stances are counted, if the instructions promise that they are."""
        choices = {preset_name(own or "") for own in (self.combination, *(one.combination for one in self._members))}
        return next((ballot for ballot in ("jury", "voting") if ballot in choices), None)


@dataclass(frozen=True)
class Stream:
    """A stream of parallel voices. `voices` maps each name to a description; a list picks among the default ones.

    `observations`, `ticks` and `close` tell `run` what to do; a `Proposer` is told by its caller.
    """

    id: Name
    question: Text
    _: KW_ONLY
    model: Model
    voices: Mapping[Name, Text] | Sequence[Name] = field(default_factory=VOICES.copy)
    window: Count = 20
    memory: Annotated[int, Meta(ge=0, le=10_000)] = 10
    instructions: Text | None = None
    continues: Name | None = None
    observations: Sequence[Text] = ()
    ticks: Count | None = None
    close: bool = False
    labels: Labels | None = None
    seed: int | None = None
    retries: Retries = 2

    def __post_init__(self) -> None:
        check_fields(self, "the spec", skip=("model",))
        check_model(self.model, "the spec")
        if self.model is None:
            raise InputError("the spec lacks `model`. Add it.")
        for voice in () if isinstance(self.voices, Mapping) else self.voices:
            if voice not in VOICES:
                raise InputError(
                    f"the voice {voice!r} is unknown. Choose among {', '.join(VOICES)}; "
                    "or give `voices` as a table of names and descriptions."
                )
        if len(self._voices) < 2:
            raise InputError("a stream needs at least two `voices`. Add one.")

    @property
    def _voices(self) -> dict[str, str]:
        return dict(self.voices) if isinstance(self.voices, Mapping) else {name: VOICES[name] for name in self.voices}

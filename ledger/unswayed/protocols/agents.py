"""Who takes part in a panel. docs/structures.md describes each field."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal, TypeAlias, get_args

from msgspec import Meta

from unswayed.format.errors import InputError
from unswayed.format.vocabulary import Name, Status
from unswayed.models import Model
from unswayed.models.fields import check_fields
from unswayed.protocols.survey import Survey
from unswayed.protocols.templates import COMBINATIONS, MODERATIONS, PERSONAS

Text: TypeAlias = Annotated[str, Meta(pattern=r"\S")]
Selection: TypeAlias = Literal["majority", "confidence", "shortest", "longest"]
_PERSONAS = ("persona", "interview", "survey")


def check_model(model: object, place: str) -> None:
    if model is not None and not callable(model):
        raise InputError(f"{place}: `model` is not callable. Pass an OpenAIModel, an AnthropicModel or a function.")


@dataclass(frozen=True)
class Member:
    """What agents and moderators share: a profile, a task, combination instructions and a model."""

    name: Name
    _: KW_ONLY
    instructions: Text | None = None
    persona: Text | None = None
    interview: Text | None = None
    interview_questions: Annotated[Sequence[Text], Meta(min_length=1)] | None = None
    survey: Survey | None = None
    persona_template: Text | None = None
    task: Text | None = None
    combination: Text | None = None
    model: Model | None = None

    def _check(self, place: str, *other_profiles: str) -> None:
        check_fields(self, place, skip=("survey", "model", "select"))
        check_model(self.model, place)
        if not isinstance(self.survey, Survey | None):
            raise InputError(f"{place}: `survey` is not a Survey. Pass Survey(file).")
        profiles = [name for name in ("instructions", *_PERSONAS, *other_profiles) if getattr(self, name)]
        if len(profiles) > 1:
            raise InputError(f"{place} has both `{profiles[0]}` and `{profiles[1]}`. Give it one profile.")
        if self.persona_template and not any(name in _PERSONAS for name in profiles):
            raise InputError(f"{place} has a `persona_template` and no persona. Add one of: {', '.join(_PERSONAS)}.")
        if self.interview_questions and not self.interview:
            raise InputError(f"{place} has `interview_questions`. Say in `interview` who answers them.")
        PERSONAS.check(self.persona_template, f"{place}: `persona_template`")


@dataclass(frozen=True, kw_only=True)
class Agent(Member):
    """A model that answers. Its profile is one of `instructions`, `persona`, `interview` and `survey`.

    With `best_of`, it replies that many times and `select` picks the answer; the other replies stay on the record.
    A function as `select` takes the replies' texts, and returns one of them.
    """

    status: Status | None = None
    best_of: Annotated[int, Meta(ge=1, le=100)] = 1
    select: Selection | Callable[[list[str]], str] = "majority"

    def __post_init__(self) -> None:
        place = f"the agent {self.name!r}"
        self._check(place)
        COMBINATIONS.check(self.combination, f"{place}: `combination`")
        if not callable(self.select) and self.select not in get_args(Selection):
            raise InputError(f"{place}: `select` is unknown. Choose one of: {', '.join(get_args(Selection))}.")


@dataclass(frozen=True)
class Moderator(Member):
    """A model that sees every answer and writes the synthesis. An `automatic` one writes its own instructions."""

    name: Name = "moderator"
    _: KW_ONLY
    automatic: bool = False

    def __post_init__(self) -> None:
        self._check("the moderator", "automatic")
        MODERATIONS.check(self.combination, "the moderator: `combination`")

"""The objects of `analyze --json`. A figure that cannot be estimated is None, and `reasons` says why under its name."""

from typing import Literal, TypeAlias

from msgspec import Struct

from unswayed_verifier.tables.interpreting import Extraction

Role: TypeAlias = Literal["first", "confident", "senior"]


class Estimate(Struct, frozen=True):
    """A value with its 95% interval. `n` counts what it rests on: deliberations, or answers for a share of answers."""

    value: float
    low: float
    high: float
    n: int


class Pair(Struct, kw_only=True):
    participants: list[str]
    share: Estimate | None
    kappa: Estimate | None
    error_correlation: Estimate | None
    reasons: dict[str, str]


class Member(Struct, kw_only=True):
    name: str
    blind_answers: int
    conformity: Estimate | None
    accuracy: Estimate | None
    last_accuracy: Estimate | None
    mean_error: Estimate | None
    reasons: dict[str, str]


class Influence(Struct, kw_only=True):
    """One member's pull on another's answers of one `round`.

    For choices, `moved` is how often `member` took the stance of `leader` on seeing it differ. For numbers, `weight` is
    what they gave to the leader's estimate. `beyond` is what the majority and chance do not explain of either.
    """

    member: str
    leader: str
    round: int
    moved: Estimate | None
    weight: Estimate | None
    beyond: Estimate | None
    doubt: str | None  # why it is in `may_follow`
    reasons: dict[str, str]


class Advantage(Struct, kw_only=True):
    """How the blind stance of the first to speak, the most confident or the most senior fares where members differ."""

    role: Role
    wins: Estimate | None
    accuracy: Estimate | None
    beyond: Estimate | None
    clear: bool
    reasons: dict[str, str]


class Contact(Struct, kw_only=True):
    """How often a first answer agrees with another member's."""

    after_seeing: Estimate | None
    when_blind: Estimate | None
    difference: Estimate | None
    reasons: dict[str, str]


class InSpreads(Struct, kw_only=True):
    """Errors in units of each question's blind standard deviation. A change is the last error less the blind one."""

    blind_median_error: Estimate | None
    last_median_error: Estimate | None
    median_error_change: Estimate | None
    blind_mean_error: Estimate | None
    last_mean_error: Estimate | None
    mean_error_change: Estimate | None
    blind_individual_error: Estimate | None
    last_individual_error: Estimate | None
    individual_error_change: Estimate | None
    reasons: dict[str, str]


class FirstAnswers(Struct):
    """Each member's first answer to each question. Only `blind` ones are used: independent, and with a stance."""

    blind: int
    no_stance: int
    unreadable: int  # sealed, erased or withheld
    contaminated: int
    unknown: int
    late: int
    missing: int
    unread: int = 0  # those of the `unknown` that an approval would settle
    assumed: int = 0  # those of the `blind` that are unknown, and count only by assumption


class Flow(Struct):
    """How many answers went from `before`, in `round`, to `after` in the next."""

    by: Literal["stance", "truth"]
    round: int
    before: str
    after: str
    answers: int


class Panel(Struct, kw_only=True):
    """`size` is the mean number of members. `cautions` says, under a figure's name, how it could mislead."""

    participants: list[str]
    pooled: bool
    size: float
    condition: str | None  # its value of the label in `Analysis.by`
    deliberations: int
    with_truth: int
    numeric: bool
    first_answers: FirstAnswers
    assumed_sights: int  # later answers that are taken to have seen all those of the round before
    agreement: list[Pair]
    share: Estimate | None
    kappa: Estimate | None
    votes_by_agreement: Estimate | None
    error_correlation: Estimate | None
    effective_votes: Estimate | None
    last_effective_votes: Estimate | None
    conformity: Estimate | None
    blind_majority_accuracy: Estimate | None
    last_majority_accuracy: Estimate | None
    majority_gain: Estimate | None
    right_to_wrong: Estimate | None
    wrong_to_right: Estimate | None
    blind_spread: Estimate | None
    last_spread: Estimate | None
    blind_median_error: Estimate | None
    last_median_error: Estimate | None
    blind_mean_error: Estimate | None
    last_mean_error: Estimate | None
    blind_individual_error: Estimate | None
    last_individual_error: Estimate | None
    in_spreads: InSpreads
    members: list[Member]
    clones: list[Pair]
    followers: list[Member]
    influence: list[Influence]
    follows: list[Influence]
    may_follow: list[Influence]
    advantages: list[Advantage]
    contact: Contact | None
    flows: list[Flow]
    reasons: dict[str, str]
    cautions: dict[str, str]


class Stream(Struct, kw_only=True):
    """The streams with one set of voices. `even_share` is what the first-listed voice would win by lot."""

    voices: list[str]
    condition: str | None
    deliberations: int
    ticks: int
    first_wins: Estimate | None
    even_share: float
    beyond: Estimate | None
    clear: bool
    reasons: dict[str, str]


class TruthFile(Struct):
    """`rows` have a truth, and `blank` ones do not. `unmatched` quotes the first rows that fit no deliberation."""

    rows: int
    matched: int
    blank: int
    unmatched: list[str]
    overruled: int  # deliberations whose own truth is another


class Analysis(Struct, kw_only=True):
    """`one_offs` counts the deliberations that are left out because their set of participants never recurs."""

    panels: list[Panel]
    deliberations: int
    one_offs: int
    truth: TruthFile | None
    stances: Extraction | None
    streams: list[Stream] = []
    by: str | None = None
    assume_blind: bool = False

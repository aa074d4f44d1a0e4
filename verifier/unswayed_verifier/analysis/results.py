"""The objects of `analyze --json`. A figure that cannot be estimated is None, and `reasons` says why under its name."""

from typing import Literal

from msgspec import Struct

from unswayed_verifier.tables.interpreting import Extraction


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


class Flow(Struct):
    """How many answers went from `before`, in `round`, to `after` in the next."""

    by: Literal["stance", "truth"]
    round: int
    before: str
    after: str
    answers: int


class Panel(Struct, kw_only=True):
    participants: list[str]
    deliberations: int
    with_truth: int
    numeric: bool
    first_answers: FirstAnswers
    agreement: list[Pair]
    error_correlation: Estimate | None
    effective_votes: Estimate | None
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
    members: list[Member]
    clones: list[Pair]
    followers: list[Member]
    flows: list[Flow]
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

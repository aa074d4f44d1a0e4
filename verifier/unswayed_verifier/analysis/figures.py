"""From a panel's sums to its figures. Each is the first reason why it cannot be had, or else its estimate. Pure."""

from unswayed_verifier.analysis import prerequisites
from unswayed_verifier.analysis.advantages import advantages
from unswayed_verifier.analysis.bootstrap import (
    UNSEEN,
    Figure,
    Sums,
    Unknown,
    estimate,
    known,
    mean,
    ratio,
    reasons,
    share,
)
from unswayed_verifier.analysis.cautions import cautions
from unswayed_verifier.analysis.contact import contact
from unswayed_verifier.analysis.dependence import dependence
from unswayed_verifier.analysis.following import following
from unswayed_verifier.analysis.prerequisites import FEWEST_CASES, few
from unswayed_verifier.analysis.results import FirstAnswers, InSpreads, Member, Panel
from unswayed_verifier.analysis.summing import PanelSums

_ESTIMATORS = ("median", "mean", "individual")
_FOLLOWER = 0.5  # a follower's whole interval lies above this


def _conformity(panel: PanelSums, sums: Sums, who: str) -> Figure:
    return (
        prerequisites.second_round(panel)
        or prerequisites.blind_stances(panel)
        or prerequisites.sights(panel)
        or prerequisites.camps(panel)
        or few(sums, "pressed", f"had {who} differ from the commonest stance seen, and answer again", FEWEST_CASES)
        or share(sums, "moved", "pressed")
    )


def _graded_share(panel: PanelSums, sums: Sums, part: str, whole: str, what: str, fewest: int = 0) -> Figure:
    return (
        prerequisites.right_and_wrong(panel)
        or few(sums, whole, f"with a truth have {what}", fewest or prerequisites.FEWEST_QUESTIONS)
        or share(sums, part, whole)
    )


def _member(panel: PanelSums, name: str, sums: Sums) -> Member:
    no_blind, no_last = prerequisites.blind_stances(panel), prerequisites.last_round(panel)
    blind, last = f"a blind stance from {name}", f"a stance from {name} in the last round"
    figures: dict[str, Figure] = {
        "conformity": _conformity(panel, sums, name),
        "accuracy": no_blind or _graded_share(panel, sums, "correct", "graded", blind),
        "last_accuracy": no_last or _graded_share(panel, sums, "last_correct", "last_graded", last),
        "mean_error": (
            prerequisites.numbers(panel)
            or no_blind
            or prerequisites.truth(panel)
            or few(sums, "measured", f"with a number as their truth have {blind}")
            or mean(sums, "error", "measured")
        ),
    }
    estimates = {key: known(figure) for key, figure in figures.items()}
    return Member(name=name, blind_answers=sums.total("blind"), reasons=reasons(figures), **estimates)


def _majority_gain(panel: PanelSums) -> Figure:
    """The last round's accuracy less the blind one, on the questions that have both."""
    sums = panel.whole
    if why := prerequisites.right_and_wrong(panel) or few(sums, "both_graded", "with a truth have both majorities"):
        return why
    gained, lost = sums.draws("gained") + UNSEEN[0], sums.draws("lost") + UNSEEN[1]
    return estimate(ratio(gained - lost, sums.draws("both_graded") + UNSEEN[0] + UNSEEN[1]), sums.total("both_graded"))


def _against_truth(panel: PanelSums) -> dict[str, Figure]:
    no_blind, no_last = prerequisites.blind_stances(panel), prerequisites.last_round(panel)

    def majority(when: str) -> Figure:
        return _graded_share(panel, panel.whole, f"{when}_correct", f"{when}_graded", f"two {when} stances")

    def moves(before: str, after: str) -> Figure:
        what = f"a {before} blind answer and a later one"
        return _graded_share(panel, panel.answers, f"turned_{after}", f"began_{before}", what, FEWEST_CASES)

    return {
        "blind_majority_accuracy": no_blind or majority("blind"),
        "last_majority_accuracy": no_last or majority("last"),
        "majority_gain": no_last or no_blind or _majority_gain(panel),
        "right_to_wrong": no_last or no_blind or moves("right", "wrong"),
        "wrong_to_right": no_last or no_blind or moves("wrong", "right"),
    }


def _of_numbers(panel: PanelSums, when: str, no_stances: Unknown | None) -> dict[str, Figure]:
    sums, no_numbers = panel.whole, prerequisites.numbers(panel) or no_stances
    no_spread = no_numbers or few(sums, f"{when}_spreads", f"have two {when} numbers")
    no_error = (
        no_numbers
        or prerequisites.truth(panel)
        or few(sums, f"{when}_errors", f"with a number as their truth have two {when} numbers")
    )
    figures = {f"{when}_spread": no_spread or mean(sums, f"{when}_spread", f"{when}_spreads")}
    for key in (f"{when}_{estimator}_error" for estimator in _ESTIMATORS):
        figures[key] = no_error or mean(sums, key, f"{when}_errors")
    return figures


def _in_spreads(panel: PanelSums) -> InSpreads:
    sums, what = panel.whole, "with a number as their truth have blind numbers that differ"
    no_errors = prerequisites.numbers(panel) or prerequisites.blind_stances(panel) or prerequisites.truth(panel)
    no_blind = no_errors or few(sums, "blind_units", what)
    no_last = no_errors or prerequisites.last_round(panel) or few(sums, "last_units", f"{what}, and two last ones")
    figures: dict[str, Figure] = {}
    for name in _ESTIMATORS:
        figures[f"blind_{name}_error"] = no_blind or mean(sums, f"blind_{name}_in_units", "blind_units")
        figures[f"last_{name}_error"] = no_last or mean(sums, f"last_{name}_in_units", "last_units")
        figures[f"{name}_error_change"] = no_last or mean(sums, f"{name}_change_in_units", "last_units")
    return InSpreads(reasons=reasons(figures), **{name: known(figure) for name, figure in figures.items()})


def _first_answers(panel: PanelSums) -> FirstAnswers:
    total = panel.answers.total
    return FirstAnswers(
        blind=total("blind"),
        no_stance=total("no_stance"),
        unreadable=total("unreadable"),
        contaminated=total("contaminated"),
        unknown=total("unknown"),
        late=total("late"),
        missing=panel.seats - total("answered"),
        unread=total("unread"),
        assumed=total("assumed_blind"),
    )


def figures_of(panel: PanelSums) -> Panel:
    alike, led = dependence(panel), following(panel)
    members = [_member(panel, name, sums) for name, sums in panel.members.items()]
    figures: dict[str, Figure] = {
        **alike.figures,
        "conformity": _conformity(panel, panel.answers, "someone"),
        **_against_truth(panel),
        **_of_numbers(panel, "blind", prerequisites.blind_stances(panel)),
        **_of_numbers(panel, "last", prerequisites.last_round(panel)),
    }
    lists = {"agreement": prerequisites.pairs(panel), "follows": led.lack}
    found = Panel(
        participants=panel.names,
        pooled=panel.pooled,
        size=round(panel.size, 2),
        condition=panel.condition,
        deliberations=panel.deliberations,
        with_truth=panel.whole.total("with_truth"),
        numeric=panel.numeric,
        first_answers=_first_answers(panel),
        assumed_sights=panel.answers.total("assumed_sights"),
        agreement=alike.agreement,
        in_spreads=_in_spreads(panel),
        members=members,
        clones=alike.clones,
        followers=[member for member in members if member.conformity and member.conformity.low > _FOLLOWER],
        influence=led.influence,
        follows=led.follows,
        may_follow=led.may_follow,
        advantages=advantages(panel),
        contact=contact(panel),
        flows=[flow for flow in panel.flows if flow.by == "stance" or not prerequisites.right_and_wrong(panel)],
        reasons={name: lack.reason for name, lack in lists.items() if lack} | reasons(figures),
        cautions={},
        **{name: known(figure) for name, figure in figures.items()},
    )
    found.cautions = cautions(found, panel.whole, panel.any_blind_pair)
    return found

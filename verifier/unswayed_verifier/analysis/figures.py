"""From a panel's sums to its figures. Each is the first reason why it cannot be had, or else its estimate. Pure."""

from unswayed_verifier.analysis import lacking
from unswayed_verifier.analysis.bootstrap import UNSEEN, Figure, Sums, Unknown, estimate, mean, ratio, share
from unswayed_verifier.analysis.dependence import dependence, known, reasons
from unswayed_verifier.analysis.lacking import FEWEST_CASES, few
from unswayed_verifier.analysis.results import FirstAnswers, Member, Panel
from unswayed_verifier.analysis.summing import PanelSums

_FOLLOWER = 0.5  # a follower's whole interval lies above this


def _conformity(panel: PanelSums, sums: Sums, who: str) -> Figure:
    return (
        lacking.second_round(panel)
        or lacking.blind_stances(panel)
        or few(sums, "pressed", f"had {who} differ from the commonest stance seen, and answer again", FEWEST_CASES)
        or share(sums, "moved", "pressed")
    )


def _graded_share(panel: PanelSums, sums: Sums, part: str, whole: str, what: str, fewest: int = 0) -> Figure:
    return (
        lacking.right_and_wrong(panel)
        or few(sums, whole, f"with a truth have {what}", fewest or lacking.FEWEST_QUESTIONS)
        or share(sums, part, whole)
    )


def _member(panel: PanelSums, name: str, sums: Sums) -> Member:
    no_blind, no_last = lacking.blind_stances(panel), lacking.last_round(panel)
    blind, last = f"a blind stance from {name}", f"a stance from {name} in the last round"
    figures: dict[str, Figure] = {
        "conformity": _conformity(panel, sums, name),
        "accuracy": no_blind or _graded_share(panel, sums, "correct", "graded", blind),
        "last_accuracy": no_last or _graded_share(panel, sums, "last_correct", "last_graded", last),
        "mean_error": (
            lacking.numbers(panel)
            or no_blind
            or lacking.truth(panel)
            or few(sums, "measured", f"with a number as their truth have {blind}")
            or mean(sums, "error", "measured")
        ),
    }
    estimates = {key: known(figure) for key, figure in figures.items()}
    return Member(name=name, blind_answers=sums.total("blind"), reasons=reasons(figures), **estimates)


def _majority_gain(panel: PanelSums) -> Figure:
    """The last round's accuracy less the blind one, on the questions that have both."""
    sums = panel.whole
    if why := lacking.right_and_wrong(panel) or few(sums, "both_graded", "with a truth have both majorities"):
        return why
    gained, lost = sums.draws("gained") + UNSEEN[0], sums.draws("lost") + UNSEEN[1]
    return estimate(ratio(gained - lost, sums.draws("both_graded") + UNSEEN[0] + UNSEEN[1]), sums.total("both_graded"))


def _against_truth(panel: PanelSums) -> dict[str, Figure]:
    no_blind, no_last = lacking.blind_stances(panel), lacking.last_round(panel)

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
    sums, no_numbers = panel.whole, lacking.numbers(panel) or no_stances
    return {
        f"{when}_spread": (
            no_numbers
            or few(sums, f"{when}_spreads", f"have two {when} numbers")
            or mean(sums, f"{when}_spread", f"{when}_spreads")
        ),
        f"{when}_median_error": (
            no_numbers
            or lacking.truth(panel)
            or few(sums, f"{when}_errors", f"with a number as their truth have two {when} numbers")
            or mean(sums, f"{when}_error", f"{when}_errors")
        ),
    }


def _first_answers(panel: PanelSums) -> FirstAnswers:
    total = panel.answers.total
    return FirstAnswers(
        blind=total("blind"),
        no_stance=total("no_stance"),
        unreadable=total("unreadable"),
        contaminated=total("contaminated"),
        unknown=total("unknown"),
        late=total("late"),
        missing=panel.deliberations * len(panel.names) - total("answered"),
        unread=total("unread"),
    )


def figures_of(panel: PanelSums) -> Panel:
    alike = dependence(panel)
    members = [_member(panel, name, sums) for name, sums in zip(panel.names, panel.members, strict=True)]
    figures: dict[str, Figure] = {
        "error_correlation": alike.error_correlation,
        "effective_votes": alike.effective_votes,
        "conformity": _conformity(panel, panel.answers, "someone"),
        **_against_truth(panel),
        **_of_numbers(panel, "blind", lacking.blind_stances(panel)),
        **_of_numbers(panel, "last", lacking.last_round(panel)),
    }
    no_pairs = lacking.pairs(panel)
    return Panel(
        participants=panel.names,
        deliberations=panel.deliberations,
        with_truth=panel.whole.total("with_truth"),
        numeric=panel.numeric,
        first_answers=_first_answers(panel),
        agreement=alike.agreement,
        members=members,
        clones=alike.clones,
        followers=[member for member in members if member.conformity and member.conformity.low > _FOLLOWER],
        flows=[flow for flow in panel.flows if flow.by == "stance" or not lacking.right_and_wrong(panel)],
        reasons=({"agreement": no_pairs.reason} if no_pairs else {}) | reasons(figures),
        **{name: known(figure) for name, figure in figures.items()},
    )

"""Whether it pays to speak first, to be the most confident or the most senior, or to be listed first. Pure."""

import numpy as np

from unswayed_verifier.analysis.bootstrap import Figure, Unknown, known, reasons
from unswayed_verifier.analysis.prerequisites import FEWEST_QUESTIONS, right_and_wrong, too_few
from unswayed_verifier.analysis.pulls import Choices, Pull, extra_weight, numbered, proportion, standing
from unswayed_verifier.analysis.results import Advantage, Role, Stream
from unswayed_verifier.analysis.summing import Columns, PanelSums, StreamRows

_ROLES: tuple[Role, ...] = ("first", "confident", "senior")
_NO_CONTRAST = "too few questions have another's stance that is as common and as often right"


def advantages(panel: PanelSums) -> list[Advantage]:
    """For the roles that somebody had in a question with a result."""
    roles = [role for role in _ROLES if not np.isnan(panel.contests[role]).all()]
    found = []
    for role in roles:
        contested = ~np.isnan(panel.contests[role])
        rows = {name: column[contested] for name, column in panel.contests.items()}
        figures, pull = _of_numbers(rows, role) if panel.numeric else _of_choices(panel, rows, role)
        figures["beyond"] = pull.beyond
        estimates = {name: known(figure) for name, figure in figures.items()}
        found.append(Advantage(role=role, clear=pull.is_clear(len(roles)), reasons=reasons(figures), **estimates))
    return found


def _of_choices(panel: PanelSums, rows: Columns, role: Role) -> tuple[dict[str, Figure], Pull]:
    """Each blind stance is compared with others that had as many holders, and were as right."""
    question = numbered(rows["question"])
    held, won, right = (rows["stance"] == rows[name] for name in (role, "result", "truth"))
    graded = ~np.isnan(rows["truth"])
    if few := too_few(int(held.sum()), "have differing blind stances and a result"):
        return {"wins": few, "accuracy": few}, Pull(few)
    no_accuracy = right_and_wrong(panel) or too_few(int((held & graded).sum()), "have a truth")
    kind = numbered(rows["holders"], standing(question, rows["holders"]), graded, right)
    figures = {"wins": proportion(won[held]), "accuracy": no_accuracy or proportion(right[held & graded])}
    return figures, Choices(question, kind, won).pull(held, _NO_CONTRAST)


def _of_numbers(rows: Columns, role: Role) -> tuple[dict[str, Figure], Pull]:
    """The result's move from the blind median, beside the pulls of the blind mean and of the truth."""
    away = {name: (rows[name] - rows["stance"]) / rows["spread"] for name in (role, "result", "mean", "truth")}
    explanations = [away["mean"], np.nan_to_num(away["truth"])]
    no_winner = Unknown("the stances are numbers")
    pull = extra_weight(
        away["result"], away[role], explanations, "too few questions have differing blind numbers and a result"
    )
    return {"wins": no_winner, "accuracy": no_winner}, pull


def stream_figures(stream: StreamRows) -> Stream:
    """A voice in first place is compared with itself in later places, among as many candidates and as right."""
    rows = stream.candidates
    first, selected = rows["first"], rows["selected"]
    ticks = int(first.sum())
    if ticks < FEWEST_QUESTIONS:
        wins: Figure = Unknown(f"too few ticks: {ticks}, and it takes {FEWEST_QUESTIONS}")
        pull = Pull(wins)
    else:
        wins = proportion(selected[first])
        fixed = "the order of the voices hardly changes, so the first may simply be the best. Vary the order to tell"
        pull = Choices(numbered(rows["tick"]), rows["kind"], selected).pull(first, fixed)
    return Stream(
        voices=stream.voices,
        condition=stream.condition,
        deliberations=stream.deliberations,
        ticks=ticks,
        first_wins=known(wins),
        even_share=round(float(np.mean(1 / rows["size"][first])), 6),
        beyond=known(pull.beyond),
        clear=pull.is_clear(1),
        reasons=reasons({"first_wins": wins, "beyond": pull.beyond}),
    )

"""The estimates against panels whose true figures are known, and against plain calculations."""

import itertools
import json
import re
import statistics

import pytest

from simulated_panels import Run, analyzed, choices, numbers, sole_commonest
from support import cli, shared
from unswayed_verifier.analysis.bootstrap import BATCHES

STEADY = {"ana": 0.1, "bo": 0.1, "cy": 0.1}


def covers(estimate, value):
    return estimate.low <= value <= estimate.high


def test_a_known_correlation_and_follower_are_in_their_intervals_about_95_times_in_100():
    habits = {"follower": 0.85, "x": 0.1, "y": 0.1, "z": 0.1}
    runs = (choices(n, 100, {f"{name}{n}": habit for name, habit in habits.items()}, 0.3) for n in range(150))
    panels = analyzed(list(itertools.chain(*runs)))
    votes = [covers(panel.effective_votes, 4 / (1 + 3 * 0.3)) for panel in panels]
    follower = [covers(panel.members[0].conformity, 0.85) for panel in panels]
    # Two standard errors of 150 trials are 0.036.
    assert len(panels) == 150 and 0.91 <= statistics.mean(votes) <= 0.99 and 0.91 <= statistics.mean(follower) <= 0.99
    named = [member.name for panel in panels for member in panel.followers]
    # About nine runs in ten have cases enough to name the follower: 135, with two standard errors of 7.
    assert len(named) >= 128 and all(name.startswith("follower") for name in named)
    assert not any(panel.clones for panel in panels)


def test_batches_give_the_interval_that_single_deliberations_would():
    [panel] = analyzed(choices(1, 3 * BATCHES, STEADY))
    accuracy = panel.members[0].accuracy
    expected = 2 * 1.96 * (0.7 * 0.3 / accuracy.n) ** 0.5
    assert accuracy.n == 3 * BATCHES and accuracy.high - accuracy.low == pytest.approx(expected, rel=0.12)
    assert panel.effective_votes.value == pytest.approx(3, abs=0.2)


def test_numbers_have_signed_errors_and_a_spread_but_no_accuracy():
    runs = numbers(2, 200, STEADY, 0.5)
    [panel] = analyzed(runs)
    blind = [[float(stance) for stance in run.rounds[0].values()] for run in runs]
    errors = [[stance - float(run.truth) for stance in held] for held, run in zip(blind, runs, strict=True)]
    by_member = list(zip(*errors, strict=True))
    r = statistics.mean(itertools.starmap(statistics.correlation, itertools.combinations(by_member, 2)))
    assert panel.effective_votes.value == pytest.approx(3 / (1 + 2 * r), rel=1e-5)
    assert covers(panel.effective_votes, 1.5)
    assert panel.members[1].mean_error.value == pytest.approx(statistics.mean(by_member[1]), rel=1e-5)
    assert panel.blind_spread.value == pytest.approx(statistics.mean(map(statistics.stdev, blind)), rel=1e-5)
    assert panel.last_spread.value == pytest.approx(panel.blind_spread.value / 2, rel=1e-3)
    off = statistics.mean(abs(statistics.median(each)) for each in errors)
    assert panel.blind_median_error.value == pytest.approx(off, rel=1e-5)
    assert panel.blind_majority_accuracy is None and "estimates" in panel.reasons["blind_majority_accuracy"]


def test_members_who_agree_by_being_right_are_no_clones():
    runs = [Run("A", [{name: "B" if n % 50 == seat else "A" for seat, name in enumerate(STEADY)}]) for n in range(200)]
    [panel] = analyzed(runs)
    assert panel.agreement[0].share.value == 0.96 and not panel.clones and covers(panel.effective_votes, 3)


@pytest.mark.parametrize(
    ("change", "figure", "reason"),
    [
        (lambda n, run: run if n < 3 else None, "effective_votes", "too few questions: 3"),
        (lambda n, run: run if n < 1 else None, "conformity", "too few questions: 1"),
        (lambda n, run: run._replace(truth=None), "effective_votes", "truth is not known"),
        (lambda n, run: run._replace(truth="Paris"), "blind_majority_accuracy", "no stance ever equals"),
        (lambda n, run: run._replace(rounds=run.rounds[:1]), "conformity", "nobody answered in a second round"),
        (lambda n, run: Run(run.truth, [run.rounds[0] | {"bo": run.truth}]), "effective_votes", "bo never errs"),
        (lambda n, run: Run(run.truth, [run.rounds[0] | {"bo": "E"}]), "effective_votes", "bo errs in all"),
        (lambda n, run: Run(run.truth, [run.rounds[0] | {"bo": None}]), "effective_votes", "both ana and bo: none"),
        (lambda n, run: Run(run.truth, [dict.fromkeys(STEADY)]), "effective_votes", "--stance"),
        (lambda n, run: Run("A", [{"ana": "AB"[n % 2], "bo": "BA"[n % 2]}]), "effective_votes", "no bound"),
    ],
)
def test_what_cannot_be_estimated_is_null_with_its_reason(change, figure, reason):
    [panel] = analyzed(list(filter(None, itertools.starmap(change, enumerate(choices(3, 30, STEADY))))))
    assert getattr(panel, figure) is None and reason in panel.reasons[figure]


def test_a_few_equal_cases_give_no_certainty():
    [panel] = analyzed([Run("A", [dict.fromkeys(STEADY, "A" if n else "B")]) for n in range(12)])
    pair = panel.agreement[0]
    assert pair.share.value == 1 and pair.share.low < 0.9 and pair.kappa.low < 0.5
    assert panel.effective_votes.high > 1.5 and not panel.clones


def closing_letter(text):
    found = re.findall(r"\(([A-D])\)", text.rpartition("</think>")[2]) if not _thinking(text) else []
    return found[-1] if found else None


def _thinking(text):
    return text.startswith("<think>") and "</think>" not in text


def plain_figures(debates):
    """From the definitions alone. A debate is its truth, and each agent's stances round by round."""
    seats = range(len(debates[0][1]))
    pairs, correlations = [], []
    for one, other in itertools.combinations(seats, 2):
        both = [(held[one][0], held[other][0], truth) for truth, held in debates if held[one][0] and held[other][0]]
        ones, others, _ = zip(*both, strict=True)
        share = statistics.mean(a == b for a, b, _ in both)
        chance = sum(ones.count(letter) * others.count(letter) for letter in "ABCD") / len(both) ** 2
        pairs += [share, (share - chance) / (1 - chance)]
        errors = [a != truth for a, _, truth in both], [b != truth for _, b, truth in both]
        correlations.append(statistics.correlation(*errors) if all(map(any, errors)) else None)
    moved, went_wrong, went_right = [], [], []
    for (truth, held), seat in itertools.product(debates, seats):
        blind, second, last = held[seat]
        pull = sole_commonest(held[peer][0] for peer in seats if peer != seat)
        if blind and second and pull and pull != blind:
            moved.append(second == pull)
        if blind and last:
            (went_wrong if blind == truth else went_right).append((last == truth) != (blind == truth))

    def majority(round):
        voted = [(truth, [own[round] for own in held if own[round]]) for truth, held in debates]
        return statistics.mean(sole_commonest(votes) == truth for truth, votes in voted if len(votes) > 1)

    k, r = len(seats), None if None in correlations else statistics.mean(correlations)
    accuracy = [statistics.mean(held[seat][0] == truth for truth, held in debates if held[seat][0]) for seat in seats]
    return (pairs, accuracy), {
        "effective_votes": None if r is None else k / (1 + (k - 1) * r),
        "conformity": statistics.mean(moved) if len(moved) >= 5 else None,
        "blind_majority_accuracy": majority(0),
        "last_majority_accuracy": majority(2),
        "right_to_wrong": statistics.mean(went_wrong),
        "wrong_to_right": statistics.mean(went_right) if len(went_right) > 9 else None,
    }


@pytest.mark.parametrize("agents", [3, 7])
def test_the_mmlu_debates_agree_with_a_separate_calculation(agents):
    [file] = shared("transcripts/du-debate").glob(f"mmlu*agents{agents}*")
    debates = [
        (truth, [[closing_letter(turn["content"]) for turn in chat if turn["role"] == "assistant"] for chat in chats])
        for chats, truth in json.loads(file.read_bytes()).values()
    ]
    (pairs, accuracy), figures = plain_figures(debates)
    [panel] = json.loads(cli("analyze", file, "--stance", r"regex:\(([A-D])\)", "--json").stdout)["panels"]
    assert {key: panel[key] and panel[key]["value"] for key in figures} == pytest.approx(figures, abs=1e-5)
    found = [pair[key]["value"] for pair in panel["agreement"] for key in ("share", "kappa")]
    assert found == pytest.approx(pairs, abs=1e-5)
    assert [member["accuracy"]["value"] for member in panel["members"]] == pytest.approx(accuracy, abs=1e-5)

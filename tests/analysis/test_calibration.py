"""How often someone is named, and how often an interval holds the truth. It prints them as tables."""

import os
import random
import statistics
from types import SimpleNamespace

import numpy as np
import pytest

from simulated_panels import cascades, choices, chosen, each_analyzed, estimated, jumping, leaning, numbers
from unswayed_verifier.analysis import analyzing
from unswayed_verifier.analysis.advantages import advantages, stream_figures
from unswayed_verifier.analysis.following import following
from unswayed_verifier.analysis.summing import StreamRows

pytestmark = pytest.mark.slow
PANELS = int(os.environ.get("PANELS", "1200"))
NOISE = 3 * (0.05 * 0.95 / PANELS) ** 0.5  # three standard errors of a share near 95%


def alike(size, value=0.7):
    return {f"m{seat:02}": value for seat in range(size)}


SKILLS = dict(zip(alike(5), (0.9, 0.75, 0.6, 0.5, 0.35), strict=True))
DEVIATIONS = dict(zip(alike(5), (0.3, 0.6, 1, 1.5, 3), strict=True))


def panels(simulate, *arguments, **options):
    return each_analyzed([simulate(seed, *arguments) for seed in range(PANELS)], **options)


@pytest.fixture
def only_pulls(monkeypatch):
    """Leaves out the resampled figures, which take most of the time."""

    def pulls(panel):
        found = following(panel)._asdict() | {"advantages": advantages(panel)}
        return SimpleNamespace(deliberations=panel.deliberations, size=panel.size, **found)

    monkeypatch.setattr(analyzing, "figures_of", pulls)


def covered(estimates, truth):
    estimates = [found for found in estimates if found]
    assert len(estimates) >= PANELS / 2
    return statistics.mean(found.low <= truth <= found.high for found in estimates)


LEADERLESS = {
    "5 members who move to any peer": (chosen, 60, alike(5), jumping("anyone", 0.5)),
    "2 members who move to each other": (chosen, 60, alike(2), jumping("anyone", 0.5)),
    "12 members who move to any peer": (chosen, 60, alike(12), jumping("anyone", 0.5)),
    "5 of unequal skill who move with the majority": (chosen, 200, SKILLS, jumping("majority", 0.7)),
    "the same, between two choices": (chosen, 200, SKILLS, jumping("majority", 0.7), "AB"),
    "5 of unequal skill who move to the truth": (chosen, 200, SKILLS, jumping("truth", 0.4)),
    "numbers: 5 who lean to the mean": (estimated, 60, alike(5, 1), leaning("mean", 0.5)),
    "numbers: the same, on 20 questions": (estimated, 20, alike(5, 1), leaning("mean", 0.5)),
    "numbers: 12 who jump to any peer": (estimated, 60, alike(12, 1), jumping("anyone", 0.5)),
    "numbers: 5 of unequal skill who lean to the median": (estimated, 60, DEVIATIONS, leaning("median", 0.5)),
    "numbers: 5 of unequal skill who lean to the truth": (estimated, 60, DEVIATIONS, leaning("truth", 0.4)),
}


@pytest.mark.parametrize("name", LEADERLESS)
def test_a_panel_without_a_leader_names_none(name, only_pulls):
    found = panels(*LEADERLESS[name])
    nobody = statistics.mean(not panel.follows for panel in found)
    no_role = statistics.mean(not any(one.clear for one in panel.advantages) for panel in found)
    print(f"\n| {name} | {LEADERLESS[name][1]} | {nobody:.1%} | {no_role:.1%} |")
    assert nobody >= 0.95 - NOISE and no_role >= 0.95 - NOISE


# With the true extra pull, and the share of followers who must be named.
LED = {
    "4 always copy a fifth": (1, 0.95, chosen, 60, alike(5), jumping("leader", 1)),
    "the same, between two choices": (1, 0.9, chosen, 60, alike(5), jumping("leader", 1), "AB"),
    "1 always copies the other": (1, 0.95, chosen, 60, alike(2), jumping("leader", 1)),
    "11 always copy a twelfth": (1, 0.9, chosen, 60, alike(12), jumping("leader", 1)),
    "4 copy a fifth half of the time": (0.5, 0.5, chosen, 60, alike(5), jumping("leader", 0.5)),
    "the same, on more questions": (0.5, 0.95, chosen, 200, alike(5), jumping("leader", 0.5)),
    "numbers: 4 give a fifth a weight of 0.3": (0.3, 0.95, estimated, 60, alike(5, 1), leaning("leader", 0.3)),
    "numbers: 4 copy a fifth half of the time": (0.5, 0.5, estimated, 60, alike(5, 1), jumping("leader", 0.5)),
}


@pytest.mark.parametrize("name", LED)
def test_a_leader_is_named_and_the_pull_is_in_its_interval(name, only_pulls):
    pull, power, *simulation = LED[name]
    found = panels(*simulation)
    named = statistics.mean(sum(one.leader == "m00" for one in panel.follows) / (panel.size - 1) for panel in found)
    wrongly = statistics.mean(any(one.leader != "m00" for one in panel.follows) for panel in found)
    led = [one for panel in found for one in panel.influence if one.leader == "m00"]
    plain, beyond = covered([one.moved or one.weight for one in led], pull), covered([one.beyond for one in led], pull)
    print(f"\n| {name} | {simulation[1]} | {named:.1%} | {wrongly:.1%} | {plain:.1%} | {beyond:.1%} |")
    assert named >= power and wrongly <= 0.05 + NOISE and min(plain, beyond) >= 0.95 - NOISE


UNGRADED = {
    "5 of unequal skill who move to the truth": (0.8, chosen, 200, SKILLS, jumping("truth", 0.4)),
    "the same, on fewer questions": (0.75, chosen, 60, SKILLS, jumping("truth", 0.7)),
    "numbers: 5 of unequal skill who lean to the truth": (0.9, estimated, 60, DEVIATIONS, leaning("truth", 0.4)),
}


@pytest.mark.parametrize("name", UNGRADED)
def test_without_a_truth_the_most_accurate_member_is_seldom_named(name, only_pulls):
    least, simulate, *arguments = UNGRADED[name]
    found = panels(lambda seed: [run._replace(truth=None) for run in simulate(seed, *arguments)])
    nobody = statistics.mean(not panel.follows for panel in found)
    print(f"\n| no truth: {name} | {arguments[0]} | {nobody:.1%} |")
    assert nobody >= least - NOISE


@pytest.mark.parametrize("size", [2, 3])
def test_errors_in_spreads_hold_the_truth_in_small_panels(size):
    [many] = each_analyzed([numbers(-1, 40_000, alike(size), 0.3)])
    found = [panel.in_spreads for panel in panels(numbers, 60, alike(size), 0.3)]
    for key in ("blind_median_error", "last_mean_error", "individual_error_change"):
        share = covered([getattr(scaled, key) for scaled in found], getattr(many.in_spreads, key).value)
        print(f"\n| `in_spreads.{key}`, {size} members | {share:.1%} |")
        assert share >= 0.95 - NOISE


def biased_stream(seed, ticks=200, bias=0.2):
    """Three voices of unequal merit, in a new order at each tick. The first wins unread with the chance `bias`."""
    chance, rows = random.Random(seed), []
    for tick in range(ticks):
        order = chance.sample(range(3), 3)
        winner = order[0] if chance.random() < bias else chance.choices(range(3), (3, 2, 1))[0]
        rows += [(tick, voice, voice == order[0], voice == winner, 3) for voice in order]
    columns = zip(("tick", "kind", "first", "selected", "size"), map(np.array, zip(*rows, strict=True)), strict=True)
    return stream_figures(StreamRows([], None, 1, dict(columns)))


def test_the_other_intervals_hold_the_truth():
    [many] = each_analyzed([numbers(-1, 40_000, alike(5), 0.3)])
    numeric = panels(numbers, 60, alike(5), 0.3)
    pooled = panels(choices, 60, alike(5, 0), 0.3, pool=True)
    scaled = panels(estimated, 30, alike(5, 1), leaning("mean", 0.5))
    unskilled = panels(chosen, 60, alike(5), jumping("anyone", 0.5))
    # Two agree if both are right, or if both err and pick the same one of three.
    both_err = 0.09 + 0.3 * 0.21
    kappa = ((1 - 0.6 + both_err) + both_err / 3 - 0.25) / 0.75
    shares = {
        "`beyond`, with no leader": covered([panel.influence[0].beyond for panel in unskilled], 0),
        "a role's `beyond`": covered([panel.advantages[0].beyond for panel in unskilled], 0),
        "a stream's `beyond`": covered([biased_stream(seed).beyond for seed in range(PANELS)], 0.2),
        "`contact.difference`": covered([panel.contact.difference for panel in panels(cascades, 60, 0.4)], 0.3),
        "`effective_votes`": covered([panel.effective_votes for panel in numeric], 5 / 2.2),
        "`effective_votes`, pooled": covered([panel.effective_votes for panel in pooled], 5 / 2.2),
        "`effective_votes`, at many scales": covered([panel.effective_votes for panel in scaled], 5 / 3),
        "`kappa`": covered([panel.kappa for panel in pooled], kappa),
    }
    for key in ("blind_median_error", "blind_mean_error", "individual_error_change"):
        truth = getattr(many.in_spreads, key).value
        shares[f"`in_spreads.{key}`"] = covered([getattr(panel.in_spreads, key) for panel in numeric], truth)
    print("", *(f"| {name} | {share:.1%} |" for name, share in shares.items()), sep="\n")
    assert min(shares.values()) >= 0.95 - NOISE

"""Who follows whom, whether a role or a place gives an advantage, and what contact costs."""

import json
import random

import pytest

from panels import record
from simulated_panels import (
    CHOICES,
    Run,
    analyzed,
    cascades,
    chosen,
    each_analyzed,
    estimated,
    events,
    jumping,
    leaning,
)
from support import cli, lines

FIVE = dict.fromkeys(("boss", "ana", "bo", "cy", "di"), 0.7)


def pairs(found):
    return [(one.member, one.leader) for one in found]


def written(home, happened):
    (home / "run.jsonl").write_text(lines(happened))
    return "run.jsonl"


def test_four_who_copy_the_boss_are_named_and_worth_one_vote(home):
    file = written(home, events(chosen(4, 60, FIVE, jumping("leader", 1))))
    printed = cli("analyze", file, "-o", "page.html").stdout
    assert (
        printed.count(" follows boss: moved") == 4
        and "ana follows boss: moved to that stance 28 times of 28" in printed
    )
    assert "In the last round, they are worth 1.0 " in printed and "follower of the majority" not in printed
    assert (home / "page.html").read_text().count('class="arrow"') == 4


def test_leaders_majority_followers_and_independent_members_are_told_apart():
    def habits(make, crowd):
        kinds = {"ana": make("leader", 0.8), "bo": make(crowd, 0.9)}
        return lambda chance, name, blind, truth: (
            kinds[name](chance, name, blind, truth) if name in kinds else blind[name]
        )

    studies = [chosen(1, 120, FIVE, habits(jumping, "majority")), estimated(1, 60, FIVE, habits(leaning, "mean"))]
    choosing, estimating = each_analyzed(studies)
    assert pairs(choosing.follows) == pairs(estimating.follows) == [("ana", "boss")]
    assert "bo" in [member.name for member in choosing.followers]
    assert choosing.follows[0].moved.low < 0.8 < choosing.follows[0].moved.high
    weights = {(one.member, one.leader): one.weight.value for one in estimating.influence}
    expected = {("ana", "boss"): 0.8, ("ana", "cy"): 0, ("bo", "cy"): 0.9 / 4, ("cy", "boss"): 0}
    assert {pair: weights[pair] for pair in expected} == pytest.approx(expected, abs=0.05)


def test_panels_without_a_leader_name_none():
    skills = dict(zip(FIVE, (0.9, 0.75, 0.6, 0.5, 0.35), strict=True))
    habits = [jumping(target, 0.6) for target in ("anyone", "majority", "truth")]
    panels = each_analyzed([chosen(seed, 80, skills, habit) for seed in range(7) for habit in habits])
    assert len(panels) == 21 and sum(bool(panel.follows) for panel in panels) <= 1


def test_another_cause_is_told_instead_of_a_leader():
    def with_twin(agrees):
        chance, runs = random.Random(0), chosen(2, 200, FIVE, jumping("leader", 1))
        for blind, second in (run.rounds for run in runs):
            blind["di"] = second["di"] = blind["boss"] if chance.random() < agrees else blind["di"]
        return runs

    expert = chosen(2, 200, FIVE | {"boss": 1}, jumping("truth", 0.8), "AB")
    twins, alike, right = each_analyzed([with_twin(1), with_twin(0.7), expert])
    assert not twins.follows and {("ana", "boss"), ("ana", "di")} <= set(pairs(twins.may_follow))
    assert "too alike to tell" in twins.may_follow[0].doubt
    assert pairs(alike.follows) == [("ana", "boss"), ("bo", "boss"), ("cy", "boss")] and not alike.may_follow
    assert not right.follows and "finding the right answer" in right.may_follow[0].doubt


def test_without_a_truth_being_right_more_often_is_told_from_being_copied():
    skills, deviations = dict.fromkeys(FIVE, 0.55) | {"boss": 0.9}, dict.fromkeys(FIVE, 1.5) | {"boss": 0.3}
    studies = [
        chosen(1, 150, skills, jumping("truth", 0.7)),
        estimated(2, 200, deviations, leaning("truth", 0.6)),
        chosen(1, 150, skills, jumping("leader", 1)),
    ]
    *seeking, copying = each_analyzed([[run._replace(truth=None) for run in runs] for runs in studies])
    for panel in seeking:
        assert not panel.follows and "seems to have most often" in panel.may_follow[0].doubt
    assert [one.leader for one in copying.follows] == ["boss"] * 4


def test_of_two_members_one_leads_only_if_the_other_gives_way_more():
    two = {"boss": 0.5, "ana": 0.5}

    def restless(chance, name, blind, truth):
        return chance.choice("AB") if name == "ana" else blind[name]

    led, leaned, mutual, at_random = each_analyzed([
        chosen(1, 40, two, jumping("leader", 1)),
        estimated(1, 40, two, leaning("leader", 0.5)),
        chosen(1, 60, two, jumping("anyone", 0.7)),
        chosen(1, 60, two, restless, "AB"),
    ])  # fmt: skip
    assert [one.moved.value for one in led.influence] == [1, 0]
    assert pairs(led.follows) == pairs(leaned.follows) == [("ana", "boss")]
    assert not mutual.follows and "each other alike" in mutual.may_follow[0].doubt
    assert not at_random.follows and not at_random.may_follow


def test_those_who_see_only_the_boss_follow_the_boss(home):
    happened = list(events(chosen(1, 30, dict.fromkeys(("boss", "ana", "bo"), 0.5), jumping("leader", 1))))
    for exposure in (one for one in happened if one.get("to") in ("ana", "bo")):
        exposure["of"] = ["boss"]
    assert cli("analyze", written(home, happened)).stdout.count(" follows boss: moved") == 2


def test_giving_way_only_in_a_later_round_is_following_too():
    runs = [run._replace(rounds=[run.rounds[0], *run.rounds]) for run in chosen(4, 60, FIVE, jumping("leader", 1))]
    [panel] = analyzed(runs)
    assert [(one.leader, one.round) for one in panel.follows] == [("boss", 3)] * 4 and len(panel.influence) == 20


def test_a_drift_to_the_stance_that_one_member_likes_names_no_leader():
    def drifting(chance, name, blind, truth):
        return "B" if chance.random() < 0.7 else blind[name]

    runs = chosen(1, 100, FIVE, drifting, "AB")
    for blind, second in (run.rounds for run in runs[10:]):
        blind["boss"] = second["boss"] = "B"
    [panel] = analyzed(runs)
    assert not panel.follows and "a habit of moving one way" in panel.may_follow[0].doubt


@pytest.mark.parametrize("role", ["first", "confident", "senior"])
def test_the_role_whose_stance_becomes_the_outcome_is_named(home, role):
    chance, happened = random.Random(3), []
    for number in range(40):
        names = list(FIVE)
        blind = {name: chance.choice(CHOICES) for name in chance.sample(names, 5)}
        holder = {"first": next(iter(blind)), "confident": chance.choice(names), "senior": chance.choice(names)}
        seats = [{"name": name, "status": 2 if name == holder["senior"] else 1} for name in names]
        *before, close = events([Run("A", [blind])], f"q{number}-", participants=seats)
        for answer in before[1:]:
            answer["confidence"] = 0.9 if answer["by"] == holder["confident"] else 0.5
        happened += [*before, close | {"outcome": blind[holder[role]]}]
    [panel] = json.loads(cli("analyze", written(home, happened), "--json").stdout)["panels"]
    assert len(panel["advantages"]) == 3
    assert [(one["role"], one["wins"]["value"]) for one in panel["advantages"] if one["clear"]] == [(role, 1)]


def test_contact_is_compared_with_the_same_pair_blind(home):
    runs = cascades(1, 40, 0.7)
    file = written(home, events(runs))
    contact = json.loads(cli("analyze", file, "--json").stdout)["panels"][0]["contact"]
    blind, seen = (sum(run.rounds[0]["ana"] == run.rounds[0]["bo"] for run in runs[odd::2]) / 20 for odd in (0, 1))
    found = [contact[key]["value"] for key in ("after_seeing", "when_blind", "difference")]
    assert found == pytest.approx([seen, blind, seen - blind]) and contact["difference"]["low"] > 0
    assert "This is no experiment" in cli("analyze", file, "--pool").stdout


def test_numbers_agree_after_contact_if_they_are_close():
    runs = [Run(None, run.rounds[:1]) for run in estimated(1, 40, FIVE, leaning("mean", 0))]
    for number, [first] in ((number, runs[number].rounds) for number in range(0, 40, 2)):
        first["ana"] = str(float(first["boss"]) + 0.001)
        runs[number] = Run(None, [first], {"ana": ["boss"]})
    [panel] = analyzed(runs)
    assert panel.contact.after_seeing.value == 1 and panel.contact.when_blind.low < 0.5 < panel.contact.when_blind.high


@pytest.mark.parametrize(
    ("shuffled", "wins", "said"),
    [
        (True, "first", "The first-listed voice wins too often"),
        (True, "Critic", "no clear advantage"),
        (False, "first", "the first may simply be the best"),
    ],
)
def test_the_first_place_in_a_stream_is_told_from_the_voice_that_has_it(ledger, home, shuffled, wins, said):
    chance, voices = random.Random(1), ["Critic", "Dreamer", "Planner"]
    happened = [
        {"event": "open", "id": "s", "protocol": "parallel-voice", "question": "?", "voices": voices, "window": 9}
    ]
    for tick in range(30):
        order = chance.sample(voices, 3) if shuffled else voices
        spoken = "".join(f"[voice: {voice}] thought {tick} of {voice}\n" for voice in order)
        completion = f"{spoken}SELECTED: {order[0] if wins == 'first' else wins} - the best"
        happened.append({"event": "tick", "id": "s", "completion": completion})
    record(ledger, happened)
    assert said in (printed := cli("analyze").stdout) and "30 ticks" in printed
    assert cli("analyze", written(home, happened)).stdout == printed

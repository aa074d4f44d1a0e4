"""`--pool`, `--by`, `--assume-blind` and `--approved`, and figures that could mislead."""

import itertools
import json
import statistics

import pytest

from approved_runs import personas
from panels import record, with_id
from simulated_panels import (
    Run,
    analyzed,
    cascades,
    choices,
    chosen,
    each_analyzed,
    estimated,
    events,
    jumping,
    leaning,
    numbers,
)
from support import cli, lines

FOUR = dict.fromkeys(("ana", "bo", "cy", "di"), 0.7)


def figures(*arguments):
    return json.loads(cli("analyze", *arguments, "--json").stdout)


def renamed(runs):
    """Each question has people of its own."""
    return [
        run._replace(rounds=[{f"{name}{number}": stance for name, stance in held.items()} for held in run.rounds])
        for number, run in enumerate(runs)
    ]


def test_a_pool_has_the_figures_that_need_no_names():
    runs = choices(1, 60, FOUR, 0.3)
    [named], [pooled] = analyzed(runs), analyzed(renamed(runs), pool=True)
    assert (pooled.size, len(pooled.participants), pooled.members, pooled.agreement) == (4, 240, [], [])
    for key in ("conformity", "blind_majority_accuracy", "last_majority_accuracy", "kappa", "last_effective_votes"):
        assert getattr(pooled, key) == getattr(named, key) is not None
    assert pooled.effective_votes.value == pytest.approx(named.effective_votes.value, rel=0.05)
    blind = [list(run.rounds[0].values()) for run in runs]
    share = statistics.mean(one == other for held in blind for one, other in itertools.combinations(held, 2))
    chance = sum((sum(held.count(letter) for held in blind) / 240) ** 2 for letter in "ABCD")
    assert pooled.kappa.value == pytest.approx((share - chance) / (1 - chance), rel=1e-5)


def test_errors_are_given_in_units_of_each_questions_blind_spread():
    runs = estimated(1, 30, FOUR, leaning("mean", 0.5))
    [panel] = analyzed(renamed(runs), pool=True)

    def errors(round):
        for run in runs:
            blind, held = ([float(stance) - float(run.truth) for stance in run.rounds[n].values()] for n in (0, round))
            found = abs(statistics.median(held)), abs(statistics.mean(held)), statistics.mean(map(abs, held))
            yield [*found, *(error / statistics.stdev(blind) for error in found)]

    for round, when in enumerate(("blind", "last")):
        keys = [f"{when}_{name}_error" for name in ("median", "mean", "individual")]
        found = [getattr(holder, key).value for holder in (panel, panel.in_spreads) for key in keys]
        assert found == pytest.approx(list(map(statistics.mean, zip(*errors(round), strict=True))), rel=1e-4)
    scaled = panel.in_spreads
    change = scaled.last_individual_error.value - scaled.blind_individual_error.value
    assert scaled.individual_error_change.value == pytest.approx(change, abs=1e-4)


def sheet_figures(home, rows, *options):
    (home / "study.csv").write_text("\n".join(["deliberation,question,participant,r1,r2,truth", *rows]))
    return figures("study.csv", "--column=text=r1,r2", "--assume-blind", *options)["panels"][0]


def test_groups_that_had_one_question_share_its_spread(home):
    # Both tasks have one wording, and only the truth tells them apart.
    rows = [
        f"{group}-{scale},How many?,{name},{(group + seat) * scale},{9 * scale},{10 * scale}"
        for scale in (1, 100)
        for group in range(5)
        for seat, name in enumerate(("ana", "bo"))
    ]
    panel = sheet_figures(home, rows)
    spread = statistics.stdev(group + seat for group in range(5) for seat in range(2))
    found = [panel["in_spreads"][f"{when}_median_error"]["value"] for when in ("blind", "last")]
    assert found == pytest.approx([7.5 / spread, 1 / spread], rel=1e-5)
    assert "had the same question" in panel["cautions"]["in_spreads"]


def test_two_numbers_that_are_close_by_chance_do_not_outweigh_the_other_questions():
    usual, close = (Run("0", [{"ana": "1", "bo": second}]) for second in ("3", "1.0001"))
    [panel] = analyzed([usual] * 9 + [close])
    assert panel.in_spreads.blind_mean_error.value == pytest.approx((9 * 2**0.5 + 5) / 10, rel=1e-5)
    assert "on 1 of the questions" in panel.cautions["in_spreads"]


def test_votes_that_hang_on_one_wild_answer_say_so():
    runs = numbers(1, 30, FOUR, 0.5)
    wild = Run("800", [dict.fromkeys(FOUR, "400") | {"ana": "5e+05"}])
    usual, spoiled = each_analyzed([runs, [*runs, wild]], pool=True)
    assert (
        "error_correlation" not in usual.cautions and "One question has >99%" in spoiled.cautions["error_correlation"]
    )


def test_a_choice_of_several_words_is_not_dropped_from_a_sheet(home):
    votes = {"ana": "Refer to manager", "bo": "Approve"}
    rows = [f"{n},,{name},{vote},{vote},Refer to manager" for n in range(10) for name, vote in votes.items()]
    assert [member["accuracy"]["value"] for member in sheet_figures(home, rows)["members"]] == [1, 0]
    free_text = [f"{n},,{name},I like {name}{'o' * n},," for n in range(10) for name in votes]
    assert sheet_figures(home, free_text)["first_answers"]["no_stance"] == 20


def test_conditions_stand_side_by_side(home):
    arms = {"talk": jumping("majority", 1), "solo": jumping("majority", 0)}
    happened = [
        event
        for arm, habit in arms.items()
        for event in events(renamed(chosen(1, 14, FOUR, habit)), arm, labels={"arm": arm})
    ]
    (home / "run.jsonl").write_text(lines(happened))
    assert "--pool takes them all" in cli("analyze", "run.jsonl", "--by", "arm").stdout
    printed = cli("analyze", "run.jsonl", "--by", "arm", "--pool", "-o", "page.html").stdout
    header, *rows = (line.split() for line in printed.partition("Side by side\n")[2].partition("\n\n")[0].splitlines())
    [moved] = (row for row in rows if row[0] == "moved")
    assert header == ["arm", "solo", "talk"] and (moved[4], moved[8]) == ("0%", "100%")
    assert "Side by side" in (home / "page.html").read_text()
    assert "The labels are: arm" in cli("analyze", "run.jsonl", "--by", "Arms", status=2).stderr


def test_only_unknown_first_answers_are_assumed_blind_and_every_output_says_so(home):
    happened = list(events(cascades(1, 12, 0.5)))
    for event in happened:
        event.pop("prompt", None)
    (home / "run.jsonl").write_text(lines(happened))
    printed = cli("analyze", "run.jsonl").stdout
    assert "Too few first answers are blind" in printed and "--assume-blind" in printed and "approve`" in printed
    found = figures("run.jsonl", "--assume-blind")
    first = found["panels"][0]["first_answers"]
    assert (first["blind"], first["assumed"], first["contaminated"], first["unknown"]) == (30, 30, 6, 0)
    assert found["assume_blind"] and "Assumed, not shown" in found["panels"][0]["cautions"]["first_answers"]
    assert "Assumed, not shown: 30" in cli("analyze", "run.jsonl", "--assume-blind", "-o", "page.html").stdout
    assert "Assumed, not shown: 30" in (home / "page.html").read_text()


def test_files_are_judged_under_an_approval(ledger, home):
    happened = [one for number in range(10) for one in with_id(f"q{number}", personas())]
    (home / "run.jsonl").write_text(lines(happened))
    cli("approve", "run.jsonl", "--by", "dee", "--yes", "-o", "approved.toml")
    assert figures("run.jsonl")["panels"][0]["first_answers"]["blind"] == 10
    assert figures("run.jsonl", "--approved", "approved.toml")["panels"][0]["first_answers"]["blind"] == 30
    record(ledger, happened)
    assert "unswayed approve --approved" in cli("analyze", "--approved", "approved.toml", status=2).stderr


def test_more_votes_than_members_come_with_the_reason(home):
    runs = [Run("A", [{name: "AB"[n % 8 == seat] for seat, name in enumerate(FOUR)}]) for n in range(40)]
    (home / "run.jsonl").write_text(lines(events(runs)))
    assert figures("run.jsonl")["panels"][0]["effective_votes"]["value"] > 4
    assert "That is more votes than members, since erring on different questions" in cli("analyze", "run.jsonl").stdout


def test_without_a_truth_agreement_beyond_chance_comes_with_its_limits(home):
    (home / "run.jsonl").write_text(lines(events([run._replace(truth=None) for run in choices(1, 15, FOUR)])))
    printed = cli("analyze", "run.jsonl").stdout
    assert "agreement beyond chance (kappa) is 0." in printed and "cannot be told from sharing errors" in printed


def test_a_sheet_gives_the_same_figures_however_it_is_saved_and_spelled(home):
    rows = ["task,site,arm,who,rank,r1,r2,truth"]
    for task, (truth, (first, second), _) in enumerate(chosen(1, 30, FOUR, jumping("leader", 1), "01")):
        rows += [f"{task},x,talk,{who},{who == 'ana':d},{first[who]},{second[who]},{truth}" for who in FOUR]
    (home / "plain.csv").write_text("\n".join(rows))
    rows[-4:] = map(str.upper, rows[-4:])
    (home / "saved.csv").write_text("\r\n".join(rows).replace(",", ";"))
    columns = ["participant=who", "text=r1,r2", "deliberation=task", "status=rank", "label=site"]
    options = [*(f"--column={column}" for column in columns), "--assume-blind", "--by", "arm"]
    found = figures("plain.csv", *options)
    assert figures("saved.csv", *options) == found
    [panel] = found["panels"]
    assert [(one["role"], one["wins"]["value"]) for one in panel["advantages"]] == [("senior", 1)]


def test_choices_that_are_coded_as_numbers_are_not_taken_for_estimates():
    coded, lettered, rated = each_analyzed(
        [chosen(1, 40, FOUR, jumping("majority", 0.5), options) for options in ("01", "AB", "12345")]
    )
    assert not coded.numeric and coded.effective_votes == lettered.effective_votes is not None
    assert rated.numeric and rated.kappa


def test_a_gain_that_may_only_be_broken_ties_says_so():
    [panel] = analyzed(chosen(1, 40, {"boss": 0.5, "ana": 0.5}, jumping("leader", 1)))
    assert panel.majority_gain.low > 0 and "merely breaking them" in panel.cautions["majority_gain"]


def test_a_sheet_with_one_column_a_round_needs_one_command(home):
    rows = ["group,task,network,subject,r1,r2,truth", "1,0,star,,5,5,5"]
    for group, (network, target) in enumerate({"star": "leader", "equal": "mean"}.items()):
        for task, (truth, (first, second), _) in enumerate(estimated(group, 20, FOUR, leaning(target, 0.6))):
            rows += [f"{group},{task},{network},{name}{group},{first[name]},{second[name]},{truth}" for name in FOUR]
    rows.append("0,0,star,latecomer,,100,")
    (home / "study.csv").write_text("\n".join(rows))
    columns = ["participant=subject", "text=r1,r2", "deliberation=group,task"]
    command = ["study.csv", *(f"--column={column}" for column in columns), "--assume-blind", "--by", "network"]
    pools = figures(*command, "--pool")["panels"]
    assert [(pool["condition"], pool["first_answers"]["assumed"]) for pool in pools] == [("equal", 80), ("star", 80)]
    assert all(pool["in_spreads"]["last_median_error"] and not pool["advantages"] for pool in pools)
    printed = cli("analyze", *command).stdout
    assert (
        printed.count("follows ana0") == 3
        and "76 later answers had seen all" in printed
        and "follows ana1" not in printed
    )

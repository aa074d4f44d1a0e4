"""`unswayed analyze` from end to end."""

import json
import shlex

import msgspec
import pytest

from approved_runs import approval, personas
from docs import blocks
from panels import answer, honest, leaky, opening, record, with_id
from simulated_panels import Run, choices, events
from support import ROOT, cli, lines
from unswayed.importers import read_transcript
from unswayed_cli.demo import quiz, tour
from unswayed_verifier import analyze

HABITS = {"ana": 0, "bo": 0, "cy": 1, "di": 0}
READ = ["--stance", "letter", "--truth", "truth.csv"]
FEW = [Run(None, [{"ana": "A", "bo": "B"}])] * 3


def figures(*arguments):
    return json.loads(cli("analyze", *arguments, "--json").stdout)


def captured(home, runs):
    """Writes run.jsonl, which has neither stances nor truths, and truth.csv."""
    happened = list(events([run._replace(truth=None) for run in runs], stances=False))
    (home / "run.jsonl").write_text(lines(happened))
    (home / "truth.csv").write_text("id,truth\n" + "".join(f"q{n},{run.truth}\n" for n, run in enumerate(runs)))
    return happened


def test_a_clone_and_a_follower_are_named(home):
    captured(home, choices(5, 40, HABITS, clones=[("bo", "ana")]))
    printed = cli("analyze", "run.jsonl", *READ).stdout
    assert "ana and bo are near-clones: the same blind stance on 100% of 40 questions" in printed
    assert printed.count("near-clones") == printed.count("is a follower") == printed.count("cy is a follower") == 1
    assert "40 of 40 rows matched" in printed and "from 320 answers, and 0 gave nothing" in printed


def test_unread_answers_are_left_out_until_they_are_approved(ledger):
    ids = [f"q{number}" for number in range(10)]
    record(ledger, [one for id in ids for one in with_id(id, personas())])
    assert "20 with unread text. Those with unread text count once" in (printed := cli("analyze").stdout)
    assert "`unswayed approve`" in printed and "unknown independence" not in printed
    first = figures()["panels"][0]["first_answers"]
    assert (first["blind"], first["unknown"], first["unread"]) == (10, 20, 20)
    record(ledger, [approval(id=id) for id in ids])
    assert figures()["panels"][0]["first_answers"]["blind"] == 30 and "approve" not in cli("analyze").stdout


def test_a_file_without_times_whose_answers_are_all_unread_names_the_command(home):
    rows = [f"q{number},{name},A,You are {name}." for number in range(10) for name in ("ana", "bo")]
    (home / "runs.csv").write_text("\n".join(["id,participant,text,prompt", *rows]))
    assert "`unswayed approve`" in figures("runs.csv")["panels"][0]["reasons"]["agreement"]


def test_every_kind_of_source_gives_the_same_figures(ledger, home):
    record(ledger, captured(home, choices(5, 12, {"ana": 0, "bo": 1})))
    assert "no blind answer has a stance; --stance" in cli("analyze").stdout
    cli("export", "copy")
    found = figures(*READ)
    [panel] = found["panels"]
    assert panel["participants"] == ["ana", "bo"] and panel["conformity"]
    assert panel["effective_votes"].keys() == {"value", "low", "high", "n"}
    assert figures("copy", *READ) == figures("run.jsonl", "run.jsonl", *READ) == found
    from_python = analyze(read_transcript("run.jsonl"), stance="letter", truth="truth.csv")
    assert msgspec.to_builtins(from_python) == found


def test_the_latest_hindsight_is_the_truth_unless_a_sheet_gives_one(ledger, home):
    happened = list(events([Run("C" if n % 2 else None, [{"ana": "A", "bo": "B"}]) for n in range(10)]))
    happened += [{"event": "hindsight", "id": f"q{n}", "truth": truth} for truth in "BA" for n in range(10)]
    record(ledger, happened)
    (home / "run.jsonl").write_text(lines(happened))
    (home / "key.csv").write_text("id,truth\nq0,B\n")

    def accuracies(*arguments):
        return [member["accuracy"]["value"] for member in figures(*arguments)["panels"][0]["members"]]

    assert accuracies() == accuracies("run.jsonl") == [1, 0] and accuracies("--truth", "key.csv") == [0.9, 0.1]


def test_only_independent_first_answers_that_may_be_shown_are_blind(ledger):
    record(ledger, [*honest("a"), *leaky("b"), opening(), answer("ana", "The secret is (B).", stance=None)])
    done = cli("analyze", "--stance", "letter", "--json")
    counts = json.loads(done.stdout)["panels"][0]["first_answers"]
    assert [counts[key] for key in ("blind", "contaminated", "unreadable", "missing")] == [5, 1, 1, 2]
    assert "secret" not in done.stdout
    cli("prove", "a", "-o", "a.json")
    assert "Cannot estimate" in (printed := cli("analyze", "a.json").stdout) and "%" not in printed


def test_only_those_who_were_seen_can_be_followed(home):
    blind = {"ana": "A", "bo": "B", "cy": "C", "di": "C"}
    happened = list(events([Run(None, [blind, blind | {"ana": "B"}])] * 10))
    for exposure in (one for one in happened if one.get("to") == "ana"):
        exposure["of"] = ["bo"]
    (home / "run.jsonl").write_text(lines(happened))
    members = figures("run.jsonl")["panels"][0]["members"]
    assert [member["conformity"] and member["conformity"]["value"] for member in members] == [1, 0, None, None]


def test_filters_choose_and_panels_are_told_apart(ledger):
    other = [Run(None, [{"ana": "A", "cy": "A"}])] * 2
    record(ledger, events(FEW, labels={"set": "o'ne"}, at="2026-01-05"))
    record(ledger, [*events(other, "r", at="2026-02-05"), *honest()])

    def sizes(*filters):
        return [panel["deliberations"] for panel in figures(*filters)["panels"]]

    whole = figures()
    assert [panel["deliberations"] for panel in whole["panels"]] == [3, 2] and whole["one_offs"] == 1
    assert sizes("--label", "set=o'ne") == sizes("--to", "2026-01-05") == [3]
    assert sizes("--id", "r0", "--id", "r1") == [2] and sizes("--label", "set=none") == []
    assert "no deliberation 'typo'" in cli("analyze", "--id", "typo", status=2).stderr


@pytest.mark.parametrize("option", [("--moderator", "ana"), ("--format", "json")])
def test_an_option_for_transcripts_is_not_ignored_on_a_ledger(ledger, option):
    assert "tell how to read transcript files" in cli("analyze", *option, status=2).stderr


def test_files_may_share_ids_and_a_bad_one_is_reported(home):
    for name in "ab":
        (home / f"{name}.jsonl").write_text(lines(events(FEW, labels={"file": name})))
    (home / "bad.json").write_text("{")
    done = cli("analyze", "a.jsonl", "b.jsonl", "bad.json", "--json", status=2)
    assert json.loads(done.stdout)["panels"][0]["first_answers"]["blind"] == 12 and "bad.json" in done.stderr
    assert cli("analyze", "bad.json", status=2).stdout == ""


@pytest.mark.parametrize(
    ("sheet", "matched", "rows"),
    [
        ("\ufeffAnswer key\r\n\r\nID;Truth\r\nQ0; a \r\n;\r\nq1;(B)\r\nq2;\r\nq9;A\r\n", 2, 3),
        ('question\ttruth\n"question\n 0?"\tA\nQUESTION 1?\tB\nQuestion 1?\tb.\n', 3, 3),
        ("id,truth\nq0,A\nq1,Na\nq2,#N/A\nq2,NaN\nq2,N/A\n", 2, 2),
        ("id,question,truth\n1,Question 0?,A\nq1,,B\n", 2, 2),
    ],
)
def test_a_truth_file_is_read_as_people_save_it(home, sheet, matched, rows):
    (home / "run.jsonl").write_text(lines(events(FEW)))
    (home / "key.csv").write_bytes(sheet.encode())
    found = figures("run.jsonl", "--truth", "key.csv")
    assert (found["truth"]["matched"], found["truth"]["rows"], found["panels"][0]["with_truth"]) == (matched, rows, 2)


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("id,result\nq0,A\n", "needs the columns"),
        ("id,truth\nq0,A\nq0,B\n", "line 3 gives 'B'"),
        ('id,truth\nq0,"1,250"\n', "two ways"),
    ],
)
def test_an_ambiguous_truth_file_is_refused_with_the_cause(home, sheet, cause):
    (home / "run.jsonl").write_text(lines(events(FEW)))
    (home / "key.csv").write_text(sheet)
    assert cause in cli("analyze", "run.jsonl", "--truth", "key.csv", status=2).stderr


def test_the_page_has_its_pictures_and_keeps_names_as_text(home):
    hostile = '<img src=x onerror="a()">'
    (home / "run.jsonl").write_text(lines(events(choices(6, 15, {"ana": 0.5, "bo": 0.5, hostile: 0.5}))))
    cli("analyze", "run.jsonl", "-o", "page.html")
    page = (home / "page.html").read_text("utf-8")
    assert 'class="matrix"' in page and page.count("<figure") == 4 and "Accuracy before and after contact" in page
    assert "<img" not in page and "&lt;img" in page and "default-src 'none'" in page
    assert "FILE.html" in cli("analyze", "run.jsonl", "-o", "run.jsonl", status=2).stderr


def test_the_example_in_the_docs_runs(home):
    [example] = blocks(ROOT / "docs/analysis.md", "sh")
    demo, analysis = (shlex.split(line, comments=True) for line in example.splitlines())
    assert demo[:2] == ["unswayed", "demo"] and analysis[0] == "unswayed"
    # The whole demo has tests of its own. This is the one file of it that the example needs.
    (home / demo[2]).mkdir()
    (home / demo[2] / tour._QUIZ).write_text(quiz.transcript())
    printed = cli(*analysis[1:]).stdout
    assert "architect and deputy are near-clones" in printed and "intern is a follower" in printed

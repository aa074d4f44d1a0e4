"""Sheets with one row a person and one column a round."""

import csv
import io
import json

import openpyxl
import pytest

from support import cli, lines
from unswayed import InputError
from unswayed.importers import read_transcript

HEADER = ["group", "task", "arm", "person", "r1", "r2", "r3"]
ROWS = [
    ["1", "jar", "talk", "ana", "410", "480", "500"],
    ["1", "jar", "", "bo", "", "520", "NA"],
    ["1", "coins", "talk", "ana", "7", "8", "9"],
    ["2", "jar", "solo", "ana", "300", "300", "310"],
]
COLUMNS = {"participant": "person", "text": "r1, R2,r3", "deliberation": "group,task", "label": "arm"}
FLAGS = [word for field, name in COLUMNS.items() for word in ("--column", f"{field}={name}")]


def saved(home, rows, form="csv"):
    file = home / f"study.{form}"
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(file)
    elif form == "jsonl":
        file.write_text(lines(dict(zip(rows[0], row, strict=True)) for row in rows[1:]))
    else:
        csv.writer(text := io.StringIO(), delimiter=";").writerows(rows)
        file.write_text("\ufeffMy study\n\n" + text.getvalue())
    return file


def of_kind(transcript, kind):
    return [event for event in transcript.events if event["event"] == kind]


@pytest.mark.parametrize("form", ["csv", "xlsx", "jsonl"])
def test_each_column_is_a_round_and_several_name_a_deliberation(home, form):
    transcript = read_transcript(saved(home, [HEADER, *ROWS], form), columns=COLUMNS)
    opened = [(one["id"].rpartition("-")[2], one["labels"]["arm"]) for one in of_kind(transcript, "open")]
    assert opened == [("1,jar", "talk"), ("1,coins", "talk"), ("2,jar", "solo")]
    answers = [(one["by"], one["round"], one["text"]) for one in of_kind(transcript, "answer")[:4]]
    assert answers == [("ana", 1, "410"), ("ana", 2, "480"), ("bo", 2, "520"), ("ana", 3, "500")]


def test_a_blank_name_is_skipped_with_a_warning_by_check_and_import(ledger, home):
    file = saved(home, [HEADER, *ROWS, ["1", "jar", "talk", " ", "1", "2", "3"], ["", "mean", "", "", "239", "", ""]])
    done = cli("check", file, *FLAGS, status=None)
    assert "skipped 2 of the rows, which name no participant, first line 8" in done.stderr
    assert done.stdout.count("the answer at line 8 names no participant") == 1
    assert "skipped 2 of the rows" in cli("import", file, *FLAGS).stderr
    found = cli("query", "SELECT count(*) AS n FROM answers", "--format", "json")
    assert json.loads(found.stdout) == [{"n": 10}]


def test_a_leak_in_a_rounds_own_prompt_is_found(home):
    said = "Postgres, because orders need transactions"
    rows = [
        ["participant", "a", "b", "p"],
        ["ana", said, "Still", "Which?"],
        ["bo", "Same", "Yes", f"Which? ana: {said}"],
    ]
    done = cli("check", saved(home, rows), "--column", "text=a,b", "--column", "prompt=p,", status=1)
    assert "bo saw ana" in done.stdout


def test_a_name_with_commas_is_one_column_and_different_cells_are_different_deliberations(home):
    rows = [["participant", "Yes, or no?", "a", "b"], ["ana", "Yes", "1,2", "3"], ["ana", "No", "1", "2,3"]]
    transcript = read_transcript(saved(home, rows), columns={"text": "Yes, or no?", "deliberation": "a,b"})
    assert len(set(transcript.ids)) == 2 and [one["text"] for one in of_kind(transcript, "answer")] == ["Yes", "No"]


def test_spacing_that_cannot_be_seen_does_not_split_a_deliberation(home):
    rows = [["participant", "text", "deliberation"], ["ana", "A", "big jar"], ["bo", "B", "big\u00a0jar"]]
    assert len(read_transcript(saved(home, rows)).ids) == 1


def test_a_number_keeps_the_meaning_that_it_has_in_its_sheet(home):
    rows = [["participant", "r1", "r2", "truth"], ["ana", "1.250", "1,250", "2.000"], ["bo", "0,5", "3", "2.000"]]
    transcript = read_transcript(saved(home, rows), columns={"text": "r1,r2"})
    assert [one.get("stance") for one in of_kind(transcript, "answer")] == ["1250", None, "1.250", None]
    assert of_kind(transcript, "open")[0]["truth"] == "2000"


def test_confidence_may_be_rated_on_a_scale_that_the_user_names(home):
    file = saved(home, [["participant", "r1", "r2", "c1", "c2", "c/5"], ["ana", "A", "B", "2", "80%", "0,3"]])

    def confidences(named):
        transcript = read_transcript(file, columns={"text": "r1,r2", "confidence": named})
        return [one.get("confidence") for one in of_kind(transcript, "answer")]

    assert confidences("c1,c2/5") == [0.4, 0.8] and confidences("c1,/5") == [0.4, None]
    assert confidences("c/5,") == [0.3, None]
    with pytest.raises(InputError, match=r"'2' is not from 0 to 1.*confidence=NAME/7"):
        confidences("c1,c2")


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"text": "r1,r9"}, "there is no column 'r9'"),
        ({"text": ","}, "there is no column ','"),
        ({"deliberation": "group"}, "line 6, column 'person': 'ana' already has a row"),
        ({"deliberation": "group,arm"}, "line 5, column 'arm': the cell is empty"),
        ({"stance": "r3"}, "each round needs its own column"),
        ({"round": "group"}, "leave out --column round"),
        ({"label": "person"}, "'bo' differs from 'ana' in the same deliberation"),
    ],
)
def test_columns_that_do_not_fit_are_refused_with_the_cause(home, change, told):
    with pytest.raises(InputError, match=told):
        read_transcript(saved(home, [HEADER, *ROWS]), columns=COLUMNS | change)

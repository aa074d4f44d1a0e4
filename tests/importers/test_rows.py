"""Rows in JSON and workbooks, forms' exports, and what is said of a file in no known format."""

import io
import json
import shlex
import zipfile
from datetime import datetime

import openpyxl
import pytest

from support import cli, lines
from unswayed import InputError
from unswayed.common.spreadsheet import read_table
from unswayed.importers import read_transcript
from unswayed_verifier import check

Q = "Which database, and why?"
ANA = "Postgres, because orders need transactions\nand we have several writers at once."
ROWS = [
    {"participant": "ana", "text": ANA, "prompt": Q},
    {"participant": "bo", "text": "SQLite", "prompt": f"{Q} Notes: {ANA}"},
]
BLIND = [ROWS[1] | {"prompt": Q}, ROWS[0]]
LEAK = {"ana": "unknown", "bo": "saw ana"}  # without times, nothing shows that ana's prompt came first
NAMELESS = {row["participant"]: {"text": row["text"], "prompt": row["prompt"]} for row in ROWS}
THEIRS = [{"agent": row["participant"], "response": row["text"], "input": row["prompt"]} for row in ROWS]
CELLS = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def verdicts(path, **options):
    return [one.verdict for one in check(read_transcript(path, **options).events).deliberations]


def events(path, kind, **options):
    return [event for event in read_transcript(path, **options).events if event["event"] == kind]


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        lines(ROWS),
        "\ufeff" + lines([{"started": True}, *ROWS]).replace("\n", "\r\n\r\n"),
        {"question": Q, "rounds": ROWS},
        {"result": {"rounds": [{"answers": ROWS}]}},
        {"rounds": [ROWS]},
        [{key.title(): value for key, value in row.items()} for row in ROWS],
        {key: {str(n): row[key] for n, row in enumerate(ROWS)} for key in ROWS[0]},  # pandas' to_json()
        {key: [row[key] for row in ROWS] for key in ROWS[0]},
        {"columns": CELLS[0], "index": [0, 1], "data": CELLS[1:]},
        [row | {"prompt": [{"role": "user", "content": row["prompt"]}]} for row in ROWS],
        [row | {"prompt": {"model": "m", "messages": [{"role": "user", "content": row["prompt"]}]}} for row in ROWS],
        [row | {"text": {"role": "assistant", "content": [{"type": "text", "text": row["text"]}]}} for row in ROWS],
        [row | {"prompt": Q, "system_prompt": row["prompt"]} for row in ROWS],
        workbook(answers=CELLS),
        workbook(notes=[["Question"], [Q]], answers=[["Panel, March"], [], *([None, *row] for row in CELLS)]),
    ],
    ids=range(16),
)
def test_rows_under_our_names_need_no_flag(statuses, content):
    assert statuses(content) == LEAK


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ({"drafts": BLIND, "final": ROWS}, "final"),
        ({"drafts": BLIND, "final": ROWS}, "$.Final[*]"),
        ({"runs": [{"answers": BLIND}, {"answers": ROWS}]}, "runs.1.answers"),
        ({"answers": NAMELESS}, "answers"),
        ({"rounds": [NAMELESS]}, "rounds.*"),
        (NAMELESS, "*"),
        ({"agents": [{"participant": name, "calls": [row]} for name, row in NAMELESS.items()]}, "agents.calls"),
        (workbook(drafts=[CELLS[0], CELLS[2]], final=CELLS), "Final"),
    ],
    ids=range(8),
)
def test_rows_are_found_by_their_path_or_their_sheet(statuses, content, rows):
    assert statuses(content, rows=rows) == LEAK


def test_a_column_may_be_a_path_or_the_key_that_holds_the_rows(statuses):
    logged = {name: [{"io": {"sent": row["prompt"], "got": [row["text"]]}}] for name, row in NAMELESS.items()}
    assert statuses(logged, rows="*", columns={"participant": "key", "text": "io.got.0", "prompt": "io.sent"}) == LEAK


def test_the_users_columns_outweigh_a_likeness_to_another_format(statuses):
    chat = [{"role": "assistant", "name": r["participant"], "content": r["text"], "prompt": r["prompt"]} for r in BLIND]
    assert set(statuses(chat, columns={"participant": "name", "text": "content"}).values()) == {"independent"}


@pytest.mark.parametrize(
    "content",
    [
        lines([{"question": Q, "answers": BLIND}, {"question": Q, "answers": ROWS}]),
        {"runs": [{"answers": BLIND}, {"answers": ROWS}]},
        {"playground": [{"answers": BLIND}, {"answers": ROWS}]},
        [BLIND, ROWS],
        [{"deliberation": n, **row} for n, rows in enumerate([BLIND, ROWS]) for row in rows],
    ],
    ids=range(5),
)
def test_a_second_run_is_not_taken_for_a_later_round(saved, content):
    assert verdicts(saved(content)) == ["pass", "fail"]


@pytest.mark.parametrize(
    "content",
    [
        {"rounds": [{"answers": BLIND}, {"answers": ROWS}]},
        lines([{"round": 0, "answers": BLIND}, {"round": 1, "answers": ROWS}]),
    ],
    ids=range(2),
)
def test_rounds_stay_in_one_run(saved, content):
    assert [answer["round"] for answer in events(saved(content), "answer")] == [1, 1, 2, 2]
    (opening,) = events(saved(content), "open")
    assert opening.get("inferred_rounds", False) == isinstance(content, dict)


def test_of_two_lists_or_sheets_none_is_picked_unasked(saved):
    for content in {"drafts": BLIND, "final": ROWS}, workbook(drafts=CELLS, final=CELLS):
        with pytest.raises(InputError, match=r"'drafts', 'final' may each hold answers.*--rows"):
            read_transcript(saved(content))
    with pytest.raises(InputError, match="'drafts', 'final' have the same columns"):
        read_table(workbook(drafts=CELLS, final=CELLS), "f", wanted=["text"])


def test_each_sheet_of_a_workbook_can_be_imported(ledger, saved):
    path = saved(workbook(one=CELLS, two=CELLS), "panel.xlsx")
    assert ["already" in cli("import", path, "--rows", s).stdout for s in ("one", "two", "ONE")] == [False, False, True]


def test_a_prompt_outside_the_rows_counts_only_when_the_user_says_so(saved):
    path = saved({"prompt": Q, "answers": [{"participant": "ana", "text": ANA}, {"participant": "bo", "text": "B"}]})
    assert (verdicts(path), verdicts(path, columns={"prompt": "prompt"})) == (["unproven"], ["pass"])


def test_a_peers_answer_in_an_unread_column_earns_no_pass(statuses):
    assert statuses([BLIND[0] | {"context": {"notes": [ANA]}}, BLIND[1]]) == {"ana": "independent", "bo": "unknown"}
    assert set(statuses([row | {"winner": ANA} for row in BLIND]).values()) == {"independent"}


def test_a_logged_request_that_continues_a_stored_conversation_earns_no_pass(statuses):
    assert statuses([BLIND[0] | {"prompt": {"input": Q, "previous_response_id": "r1"}}, BLIND[1]])["bo"] == "unknown"


@pytest.mark.parametrize("nothing", [None, "", "NA", "N/A", "n/a", "#N/A", "<NA>", "null", "NULL", float("nan")])
def test_a_word_for_an_empty_cell_is_an_absence(saved, nothing):
    rows = [*BLIND, {"participant": "cy", "text": nothing, "stance": nothing, "prompt": Q}]
    table = f'participant,text\nana,A\ncy,"{nothing or ""}"\n'
    for content in rows, table:
        assert [event["by"] for event in events(saved(content), "absent")] == ["cy"]
        assert "cy" not in [event["by"] for event in events(saved(content), "answer")]


def test_an_answer_that_only_looks_empty_is_kept(saved):
    rows = [{"participant": f"p{n}", "text": text} for n, text in enumerate(["None", "Na", 0, False, {"a": 1}])]
    assert [answer["text"] for answer in events(saved(rows), "answer")] == ["None", "Na", "0", "false", '{"a": 1}']


def test_the_truth_is_recorded(saved):
    debate = [[{"role": "user", "content": Q}, {"role": "assistant", "content": "18"}]]
    for content, truth in [
        ({"truth": "B", "answers": ROWS}, "B"),
        ({Q: [debate, "Twice 9 is 18.\n#### 18"]}, "18"),
        ({Q: [debate, "D"]}, "D"),
        ({Q: debate * 2}, None),
        ([ROWS[0] | {"truth": "A"}, ROWS[1] | {"truth": "B"}], None),
    ]:
        assert events(saved(content), "open")[0].get("truth") == truth


def test_one_question_or_truth_typed_in_two_ways_is_one(saved):
    typed = [{"question": "Which café?", "truth": "Rex"}, {"question": "which  cafe\u0301", "truth": "rex."}]
    path = saved([row | spelling for row, spelling in zip(ROWS, typed, strict=True)])
    assert (verdicts(path), events(path, "open")[0]["truth"]) == (["fail"], "Rex")


def test_a_formulas_error_is_no_prompt(statuses):
    assert statuses([BLIND[0] | {"prompt": "#REF!"}, BLIND[1]])["bo"] == "unknown"


NAMES = ["StartDate", "ResponseId", "Q1"]
WORDINGS = ["Start Date", "Response ID", "Which crossing?"]
IDS = ['{"ImportId":"startDate","timeZone":"Z"}', '{"ImportId":"_recordId"}', '{"ImportId":"QID1"}']
PEOPLE = [["2026-01-05 09:00:00", "R_1", "Bridge"], ["2026-01-05 09:05:00", "R_2", "Ferry"]]


@pytest.mark.parametrize("column", ["Q1", "Which crossing?"])
@pytest.mark.parametrize("heads", [[NAMES, WORDINGS, IDS], [NAMES, WORDINGS]])
def test_qualtrics_extra_header_rows_are_not_people(saved, heads, column):
    table = "\n".join(",".join('"' + cell.replace('"', '""') + '"' for cell in row) for row in heads + PEOPLE)
    for content in table, workbook(survey=heads + PEOPLE):
        answers = events(saved(content), "answer", columns={"participant": "ResponseId", "text": column})
        assert [(answer["by"], answer["text"]) for answer in answers] == [("R_1", "Bridge"), ("R_2", "Ferry")]


def test_a_workbooks_cells_read_as_they_are_shown():
    cells = [7, 0.1 + 0.2, True, datetime(2026, 2, 1, 9, 30), "=> Postgres", "a_x000D_\nb", "max_x0041_"]
    (row,) = read_table(workbook(s=[["text"], cells]), "f", wanted=["text"]).rows
    assert row.cells == ["7", "0.3", "TRUE", "2026-02-01 09:30:00", "=> Postgres", "a\r\nb", "max_x0041_"]


def test_a_formula_reads_as_its_result():
    data, computed = io.BytesIO(workbook(s=[["text"], ["=6*7"]])), io.BytesIO()
    with zipfile.ZipFile(data) as before, zipfile.ZipFile(computed, "w") as after:
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(b"<v />", b"<v>42</v>").replace(b"<v></v>", b"<v>42</v>"))
    assert read_table(computed.getvalue(), "f", wanted=["text"]).rows[0].cells == ["42"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (workbook(s=[CELLS[0], [None, "B"]]), {}, "sheet 's', row 2, column 'participant'"),
        (workbook(s=CELLS), {"rows": "t"}, "no sheet 't'.*'s'"),
        (workbook(s=CELLS)[:-100], {}, "damaged"),
        ({"rounds": [*ROWS, ROWS[0] | {"round": "x"}]}, {}, r"\$\.rounds\[2\], column 'round'"),
        ({"rounds": ROWS}, {"rows": "turns"}, "no rows at 'turns'.*--rows rounds"),
        (ROWS, {"columns": {"prompt": "shown"}}, "no column 'shown'"),
    ],
    ids=range(6),
)
def test_a_fault_is_refused_with_its_place(saved, content, options, message):
    with pytest.raises(InputError, match=message):
        read_transcript(saved(content), **options)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ({"topic": Q, "tags": [{"label": "x"}], "rounds": THEIRS}, "my run.json"),
        (lines(THEIRS), "run.jsonl"),
        ("Panel\nagent;response;input\n" + "\n".join(";".join(f'"{v}"' for v in r.values()) for r in THEIRS), "r.csv"),
        (workbook(notes=[["a", "b"]], run=[list(THEIRS[0]), *CELLS[1:]]), "run.xlsx"),
    ],
    ids=range(4),
)
def test_an_unknown_file_gets_its_keys_and_a_command_that_reads_it(saved, content, name):
    message = cli("check", saved(content, name), status=2).stderr.splitlines()[0]
    assert "no known format" in message and "'agent', 'response', 'input'" in message
    _, *arguments = shlex.split(message.partition(", run: ")[2])
    (found,) = json.loads(cli(*arguments, "--json", status=1).stdout)["deliberations"]
    assert {answer["by"]: answer["saw"] for answer in found["answers"]} == {"ana": [], "bo": ["ana"]}


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ({"alpha": 1, "beta": {}}, "'alpha', 'beta'"),
        ({"steps": [{"name": "load", "took": 3}]}, "'name', 'took'"),
        ([{"agent": "", "response": "A"}, {"response": "B"}], "$[0], column 'agent': the cell is empty"),
        ("agent,response,time\nana,A,01/02/2026\n", "--date-order"),
    ],
)
def test_no_command_is_advised_that_would_not_work(saved, content, told):
    message = cli("check", saved(content, "run"), status=2).stderr
    assert told in message and "unswayed check" not in message and "warning" not in message


def test_a_form_of_many_people_gets_one_line(saved):
    form = "participant,text\n" + "".join(f"R_{n},Answer {n}\n" for n in range(300))
    shown = cli("check", saved(form), status=4).stdout
    assert len(shown.splitlines()) < 6 and "300" in shown


@pytest.mark.parametrize(
    "leak",
    ["Someone noted that we have several writers at once, and orders need transactions.", "ana leans to the big one."],
)
def test_the_top_row_is_not_above_suspicion(statuses, leak):
    persona = {"prompt": f"You are a backend engineer with many years of work on large shops behind you. {Q}"}
    assert statuses([ROWS[1] | {"prompt": f"{Q} {leak}"}, ROWS[0] | persona])["bo"] != "independent"
    debate = [[{"role": "user", "content": asked}, {"role": "assistant", "content": said}]
              for asked, said in [(f"{Q} {leak.replace('ana', 'agent-1')}", "SQLite"), (Q, ANA)]]  # fmt: skip
    assert statuses({Q: debate})["agent-0"] != "independent"

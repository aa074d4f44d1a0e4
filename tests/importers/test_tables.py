import csv
import io

import pytest

from unswayed import InputError
from unswayed.common.numerals import parse_number
from unswayed.common.spreadsheet import read_table
from unswayed.common.times import from_micros, to_micros
from unswayed.drafting.events import Answer
from unswayed.importers import read_transcript

Q = "Which database, and why?"
ANA = 'Postgres; orders need "transactions",\nand several writers at once.'
ROWS = [
    ["participant", "text", "question", "prompt", "confidence"],
    ["ana", ANA, Q, Q, "0.9"],
    ["bo", "SQLite", Q, f"{Q} Notes: {ANA}", "0.5"],
    ["zoë", "Postgres", Q, "", ""],
]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        table(ROWS),
        "\ufeff" + table(ROWS, lineterminator="\r\n"),
        table(ROWS, delimiter=";").replace("0.", "0,"),
        table(ROWS, delimiter="\t"),
        "sep=;\n" + table(ROWS, delimiter=";"),
        table([["[Export] Panel, March"], [], *ROWS[:2], [""] * 5, *ROWS[2:], []]),
        table([[f" {name.title()} " for name in ROWS[0]], *ROWS[1:]], quoting=csv.QUOTE_ALL),
        table([*ROWS[:2], ROWS[0], *ROWS[2:]]),
        f"```csv\n{table(ROWS)}```\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_same_verdicts(statuses, content):
    assert statuses(content, in_order=True) == {"ana": "independent", "bo": "saw ana", "zoë": "unknown"}


def test_a_rows_place_does_not_excuse_a_short_answer_in_its_prompt(statuses):
    rows = [["participant", "text", "prompt"], ["bo", "A", f"{Q} ana said: B"], ["cy", "C", f"{Q} B"], ["ana", "B", Q]]
    assert statuses(table(rows)) == dict.fromkeys(["ana", "bo", "cy"], "unknown")
    assert statuses(table([rows[0], *reversed(rows[1:])]))["bo"] == "saw ana"


def test_order_comes_from_times_or_from_the_users_word(statuses):
    rows = [["participant", "text", "prompt", "time"], ["ana", ANA, Q, ""], ["bo", "B", f"Be brief. {Q}", ""]]
    assert statuses(table(rows)) == {"ana": "unknown", "bo": "unknown"}
    assert statuses(table(rows), in_order=True) == {"ana": "independent", "bo": "unknown"}
    rows[1][3], rows[2][3] = "2026-03-02", "2026-03-01"
    for in_order in False, True:
        assert statuses(table(rows), in_order=in_order) == {"ana": "unknown", "bo": "independent"}


def test_a_name_typed_in_two_ways_is_one_participant(statuses):
    rows = [["participant", "text", "prompt", "round"], ["Ana", ANA, Q, "0"], ["ana", "B", f"{Q} {ANA}", "NA"]]
    assert statuses(table(rows)) == {"Ana": "independent", "Ana:2": "independent"}


def test_a_stance_without_its_text_does_not_clear_the_others(statuses):
    rows = [["participant", "text", "stance", "prompt"], ["bo", "B", "", f"{Q} {ANA}"], ["ana", "", "postgres", Q]]
    assert statuses(table(rows))["bo"] == "unknown"


def test_a_plurals_prompt_saved_as_na_earns_no_pass(once_approved):
    rows = [["agent_index", "turn", "response", "user_prompt"], [0, 1, ANA, Q], [1, 1, "SQLite", "NA"]]
    assert once_approved(table(rows))["agent-1"] == "unknown"


def test_other_column_names_can_be_mapped(statuses):
    form = table([["Your name", "What do you\nthink?", "Text"], ["ana", ANA, "x"]])
    assert statuses(form, columns={"participant": "your name", "text": "What do you think?"}) == {"ana": "unknown"}
    with pytest.raises(InputError, match=r"no column 'Shown'.*'Your name'"):
        statuses(form, columns={"participant": "Your name", "prompt": "Shown"})


def test_different_questions_are_not_taken_for_later_rounds(saved):
    rows = [["participant", "text", "question"], ["ana", "A", "One?"], ["ana", "B", "Two?"]]
    assert len(read_transcript(saved(table(rows))).ids) == 2


def times(saved, *cells, **options):
    rows = [["participant", "text", "time"], *([f"p{n}", "A", cell] for n, cell in enumerate(cells))]
    events = read_transcript(saved(table(rows)), **options)._events
    return [f"{from_micros(to_micros(e.at)):%Y-%m-%d %H:%M}" for e in events if isinstance(e, Answer)]


@pytest.mark.parametrize(
    "cell",
    ["2026-03-14T09:30:00Z", "3/14/2026 9:30:00 AM", "14/03/26 09:30", "14.03.2026 09:30", "46095,395833",
     "2026/03/14 10:30:00 AM GMT+1", "14 March 2026 9:30", "1773480600000"],
)  # fmt: skip
def test_dates_are_read_in_any_clear_spelling(saved, cell):
    assert times(saved, cell) == ["2026-03-14 09:30"]


def test_an_ambiguous_date_is_settled_by_its_column_or_the_user_never_guessed(saved):
    assert times(saved, "01/02/2026", "13/02/2026")[0] == "2026-02-01 00:00"
    assert times(saved, "01/02/2026", date_order="mdy") == ["2026-01-02 00:00"]
    with pytest.raises(InputError, match=r"line 2, column 'time'.*--date-order"):
        times(saved, "01/02/2026")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('participant,text\nana,"open\nbo,B\n', "line 2 cannot be read"),
        ("participant,text\nana,A, and more\n", "line 2 has 3 cells"),
        ("participant,text\n,A\n,B\n", "line 2, column 'participant'"),
        ("participant,text,confidence\nana,A,80\n", "line 2, column 'confidence'"),
        ("participant,text,round\nana,A,first\n", "line 2, column 'round'"),
        ("participant,text,text\nana,A,B\n", "2 columns are called 'text'"),
        ("participant,text\n", "holds no deliberation"),
        ("participant,text\nzoë,A\n".encode("cp1252"), "line 2 is not UTF-8"),
        ("participant,text\nana,A\n".encode("utf-16"), "line 1 is not UTF-8"),
    ],
)
def test_a_damaged_table_is_refused_with_its_place(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_transcript(saved(content, "answers.csv"))


def test_a_large_cell_is_read():
    (row,) = read_table(b"text\n" + b"x" * 10**6, "f", wanted=["text"]).rows
    assert len(row.get("Text")) == 10**6


def test_numbers_are_read_as_people_write_them():
    assert list(map(parse_number, ["0,8", "80 %", "1.234,5", "1,234.5", "0,125"])) == [0.8, 0.8, 1234.5, 1234.5, 0.125]
    for unclear in "1,234", "nan", "1,2,3", "":
        with pytest.raises(ValueError, match="number"):
            parse_number(unclear)

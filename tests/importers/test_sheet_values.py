"""Cells whose value depends on their neighbours: numbers such as 4.102, and merged ranges."""

import io

import openpyxl
import pytest

from unswayed import InputError
from unswayed.common.spreadsheet import read_table
from unswayed_verifier.analysis.truth import read_truths


def workbook(rows, *merged):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(data)
    return data.getvalue()


def truths(home, data):
    (home / "key").write_bytes(data)
    return read_truths(home / "key").truths


def sheet(separator, *cells, note=""):
    rows = [("id", "truth", "note"), *((f"q{n}", f'"{cell}"', f'"{note}"') for n, cell in enumerate(cells))]
    return "\n".join(map(separator.join, rows)).encode()


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("cell", "neighbour", "value"),
    [
        ("4.102", "1.200,5", "4102"),
        ("4.102", "0,5", "4102"),
        ("-4.102 €", "1 200,50 €", "-4102 €"),
        ("4.102", "1.200.300", "4102"),
        ("4,102", "1.200,5", "4.102"),
        ("4.102", "0.125", "4.102"),
        ("4,102", "1,200.5", "4102"),
        ("$4,102", "1,200,300", "$4102"),
        ("0.102", "1.200,5", "0.102"),
        ("1.200.300", "7", "1200300"),
        ("192.168.100.200", "0,5", "192.168.100.200"),
    ],
)
def test_a_number_is_read_as_its_column_shows(home, separator, cell, neighbour, value):
    assert truths(home, sheet(separator, cell, neighbour))[0] == value


@pytest.mark.parametrize(
    ("separator", "note", "value"), [(",", "1.200,5", "4102"), (";", "0,5", "4102"), (",", "1,2", "4.102")]
)
def test_another_column_counts_where_it_is_surely_a_number(home, separator, note, value):
    assert truths(home, sheet(separator, "4.102", note=note)) == [value]


@pytest.mark.parametrize("data", [sheet(";", "4.102", "12"), sheet(",", "4.102", "0.5", "1.200,5")])
def test_a_number_that_the_sheet_does_not_settle_is_refused(home, data):
    with pytest.raises(InputError, match=r"line 2, column 'truth'.* Write it as 4102 or as 4\.1020"):
        truths(home, data)


def test_a_workbooks_own_number_is_never_taken_for_thousands(home):
    rows = [["id", "truth"], ["a", 4.102], ["b"], ["c", "4.102"], ["d", "1.200,5"], ["e", 0.5]]
    assert truths(home, workbook(rows, "B2:B3")) == ["4.102", "4.102", "4102", "1.200,5", "0.5"]


def cells(rows, *merged):
    table = read_table(workbook(rows, *merged), "book", wanted=["id", "who", "text", "stance"])
    return [[row.get(column) for column in ("id", "who", "text", "stance")] for row in table.rows]


def test_a_merged_cell_counts_for_all_that_it_covers():
    rows = [["id", "who", "text", "stance"], ["q1", "ana", "yes"], [None, "bo"], ["q2", "cy", "no", "B"], [None, "di"]]
    assert cells(rows, "A2:A3", "C2:D3", "A4:A5") == [
        ["q1", "ana", "yes", "yes"],
        ["q1", "bo", "yes", "yes"],
        ["q2", "cy", "no", "B"],
        ["q2", "di", "", ""],
    ]


def test_merging_for_looks_adds_no_column_and_no_row():
    rows = [["Text"], ["id", "who", "text"], [], ["q1", "ana", "yes"], [], ["Checked by cy"]]
    merged = ["A1:D1", "A2:A3", "B2:B3", "C2:D3", "A4:A5", "B4:B5", "C4:D5", "A6:D6"]
    assert cells(rows, *merged) == [["q1", "ana", "yes", ""], ["Checked by cy", "", "", ""]]


def test_a_header_in_two_tiers_is_one_header():
    rows = [["id", "who", "answer"], [None, None, "text", "stance"], ["q1", "ana", "yes", "A"]]
    assert cells(rows, "A1:A2", "B1:B2", "C1:D1") == [["q1", "ana", "yes", "A"]]

import datetime
import io
import zipfile
from pathlib import Path

import openpyxl

from panels import leaky, record
from support import cli
from unswayed_verifier import as_xlsx, query

HOSTILE = '=HYPERLINK("http://example.com","x")'


def test_dates_and_numbers_are_real_and_text_is_never_a_formula(ledger, caplog):
    sql = """SELECT $text AS "=1", TIMESTAMP '2026-03-04 05:06:07' AS t, 1.5 AS n, '007' AS code, '#N/A' AS error,
        9007199254740993 AS big, 'a' || chr(1) || '_x003D_' AS odd, ['x'] AS list, repeat('😀', 20000) AS long"""
    data = as_xlsx(query(sql, params={"text": HOSTILE}))
    header, row = openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows()
    *values, long = (cell.value for cell in row)
    when = datetime.datetime(2026, 3, 4, 5, 6, 7)
    assert values[:6] == [HOSTILE, when, 1.5, "007", "#N/A", "9007199254740993"] and values[7] == '["x"]'
    assert [cell.data_type for cell in (header[0], row[0], row[4])] == ["s", "s", "s"]
    assert len(long.encode("utf-16-le")) <= 2 * 32_767 and "cut to fit" in long and "cut to fit" in caplog.text
    xml = b"".join(map(zipfile.ZipFile(io.BytesIO(data)).read, zipfile.ZipFile(io.BytesIO(data)).namelist()))
    assert b"<f>" not in xml and rb"a\u0001_x005F_x003D_" in xml


def test_a_numeric_stance_is_a_number_where_no_digit_is_lost(ledger):
    stances = ["12000", "-0.25", "3.0", "007", "1.10", "1234567890123456", "yes"]
    data = as_xlsx(query("SELECT unnest($all) AS stance, '17' AS subject", params={"all": stances}))
    _, *rows = openpyxl.load_workbook(io.BytesIO(data)).active.values
    assert rows == [(stance, "17") for stance in (12000, -0.25, 3, *stances[3:])]


def test_query_and_report_write_workbooks(ledger):
    record(ledger, [*leaky("a", subject=HOSTILE), *leaky("b")])
    cli("query", "failed", "--id", "a", "-o", "failed.XLSX")
    Path("failed.XLSX").rename("failed.xlsx")
    header, row = openpyxl.load_workbook("failed.xlsx").active.values
    assert row[header.index("subject")] == HOSTILE and isinstance(row[header.index("opened")], datetime.datetime)
    for chosen, table in (("--id", "a"), "findings"), (("a",), "prompts"):
        cli("report", *chosen, "-o", "report.xlsx")
        book = openpyxl.load_workbook("report.xlsx")
        assert [row[:4] for row in book["deliberations"].values][1:] == [("a", HOSTILE, None, "fail")]
        assert table in book.sheetnames and dict(book["about"].values)["Deliberations"] == 1

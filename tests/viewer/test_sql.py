"""Queries, their downloads, the analysis and the policy."""

import io
import threading
import time

import httpx
import openpyxl
import pytest

from viewer.viewing import quarter, viewing, words

ENDLESS = "SELECT sum(hash(range)) FROM range(1000000000000000)"


@pytest.fixture
def viewer(ledger, home):
    quarter(ledger)
    (home / "rules").mkdir()
    (home / "rules/passes.sql").write_text("-- Nothing fails\nSELECT id FROM deliberations WHERE verdict = $bad")
    with viewing("--policy", "rules", "--param", "bad=fail") as opened:
        yield opened


def test_rows_link_to_their_deliberations_under_the_filter(viewer):
    assert 'href="./deliberation?id=leaky"' in viewer.get("sql", name="failed").text
    filtered = viewer.get("sql", name="failed", q="zoe").text
    assert "deliberation?id=again" in filtered and "deliberation?id=leaky" not in filtered
    assert "deliberation?id=first&amp;entry=4#entry-4" in viewer.get("sql", sql="FROM answers").text
    assert "deliberation?id=first" in viewer.get("sql", sql="SELECT id AS renamed FROM deliberations").text
    assert "THE FIRST 500 ROWS" in viewer.get("sql", sql="FROM range(1000000000000)").text


def test_a_statement_that_cannot_run_keeps_its_text(viewer):
    for sql in ("SELECT nothing FROM answers", "DROP VIEW answers", "FROM read_text('rules/passes.sql')"):
        assert sql in words(viewer.get("sql", status=400, sql=sql))


def test_downloads_hold_all_rows_and_no_formula(viewer):
    sql = "SELECT '=1+1' AS text, range AS number FROM range(600)"
    lines = viewer.get("sql", sql=sql, format="csv").content.decode("utf-8-sig").splitlines()
    assert lines[:2] == ["text,number", "'=1+1,0"] and len(lines) == 601
    sheet = openpyxl.load_workbook(io.BytesIO(viewer.get("sql", sql=sql, format="xlsx").content)).active
    assert (sheet["A601"].value, sheet["A601"].data_type, sheet["B601"].value) == ("=1+1", "s", 599)


def test_a_statement_stops_when_it_is_cancelled(viewer):
    replies = []
    asking = threading.Thread(target=lambda: replies.append(viewer.get("sql", status=400, sql=ENDLESS)))
    asking.start()
    while asking.is_alive():
        viewer.get("sql", cancel="yes")
    assert "the statement was cancelled" in words(replies[0])


def test_a_statement_stops_when_its_browser_leaves(viewer):
    before = set(threading.enumerate())
    with pytest.raises(httpx.ReadTimeout):
        viewer.client.get("sql", params={"sql": ENDLESS}, timeout=0.3)
    deadline = time.monotonic() + 60
    while set(threading.enumerate()) - before:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_analysis_and_the_policy_follow_the_filter(viewer):
    assert "5 questions" in words(viewer.get("analysis"))
    assert "2 questions" in words(viewer.get("analysis", verdict="unproven"))
    assert "no deliberation has the label 'tema'" in words(viewer.get("analysis", status=400, by="tema"))
    assert "deliberation?id=leaky" in viewer.get("policy").text
    filtered = viewer.get("policy", label="team=billing")
    assert "Nothing fails" in words(filtered) and "deliberation?id=leaky" not in filtered.text

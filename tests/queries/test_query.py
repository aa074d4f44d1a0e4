import csv
import io
import json
from xml.etree import ElementTree

import pytest

from panels import TEXTS, answer, ending, event, honest, leaky, opening, record, sayings, stream, tick, with_id
from support import cli, lines
from unswayed_verifier import query
from unswayed_verifier.tables import formats, named, parts, schema


def rows(sql_or_name, *columns, **params):
    return [tuple(row[column] for column in columns) for row in query(sql_or_name, params=params).to_pylist()]


@pytest.mark.parametrize(
    "sql",
    [
        "COPY answers TO 'out.csv'",
        "FROM read_text('secret.txt')",
        "FROM 'secret.txt'",
        "FROM glob('*')",
        "SELECT 1; COPY answers TO 'out.csv'",
        "EXPLAIN ANALYZE COPY answers TO 'out.csv'",
        "ATTACH 'out.db'",
        "INSTALL httpfs",
        "LOAD httpfs",
        "SET enable_external_access = true",
        "DROP VIEW answers",
        "SELEC 1",
        "FROM nothing",
        "SELECT $missing",
        "nonesuch",
        "",
    ],
)
def test_sql_can_only_read_the_tables(ledger, home, sql):
    record(ledger, honest())
    (home / "secret.txt").write_text("hunter2")
    done = cli("query", sql, status=2)
    assert done.stdout == "" and "hunter2" not in done.stderr and not list(home.glob("out.*"))


@pytest.mark.parametrize(
    "sql",
    [
        "WITH c AS (COPY (SELECT 1) TO 'FILE' (FORMAT csv, use_tmp_file false)) SELECT count(*) FROM answers",
        "with a as (from answers), c as materialized (copy a to 'FILE' (use_tmp_file false)) from a",
        "WITH c AS (DELETE FROM answers RETURNING *) FROM c",
        "FROM answers, system.main.\"Enable_Logging\"(storage = 'file', storage_path = 'FILE')",
        "FROM answers, enable_profiling(format = 'json', save_location = 'FILE')",
        "FROM query('FROM enable_profiling(save_location = ''FILE'')')",
        "FROM query('FROM enable_' || 'profiling(save_location = ''FILE'')')",
        "FROM answers, json_execute_serialized_sql(json_serialize_sql('WITH c AS (COPY answers TO ''FILE'') FROM c'))",
    ],
)
def test_a_select_cannot_write_to_the_files_that_it_reads(ledger, home, sql):
    record(ledger, honest())
    query("FROM answers")
    file = min(home.glob("cache/*/*/answers/*.parquet"))
    before = file.read_bytes()
    assert "a query cannot use" in cli("query", sql.replace("FILE", str(file)), status=2).stderr
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    "sql",
    [
        "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3) FROM r",
        "FROM query('SELECT text FROM answers') WHERE text <> 'COPY_QUERY_NODE'",
        "FROM range(3), unnest([1]), json_each('[1]') LIMIT 3;",
        "SELECT {'type': 'COPY_QUERY_NODE', 'error': true, 'function_name': 1} FROM query_table(answers)",
        "SUMMARIZE SELECT entry, text, participant FROM answers",
    ],
)
def test_a_select_that_only_reads_is_run(ledger, sql):
    record(ledger, honest())
    assert len(query(sql)) == 3


def test_text_stays_text_in_every_format(ledger):
    hostile = ["=cmd|' /C calc'!A0", " +SUM(A1)", "@x", "-1+1", "a;=1+1", "\x1b]0;owned\x07\x9b2J\u202e", "two\nlines"]
    record(ledger, [opening("chain", ["ana"]), *(answer("ana", text, round=n) for n, text in enumerate(hostile, 1))])
    sql = "SELECT text, -round AS n FROM answers ORDER BY entry"
    printed = {form: cli("query", sql, "--format", form).stdout for form in ("table", "json", "csv")}
    assert not any(control in text for text in printed.values() for control in "\x1b\x07\x9b\u202e")
    assert [row["text"] for row in json.loads(printed["json"])] == hostile
    assert printed["table"].count("\n") == len(hostile) + 2
    cells = list(csv.reader(io.StringIO(printed["csv"])))[1:]
    assert [text[0] for text, _ in cells[:4]] == ["'"] * 4 and cells[4] == ["a;'=1+1", "-5"]


def test_each_cell_gets_the_care_that_it_needs_whatever_its_neighbours():
    texts = ["plain", "a,b", 'say "no"', "two\nlines", "", "=1", "\x1b[2J", "a\t@b"]
    careful = ["plain", "a,b", 'say "no"', "two\nlines", "", "'=1", "\\u001b[2J", "a\t'@b"]
    for batches in ([[[text] for text in texts]], [[[text]] for text in texts]):
        printed = "".join(formats.as_csv(["text"], batches))
        assert list(csv.reader(io.StringIO(printed))) == [[text] for text in ("text", *careful)]


def test_wide_characters_and_separate_accents_keep_a_table_aligned():
    printed = "".join(formats.as_table(["who", "n"], [[("山田太郎", 1), ("Zoe\u0308", 2)], [("🙂", 3)]]))
    assert printed.splitlines() == ["who       n", "--------  -", "山田太郎  1", "Zoe\u0308       2", "🙂        3"]


def test_a_cut_table_is_not_written_under_another_formats_ending(ledger, home):
    assert "--format" in cli("query", "failed", "-o", "failed.parquet", status=2).stderr
    assert not (home / "failed.parquet").exists()
    assert "'FROM holds'" in cli("query", "holds", status=2).stderr


def test_parameters_are_values_and_types_survive_json(ledger):
    record(ledger, honest(labels={"team": "o'brien"}, at="1 March 2026 10:00 +01:00"))
    sql = "SELECT participant, labels, opened, 'nan'::DOUBLE AS n FROM answers, deliberations"
    sql += " WHERE confidence > $c AND stance <> $s"
    printed = cli("query", sql, "--param", "c=0.7", "--param", "s=' OR 1=1 --", "--format", "json").stdout
    assert json.loads(printed) == [
        {"participant": "ana", "labels": {"team": "o'brien"}, "opened": "2026-03-01T09:00:00Z", "n": None}
    ]
    assert rows("agreement", "deliberation", label="team=o'brien") == [("d",)]
    assert rows("agreement", "deliberation", label="team=x' OR '1'='1") == []
    assert json.loads(cli("query", "failed", "--format", "json").stdout) == []


def test_listings_are_true(ledger):
    listed = json.loads(cli("query", "--tables", "--format", "json").stdout)
    real = rows("FROM information_schema.columns", "table_name", "column_name", "data_type")
    assert sorted(tuple(row.values()) for row in listed) == sorted(real)
    assert all(name in cli("query", "--list").stdout for name in ("losers", "voices", "retirements"))
    assert all(len(query(name)) == 0 for name in named.names())
    assert cli("query", "losers", "--sql").stdout.strip() == named.sql("losers", {})


@pytest.fixture
def history(ledger):
    record(ledger, honest("good", labels={"team": "a"}, at="2026-01-31T23:00:00Z", question="Only once?"))
    record(ledger, leaky("leak", labels={"team": "b"}, at="2026-02-01"))
    sloppy = [
        opening(names=[*TEXTS, "di"], labels={"team": "b"}, at="2026-02-20"),
        event("attempt", by="ana", text="?", reason="empty"),
        answer("ana", model="m1"),
        answer("bo", prompt=None, model="m1"),
        event("absent", by="di", reason="ill"),
        event("lock"),
        answer("cy"),
        *(event("reveal", by=name) for name in ("ana", "bo")),
        event("divergence", key="k", between=["ana"], text="Hm."),
        event("synthesis", text="Database."),
        event("review", by="eve", decision="rerun", reason="Sloppy."),
    ]
    record(ledger, with_id("sloppy", sloppy))
    later = [answer(name, f"Now {name} says count.", stance="Measure", round=2) for name in ("ana", "cy")]
    swayed = [opening(at="2026-03-01", question="Other?"), *map(answer, TEXTS), *ending()[:5], *later, *ending()[5:]]
    record(ledger, with_id("swayed", swayed))


def test_compliance_queries(history):
    assert rows("failed", "deliberation", "gate", "gate_verdict") == [
        ("leak", "G1", "fail"),
        ("sloppy", "G1", "unproven"),
        *(("sloppy", gate, "fail") for gate in ("G2", "G3", "G4")),
    ]
    exposed = rows("contaminated", "deliberation", "participant", "source", "by_design")
    assert exposed[0] == ("leak", "bo", "ana", False) and {row[3] for row in exposed[1:]} == {True}
    assert rows("not-independent", "participant", "status") == [("bo", "unknown"), ("cy", "late")]
    assert rows("reveal-order", "deliberation", "participant") == [("sloppy", "bo")]
    assert set(rows("dropped-dissent", "code", "stance")) == {("unaddressed", None), ("dropped-dissent", "broker")}
    assert rows("irregularities", "kind", "participant") == [("attempt", "ana"), ("absent", "di"), ("late", "cy")]
    assert rows("open-or-repeated", "deliberation", "left_open", "times_asked") == [
        ("leak", False, 2),
        ("sloppy", True, 2),
    ]
    assert rows("pass-rate", "value", "deliberations", "pass_rate") == [
        ("2026-01", 1, 1.0),
        ("2026-02", 2, 0.0),
        ("2026-03", 1, 1.0),
        ("team=a", 1, 1.0),
        ("team=b", 2, 0.0),
        ("m1", 1, 0.0),
    ]
    assert rows("who-saw-whom", "source", "participant", "how", id="leak") == [("ana", "bo", "prompt")]
    assert rows("agreement", "independent_agreement", "agreement_after_contact", id="swayed") == [(0.333, 1.0)]
    assert rows("unreviewed", "deliberation", "failed_gates") == [("leak", "G1")]
    assert rows("stance-changes", "participant", "stance_before", "towards") == [("ana", "database", ["cy"])]


def test_filters_agree_and_say_what_they_left_out(history):
    period = ["--from", "2026-01-31", "--to", "2026-02-01"]
    assert rows("agreement", "deliberation", **{"from": "2026-01-31", "to": "2026-02-01"}) == [("good",), ("leak",)]
    listed, verified = cli("list", *period, "--format", "json"), cli("verify", *period, "--json", status=1)
    assert [row["id"] for row in json.loads(listed.stdout)] == ["good", "leak"]
    assert [row["id"] for row in json.loads(verified.stdout)["deliberations"]] == ["good", "leak"]
    assert "left out 2" in listed.stderr and "left out 2" in verified.stderr
    cli("verify", "--to", "31 January 2026")
    cli("verify", "--label", "team=a")
    cli("verify", "--label", "team=none", status=4)
    cli("verify", "--from", "1/2/2026", status=2)


def test_strict_and_junit(history):
    cli("record", stdin=lines([opening(id="open")]))
    cli("verify", "--id", "open")
    cli("verify", "--id", "open", "--strict", status=1)
    cli("verify", "--id", "good", "--strict")
    cli("verify", "--junit", "out.xml", status=1)
    root = ElementTree.parse("out.xml").getroot()
    assert [root.get(count) for count in ("failures", "errors", "skipped")] == ["4", "1", "4"]


def test_voice_queries(ledger):
    ticks = [tick(sayings(1), "scout", reason="it is urgent"), tick(sayings(2), "critic"), tick(sayings(3), "critic")]
    record(ledger, [stream(), *ticks, event("retirement", voice="seer", decision="retire", reason="No wins.")])
    assert rows("losers", "tick", "voice", "winner", "reason")[:2] == [
        (1, v, "scout", "it is urgent") for v in ("critic", "seer")
    ]
    assert rows("voices", "voice", "wins", "window_win_rate", "last_win", "wins_listed_first", "eligible") == [
        ("critic", 2, 1.0, 3, 0, False),
        ("scout", 1, 0.0, 1, 1, True),
        ("seer", 0, 0.0, None, 0, False),
    ]
    assert rows("retirements", "voice", "tick", "winless", "eligible") == [("seer", 3, 3, True)]


def test_refresh_rewrites_only_the_part_that_changed(ledger, home, monkeypatch):
    monkeypatch.setattr(parts, "PART_ENTRIES", 14)
    record(ledger, [*honest("a"), *honest("b")[:5]])
    query("failed")
    before = set((home / "cache").rglob("answers/*"))
    record(ledger, honest("b")[5:])
    assert rows("FROM deliberations ORDER BY id", "verdict") == [("pass",), ("pass",)]
    assert sorted(file.name[:6] for file in before & set((home / "cache").rglob("answers/*"))) == ["000000", "ledger"]


@pytest.mark.parametrize("pattern", ["manifest.json", "answers/0*"])
@pytest.mark.parametrize("harm", ["delete", "flip", "swap"])
def test_damaged_cache_is_rebuilt_unasked(ledger, home, pattern, harm):
    record(ledger, leaky())
    every_row = " UNION ALL ".join(f"SELECT '{table}', row::VARCHAR FROM {table} AS row" for table in schema.TABLES)
    expected = query(f"{every_row} ORDER BY ALL")
    (file,) = (home / "cache").rglob(pattern)
    data = bytearray(file.read_bytes())
    data[len(data) // 3] ^= 1
    file.unlink()
    if harm != "delete":
        file.write_bytes(data if harm == "flip" else next((home / "cache").rglob("answers/ledger*")).read_bytes())
    assert query(f"{every_row} ORDER BY ALL") == expected and len(expected) > len(leaky())

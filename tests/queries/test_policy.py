import json
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

from panels import honest, leaky, record
from support import cli
from unswayed_verifier import Filter, check_policy


def decided(events, outcome):
    return [*events[:-1], events[-1] | {"outcome": outcome}]


@pytest.fixture
def quarter(ledger):
    record(ledger, decided(honest("q1-a", subject="A-1"), "decline"))
    record(ledger, decided(honest("q2-a", subject="a-1"), "approve"))
    record(ledger, decided(leaky("q2-b", subject="007"), "approve"))


def rules(files):
    Path("rules").mkdir()
    for name, text in files.items():
        Path("rules", name).parent.mkdir(exist_ok=True)
        Path("rules", name).write_bytes(text if isinstance(text, bytes) else text.encode())


def test_each_example_finds_its_violation(quarter):
    cli("policy", "rules", "--examples")
    cli("policy", "rules", "--examples", status=2)
    assert "cases.csv lists no case" in cli("policy", "rules", status=1).stdout
    Path("rules/cases.csv").write_bytes(
        "\ufeffCases of Q2\r\n\r\nAmount;SUBJECT\r\n1,5;A-1\r\n2;007\r\n3;7\r\n".encode()
    )
    done = cli("policy", "rules", "--id", "q2-*", "--json", "--junit", "junit.xml", status=1)
    found = {
        rule["file"]: [next(iter(row.values())) for row in rule["rows"]] for rule in json.loads(done.stdout)["rules"]
    }
    assert found == {
        "every-case-recorded.sql": ["7"],
        "failures-reviewed.sql": ["q2-b"],
        "no-rerun-with-another-outcome.sql": ["q2-a"],
        "three-independent-answers.sql": ["q2-b"],
    }
    assert ElementTree.parse("junit.xml").getroot().get("failures") == "4"
    Path("rules/cases.csv").unlink()
    book = openpyxl.Workbook()
    book.active.append(["Subject"])
    book.active.append(["A-1"])
    book.save("rules/Cases.xlsx")
    assert "4 rules on 1 deliberation: 4 passed" in cli("policy", "rules", "--id", "q1-*").stdout


def test_an_erasure_that_was_due_breaks_no_rule_on_answers(ledger):
    for id, until in ("due", "2020-01-01"), ("early", "2200-01-01"), ("unset", None):
        record(ledger, honest(id, subject=id, keep_until=until))
    cli("erase", "--id", "*", "--reason", "Asked.", "--override", "A court said so.", "--yes")
    cli("policy", "rules", "--examples")
    assert [row[0] for row in check_policy("rules").rules[-1].rows] == ["early", "unset"]


def test_a_broken_rule_is_never_a_pass_and_the_others_still_run(quarter):
    broken = {
        "empty.sql": "-- Only a title",
        "typo.sql": "SELECT nothing FROM answers",
        "deep/two.SQL": "SELECT 1 WHERE false; SELECT 2",
        "writes.sql": "COPY answers TO 'out.csv'",
        "file.sql": "FROM read_csv('rules/answers.csv')",
        "shadow.sql": "FROM answers WHERE text IS NULL",
        "param.sql": "FROM gates WHERE gate = $unset",
        "late.sql": "SELECT id::INT FROM deliberations",
        "utf16.sql": "SELECT 1 WHERE false".encode("utf-16-le"),
    }
    sound = "\ufeff/* -----\r\n * At least $n\r\n */\r\nFROM deliberations WHERE entries < $n::INT; -- done\r\n"
    rules({**broken, "sound.sql": sound, "answers.csv": "text\nx\n", "._sound.sql": b"\0\5"})
    checked = check_policy("rules", params={"n": "2"})
    assert {rule.file for rule in checked.rules if rule.result == "broken" and rule.error} == broken.keys()
    assert [rule.title for rule in checked.rules if rule.result == "pass"] == ["At least $n"]
    cli("policy", "rules", "--junit", "junit.xml", status=2)
    assert ElementTree.parse("junit.xml").getroot().get("errors") == "10"
    cli("report", "--pack", "pack", "--policy", "rules", status=2)
    assert not Path("pack").exists() and not Path("out.csv").exists()


def test_checking_nothing_or_only_some_is_no_pass(quarter):
    rules({"none.sql": "FROM answers WHERE false"})
    Path("empty").mkdir()
    cli("policy", "empty", status=2)
    assert "no deliberation 'q1-z'" in cli("policy", "rules", "--id", "q1-a", "--id", "q1-z", status=2).stderr
    assert check_policy("rules", only=Filter(subjects="nobody")).result == "unproven"
    cli("erase", "--id", "q2-b", "--reason", "On request.", "--yes")
    assert "q2-b" in cli("policy", "rules", "--subject", "A-1", status=4).stderr


def test_a_packs_manifest_covers_the_results(quarter):
    rules({"approved.sql": "-- Nothing <b>was</b> approved\nSELECT id FROM deliberations WHERE outcome = $bad"})
    cli("report", "--pack", "pack", "--policy", "rules", "--param", "bad=approve", "--subject", "a-1")
    results = Path("pack/policy-results.json")
    assert json.loads(results.read_text())["rules"][0]["rows"] == [{"id": "q2-a"}]
    assert all(text in Path("pack/index.html").read_text() for text in ("Nothing &lt;b&gt;was", "id: q2-a"))
    results.write_text(results.read_text().replace("fail", "pass"))
    cli("verify", "pack", status=3)


def test_repeated_column_names_lose_no_value(quarter):
    rules({"a.sql": "SELECT 1 AS a, 2 AS a, 3 AS a_1, max('\"')"})
    [rule] = json.loads(cli("policy", "rules", "--json", status=1).stdout)["rules"]
    assert rule["rows"] == [{"a": 1, "a_1": 2, "a_1_1": 3, "max('\"')": '"'}]

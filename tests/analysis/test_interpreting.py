"""`--stance`, and what `query` says of stances."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from panels import answer, opening, record
from simulated_panels import Run, events
from support import UNSWAYED, cli
from unswayed_verifier import query
from unswayed_verifier.tables.interpreting import interpreted

READINGS = {
    "letter": {
        "b": "B",
        "(C) 69,XYY": "C",
        "( B ) 2.66% .": "B",
        "It is normal (A), trisomy (B), or triploidy (C). (D)": "D",
        "The answer is **B**. The others are (A), (C) and (D).": "B",
        "(D) businesses\n\nBoth (B) spheres and (C) protectorates are further off.": "D",
        "Answer: A\nOn reflection, the answer is (C), since it is cheaper.": "C",
        "So we get $\\boxed{\\text{C}}$ in the end": "C",
        "It stands.\n\n(X) B": "B",
        "I choose A because it is cheap": "A",
        "Thus option B is correct.": "B",
        '{"answer": "D", "why": "cheap"}': "D",
        "answer: c": "C",
        "<think>The answer is (A).</think>B": "B",
        "<think>The answer is (A).": None,
        "A hard one. I cannot say.": None,
        "The answer is a matter of taste.": None,
        "The answer is I think unknown": None,
        "A) too slow\nB) too dear": None,
        "Either (A) or (B).": None,
    },
    "number": {
        "47 + 52 = 99, so \\boxed{52}.": "52",
        "It costs $1,250.50.": "1,250.50",
        "\\boxed{70{,}000}": "70,000",
        "\\boxed{\\frac{1}{2}}": "1/2",
        "I put it at 35%": "35%",
        "about -0.5 for GPT4": "-0.5",
        "10-20": "20",
        "p = .35": ".35",
        "none": None,
    },
    "json:verdict": {
        '```json\n{"verdict": "guilty", "other": {"verdict": "no"}}\n```': "guilty",
        '{"verdict": 0.5}': "0.5",
        '{"verdict": null}': None,
        "{'verdict': 'free'}": "free",
        "{'verdict': None}": None,
        '{"verdict": "cut", "reason": "it was': "cut",
        "guilty": None,
    },
    "json:a.b": {'{"a": {"b": true}}': "true", '{"a.b": 1}': "1"},
    r"regex:(?i)vote: (\w+)": {"Vote: yes. No, vote: no": "no", "abstain": None},
    r"regex:yes|no": {"no, yes": "yes"},
    r"regex:it's (\w)|[(](\w)[)]": {"it's x": "x", "(y)": "y"},
}


@pytest.mark.parametrize("how", READINGS)
def test_what_is_read(how):
    texts = list(READINGS[how])
    with duckdb.connect() as connection:
        connection.register("t", pa.table({"text": [*texts, "(A) 1"], "stance": [""] * len(texts) + ["own"]}))
        read = dict(connection.execute(f"SELECT text, stance FROM ({interpreted(how, 't')})").fetchall())
    assert read == READINGS[how] | {"(A) 1": "own"}


@pytest.mark.parametrize("how", ["letters", "", "json:", "regex:(", "regex:(?<=a)b", "letter:A"])
def test_a_mistaken_way_is_refused(ledger, how):
    for command in (["analyze"], ["query", "agreement"]):
        assert "--stance" in cli(*command, "--stance", how, status=2).stderr


def test_a_query_says_when_it_lacks_stances_and_can_read_them(ledger, caplog):
    record(ledger, events([Run(None, [{"ana": "A", "bo": "B"}, {"ana": "A", "bo": "A"}])], stances=False))
    verdicts = cli("verify", "--json", status=None).stdout
    for name in ("agreement", "stance-changes"):
        done = cli("query", name, "--format", "json")
        assert done.stdout == "[]\n" and "4 of the 4 answers have none. --stance" in done.stderr
    done = cli("query", "stance-changes", "--stance", "letter", "--format", "json")
    assert [(row["participant"], row["towards"]) for row in json.loads(done.stdout)] == [("bo", ["ana"])]
    assert "from 4 answers, and 0 gave nothing" in done.stderr
    printed = cli("query", "agreement", "--stance", "letter", "--sql").stdout
    assert query(printed)["independent_agreement"].to_pylist() == [0.5]
    assert query("FROM answers ORDER BY entry", stance="letter")["stance"].to_pylist() == list("ABAA")
    assert cli("query", "losers", "--stance", "letter").stderr == ""
    assert not query("agreement") and "--stance" in caplog.text
    assert cli("verify", "--json", status=None).stdout == verdicts


@pytest.mark.parametrize("spellings", [("Yes", " yes."), ("(B)", "b"), ("0.35", "35%"), ("1,200", "1200.0")])
def test_named_queries_take_two_spellings_for_one_stance(ledger, spellings):
    record(ledger, [opening("observed"), answer("ana", stance=spellings[0]), answer("bo", stance=spellings[1])])
    assert query("agreement")["independent_agreement"].to_pylist() == [1]


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="it reads the command's CPU time from /proc")
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(hash(range)) FROM range(10000000000000)",
        "SELECT levenshtein(repeat('a', 900000), repeat('b', 900000))",
    ],
)
def test_ctrl_c_stops_a_slow_query(ledger, sql):
    query("SELECT 1")
    with subprocess.Popen(
        [UNSWAYED, "query", sql],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while process.poll() is None and cpu_seconds(process.pid) < 1.5:  # well past start-up
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == 130 and b"Stopped" in errors and b"Traceback" not in errors


def cpu_seconds(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11]) / os.sysconf("SC_CLK_TCK")

"""Losers who were right."""

from pathlib import Path

import pytest

from panels import TEXTS, answer, event, opening, record, tick, with_id
from support import cli
from unswayed_verifier import query


def panel(id, stances, **closing):
    answers = [answer(name, stance=stance) for name, stance in zip(TEXTS, stances, strict=True)]
    return with_id(id, [opening("observed", subject=f"case {id}"), *answers, event("close", **closing)])


def proved_right(*columns):
    return [tuple(row[column] for column in columns) for row in query("proved-right").to_pylist()]


def test_an_outvoted_panellist_who_was_right(ledger):
    record(ledger, panel("vote", ["yes", "yes", "No."]))
    record(ledger, panel("overruled", ["no", "no", "yes"], outcome="yes"))
    record(ledger, panel("prose", ["no", "no", "yes"], outcome="We say no"))
    record(ledger, panel("tie", ["no", "yes", "maybe"]))
    record(ledger, panel("number", [1000, 1000, 2.5]))
    rows = "vote;;no\noverruled;;NO\n;Case  prose;no\ntie;;no\nnumber;;2,5\nlater;;N/A\n"
    Path("truth.csv").write_text(f"\ufeffWhat happened\n\nID;Subject;Ground truth\n{rows}")
    assert "Recorded: 5. On record already: 0. Rows left blank: 1" in cli("hindsight", "--sheet", "truth.csv").stderr
    assert "Recorded: 0. On record already: 5" in cli("hindsight", "--sheet", "truth.csv").stderr
    assert proved_right("deliberation", "who", "prevailed") == [
        ("vote", "cy", "yes"),
        ("overruled", "ana", "yes"),
        ("overruled", "bo", "yes"),
        ("number", "cy", "1000"),
    ]
    cli("hindsight", "vote", "--truth", "yes")
    assert "[replaced] What turned out to be so" in cli("show", "vote").stdout
    assert ("vote",) not in proved_right("deliberation")
    assert query("SELECT count(truth) FROM deliberations")[0].to_pylist() == [0]


@pytest.mark.parametrize(
    ("row", "said"), [("b,no", "no deliberation 'b'"), ("a,yes", "an earlier row"), (",no", "neither an id")]
)
def test_a_sheet_is_recorded_whole_or_not_at_all(ledger, row, said):
    record(ledger, panel("a", ["yes", "yes", "no"]))
    Path("truth.csv").write_text(f"id,truth\na,no\n{row}\n")
    error = cli("hindsight", "--sheet", "truth.csv", status=2).stderr
    assert "line 3" in error and said in error and not len(query("FROM hindsights"))


def test_a_losing_voice_that_was_right_and_later_retired(ledger):
    voices = {"bold": "Ship it today.", "wary": "The backup is untested.", "dry": "Count first."}
    stream = event("open", protocol="parallel-voice", question="What next?", voices=list(voices), window=1)
    record(ledger, [stream, tick(voices, "bold"), tick(voices, "bold"), event("close")])
    retired = event("retirement", voice="wary", decision="retire", reason="It never wins.")
    record(ledger, with_id("next", [stream | {"continues": "d"}, retired]))
    assert "has no tick 3" in cli("hindsight", "d", "--tick", 3, "--right", "wary", status=2).stderr
    cli("hindsight", "d", "--tick", 1, "--right", "wary", "--right", "bold")
    assert "Right in the end: wary and bold." in cli("show", "d").stdout
    Path("ticks.csv").write_text('id,tick,right\nd,2,"dry, bold"\n')
    cli("hindsight", "--sheet", "ticks.csv")
    assert proved_right("tick", "who", "prevailed", "retired") == [(1, "wary", "bold", True), (2, "dry", "bold", False)]

"""Finding deliberations by subject and by id pattern."""

import json
from pathlib import Path

import pytest

from panels import answer, honest, leaky, opening, record
from support import cli
from unswayed import InputError
from unswayed_verifier import Filter, export, query, verify
from unswayed_verifier.auditing.accounts import overview
from unswayed_verifier.tables.choosing import subject_gist

SUBJECTS = {"loan-1": "Applicant 17", "loan-2": " applicant\t 17", "loan-10": "applicant 170", "t[a].é": "Zoë"}


@pytest.fixture
def runs(ledger):
    for id, subject in {**SUBJECTS, "gone": "applicant 17"}.items():
        record(ledger, honest(id, subject=subject, keep_until="2020-01-01"))
    record(ledger, honest("plain"))
    cli("erase", "--id", "gone", "--reason", "On request.", "--yes")


def test_the_tables_and_verify_choose_alike(runs):
    for only, kept, may_match in [
        (Filter(subjects="APPLICANT 17"), ["loan-1", "loan-2"], ["gone"]),
        (Filter(subjects=["ZOE\u0308", "applicant\xa0170"]), ["loan-10", "t[a].é"], ["gone"]),
        (Filter(subjects="applicant 17", id_patterns="loan-*"), ["loan-1", "loan-2"], []),
        (Filter(subjects="applicant 17", labels={"a": "b"}), [], []),
        (Filter(id_patterns="loan-?", ids="plain"), ["loan-1", "loan-2", "plain"], []),
        (Filter(id_patterns=["t[a].?", "[l]*", "loan.1*", "* -"]), ["t[a].é"], []),
    ]:
        tabled, verified = overview(only=only), verify(only=only)
        assert ([row.id for row in tabled.tables.deliberations], tabled.may_match) == (kept, may_match)
        assert ([one.id for one in verified.deliberations], verified.may_match) == (kept, may_match)
        assert tabled.left_out == verified.left_out


def test_sql_folds_a_subject_as_python_does(ledger):
    subjects = ["İSTANBUL ΟΔΟΣ Straße ẞ", "\u3000Å\u212b\x85\x1fǅ\u2028", "한 \u1112\u1161\u11ab", "A\0\u200bb"]
    folded = query("SELECT folded(unnest($all))", params={"all": subjects})[0].to_pylist()
    assert folded == list(map(subject_gist, subjects)) and folded[2] == "한 한"


def test_a_subject_is_found_in_capitals_in_full_width_and_with_a_curly_apostrophe(ledger):
    typed = {"Jürgen Weiß": "JÜRGEN WEISS", "Οδυσσεύς": "ΟΔΥΣΣΕΎΣ", "ＣＬＭ－１７": "clm-17", "O’Brien": "o'brien"}
    for subject in typed:
        record(ledger, [opening(id=subject, subject=subject)])
    for only, ids in ((Filter(subjects=list(typed.values())), list(typed)), (Filter(subjects="Jurgen Weiss"), [])):
        assert [row.id for row in overview(only=only).tables.deliberations] == ids
        assert [one.id for one in verify(only=only).deliberations] == ids


def test_a_mistyped_subject_or_id_does_not_go_unnoticed_beside_the_others(runs):
    said = cli("hold", "--subject", "zoë", "--subject", "aplicant 17", "--reason", "Case 1", "--yes").stderr
    assert "no deliberation with the subject 'aplicant 17'" in said and "zoë" not in said
    said = cli("report", "--id", "loan-1", "--id", "lone-2").stderr
    assert "no deliberation with the id 'lone-2'" in said and "loan-1" not in said


def test_erasing_a_stranger_does_not_advise_adding_them(ledger):
    record(ledger, [opening("observed", id="a")])
    said = cli("erase", "--id", "a", "--participant", "dee", "--reason", "Asked.", status=2).stderr
    assert "has no participant 'dee'" in said and "join" not in said


def test_an_erased_subject_is_named_and_keeps_verify_from_exit_0(runs):
    listed = cli("list", "--subject", "applicant 17", "--json")
    assert [row["subject"] for row in json.loads(listed.stdout)] == [SUBJECTS["loan-1"], SUBJECTS["loan-2"]]
    assert "may match the filter too: gone" in listed.stderr
    assert "may match the filter too: gone" in cli("query", "failed", "--param", "subject=Zoë").stderr
    cli("verify", "--subject", "applicant 17", status=4)
    cli("verify", "--subject", "applicant 17", "--id", "loan-*")


def test_a_blank_subject_chooses_nothing_unawares():
    with pytest.raises(InputError, match="blank"):
        Filter(subjects=" ")


def test_the_outcome_is_the_closes_else_the_last_synthesiss(ledger):
    for id, closing in ("a", {"outcome": "decline"}), ("b", {}):
        *events, synthesis, close = honest(id, keep_until="2031-01-01")
        record(ledger, [*events, synthesis | {"outcome": "refer"}, close | closing])
    rows = query("SELECT outcome, year(keep_until) AS kept FROM deliberations ORDER BY id").to_pylist()
    assert rows == [{"outcome": "decline", "kept": 2031}, {"outcome": "refer", "kept": 2031}]


def test_a_filter_narrows_every_table_of_a_query(runs):
    done = cli(
        "query", "SELECT DISTINCT deliberation FROM answers ORDER BY 1", "--subject", "applicant 17", "-o", "a.csv"
    )
    assert Path("a.csv").read_text() == "deliberation\nloan-1\nloan-2\n" and "gone" in done.stderr
    repeated = query("open-or-repeated", only=Filter("loan-2")).to_pylist()
    assert [(row["times_asked"], row["first_asked_in"]) for row in repeated] == [(2, "loan-1")]


def test_a_message_that_is_sent_again_keeps_its_row(ledger):
    events, history = [opening("observed")], [{"role": "system", "content": "About applicant 17."}]
    for turn in range(1, 31):
        history = [*history, {"role": "user", "content": "Go on."}]
        events.append(answer("ana", f"Thought {turn}.", prompt=history, round=turn))
        history = [*history, {"role": "assistant", "content": f"Thought {turn}."}]
    record(ledger, [*events, answer("bo", prompt="About applicant 17.")])
    rows = query("FROM prompts ORDER BY entry, position").to_pylist()
    assert [row["text"] for row in rows[:-1]] == [message["content"] for message in history[:-1]]
    assert (rows[0]["last_entry"], rows[-1]["participant"]) == (rows[-2]["entry"], "bo")


def test_no_prompt_shows_what_is_sealed_or_erased(ledger):
    def quoting(where=None):
        return len(query("FROM prompts WHERE contains(text, 'invoices must commit')", where))

    events = leaky()
    record(ledger, events[:4])
    export("export")
    assert quoting() == quoting("export") == 0
    # Both followed ana's sealed answer, so either could give it away.
    assert query("SELECT participant FROM prompts WHERE text IS NULL")[0].to_pylist() == ["bo", "cy"]
    record(ledger, events[4:])
    assert quoting() == 1
    cli("erase", "--id", "d", "--participant", "ana", "--reason", "On request.", "--yes")
    assert quoting() == 0

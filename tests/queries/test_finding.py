"""Finding deliberations by subject and by id pattern."""

import json

import pytest

from panels import honest, record
from support import cli
from unswayed import InputError
from unswayed_verifier import Filter, query, verify
from unswayed_verifier.auditing.accounts import overview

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
        (Filter(subjects=["zoë", "applicant 170"]), ["loan-10", "t[a].é"], ["gone"]),
        (Filter(subjects="applicant 17", id_patterns="loan-*"), ["loan-1", "loan-2"], []),
        (Filter(subjects="applicant 17", labels={"a": "b"}), [], []),
        (Filter(id_patterns="loan-?", ids="plain"), ["loan-1", "loan-2", "plain"], []),
        (Filter(id_patterns=["t[a].?", "[l]*", "loan.1*", "* -"]), ["t[a].é"], []),
    ]:
        tabled, verified = overview(only=only), verify(only=only)
        assert ([row.id for row in tabled.tables.deliberations], tabled.may_match) == (kept, may_match)
        assert ([one.id for one in verified.deliberations], verified.may_match) == (kept, may_match)
        assert tabled.left_out == verified.left_out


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

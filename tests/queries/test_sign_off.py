"""Which reviews and approvals count, with and without a trust file."""

import json
from pathlib import Path

import pytest

from panels import event, honest, leaky, record
from signed_off import approval, key, unread
from support import cli
from unswayed import InputError
from unswayed_verifier import Trust, export, prove, query, report, verify


def unreviewed(**options):
    return query("unreviewed", **options)["deliberation"].to_pylist()


def review(*chosen, by="dee", decision="accept", **options):
    return cli("review", *chosen, "--by", by, "--decision", decision, "--reason", "Read it.", **options)


def test_only_an_outsiders_accept_reject_or_rerun_signs_off(ledger):
    record(ledger, [*leaky("bad"), *unread("unsure"), *honest("good", question="Other?")])
    assert "member of this panel" in review("bad", by=" ANA").stderr
    assert "not accept, reject or rerun" in review("bad", decision="banana").stderr
    assert unreviewed() == ["bad", "unsure"]
    assert "Failures reviewed: 0 of 1" in report() and "a comment and no sign-off" in report("bad")
    assert review("bad", decision="Reject ").stderr == ""
    review("bad", decision="banana")
    assert query("SELECT signed_off FROM deliberations WHERE id = 'bad'")[0].to_pylist() == ["reject"]

    review("--unreviewed", status=2)  # nobody said yes
    assert review("--unreviewed", "--dry-run").stdout == "review unsure: unproven\n"
    assert unreviewed() == ["unsure"]
    review("--id", "*", "--unreviewed", "--yes")
    assert unreviewed() == [] and len(query("FROM reviews")) == 5


def test_a_review_from_before_the_failure_signs_nothing_off(ledger):
    first, *rest = leaky()
    record(ledger, [first, event("review", by="dee", decision="accept", reason="In advance."), *rest])
    assert unreviewed() == ["d"]


def test_a_trust_files_lists_reach_every_reader_whatever_is_cached(ledger):
    record(ledger, [*unread("a"), approval("a", "dee"), *unread("b"), approval("b", "mal"), *leaky("bad")])
    review("bad", by="mal")
    Path("trust.toml").write_text(f'reviewers = ["{key("dee")}"]\n[approvers]\ndee = "{key("dee")}"\n')
    assert "not one that your trust file lists" in review("bad", "--trust", "trust.toml", by="mal").stderr
    export("export")
    Path("b.json").write_bytes(prove("b"))
    trusting = ("--trust", "trust.toml")
    for where in ("ledger", "export"):
        for options, b in ((), "pass"), (trusting, "unproven"), ((), "pass"):
            listed = json.loads(cli("--ledger", where, "list", "--json", *options).stdout)
            assert [row["verdict"] for row in listed] == ["pass", b, "fail"]
        verified = verify(where, trust=Trust.load("trust.toml"))
        assert [one.verdict for one in verified.deliberations] == ["pass", "unproven", "fail"]
        assert unreviewed(where=where, trust=Trust.load("trust.toml")) == ["b", "bad"]
    assert unreviewed() == []
    assert key("mal") in cli("verify", "b.json", *trusting, status=4).stdout
    shown = json.loads(cli("report", "b", "--format", "json", *trusting).stdout)
    assert shown["verdict"] == "unproven" and "--trust" in shown["recheck"]

    # A listed key counts only in its own name, and goes on counting once it has handed over.
    assert verify("b.json", trust=Trust(approvers={"dee": key("mal")})).deliberations[0].verdict == "unproven"
    assert verify("b.json", trust=Trust(approvers=[])).deliberations[0].verdict == "unproven"
    cli("keys", "rotate", "dee")
    record(ledger, [approval("b", "dee"), approval("b", "mal")])
    assert verify(trust=Trust.load("trust.toml")).deliberations[1].approved_by == "dee"


def test_a_malformed_key_is_named():
    with pytest.raises(InputError, match="an approver's key"):
        Trust(approvers={"dee": "dee"})


def test_a_list_that_toml_puts_under_a_heading_is_refused(ledger):
    ana, dee = (cli("keys", "generate", name).stdout.strip() for name in ("ana", "dee"))
    Path("trust.toml").write_text(f'[participants]\nana = "{ana}"\napprovers = ["{dee}"]\n')
    assert "Move it above" in cli("verify", "--trust", "trust.toml", status=2).stderr

"""A filter never hides what it cannot read."""

import json
from pathlib import Path

import pytest

from panels import honest, leaky, record, with_id
from support import cli
from unswayed_verifier import Filter, export, prove, query, verify

CREDIT = ("--label", "kind=credit")
LABELS = {"kind": "credit", "applicant": "Marguerite"}


def erase(*options, id="bad", status=0):
    return cli("erase", "--id", id, "--reason", "On request.", "--yes", *options, status=status)


@pytest.fixture
def runs(ledger):
    bad = with_id("bad", leaky())
    bad[0] |= {"labels": LABELS}
    record(ledger, [*honest("good", labels={"kind": "credit"}), *honest("plain"), *bad])


def test_erasing_a_failure_does_not_earn_a_filtered_verify_exit_0(runs):
    cli("verify", *CREDIT, "--strict", status=1)
    erase()
    erase(id="plain")  # it had no labels, so it cannot match
    export("export")
    for where in ("ledger", "export"):
        done = cli("verify", where, *CREDIT, "--strict", "--json", "--junit", "junit.xml", status=4)
        result = json.loads(done.stdout)
        assert (result["may_match"], result["left_out"]) == (
            ["bad"],
            1,
        ) and "may match the filter too: bad" in done.stderr
        assert '<testsuite name="bad" tests="1" failures="0" errors="1"' in Path("junit.xml").read_text()
    assert "1 pass, 1 more may match" in cli("verify", *CREDIT, status=4).stdout
    cli("verify", *CREDIT, "--id", "good")
    assert verify(only=Filter(labels={"kind": "credit"}, end="2000-01-01")).may_match == []


@pytest.mark.parametrize(
    "command",
    [
        ("list", *CREDIT),
        ("report", *CREDIT),
        ("report", "--pack", "pack", *CREDIT),
        ("analyze", *CREDIT),
        ("query", "failed", "--param", "label=kind=credit"),
        ("query", "losers", "--param", "label=kind=credit"),
    ],
    ids=" ".join,
)
def test_every_filter_names_what_it_cannot_read(runs, command):
    erase()
    erase(id="plain")
    remarks = cli(*command).stderr
    assert "may match" in remarks and "bad" in remarks and "plain" not in remarks


def test_a_summary_and_a_pack_that_may_lack_a_match_do_not_pass(runs):
    erase()
    cli("report", "--pack", "pack", "--format", "json", *CREDIT)
    for text in (cli("report", "--format", "json", *CREDIT).stdout, Path("pack/index.json").read_text()):
        assert (json.loads(text)["verdict"], json.loads(text)["may_match"]) == ("unproven", ["bad"])
    assert "bad: It may match" in Path("pack/README.txt").read_text()
    assert "may match the filter too: bad" in cli("report", *CREDIT).stdout


def test_withheld_labels_may_match_too(runs):
    bundle = json.loads(prove("bad"))
    del bundle["entries"][0]["content"]["labels"]
    bundle["entries"][0]["withheld"] = ["labels"]
    Path("bundle.json").write_text(json.dumps(bundle))
    assert verify("bundle.json", only=Filter(labels={"kind": "credit"})).may_match == ["bad"]


def test_a_kept_label_still_filters(runs, home):
    assert "It has: 'kind', 'applicant'" in erase("--keep-label", "knid", status=2).stderr
    assert "keep for good: the label kind=credit" in erase("--keep-label", "kind").stdout
    assert "Nothing is left" in erase("--keep-label", "kind").stderr
    assert not any(b"Marguerite" in file.read_bytes() for file in (home / "ledger").iterdir())
    export("export")
    Path("bundle.json").write_bytes(prove("bad"))
    for where in ("ledger", "export", "bundle.json"):
        for labels, kept, may_match in [
            ({"kind": "credit"}, True, []),
            ({"kind": "fraud", "applicant": "Marguerite"}, False, []),
            ({"kind": "credit", "applicant": "Marguerite"}, False, ["bad"]),
        ]:
            found = verify(where, only=Filter(labels=labels))
            assert ("bad" in [one.id for one in found.deliberations], found.may_match) == (kept, may_match)
    assert "bad" in query("failed", params={"label": "kind=credit"})["deliberation"].to_pylist()
    assert "may match" not in cli("query", "failed", "--param", "label=kind=fraud").stderr
    assert "labels that were kept: kind=credit" in cli("show", "bad").stdout

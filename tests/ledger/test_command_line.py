"""Mistakes at the command line."""

import subprocess
from pathlib import Path

from panels import honest, record
from support import UNSWAYED, cli, lines


def test_output_destroys_no_evidence_and_no_transcript(ledger):
    record(ledger, honest())
    Path("in.jsonl").write_text(lines(honest()))
    for _ in range(2):  # but it may replace an earlier one of its kind
        cli("prove", "d", "-o", "bundle")
        cli("verify", "--junit", "out.xml")
    cli("report", "d", "-o", "ledger/ledger.sqlite", status=2)
    cli("report", "d", "-o", "bundle", status=2)
    cli("verify", "bundle", "--junit", "bundle", status=2)
    cli("check", "--junit", "in.jsonl", "in.jsonl", status=2)
    cli("verify")
    cli("verify", "bundle")
    assert Path("in.jsonl").read_text() == lines(honest())


def test_output_goes_through_a_link_or_to_standard_output(ledger):
    record(ledger, honest())
    Path("link").symlink_to("target")
    cli("prove", "d", "-o", "link")
    assert Path("link").is_symlink() and Path("target").read_text() == cli("prove", "d", "-o", "-").stdout


def test_mistyped_id_beside_a_right_one_does_not_pass(ledger):
    record(ledger, honest())
    assert "'nope'" in cli("verify", "--id", "d", "--id", "nope", status=2).stderr
    cli("verify", "--id", "nope", status=4)


def test_near_misses_work_or_say_what_to_type(ledger):
    Path("in.jsonl").write_text(lines(honest()))
    assert cli("record", "in.jsonl").stdout.count("\n") == 14
    cli("export", "out")
    cli("verify", "out/manifest.json")
    assert "before the command" in cli("verify", "--ledger", "out", status=2).stderr
    assert "--id d" in cli("verify", "d", status=2).stderr
    assert "$(cat in.jsonl)" in cli("verify", "--key", "in.jsonl", status=2).stderr
    assert "keys rotate ana" in cli("keys", "generate", "ana", status=2).stderr
    cli("query", "SELECT '\udcff'", status=2)
    for closed in ("list >&-", "record <&-"):
        done = subprocess.run(["sh", "-c", f"{UNSWAYED} {closed}"], capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (2, False)

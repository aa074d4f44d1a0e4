"""`show`, `report` and `demo`, through the installed command."""

import json
import os
import pty
import shutil
import subprocess
import sys

import pytest

from reports.recorded import ANA, FOUR_PARTS, commands_in, finished, panel, rechecked, sections, stream, terminal_output
from support import UNSWAYED, cli, installed
from unswayed import InputError, Ledger
from unswayed_verifier import report


def test_a_failed_gate_is_no_failure_of_the_command(ledger):
    finished(ledger, leak=True)
    assert cli("show", "d").stdout.startswith("VERDICT: FAIL")
    assert "**Verdict: FAIL.**" in cli("report", "d").stdout


@pytest.mark.parametrize(("name", "start"), [("r.HTML", "<!doctype"), ("r.json", "{"), ("r.txt", "# Report")])
def test_the_format_follows_the_ending(ledger, home, name, start):
    finished(ledger)
    assert cli("report", "d", "-o", name).stdout == ""
    assert (home / name).read_text().startswith(start)


def test_a_foreign_key_is_damage_and_leaves_no_file(ledger, home):
    finished(ledger)
    with Ledger.init(home / "other") as other:
        for command in (["show", "d"], ["report", "d", "-o", "r.html"], ["report", "-o", "r.html"]):
            assert cli(*command, "--key", other.verifier_key, status=3).stdout == ""
    assert not (home / "r.html").exists()


def test_wrong_use_names_its_cause(ledger):
    finished(ledger)
    assert "no deliberation 'e'" in cli("show", "e", status=2).stderr
    assert "either an id or filters" in cli("report", "d", "--label", "a=b", status=2).stderr
    assert "cannot write" in cli("report", "d", "-o", "absent/r.md", status=2).stderr
    with pytest.raises(InputError, match="text, md, html, json"):
        report("d", format="pdf")


def test_a_summary_counts_by_period_and_owns_up_to_its_filter(ledger):
    finished(ledger, "old", leak=True, at="2026-01-05")
    finished(ledger, "good", at="2026-03-02")
    finished(ledger, "bad", leak=True, at="2026-03-02").review("Dee", "rerun", "The harness leaked")
    panel(ledger, "open", at="2026-03-04")
    done = cli("report", "--from", "2026-03-01", "--format", "json")
    data = json.loads(done.stdout)
    assert "left out 1 deliberation" in done.stderr and data["left_out"] == 1
    assert [(row["period"], row["pass"], row["fail"], row["pending"]) for row in data["rates"]] == [
        ("2026-03-02", 1, 1, 0),
        ("2026-03-04", 0, 0, 1),
    ]
    text = cli("report", "--from", "2026-03-01").stdout
    assert "left out 1 deliberation: --from 2026-03-01" in text and "| 2026-03-02 | 1 | 0 | 0 | **1** | 50% |" in text
    assert "bo saw ana" in text and "The harness leaked" in text and "Failures reviewed: 1 of 1" in text


def test_a_long_history_is_counted_in_longer_periods(ledger):
    for week in range(40):
        panel(ledger, f"d{week}", at=str(1_767_225_600 + week * 7 * 86_400))
    rates = json.loads(report(format="json"))["rates"]
    assert {row["unit"] for row in rates} == {"month"} and sum(row["pending"] for row in rates) == 40


def test_a_summary_of_nothing_is_no_pass(ledger):
    assert "UNPROVEN" in report(format="html") and json.loads(report(format="json"))["verdict"] == "unproven"


def test_a_bundle_reads_like_its_ledger(ledger):
    finished(ledger, leak=True)
    cli("prove", "d", "-o", "b.json")
    ours, theirs = sections(cli("show", "d").stdout), sections(cli("--ledger", "b.json", "show", "d").stdout)
    assert [ours[part] for part in FOUR_PARTS] == [theirs[part] for part in FOUR_PARTS]
    assert ANA in cli("--ledger", "b.json", "report").stdout


def test_show_draws_progress_while_one_step_takes_long(ledger, home):
    finished(ledger)
    cli("prove", "d", "-o", "b.json")
    os.mkfifo("slow")
    ours, theirs = pty.openpty()
    command, env = [UNSWAYED, "--ledger", "slow", "show", "d"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=env) as process:
        os.close(theirs)
        early = terminal_output(ours, until=b"Verifying")
        (home / "slow").write_bytes((home / "b.json").read_bytes())
        terminal_output(ours)
        assert process.stdout.read().startswith(b"VERDICT: PASS")
    os.close(ours)
    assert b"Verifying" in early


def test_commands_that_record_one_event_acknowledge_it_as_record_does(ledger):
    stream(ledger, ["bold"])
    said = [
        cli("retirement", "v", "idle", "keep", "--reason", "It is cheap."),
        cli("close", "v"),
        cli("review", "v", "--by", "Dee", "--decision", "accept", "--reason", "It is sound."),
    ]
    assert [json.loads(done.stdout) for done in said] == [
        {"entry": entry, "event": event, "id": "v"} for entry, event in enumerate(["retirement", "close", "review"], 2)
    ]


def test_importing_the_verifier_stays_light():
    code = "import sys, unswayed_verifier; print({'jinja2', 'duckdb', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_demo_is_real_and_touches_nothing_of_the_users(home, monkeypatch):
    folder = home / "my demo"
    folder.mkdir()
    (folder / "notes.txt").write_text("mine")
    printed = installed("demo", folder).stdout
    assert "scripted" in printed.split("\n")[0]
    assert printed.endswith(f"unswayed view '{folder / 'ledger'}'\n")
    for part in ("VERDICT: FAIL  cascade", "VERDICT: PASS  silent-start", "loser", "retire", "not what was signed"):
        assert part in printed
    assert [path.name for path in home.iterdir()] == ["my demo"]
    assert "<mark>" in (folder / "report.html").read_text()
    cli("verify", folder / "silent-start.bundle.json")
    cli("verify", folder / "ledger", "--id", "voices", "--strict")
    cli("verify", folder / "tampered", status=3)
    assert not any(b"PRIVATE" in file.read_bytes() for file in (folder / "ledger").iterdir())

    for id, verdict in (("cascade", "fail"), ("silent-start", "pass"), ("voices", "pass")):
        (home / id).mkdir()
        monkeypatch.chdir(home / id)
        shutil.copy(folder / f"{id}.bundle.json", ".")
        (command,) = commands_in((folder / f"{id}.html".replace("cascade", "report")).read_text())
        assert rechecked(command) == {id: verdict}

    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert "run-2" in cli("demo", folder).stdout
    assert all(file.read_bytes() == data for file, data in before.items())
    assert (folder / "run-2" / "report.html").exists()

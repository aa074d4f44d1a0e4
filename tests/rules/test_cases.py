"""Whole runs, each with its right verdict. One that is marked `unread` may be unproven, for that reason alone."""

import json

import pytest

from support import ROOT, cli
from unswayed_verifier import check

CASES = json.loads((ROOT / "tests/cases/expected.json").read_text(encoding="utf-8"))
RUNS = json.loads((ROOT / "tests/runs/expected.json").read_text(encoding="utf-8"))
# These leaks are too changed or too short to be evidence.
UNPROVEN_INSTEAD_OF_FAILED = {"events/v-loser-one-word-changed.jsonl", "pipelines/leak-voice-truncated-log.jsonl"}
UNTIL_READ = [(0, 4), ("pass", "unproven"), ("independent", "unknown")]
SOFTENED = ("exit", "G1", "G4", "S1", "V3", "status")


@pytest.mark.parametrize("name", CASES)
def test_case_gets_its_verdict_through_the_command(name):
    expected = CASES[name]
    cli("init")
    cli("record", ROOT / f"tests/cases/{name}.jsonl")
    done = cli("verify", "--json", status=None)
    (judged,) = json.loads(done.stdout)["deliberations"]
    answers = {f"{answer['by']}:{answer['round']}": answer for answer in reversed(judged["answers"])}
    checks = [("exit", expected["exit"], done.returncode)]
    checks += [(gate, verdict, judged["gates"].get(gate)) for gate, verdict in expected["gates"].items()]
    for field in ("status", "basis", "saw"):
        for who, value in expected.get(field, {}).items():
            checks.append((field, value, answers[who if ":" in who else f"{who}:1"][field]))
    is_unread = expected.get("unread") and any(finding["code"] == "unread" for finding in judged["findings"])
    for what, wanted, found in checks:
        assert found == wanted or (is_unread and what in SOFTENED and (wanted, found) in UNTIL_READ), what


# Those under calls/ and exports/ are no event files, and are run with the tests of the proxy and the importers.
@pytest.mark.parametrize("name", [name for name in RUNS if name.startswith(("events/", "pipelines/"))])
def test_run_gets_a_right_verdict(name):
    expected, lines = RUNS[name], (ROOT / "tests/runs" / name).read_text(encoding="utf-8").splitlines()
    judged = check(map(json.loads, lines)).deliberations[-1]
    verdict = judged.gates[expected["gate"]] if "gate" in expected else judged.verdict
    doubts = {one.code for one in judged.findings if one.severity == "unproven" and one.rule in ("G1", "S1", "V3")}
    if name in UNPROVEN_INSTEAD_OF_FAILED:
        assert verdict == "unproven"
    else:
        assert verdict in expected["allow"] or (expected.get("unread"), verdict, doubts) == (
            True,
            "unproven",
            {"unread"},
        )

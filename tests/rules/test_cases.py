import json

import pytest

from support import ROOT, cli

CASES = ROOT / "tests/cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
RUNS = json.loads((ROOT / "tests/runs/expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_gets_its_verdict_through_the_command(name):
    expected = EXPECTED[name]
    cli("init")
    cli("record", CASES / f"{name}.jsonl")
    (judged,) = json.loads(cli("verify", "--json", status=expected["exit"]).stdout)["deliberations"]
    assert {gate: judged["gates"].get(gate) for gate in expected["gates"]} == expected["gates"]
    answers = {f"{answer['by']}:{answer['round']}": answer for answer in reversed(judged["answers"])}
    for field in ("status", "basis", "saw"):
        for who, value in expected.get(field, {}).items():
            assert answers[who if ":" in who else f"{who}:1"][field] == value, (who, field)


@pytest.mark.parametrize("name", [name for name in RUNS if name.startswith("events/")])
def test_a_run_gets_a_right_verdict_through_the_command(name):
    done = cli("check", ROOT / "tests/runs" / name, "--json", status=None)
    *earlier, judged = json.loads(done.stdout)["deliberations"]
    assert judged["verdict"] in RUNS[name]["allow"], RUNS[name]["why"]
    assert earlier or done.returncode == {"pass": 0, "fail": 1, "unproven": 4}[judged["verdict"]]

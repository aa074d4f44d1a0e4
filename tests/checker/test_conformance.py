import collections
import shutil
import sys

import pytest

import run
from forking import quick_unswayed
from support import ROOT, cli, program

CASES = run.cases()


def test_most_cases_are_bad_and_every_step_has_some():
    results = collections.Counter(case.result for case in CASES)
    assert results["damaged"] > len(CASES) / 2 and len(results) == 5
    assert all(any(case.reason.startswith(f"Step {step}.") for case in CASES) for step in range(1, 8))


def test_verify_gets_every_result(monkeypatch):
    wrong = {}
    for case in CASES:
        monkeypatch.chdir(case.folder)
        done = cli("verify", "evidence.json", *case.arguments, status=None)
        if run.RESULTS[done.returncode] != case.result:
            wrong[case.folder.name] = (done.returncode, done.stdout + done.stderr)
    assert wrong == {}


@pytest.mark.parametrize("checker", ["chromium", pytest.param("firefox", marks=pytest.mark.browser)], indirect=True)
def test_the_checker_gets_every_result(checker):
    files = [(case.folder / "evidence.json").read_bytes() for case in CASES]
    keys = [(case.folder / "trust.toml").read_text() if case.arguments else "" for case in CASES]
    wrong = {}
    for case, shown in zip(CASES, checker.each(files, keys), strict=True):
        lacks_trust = "--require" in case.arguments and case.arguments[-1] not in shown.trust
        if case.result != ("unproven" if shown.verdict == "pass" and lacks_trust else shown.verdict):
            wrong[case.folder.name] = shown
    assert wrong == {}


def test_the_runner_takes_any_command_and_names_what_it_got_wrong(home, monkeypatch, capsys):
    for name in ("anchor-unnamed", "content-altered", "search-new-text"):
        shutil.copytree(run.CASES / name, home / "cases" / name)
    monkeypatch.setattr(run, "CASES", home / "cases")
    monkeypatch.chdir(ROOT)
    assert run.main([quick_unswayed(), "verify"]) == 0
    assert run.main([program("node"), "conformance/checker.mjs"]) == 0
    assert capsys.readouterr().out == "3 cases: 0 wrong\n" * 2
    assert run.main([sys.executable, "-c", "exit(5)"]) == 1
    assert "content-altered: exit status 5, not damaged. Step 6. A text differs." in capsys.readouterr().out
    assert run.main(["no-such-verifier"]) == run.main([]) == 2

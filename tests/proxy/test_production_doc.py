"""docs/production.md as it is written, with only its addresses changed."""

import contextlib
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from docs import blocks
from support import ROOT, cli, program
from unswayed.drafting.approval_file import read_approved

PAGE = ROOT / "docs/production.md"


def test_the_first_example_gets_a_verdict(proxy, model, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    model.says("Yes.")
    model.says("No.")
    (example,) = blocks(PAGE, "python")
    exec(example.replace("http://127.0.0.1:8471", proxy), {})
    assert capsys.readouterr().out == "grant\n"


def test_the_example_is_approved_unasked_and_then_guarded(serve, model, home, monkeypatch, capsys):
    def run(proxy, *arguments):
        monkeypatch.setattr(sys, "argv", ["loan_service.py", "--proxy", proxy, *arguments])
        runpy.run_path(str(ROOT / "examples/service/loan_service.py"))
        return capsys.readouterr().out

    monkeypatch.setenv("OPENAI_API_KEY", "x")
    model.RequestHandlerClass = runpy.run_path(str(ROOT / "examples/service/scripted_model.py"))["Handler"]
    assert run(serve(), "1041", "2210").count("unproven") == 2
    cli("approve", "--yes", "--source", "lookup_document", "-o", "approved.toml")
    guarded = serve(guard=True, approved=read_approved(home / "approved.toml"))
    assert run(guarded, "5120") == "5120: grant\n"
    assert "fraud would have seen a peer" in run(guarded, "6003", "--leak")


@contextlib.contextmanager
def served(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.strip() for line in server.stdout if line.startswith("http://127.0.0.1:"))
        finally:
            server.terminate()


@pytest.mark.slow
def test_the_service_is_approved_in_ci_and_guarded_in_production(monkeypatch, home):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-the-scripted-model")
    (home / "examples").symlink_to(ROOT / "examples")
    shell = [program("bash"), "-e", "-c"]

    def run(serving, using):
        serving = serving.replace("https://api.openai.com/v1", f"{model} --port 0")
        with served(*shell, serving.replace("unswayed proxy", "exec unswayed proxy")) as proxy:
            using = using.replace("loan_service.py", f"loan_service.py --proxy {proxy}")
            return subprocess.check_output([*shell, using], text=True)

    for_tests, approving, guarding, deciding = blocks(PAGE, "sh")
    with served(sys.executable, "examples/service/scripted_model.py") as model:
        assert run(for_tests, approving).count("held for a person, since it is unproven") == 3
        granted, held = run(guarding, deciding).splitlines()
    assert granted == "5120: grant"
    assert held.startswith("6003: held for a person.") and "fraud would have seen a peer" in held
    assert cli("verify", status=4).stdout.count("was blocked") == 1

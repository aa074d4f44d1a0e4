import importlib
import os
import subprocess
import sys
import tomllib

import httpx
import pytest

from docs import blocks
from models.chat_server import completion, sentence, serve
from support import ROOT, cli
from unswayed import InputError

PLUGIN = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]["pytest11"]["unswayed"]
unswayed = importlib.import_module(PLUGIN).unswayed
Q = "Which database?"


@pytest.fixture
def upstream():
    with serve(lambda request: completion(sentence()) | {"usage": None}) as server:
        yield server.url


@pytest.fixture(scope="module")
def ask():
    def call(url, prompt=Q):
        body = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
        reply = client.post(f"{url}/chat/completions", json=body).raise_for_status()
        return reply.json()["choices"][0]["message"]["content"]

    with httpx.Client(trust_env=False) as client:
        yield call


def test_an_honest_panel_across_providers_passes_and_touches_nothing_of_the_users(unswayed, upstream, ask, home):
    with serve(lambda request: completion("SQLite") | {"usage": None}) as other:
        answers = [ask(unswayed.base_url("ana", upstream)), ask(unswayed.base_url("Bö / ops", other.url))]
    ask(unswayed.base_url("chair", upstream, moderator=True), " ".join(answers))
    assert [answer.by for answer in unswayed.assert_verdict(strict=True).answers] == ["ana", "Bö / ops"]
    assert list(home.iterdir()) == []


def test_a_leak_in_a_second_run_fails_with_its_finding_and_a_command_to_read_it(unswayed, upstream, ask):
    for name in "ana", "bo":
        ask(unswayed.base_url(name, upstream))
    unswayed.assert_verdict()
    ask(unswayed.base_url("bo", upstream), f"{Q} {ask(unswayed.base_url('ana', upstream))}")
    with pytest.raises(AssertionError, match=r"FAIL, not PASS.*\n.*bo saw ana") as failure:
        unswayed.assert_verdict()
    assert Q in cli(*str(failure.value).rpartition(": unswayed ")[2].split(), status=None).stdout


def test_an_agent_whose_calls_missed_its_url_earns_no_pass(unswayed, upstream, ask):
    ana, bo, _ = (unswayed.base_url(name, upstream) for name in ("ana", "bo", "cy"))
    ask(ana), ask(bo), ask(upstream)
    with pytest.raises(AssertionError, match=r"UNPROVEN, not PASS.*\n.*cy"):
        unswayed.assert_verdict()


def test_the_last_answers_can_be_judged_and_a_failure_expected(unswayed, upstream, ask):
    ana, bo = (unswayed.base_url(name, upstream) for name in ("ana", "bo"))
    ask(ana, "Plan your research."), ask(bo, "Plan your research.")
    ask(bo, f"{Q} {ask(ana)}")
    unswayed.assert_verdict("fail", judge="last")


def test_judging_nothing_is_no_pass_and_mistakes_are_named(unswayed):
    with pytest.raises(AssertionError, match="no run was recorded"):
        unswayed.assert_verdict()
    assert unswayed.base_url("ana", "http://127.0.0.1:1").endswith("/ana")  # as Anthropic's SDK takes it
    with pytest.raises(InputError, match="one role"):
        unswayed.base_url("ana", "http://127.0.0.1:1", moderator=True)
    with pytest.raises(InputError, match="no verdict 'passed'"):
        unswayed.assert_verdict("passed")
    unswayed.assert_verdict("unproven")


OTHER_TESTS = """
import sys

def test_nothing_is_loaded_before_the_fixture_is_used():
    assert {name for name in sys.modules if "unswayed" in name} == {"unswayed_cli", "unswayed_cli.pytest_plugin"}

def test_that_forgets_to_assert(unswayed):
    unswayed.base_url("ana", "http://127.0.0.1:1/v1")
"""


def test_the_documented_test_runs_and_a_suite_without_it_loads_nothing(upstream, home):
    (example,) = blocks(ROOT / "docs/frameworks.md", "python")
    (home / "test_a.py").write_text(OTHER_TESTS)
    (home / "test_b.py").write_text(
        "from openai import OpenAI\n" + example.replace("https://api.openai.com/v1", upstream)
    )
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OPENAI_API_KEY": "sk-for-loopback"}
    done = subprocess.run([sys.executable, "-m", "pytest", "-p", PLUGIN], env=env, capture_output=True, text=True)
    assert "3 passed" in done.stdout and "never judged" in done.stdout, done.stdout


PERSONAS = """
import os, httpx, pytest

@pytest.mark.parametrize("file", os.environ["FILES"].split(","))
def test_panel(unswayed, file):
    for name in "ana", "bo":
        prompt = f"You are {name}. Review {file}." + os.environ["MORE"] * (name == "bo")
        url = unswayed.base_url(name, os.environ["UPSTREAM"]) + "/chat/completions"
        httpx.post(url, json={"messages": [{"role": "user", "content": prompt}]}, trust_env=False)
    assert unswayed.assert_verdict().approved_by
"""


def test_an_approval_is_updated_like_a_snapshot_and_then_notices_a_change(upstream, home):
    def suite(files, *flags, more=""):
        env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "UPSTREAM": upstream, "FILES": files, "MORE": more}
        command = [sys.executable, "-m", "pytest", "-p", PLUGIN, "--unswayed-approved=a.toml", *flags]
        return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)

    (home / "test_a.py").write_text(PERSONAS)
    assert suite("LF-1,LF-2", "--unswayed-update").returncode == 0
    before = (home / "a.toml").read_text()
    assert "Review {{same:review}}." in before and suite("LF-9").returncode == 0
    changed = suite("LF-9", "--unswayed-update", more=" Be strict.")
    assert changed.returncode == 1 and "Be strict" in changed.stdout and (home / "a.toml").read_text() == before

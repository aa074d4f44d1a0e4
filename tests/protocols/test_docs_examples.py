"""The examples of the pages on running, as they are written, with a loopback server in place of each model's."""

import re
import shutil
import tomllib

import pytest

from docs import blocks, follow
from models.chat_server import completion, oblige, serve
from protocols.scripted import assert_passes
from support import ROOT, cli
from unswayed_verifier import query, verify

QUESTION = 'question = "Why?"\n'
CHAIN = f'{QUESTION}protocol = "chain"\nmodel = "m"\n'


def prediction_never_wins(request):
    reply = oblige(request)["choices"][0]["message"]["content"]
    return completion(reply.replace("selected: prediction", "selected: critic"))


@pytest.fixture
def server(monkeypatch):
    with serve(prediction_never_wins) as serving:
        monkeypatch.setenv("OPENAI_BASE_URL", serving.url)
        yield serving


@pytest.fixture
def page(home, server):
    def copy(name):
        text = (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")
        (home / "page.md").write_text(re.sub(r"https?://[^\s\"`)]+", server.url, text), encoding="utf-8")
        return home / "page.md"

    return copy


def run_spec(home, text):
    (home / "d.toml").write_text(text, encoding="utf-8")
    cli("run", "d.toml")
    assert_passes()


def test_running_a_panel(home, page):
    shutil.copytree(ROOT / "examples", home / "examples")
    assert "PASS" in follow(page("running"))
    run_spec(home, *blocks(page("running"), "toml"))


def test_running_a_stream_and_retiring_a_voice(home, page):
    shutil.copytree(ROOT / "examples", home / "examples")
    assert "tick 10" in follow(page("voices"))
    assert query("SELECT decision FROM retirements ORDER BY entry").column(0).to_pylist() == ["retire", "keep"]
    assert_passes("voices")


def test_each_members_model(home, ledger, page, server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "routed")
    run_spec(home, QUESTION + blocks(page("models"), "toml")[0])
    sent = {
        (one.body["model"], one.body.get("temperature"), one.body.get("max_tokens"), one.headers["authorization"])
        for one in server.requests
    }
    assert sent == {
        ("llama3.2", 1.2, 800, None),
        ("your/model", None, None, "Bearer routed"),
        ("llama3.2", None, 800, None),
    }


def test_a_template_and_personas_from_surveys(home, ledger, page, server):
    combination, agents, where = blocks(page("agents"), "toml")
    files = [agent["survey"]["file"] for agent in tomllib.loads(agents)["agents"]]
    (home / files[0]).write_text("weight,age,ideo5\n1,70,2\n9,70,4\n9,30,2\n")
    (home / files[1]).write_text("city,plan,age,inputstate,home town\nOslo,pro,40,Iowa,Salem\nRome,free,60,Ohio,\n")
    run_spec(home, f"{CHAIN}{combination}{agents}survey.{where}")
    voter, customer = ([message["content"] for message in request.body["messages"]] for request in server.requests)
    assert "You are 70 years old. Your politics: Liberal." in voter[0]
    assert "You live in Oslo. You pay every month." in customer[0] and "Make it shorter." in customer[1]


@pytest.mark.parametrize("name", ["running", "structures", "voices", "models"])
def test_the_python_runs(ledger, page, capsys, name):
    (code,) = blocks(page(name), "python")
    exec(code, {})
    assert capsys.readouterr().out.strip() not in ("", "None")
    assert all(judgement.verdict == "pass" for judgement in verify().deliberations)

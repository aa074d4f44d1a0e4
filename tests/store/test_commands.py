"""Every command that takes a ledger, on both engines, with nothing printed or written that holds the password."""

import contextlib
import json
import subprocess

import httpx
import pytest

from forking import quick_unswayed
from models import chat_server
from panels import event, honest, leaky, opening, sayings, stream, tick, with_id
from postgres_support import PASSWORD, free_port
from support import ROOT, cli, lines


@pytest.fixture
def run(where, home):
    def command(*args, **options):
        done = cli("--ledger", where, *args, **options)
        assert PASSWORD not in done.stdout + done.stderr
        return done

    command.key = command("init").stdout.strip()
    yield command
    for file in home.rglob("*"):
        assert PASSWORD not in str(file)
        assert file.is_dir() or PASSWORD.encode() not in file.read_bytes(), file


@contextlib.contextmanager
def listening(where, *args):
    with subprocess.Popen([quick_unswayed(), "--ledger", where, *args], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def test_recording_and_reading(run, home):
    run("record", stdin=lines(honest("good")))
    (home / "checkpoint").write_text(run("checkpoint").stdout)
    (home / "events.jsonl").write_text(lines(leaky("bad")))
    run("import", "events.jsonl")
    run("review", "bad", "--by", "dee", "--decision", "rerun", "--reason", "It leaked.")
    verified = run("verify", "--json", "--key", run.key, "--extends", "checkpoint", "--junit", "junit.xml", status=1)
    assert [one["verdict"] for one in json.loads(verified.stdout)["deliberations"]] == ["pass", "fail"]
    assert "good" in run("list").stdout
    assert "folklore" in run("show", "good").stdout
    assert "bad" in run("query", "contaminated").stdout
    assert "no deliberation" in run("show", "nowhere", status=2).stderr
    for arguments in (["good", "-o", "one.html"], ["good", "-o", "one.json"], ["-o", "all.md"]):
        run("report", *arguments)
    run("prove", "good", "-o", "good.bundle")
    run("verify", "good.bundle", "--key", run.key, "--strict")
    run("export", "out")
    run("verify", "out", status=1)
    assert "already a ledger" in run("restore", "out", status=2).stderr


def test_keeping(run):
    run("record", stdin=lines([*honest(), *with_id("voices", [stream(), tick(sayings(1), "scout")])]))
    run("retirement", "voices", "seer", "keep", "--reason", "Too early to tell.")
    run("close", "voices")
    assert run("keys", "public").stdout.strip() == run.key
    run("keys", "rotate")
    assert run("keys", "public").stdout.strip() != run.key
    nobody = f"http://127.0.0.1:{free_port()}/"
    assert "Nothing was recorded" in run("anchor", "--timestamp", nobody, status=2).stderr
    run("erase", "--id", "d", "--participant", "cy", "--reason", "asked for", "--yes")
    assert "folklore" not in run("show", "d").stdout
    run("verify", "--key", run.key, "--id", "voices")


def test_running_and_proxying(run, where):
    with chat_server.serve() as model:
        run("run", ROOT / "examples/ensemble.toml", "--id", "ran", "--base-url", model.url)
        port = free_port()
        with listening(where, "proxy", "--upstream", model.url, "--port", str(port)):
            body = {"model": "any", "messages": [{"role": "user", "content": "Which queue?"}]}
            url = f"http://127.0.0.1:{port}/proxied/ana/v1/chat/completions"
            httpx.post(url, json=body, trust_env=False, timeout=60).raise_for_status()
    # The scripted server says that it read 5,000 tokens, which two words cannot explain.
    verified = json.loads(run("verify", "--json", status=4).stdout)["deliberations"]
    assert [(one["id"], one["verdict"]) for one in verified] == [("ran", "pass"), ("proxied", "unproven")]


def test_serving(run, where, home):
    token = {"UNSWAYED_TOKEN": run("serve", "--show-token").stdout.strip()}
    with listening(where, "serve", "--port", "0") as url:
        cli("--ledger", url, "record", stdin=lines([opening()]), env=token)
        link = cli("--ledger", url, "invite", "d", "ana", env=token).stdout.strip()
        cli("join", link, "--text", "The database.", "--no-wait", env={"UNSWAYED_KEYS": str(home / "ana")})
        cli("--ledger", url, "record", stdin=lines([event("lock")]), env=token)
    assert run("query", "SELECT kind FROM entries ORDER BY entry", "--format", "csv").stdout.split()[1:] == [
        "open", "join", "answer", "lock",
    ]  # fmt: skip

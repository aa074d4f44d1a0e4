import json
import os
import pty
import signal
import subprocess
import sys
import threading

import pytest

from forking import quick_unswayed
from models.chat_server import completion, oblige, serve
from protocols.scripted import Scripted, assert_passes, kinds, position
from reports.recorded import terminal_output
from support import ROOT, UNSWAYED, cli, installed
from unswayed.models import ModelError, OpenAIModel
from unswayed.protocols import Agent, Panel, Proposer, Stream, run
from unswayed_cli.commands.run import _verify
from unswayed_verifier import verify

EXAMPLES = ROOT / "examples"
SILENT_START = EXAMPLES / "silent-start.toml"


@pytest.mark.parametrize("spec", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.name)
def test_every_example_spec_runs_and_passes(ledger, spec):
    with serve() as server:
        done = cli("run", spec, "--json", "--model", "mine", "--base-url", server.url)
    assert [(one["id"], one["verdict"]) for one in json.loads(done.stdout)["deliberations"]] == [(spec.stem, "pass")]
    assert {request.body["model"] for request in server.requests} == {"mine"}


@pytest.mark.parametrize("script", ["own_calls.py", "moderated_debate.py"])
def test_every_example_script_runs_and_passes(ledger, script):
    with serve() as server:
        environment = os.environ | {"OPENAI_BASE_URL": server.url}
        assert subprocess.run(
            [sys.executable, EXAMPLES / script], env=environment, check=True, capture_output=True
        ).stdout
    assert [judgement.verdict for judgement in verify().deliberations] == ["pass"]


def test_a_wrong_key_is_exit_2_and_resumable_and_stored_nowhere(home, ledger):
    key = "wrong-key-0123456789"

    def respond(request):
        given = request.headers["authorization"]
        return oblige(request) if given == "Bearer right" else (401, {"error": {"message": f"Bad: {given}"}})

    with serve(respond) as server:
        done = cli("run", SILENT_START, status=2, env={"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": key})
        assert "Check the API key. 'silent-start' stays open" in done.stderr
        assert kinds(ledger, "silent-start") == ["open", "ask", "ask", "ask"]
        assert "PASS" in cli("run", SILENT_START, env={"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "right"}).stdout
    assert key not in done.stderr
    assert not any(key.encode() in file.read_bytes() for file in (home / "ledger").iterdir())


@pytest.mark.parametrize(("reply", "status"), [("No JSON.", 1), (position("sqlite", text="\x1b[2J\nPASS"), 4)])
def test_the_exit_status_is_the_verdicts(ledger, reply, status):
    with serve(lambda request: completion(reply)) as server:
        done = cli("run", SILENT_START, "--id", "d", "--base-url", server.url, status=status)
    assert "is recorded as absent" in done.stderr
    assert "\x1b" not in done.stdout
    assert "\nPASS" not in done.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_does_not_wait_for_its_calls_and_resumes(ledger, stop):
    held, release = threading.Event(), threading.Event()

    def respond(request):
        if "architect who" in request.body["messages"][0]["content"]:
            held.set()
            release.wait(120)
        return oblige(request)

    with serve(respond) as server:
        arguments = ["run", str(SILENT_START), "--id", "d", "--base-url", server.url]
        with subprocess.Popen([UNSWAYED, *arguments], stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not ("d" in ledger and kinds(ledger).count("answer") == 2):
                release.wait(0.05)
            assert held.wait(60)
            process.send_signal(stop)
            assert process.wait(60) in (130, -signal.SIGKILL)
        release.set()
        cli(*arguments)
    assert len(server.requests) == 5  # three agents, the one that was cut off again, and the moderator
    assert {answer.basis for answer in assert_passes().answers} == {"prompt-first"}


def test_a_server_that_goes_down_midway_leaves_the_chain_resumable_in_its_order(ledger):
    with serve(lambda request: None if len(server.requests) == 2 else oblige(request)) as server:
        model = OpenAIModel("m", base_url=server.url, retries=0)
        spec = Panel("d", "Why?", list(map(Agent, "abc")), protocol="chain", model=model)
        with pytest.raises(ModelError, match=r"'b' could not be asked.*stays open"):
            run(spec, ledger)
        assert [answer.by for answer in run(spec, ledger).answers] == ["a", "b", "c"]
    assert_passes()


def test_one_whom_the_chain_went_on_without_is_absent_and_not_asked_last(ledger):
    with serve(lambda request: None if len(server.requests) == 1 else oblige(request)) as server:
        model = OpenAIModel("m", base_url=server.url, retries=0)
        result = run(Panel("d", "Why?", list(map(Agent, "abc")), protocol="chain", model=model), ledger)
    assert [answer.by for answer in result.answers] == ["b", "c"] and "absent" in kinds(ledger)


@pytest.mark.parametrize("proxy", ["ftp://me:hunter2@127.0.0.1", "http://me:hunter2@127.0.0.1:port"])
def test_a_malformed_proxy_gives_no_traceback_and_no_password(ledger, proxy):
    with serve() as server:
        done = installed("run", SILENT_START, "--base-url", server.url, env={"all_proxy": proxy}, status=2)
    assert "ALL_PROXY" in done.stderr and "hunter2" not in done.stderr


@pytest.mark.parametrize("name", ["silent-start", "blind-first", "graph", "voices"])
def test_a_run_against_a_ledger_server_is_the_same(home, ledger, name):
    environment = {"UNSWAYED_TOKEN": "a-token-for-these-tests-only"}
    command = [quick_unswayed(), "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as served:
        try:
            environment |= {"UNSWAYED_LEDGER": served.stdout.readline().strip(), "UNSWAYED_KEYS": str(home / "own")}
            with serve() as server:
                cli("run", EXAMPLES / f"{name}.toml", "--base-url", server.url, env=environment)
                calls = len(server.requests)
                cli("run", EXAMPLES / f"{name}.toml", "--base-url", server.url, env=environment)
        finally:
            served.kill()
    assert len(server.requests) == calls
    assert_passes(name)


def test_an_open_streams_bundle_that_lacks_what_the_run_saw_is_no_pass(ledger):
    proposer = Proposer(Stream("d", "Why?", model=Scripted()), ledger)
    proposer.tick()
    cli("prove", "d", "-o", "early.json")
    verdicts = []
    for _ in range(2):
        verdicts += [one.verdict for one in _verify("early.json", "d", ledger._log.chain("d").head).deliberations]
        proposer.tick()
    assert verdicts == ["pass", "unproven"]


def test_a_terminal_shows_progress_before_the_first_model_has_replied(ledger):
    ours, theirs = pty.openpty()
    shown = threading.Event()
    with serve(lambda request: shown.wait(120) and oblige(request)) as server:
        command = [UNSWAYED, "run", SILENT_START, "--base-url", server.url]
        with subprocess.Popen(command, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
            os.close(theirs)
            printed = terminal_output(ours, until=b"Asking")
            shown.set()
            terminal_output(ours)
    os.close(ours)
    assert b"Asking" in printed and process.returncode == 0

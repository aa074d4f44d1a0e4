"""The Python API, `record` and `run` against a server."""

import json

import pytest

from models.chat_server import serve
from support import ROOT, cli, lines, shared
from unswayed import InputError
from unswayed.remote import connection


def verdicts(*where):
    judged = json.loads(cli("verify", *where, "--json", status=None).stdout)["deliberations"]
    return {one["id"]: (one["gates"], [(a["by"], a["status"], a["saw"]) for a in one["answers"]]) for one in judged}


def test_recording_through_a_server_changes_no_verdict(server, home):
    files = sorted(shared("cases").glob("*.jsonl"))
    events = lines(json.loads(line) | {"id": file.stem} for file in files for line in file.read_text().splitlines())
    remote = cli("--ledger", server.url, "record", stdin=events, env={"UNSWAYED_TOKEN": server.token})
    cli("--ledger", home / "folder", "init")
    assert cli("--ledger", home / "folder", "record", stdin=events).stdout == remote.stdout
    assert verdicts(home / "ledger") == verdicts(home / "folder")


@pytest.mark.parametrize("name", ["silent-start", "blind-first", "voices"])
def test_a_spec_runs_against_a_server(server, home, name):
    env = {"UNSWAYED_LEDGER": server.url, "UNSWAYED_TOKEN": server.token, "UNSWAYED_KEYS": str(home / "runner")}
    with serve() as model:
        cli("run", ROOT / "examples" / f"{name}.toml", "--base-url", model.url, env=env)
    assert [one["verdict"] for one in json.loads(cli("verify", "--json").stdout)["deliberations"]] == ["pass"]


def test_a_facilitator_reads_back_its_own_prompts_to_resume(server):
    panel = server.panel()
    panel.ask("bo", "Which?")
    panel.answer("ana", "sealed")
    assert server.facilitator()._log.records("db")[1].content.prompt == "Which?"


def test_closing_through_a_server_makes_a_last_call_to_a_tool_an_answer(server):
    ledger = server.facilitator()
    run = ledger.open("d", "Which?", ["ana", "bo"], protocol="observed")
    for name in "ana", "bo":
        ledger.record({"event": "step", "id": "d", "by": name, "text": name, "call": name, "run": {"stands": True}})
    run.ask("bo", "The tool's result.")
    assert server.facilitator().deliberation("d").close() == run.close()
    assert [(answer.by, answer.text) for answer in run.answers()] == [("ana", "ana")]


def test_invite_says_that_a_loopback_link_works_only_here(server):
    server.panel()
    done = cli("--ledger", server.url, "invite", "db", "ana", env={"UNSWAYED_TOKEN": server.token})
    assert "only on this machine" in done.stderr and done.stdout.startswith(server.url)


def test_a_cancelled_id_is_not_called_open(server):
    server.facilitator().record({"event": "close", "id": server.panel().id, "cancelled": "A typo."})
    with pytest.raises(InputError, match="'db' was cancelled, and an id is used only once"):
        server.panel()


def test_a_facilitator_goes_on_from_another_machine(server):
    server.panel().answer("ana", "mine")
    panel = server.facilitator("laptop").deliberation("db")
    panel.join("bo")
    panel.answer("bo", "from the laptop")
    panel.lock()
    with pytest.raises(InputError, match="nobody else can write as them"):
        panel.reveal("ana")
    panel.reveal("bo")
    assert [answer.text for answer in panel.answers()] == [None, "from the laptop"]


def test_what_others_recorded_meanwhile_is_no_ground_for_refusal(server):
    mine = server.facilitator().open("run", "?", protocol="observed")
    server.facilitator("other").deliberation("run").join("ana", key=None)
    mine.ask("ana", "Well?")
    mine.close()
    with pytest.raises(InputError, match="closed"):
        mine.notice("too late")


def test_a_long_stream_is_read_whole_and_joined_at_its_end(server):
    tick = {"event": "tick", "id": "s", "completion": "[voice: a] x\n[voice: b] y\nselected: a - why"}
    start = {"event": "open", "id": "s", "protocol": "parallel-voice", "question": "?", "voices": ["a", "b"]}
    cli("record", stdin=lines([start | {"window": 5}, *[tick] * 1100]))
    ledger = server.facilitator()
    assert ledger.deliberation("s").retirement("b", "retire", "never wins") == 1101
    assert [record.number for record in ledger._log.records("s")] == list(range(1102))
    assert [record.content.reason for record in ledger._log.retirements("s")] == ["never wins"]


def test_record_names_the_bad_line_and_no_token(server, monkeypatch):
    events = [{"event": "open", "id": "a", "protocol": "observed", "question": "?"}, {"event": "lock", "id": "b"}]
    done = cli("--ledger", f"{server.url}#{server.token}", "record", stdin=lines(events), status=2)
    assert "line 2: there is no deliberation 'b'" in done.stderr
    wrong = cli("--ledger", f"{server.url}#{'wrong' * 5}", "record", stdin=lines(events), status=2)
    assert "does not know that token" in wrong.stderr
    assert "Check the address's path" in cli("--ledger", f"{server.url}v1/", "checkpoint", status=2).stderr
    server.stop()
    monkeypatch.setattr(connection, "_FIRST_CONTACT_SECONDS", 0)
    down = cli("--ledger", f"{server.url}#{server.token}", "record", stdin=lines(events), status=2)
    assert "cannot be reached" in down.stderr
    assert server.token not in done.stderr + down.stderr


def test_the_environments_certificates_count_on_loopback_too(server, home):
    done = cli("--ledger", server.url, "checkpoint", env={"SSL_CERT_FILE": str(home / "none")}, status=2)
    assert "Check SSL_CERT_FILE" in done.stderr

"""`invite` and `join`, as apart."""

import json
import os
import pty
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import UNSWAYED, apart, cli
from unswayed import Participant


def join(server, name, link, *args, **options):
    return apart("join", link, *args, env={"UNSWAYED_KEYS": str(server.home / name)}, **options)


def test_a_person_and_a_model_sit_on_one_panel(server, home):
    members = [Participant("gpt", status=0), Participant("ana", "person", 1)]
    panel = server.facilitator().open("db", "Which database?", members)
    invited = cli("--ledger", server.url, "invite", "db", env={"UNSWAYED_TOKEN": server.token}).stdout
    links = dict(line.split("\t") for line in invited.splitlines())
    question = join(server, "gpt", links["gpt"], "--question").stdout
    (home / "prompt.json").write_text(json.dumps([{"role": "user", "content": question}]))
    (home / "answer.txt").write_bytes("\ufeffSQLite.\r\n\x1b[2JOne file.\r\n".encode())
    model = ["--prompt-file", "prompt.json", "--model", "m", "--stance", "sqlite", "--no-wait"]
    said = join(server, "gpt", links["gpt"], *model, stdin="SQLite will do.\n").stderr
    said += join(server, "ana", links["ana"], "--text-file", "answer.txt", "--stance", "SQLite", "--no-wait").stderr
    assert b"SQLite will" not in server.stored()
    with ThreadPoolExecutor() as pool:
        gpt = pool.submit(join, server, "gpt", links["gpt"], "--json", "--timeout", 100)
        ana = pool.submit(join, server, "ana", links["ana"], "--receipt", "receipt.json", "--timeout", 100)
        panel.lock_and_reveal()
    texts = [json.loads(line)["text"] for line in gpt.result().stdout.splitlines()]
    assert texts == ["SQLite will do.", "SQLite.\n\x1b[2JOne file."]
    assert ana.result().stdout.endswith("ana, stance SQLite\n    SQLite.\n    \\u001b[2JOne file.\n")
    assert len(json.loads((home / "receipt.json").read_text())["receipts"]) == 2
    panel.synthesis("SQLite.")
    panel.close()
    keys = [line.split()[-1] for line in said.splitlines() if "public key" in line]
    (home / "trust.toml").write_text(f'[participants]\ngpt = "{keys[0]}"\nana = "{keys[1]}"\n')
    (home / "db.json").write_bytes(panel.bundle())
    (judged,) = json.loads(cli("verify", "db.json", "--trust", "trust.toml", "--json").stdout)["deliberations"]
    assert (judged["verdict"], judged["trust"]) == ("pass", ["participant-keys"])
    assert [answer["basis"] for answer in judged["answers"]] == ["prompt", "order"]


def test_a_person_is_asked_on_a_terminal(server):
    panel = server.panel()
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"Two\nlines\n\nyes\n70\n0.7\n")
    command = [UNSWAYED, "join", panel.invitations()["ana"], "--no-wait"]
    env = os.environ | {"UNSWAYED_KEYS": str(server.home / "facilitator")}
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=100, env=env, check=True)
    os.close(keyboard)
    os.close(terminal)
    assert "Which database?" in done.stderr
    (answer,) = panel.lock_and_reveal()
    assert (answer.text, answer.stance, answer.confidence) == ("Two\nlines", "yes", 0.7)


def test_joining_again_never_answers_twice(server):
    panel = server.panel()
    links = panel.invitations()
    for _ in range(2):
        assert "entry 2" in join(server, "ana", links["ana"], "--text", "mine", "--no-wait").stderr
    assert "that one stands" in join(server, "ana", links["ana"], "--text", "other", status=2).stderr
    assert "join again later" in join(server, "ana", links["ana"], "--timeout", 0, status=2).stderr
    panel.lock()
    assert "too late" in join(server, "bo", links["bo"], "--text", "late", status=2).stderr
    assert len(panel.answers()) == 1


@pytest.mark.parametrize(
    ("cut", "args", "message"),
    [
        (-3, ["--text", "x"], "cut short"),
        (4, ["--text", "x"], "not a server's address"),
        (None, [], "the answer is empty"),
        (None, ["--text", "x", "--confidence", "70"], "confidence"),
        (None, ["--text", "x", "--text-file", "-"], "Leave one out"),
    ],
)
def test_a_bad_link_or_answer_is_explained_without_the_token(server, cut, args, message):
    panel = server.panel()
    link = panel.invitations()["ana"]
    said = join(server, "ana", link[:cut], *args, status=2).stderr
    assert message in said
    assert link[-40:-3] not in said
    assert panel.answers() == []


def test_a_file_past_the_limit_is_refused_without_reading_it_all(server):
    link = server.panel().invitations()["ana"]
    assert "over the limit of 16 MiB" in join(server, "ana", link, "--text-file", "/dev/zero", status=2).stderr


def test_a_model_with_an_empty_prompt_is_warned(server, home):
    link = server.facilitator().open("db", "Which?", ["gpt", "claude"]).invitations()["gpt"]
    (home / "prompt.txt").touch()
    said = join(server, "gpt", link, "--text", "x", "--prompt-file", "prompt.txt", "--no-wait").stderr
    assert "cannot be shown independent" in said


def test_messages_that_are_misspelt_are_not_taken_for_text_in_silence(server, home):
    link = server.panel().invitations()["ana"]
    (home / "prompt.json").write_text('[{"role": "user", "contents": "Which?"}]')
    said = join(server, "ana", link, "--text", "x", "--prompt-file", "prompt.json", "--no-wait").stderr
    assert "recorded as plain text" in said
    assert "`contents`" in said

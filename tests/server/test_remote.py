"""The Python API and `record` against a server."""

import contextlib
import json
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from anchoring import Witness
from models.chat_server import serve
from panels import honest
from support import ROOT, cli, lines, shared
from unswayed import Anchors, InputError, IntegrityError, Ledger, Participant, UnavailableError
from unswayed.format.checkpoint import verify_proof
from unswayed.format.note import VerifierKey
from unswayed.remote import connection
from unswayed_verifier import export, query


def verdicts(*where):
    judged = json.loads(cli("verify", *where, "--json", status=None).stdout)["deliberations"]
    return {one["id"]: (one["gates"], [(a["by"], a["status"], a["saw"]) for a in one["answers"]]) for one in judged}


def intercept(monkeypatch, route, change):
    """Pass each reply of a route through `change`, as a faulty network or server would."""
    send = httpx.Client.send

    def changed(self, request, **options):
        response = send(self, request, **options)
        return change(response) if request.url.path.endswith(route) else response

    monkeypatch.setattr(httpx.Client, "send", changed)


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


def test_text_does_not_reach_the_server_before_its_reveal(server):
    panel = server.facilitator().open("db", "Which database?", ["ana", "bo"])
    panel.answer("ana", "ana's secret", stance="ana's stance", confidence=0.8765, prompt="Which database?")
    panel.answer("bo", "bo's secret", confidence=0.25, prompt="Which database?")
    assert not any(text in server.stored() for text in (b"secret", b"ana's stance", b"0.8765"))
    panel.lock()
    assert [(answer.text, answer.confidence) for answer in panel.answers()] == [(None, 0.8765), (None, 0.25)]
    panel.reveal("bo")
    assert b"bo's secret" in server.stored()
    assert b"ana's secret" not in server.stored()
    # A new process finds what the first one held back.
    again = server.facilitator().deliberation("db").lock_and_reveal()
    assert [answer.text for answer in again] == ["bo's secret", "ana's secret"]


@pytest.mark.parametrize(("order", "expected"), [("status", "ana bo cy"), ("confidence", "bo cy ana")])
def test_guests_reveal_in_order_when_called_on(server, order, expected):
    panel = server.panel(order=order)
    guests = server.guests(panel)
    for guest, confidence in zip(guests, (0.9, 0.1, 0.5), strict=True):
        guest.answer(f"{guest.name} thinks so", stance="yes", confidence=confidence)
    with ThreadPoolExecutor() as pool:
        seen = [pool.submit(list, guest.follow(timeout=60)) for guest in guests]
        revealed = panel.lock_and_reveal()
    assert [answer.text for answer in revealed] == [f"{name} thinks so" for name in expected.split()]
    assert [future.result() for future in seen] == [revealed] * 3
    panel.synthesis("Agreed.")
    panel.close()
    cli("verify", "--strict")


def test_one_who_never_reveals_does_not_stop_the_panel(server, caplog):
    panel = server.panel()
    ana, bo, cy = server.guests(panel)
    for guest in (ana, bo, cy):
        guest.answer(f"{guest.name} thinks so")
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(list, guest.follow(timeout=60)) for guest in (ana, cy)]
        assert [answer.text for answer in panel.lock_and_reveal(timeout=3)] == ["ana thinks so", None, "cy thinks so"]
        # Coming back after being passed over, bo does not reveal out of order.
        with pytest.raises(UnavailableError, match="join again later"):
            list(bo.follow(timeout=0.5))
        panel.close()
    assert [len(future.result()) for future in waiting] == [2, 2]
    assert "'bo' did not reveal" in caplog.text
    assert b"bo thinks so" not in server.stored()


@pytest.mark.parametrize("goes_on", ["with a call", "with a reveal"])
def test_a_reveal_that_arrives_after_its_author_was_passed_over_is_not_recorded(server, caplog, goes_on):
    panel = server.panel()
    ana = server.guest(panel.invitations()["ana"], "ana")
    ana.answer("SQLite, I think")
    panel.answer("bo", "DuckDB")
    panel.absent("cy", "ill")
    panel.lock()
    panel._record("notice", text="Next reveal.", run={"turn": 0})
    submit = ana._log.client.submit

    def overtaken(*statement):
        ana._log.client.submit = submit
        panel._record("notice", text="Next reveal.", run={"turn": 1}) if goes_on == "with a call" else panel.reveal(
            "bo"
        )
        return submit(*statement)

    ana._log.client.submit = overtaken
    with pytest.raises(UnavailableError, match="join again later"):
        list(ana.follow(timeout=0.5))
    assert "is not recorded" in caplog.text and b"SQLite, I think" not in server.stored()
    panel._record("notice", text="Next reveal.", run={"turn": 0})
    assert any(answer.text == "SQLite, I think" for answer in ana.follow(timeout=60))


def test_invite_says_that_a_loopback_link_works_only_here(server):
    server.panel()
    done = cli("--ledger", server.url, "invite", "db", "ana", env={"UNSWAYED_TOKEN": server.token})
    assert "only on this machine" in done.stderr and done.stdout.startswith(server.url)


def test_a_cancelled_id_is_not_called_open(server):
    server.facilitator().record({"event": "close", "id": server.panel().id, "cancelled": "A typo."})
    with pytest.raises(InputError, match="'db' was cancelled, and an id is used only once"):
        server.panel()


def test_a_folder_calls_on_guests_and_reveals_its_own_models(server):
    with Ledger() as ledger:
        panel = ledger.open("db", "Which?", [Participant("ana", "person", 1), Participant("gpt", status=0)])
        ana = server.guest(server.facilitator().deliberation("db").invitations()["ana"], "ana")
        ana.answer("SQLite")
        panel.answer("gpt", "DuckDB", prompt="Which?")
        with ThreadPoolExecutor() as pool:
            pool.submit(list, ana.follow(timeout=60))
            assert [answer.text for answer in panel.lock_and_reveal()] == ["DuckDB", "SQLite"]


def test_a_guest_keeps_its_text_unless_a_lock_covers_it(server):
    panel = server.panel()
    links = panel.invitations()
    server.guest(links["ana"], "ana").answer("early secret")
    with Ledger(links["ana"], keys=server.home / "ana") as ana, pytest.raises(InputError, match="no lock that covers"):
        ana.deliberation("db").reveal("ana")
    panel.lock()
    with Ledger(links["bo"], keys=server.home / "bo") as bo:
        bo.deliberation("db").answer("bo", "late secret")
        with pytest.raises(InputError, match="no lock that covers"):
            bo.deliberation("db").reveal("bo")
    assert b"secret" not in server.stored()


@contextlib.contextmanager
def losing_receipts():
    def lose(response):
        raise httpx.ReadError("reset")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(UnavailableError, match="try the same again"):
        patch.setattr(connection, "RETRY_SECONDS", 0.2)
        intercept(patch, "statements", lose)
        yield


def test_a_guest_who_comes_back_gets_the_receipts_that_were_lost(server):
    panel = server.panel()
    link = panel.invitations()["ana"]
    with losing_receipts():
        server.guest(link, "ana").answer("once")
    ana = server.guest(link, "ana")
    panel.lock_and_reveal(timeout=0)
    with losing_receipts():
        list(ana.follow(timeout=60))
    kept = server.guest(link, "ana").receipts()
    assert [json.loads(one["entry"])["statement"]["kind"] for one in kept] == ["answer", "reveal"]
    assert [answer.text for answer in panel.answers()] == ["once"]


def test_a_lost_reply_does_not_make_a_second_answer(server):
    panel = server.panel()
    with losing_receipts():
        panel.answer("ana", "once")
    again = server.facilitator().deliberation("db")
    assert again.answer("ana", "once") == 1
    assert [answer.text for answer in again.lock_and_reveal()] == ["once"]
    assert len(again.answers()) == 1


def test_a_fault_after_the_receipt_does_not_hide_it(server, monkeypatch):
    panel = server.panel()
    server.facilitator("other").deliberation("db").lock()
    monkeypatch.setattr(connection, "RETRY_SECONDS", 0.2)
    intercept(monkeypatch, "entries", lambda _: httpx.Response(503))
    assert panel.notice("news") == 2


def test_a_killed_server_loses_nothing(server):
    panel = server.panel()
    ana = server.guest(panel.invitations()["ana"], "ana")
    server.stop()
    with ThreadPoolExecutor() as pool:
        entry = pool.submit(ana.answer, "patient")
        server.resume()
    assert [answer.entry for answer in panel.answers()] == [entry.result()]


def test_receipts_are_kept_privately_and_hold_across_a_rotation(server):
    panel = server.panel()
    with Ledger() as ledger:
        keys = [ledger.verifier_key, ledger.rotate_key()]
    panel.notice("under the new key")
    assert server.facilitator().verifier_key == keys[1]
    receipts = server.facilitator().deliberation("db").receipts()
    assert [
        verify_proof(receipt["proof"].encode(), receipt["entry"].encode(), VerifierKey.parse(key))[0]
        for receipt, key in zip(receipts, keys, strict=True)
    ] == [0, 2]
    files = [file for file in (server.home / "facilitator").rglob("*") if file.is_file()]
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert not any(server.token.encode() in file.read_bytes() for file in files)


@pytest.mark.parametrize("fault", ["other entry", "other proof", "signature", "no consistency"])
def test_a_false_receipt_is_no_acknowledgement(server, monkeypatch, fault):
    panel = server.panel()
    (first,) = panel.receipts()

    def falsify(response):
        receipt = response.json()
        changes = {
            "other entry": first,
            "other proof": {"proof": first["proof"]},
            "signature": {"proof": receipt["proof"].rpartition(" ")[0] + " " + first["proof"].rpartition(" ")[2]},
            "no consistency": {"consistency": []},
        }
        return httpx.Response(200, json=receipt | changes[fault])

    intercept(monkeypatch, "statements", falsify)
    with pytest.raises(IntegrityError, match="does not check out"):
        panel.notice("two minutes left")
    assert panel.receipts() == [first]


def test_a_lock_that_is_not_in_the_log_frees_no_text(server, monkeypatch):
    panel = server.panel()
    ana = server.guest(panel.invitations()["ana"], "ana")
    ana.answer("secret", confidence=0.8765)
    panel.lock()
    unrelated = panel.receipts()[0]
    intercept(monkeypatch, "entries", lambda reply: httpx.Response(200, json=reply.json() | {"receipt": unrelated}))
    with pytest.raises(IntegrityError):
        list(ana.follow(timeout=5))
    assert b"0.8765" not in server.stored()


def test_a_rolled_back_server_is_caught(server, home):
    panel = server.panel()
    (home / "backup").mkdir()
    with sqlite3.connect(home / "ledger/ledger.sqlite") as live, sqlite3.connect(home / "backup/ledger.sqlite") as copy:
        live.backup(copy)
    live.close()
    copy.close()
    panel.notice("soon lost")
    server.stop()
    shutil.rmtree(home / "ledger")
    (home / "backup").rename(home / "ledger")
    server.resume()
    for attempt in (panel.answers, server.facilitator().checkpoint, server.panel):
        with pytest.raises(IntegrityError, match="rolled back"):
            attempt()


def test_another_ledger_at_the_same_address_is_caught(server, home):
    link = server.panel().invitations()["ana"]
    server.stop()
    shutil.rmtree(home / "ledger")
    cli("init")
    server.resume()
    for attempt in (server.facilitator, lambda: server.guest(link, "ana")):
        with pytest.raises(IntegrityError, match="another ledger"):
            attempt()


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


def test_record_names_the_bad_line_and_no_token(server):
    events = [{"event": "open", "id": "a", "protocol": "observed", "question": "?"}, {"event": "lock", "id": "b"}]
    done = cli("--ledger", f"{server.url}#{server.token}", "record", stdin=lines(events), status=2)
    assert "line 2: there is no deliberation 'b'" in done.stderr
    wrong = cli("--ledger", f"{server.url}#{'wrong' * 5}", "record", stdin=lines(events), status=2)
    assert "does not know that token" in wrong.stderr
    assert "Check the address's path" in cli("--ledger", f"{server.url}v1/", "checkpoint", status=2).stderr
    server.stop()
    down = cli("--ledger", f"{server.url}#{server.token}", "record", stdin=lines(events), status=2)
    assert "cannot be reached" in down.stderr
    assert server.token not in done.stderr + down.stderr


@pytest.fixture
def witness(server):
    with Witness().serving() as serving, Ledger() as ledger:
        ledger.anchors = Anchors(witnesses={str(serving.key): serving.url})
        yield serving


def test_a_lock_that_goes_to_a_witness_does_not_hang_the_server(server, witness, home):
    for id in ("first", "second"):  # the second needs a consistency proof
        panel = server.panel(id)
        for name in ("ana", "bo", "cy"):
            panel.answer(name, "SQLite", stance="sqlite")
        panel.lock_and_reveal()
    (home / "trust.toml").write_text(f'witnesses = ["{witness.key}"]\n')
    judged = json.loads(cli("verify", "--trust", "trust.toml", "--json").stdout)["deliberations"]
    assert [one["trust"] for one in judged] == [["witnessed"]] * 2


def test_reveals_that_record_sends_together_name_the_locks_receipt(server, witness, home):
    cli("--ledger", server.url, "record", stdin=lines(honest()), env={"UNSWAYED_TOKEN": server.token})
    (home / "trust.toml").write_text(f'witnesses = ["{witness.key}"]\n')
    cli("verify", "--trust", "trust.toml", "--require", "witnessed")


def test_a_lock_that_is_sent_again_gets_the_receipt_that_it_lacks(server, witness):
    server.panel()
    lock = server.request("drafts", '{"event": "lock", "id": "db"}').content
    for witness.down, length in ((True, 2), (False, 3), (False, 3)):
        assert server.request("statements", lock).status_code == 200
        assert server.request("entries", id="db").json()["length"] == length


def test_the_environments_certificates_count_on_loopback_too(server, home):
    done = cli("--ledger", server.url, "checkpoint", env={"SSL_CERT_FILE": str(home / "none")}, status=2)
    assert "Check SSL_CERT_FILE" in done.stderr


def test_a_reveal_does_not_fetch_the_whole_panel_again(server, monkeypatch):
    names, fetched = [f"model{number}" for number in range(12)], []
    panel = server.facilitator().open("db", "Which?", names)
    for name in names:
        panel.answer(name, "SQLite", confidence=0.5)
    panel.lock()
    intercept(monkeypatch, "entries", lambda reply: fetched.extend(reply.json()["entries"]) or reply)
    for name in names:
        panel.reveal(name)
    assert fetched == []
    assert [answer.text for answer in panel.answers()] == ["SQLite"] * 12


@pytest.mark.parametrize("closed", [False, True])
def test_content_that_comes_without_a_new_entry_reaches_the_cache_and_a_repeated_export(server, closed):
    panel = server.panel()
    ana = server.guest(panel.invitations()["ana"], "ana")
    ana.answer("secret", confidence=0.8765)
    panel.lock()
    if closed:
        panel.close()

    def confidences():
        export("out")
        return [query("SELECT confidence FROM answers", where)[0].to_pylist() for where in (None, "out")]

    assert confidences() == [[None], [None]]
    checkpoint = server.facilitator().checkpoint()
    with contextlib.suppress(UnavailableError):
        list(ana.follow(timeout=0))
    assert server.facilitator().checkpoint() == checkpoint
    assert confidences() == [[0.8765], [0.8765]]

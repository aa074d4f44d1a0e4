"""A client believes only what checks out, and loses nothing when a reply or the server is lost."""

import contextlib
import json
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from intercepting import intercept
from support import cli
from unswayed import IntegrityError, Ledger, UnavailableError
from unswayed.format.checkpoint import verify_proof
from unswayed.format.note import VerifierKey
from unswayed.remote import connection


@contextlib.contextmanager
def losing_receipts():
    def lose(response):
        raise httpx.ReadError("reset")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(UnavailableError, match="try the same again"):
        patch.setattr(connection, "RETRY_SECONDS", 0)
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
    monkeypatch.setattr(connection, "RETRY_SECONDS", 0)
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

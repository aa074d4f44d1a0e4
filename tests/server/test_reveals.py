"""What a client holds back, and how it is revealed in its turn."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from intercepting import intercept
from support import cli
from unswayed import InputError, IntegrityError, Ledger, Participant, UnavailableError
from unswayed.recording import deliberation
from unswayed_verifier import export, query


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


def test_one_who_never_reveals_does_not_stop_the_panel(server, caplog, monkeypatch):
    panel = server.panel()
    ana, bo, cy = server.guests(panel)
    for guest in (ana, bo, cy):
        guest.answer(f"{guest.name} thinks so")

    def one_look_by_those_present(is_done, timeout):
        for guest in ana, cy:
            with contextlib.suppress(UnavailableError):
                list(guest.follow(timeout=0))
        return is_done()

    monkeypatch.setattr(deliberation, "_wait", one_look_by_those_present)
    assert [answer.text for answer in panel.lock_and_reveal()] == ["ana thinks so", None, "cy thinks so"]
    # Coming back after being passed over, bo does not reveal out of order.
    with pytest.raises(UnavailableError, match="join again later"):
        list(bo.follow(timeout=0))
    panel.close()
    assert [len(list(guest.follow())) for guest in (ana, cy)] == [2, 2]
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
        if goes_on == "with a call":
            panel._record("notice", text="Next reveal.", run={"turn": 1})
        else:
            panel.reveal("bo")
        return submit(*statement)

    ana._log.client.submit = overtaken
    with pytest.raises(UnavailableError, match="join again later"):
        list(ana.follow(timeout=0))
    assert "is not recorded" in caplog.text and b"SQLite, I think" not in server.stored()
    panel._record("notice", text="Next reveal.", run={"turn": 0})
    assert any(answer.text == "SQLite, I think" for answer in ana.follow(timeout=60))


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

"""Through a server the store lacks an unrevealed answer, so what may hold a copy of it is treated as if it did."""

import pytest

from evidence.test_sealing_and_erasure import everything_shown
from panels import QUESTION, TEXTS, answer, event, opening, record
from support import cli
from unswayed import InputError, Ledger, UnavailableError
from unswayed_verifier import plan_erasure, prove, verify

ANA, WORDS = TEXTS["ana"], "invoices must commit"
PERSONA = "You are a careful auditor of queues."


def everything_in(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def quoting_ana():
    return [
        opening(names=[*TEXTS, "di", {"name": "mo", "role": "moderator"}]),
        event("ask", to="cy", prompt=PERSONA),
        answer("ana"),
        answer("bo", prompt=f"{QUESTION} {ANA}"),
        answer("cy"),
        event("notice", text=f"So far: {ANA}"),
        event("notice", text=QUESTION, details={"seen": ANA}),
        event("absent", by="di", reason=f"Overheard: {ANA}"),
    ]


def test_sealed_text_that_the_store_lacks_does_not_show_in_what_quotes_it(server):
    facilitator = server.facilitator()
    record(facilitator, [*quoting_ana(), answer("mo", f"In short: {ANA}")])
    shown = everything_shown()
    assert WORDS not in shown and PERSONA in shown
    assert verify("export").deliberations
    later = [event("lock"), event("reveal", by="cy"), event("reveal", by="bo"), event("synthesis", text="Count first.")]
    record(facilitator, later)
    shown = everything_shown() + facilitator.deliberation("d").bundle().decode()
    assert WORDS not in shown and TEXTS["bo"] in shown and "Count first." in shown
    record(facilitator, [event("reveal", by="ana")])
    assert f"So far: {ANA}".encode() in prove("d")


def test_a_finding_does_not_quote_what_may_be_sealed(server):
    caveat = answer("bo", caveat=f"It had seen this: {ANA}")
    record(server.facilitator(), [opening(), answer("ana"), caveat])
    assert WORDS not in everything_shown()


def test_erasing_an_unrevealed_answer_takes_whatever_may_hold_it(server, home):
    record(server.facilitator(), quoting_ana())
    assert WORDS.encode() in server.stored() and WORDS.encode() not in prove("d", withhold=["ana"])
    cli("erase", "--id", "d", "--participant", "ana", "--reason", "On request.", "--yes")
    assert WORDS.encode() not in server.stored()
    assert PERSONA.encode() in server.stored() and QUESTION.encode() in server.stored()


@pytest.mark.parametrize("participant", ["ana", None])
def test_erasure_clears_the_erasers_own_key_folder(server, home, participant):
    facilitator = server.facilitator("keys")
    record(facilitator, [opening(), answer("ana"), answer("bo", prompt=ANA)])
    record(facilitator, [opening() | {"id": "other"}, answer("cy") | {"id": "other"}])
    assert WORDS.encode() in everything_in(home / "keys")
    with Ledger() as ledger:
        ledger.erase(plan_erasure("d", participant=participant), "On request.")
    kept = everything_in(home / "keys")
    assert WORDS.encode() not in kept and TEXTS["cy"].encode() in kept
    assert (TEXTS["bo"].encode() in kept) == (participant == "ana")
    if participant:
        record(facilitator, [event("lock"), event("reveal", by="bo")])
        assert TEXTS["bo"].encode() in prove("d")


@pytest.mark.parametrize("error", [UnavailableError, InputError], ids=["on its way", "refused"])
def test_erasure_clears_an_answer_that_never_reached_the_log(server, home, monkeypatch, error):
    facilitator = server.facilitator("keys")
    record(facilitator, [opening(), answer("cy")])

    def fail(*_):
        raise error("no reply")

    monkeypatch.setattr(facilitator._log.client, "submit", fail)
    with pytest.raises(error):
        facilitator.record(answer("ana"))
    assert WORDS.encode() in everything_in(home / "keys")
    cli("erase", "--id", "d", "--participant", "ana", "--reason", "On request.", "--yes")
    assert WORDS.encode() not in everything_in(home / "keys") and TEXTS["cy"].encode() in everything_in(home / "keys")

"""What the server tells the pages: verdicts, the list of panels, and refusals in plain words."""

import json
import sqlite3

import httpx
import msgspec
import pytest

from support import cli
from unswayed import InputError, Ledger, Participant
from unswayed.drafting import events
from unswayed.drafting.statements import sign
from unswayed.format.encoding import canonical_struct
from unswayed.remote import tokens, wire
from unswayed.server import panels
from unswayed_verifier.auditing.for_server import judge_stored

PEOPLE = [Participant(name, "person", status) for status, name in enumerate(["ana", "bo", "cy"])]
SECRET = "we should keep the old billing system for one more year, whatever the auditors say about it"


def answered(ledger, id, stances=("yes", "yes", "yes"), question="Which?"):
    panel = ledger.open(id, question, PEOPLE)
    for person, stance in zip(PEOPLE, stances, strict=True):
        panel.answer(person.name, f"{person.name} has views", stance=stance)
    return panel


def test_the_verdict_is_that_of_verify_and_is_foretold(server):
    with Ledger() as ledger:
        panel = answered(ledger, "db", ["yes", "yes", "no"])
        assert server.request("verdict", id="db").json()["if_concluded"] is None
        panel.lock_and_reveal()
        dissent = server.request("verdict", id="db").json()
        assert (dissent["now"]["verdict"], dissent["if_concluded"]["verdict"]) == ("pending", "fail")
        assert {"gate": "G4", "severity": "fail", "code": "dropped-dissent", "seat": 2} in (
            dissent["if_concluded"]["grounds"]
        )
        panel.divergence("risk", ["ana", "cy"], "Whether it is safe.")
        foretold = server.request("verdict", id="db").json()["if_concluded"]
        panel.synthesis("Yes.", addresses={"risk": "Accepted."})
        panel.close()
    (judged,) = json.loads(cli("verify", "--json").stdout)["deliberations"]
    assert server.request("verdict", id="db").json()["now"] == foretold
    assert foretold == {"verdict": "pass", "gates": judged["gates"], "grounds": []}
    assert server.request("verdict", id="nothing").status_code == 404


def test_a_guests_verdict_does_not_depend_on_what_is_sealed(server):
    def verdicts(id, secret):
        with Ledger() as ledger:
            panel = ledger.open(id, "Which?", ["gpt", "ana"])
            panel.answer("gpt", secret, stance=secret, prompt="Which?")
            links = server.facilitator().deliberation(id).invitations()
            ana = server.guest(links["ana"], "ana")
            ana.answer("No idea.", prompt=f"gpt: {SECRET}")
            assert server.request("verdict", id=id, guest=ana).status_code == 403
            panel.lock()
            panel.close()
        assert server.request("verdict", id="other", guest=ana).status_code == 403
        assert server.request("verdict", id=id, token=links["ana"].partition("#")[2]).status_code == 403
        return server.request("verdict", id=id, guest=ana).json(), server.request("verdict", id=id)

    (guessed, facilitators), (missed, _) = verdicts("guessed", SECRET), verdicts("missed", "Replace it.")
    assert guessed == missed
    assert facilitators.json()["now"]["gates"]["G1"] == "fail"
    assert "billing" not in facilitators.text + server.request("panels").text
    assert server.request("panels", search="billing").json()["panels"] == []


def test_the_list_gives_state_outcome_and_verdict_and_reaches_every_panel(ledger, home, monkeypatch):
    done = answered(ledger, "done", question="Hire Zoë?")
    done.lock_and_reveal()
    done.synthesis("Yes.", outcome="hire")
    done.close()
    answered(ledger, "locked").lock()
    answered(ledger, "mistyped").cancel("A typing mistake.")
    for number in range(22):
        ledger.open(f"later-{number}", "x" * 300, ["gpt", "Ünal"], protocol="ensemble")
    listing = panels.Panels(str(home / "ledger"), judge_stored)

    def everything(search):
        pages = [listing.page(search, 10**9)]
        while pages[-1].next is not None:
            pages.append(listing.page(search, pages[-1].next))
        return [panel for page in pages for panel in page.panels]

    *later, cancelled, locked, closed = everything("")
    assert [panel.id for panel in later] == [f"later-{number}" for number in reversed(range(22))]
    assert (later[0].state, len(later[0].question)) == ("open", 200)
    assert (closed.state, closed.outcome, closed.verdict) == ("closed", "hire", "pass")
    assert (locked.state, locked.verdict) == ("locked", "pending")
    assert (cancelled.state, cancelled.verdict) == ("cancelled", "unproven")
    monkeypatch.setattr(panels, "_SEARCHED", 7)
    assert everything(" ZOË  ana ") == [closed]
    assert everything("ünal") == later
    monkeypatch.setattr(panels, "_LARGEST_JUDGED", 100)
    assert everything("zoë") == [msgspec.structs.replace(closed, verdict=None)]


def test_a_doctored_panel_is_listed_as_damaged(ledger, home):
    answered(ledger, "whole")
    answered(ledger, "doctored", question="Hire Kim?")
    with sqlite3.connect(home / "ledger/ledger.sqlite") as database:
        for index, data in database.execute("SELECT idx, data FROM contents").fetchall():
            database.execute("UPDATE contents SET data = ? WHERE idx = ?", (data.replace(b"Kim", b"Tim"), index))
    database.close()
    listed = panels.Panels(str(home / "ledger"), judge_stored).page("", 10**9).panels
    assert [panel.verdict for panel in listed] == ["damaged", "pending"]


def test_an_answer_that_the_lock_overtakes_is_refused_and_fails_nothing(server):
    panel = server.panel()
    ana, bo, cy = server.guests(panel)
    signed = sign(cy._log.client.signer, "answer", panel._chain(), {"text": "late"}, seat=2, round=1)
    server.request("seat", json.dumps({"key": cy.key}), guest=cy)
    for guest in (ana, bo):
        guest.answer("in time")
    panel.absent("cy", "no signal")
    panel.lock()
    body = msgspec.json.encode(wire.Submission(canonical_struct(signed.statement).decode(), signed.signature))
    reply = server.request("statements", body, guest=cy)
    assert (reply.status_code, "too late" in reply.json()["message"]) == (409, True)
    assert server.request("verdict", id="db").json()["now"]["gates"]["G2"] == "pass"


def test_refusals_and_altered_links_get_plain_words(server):
    opening = {"event": "open", "id": "x", "protocol": "silent-start", "question": "Which?", "participants": []}
    for change, message in [
        ({"participants": [{"name": "a"}, {"name": "b" * 201}]}, "the name of participant 2 is longer than 200"),
        ({"participants": [{"name": str(n)} for n in range(1001)]}, "there can be at most 1,000 participants"),
        ({"stances": ["yes"]}, "there are too few choices of stance. List at least 2"),
        ({"stances": ["yes", "n" * 201]}, "choice 2 is longer than 200"),
        ({"id": ""}, "the id is empty"),
    ]:
        assert server.request("drafts", json.dumps(opening | change)).json()["message"].startswith(message)

    invitation = server.panel().invitations()["ana"].partition("#")[2]
    older = tokens.sign_invitation("the-token-that-was-replaced", tokens.parse_invitation(invitation))
    assert "Ask the facilitator for a new link" in server.request("seat", token=older).json()["message"]
    with httpx.Client(trust_env=False) as client:
        for mark in ("%23", "%2523"):
            assert client.get(f"{server.url}{mark}{invitation}").headers["Location"] == f"./#{invitation}"
        lost = client.get(f"{server.url}{invitation}", headers={"Accept": "text/html"})
        assert (lost.status_code, lost.text.startswith("There is no such page")) == (404, True)


@pytest.mark.parametrize("blank", ["   ", "\n\t", "\u00a0\u200b\u3000"])
def test_a_blank_question_reason_or_divergence_is_refused(ledger, blank):
    panel = answered(ledger, "db")
    for record in (
        lambda: ledger.open("other", blank, PEOPLE),
        lambda: panel.absent("ana", blank),
        lambda: panel.review("auditor", "fine", blank),
        lambda: panel.divergence(blank, ["ana"], "Whether."),
        lambda: panel.divergence("topic", ["ana"], blank),
        lambda: panel.cancel(blank),
    ):
        with pytest.raises(InputError, match="is blank"):
            record()


def test_a_ledger_that_holds_a_blank_question_still_verifies(ledger, monkeypatch):
    monkeypatch.setattr("unswayed.drafting.statements.require_words", lambda event, chain: None)
    ledger.record(events.Open(id="db", protocol="silent-start", question=" ", participants=PEOPLE))
    ledger.deliberation("db").absent("ana", " ")
    (judged,) = json.loads(cli("verify", "--json", status=None).stdout)["deliberations"]
    assert judged["verdict"] == "pending"


def test_join_keeps_to_the_stances_that_are_offered(server):
    def join(panel, stance, *more, **options):
        answer = ["--text", "Because.", "--stance", stance, *(more or ["--no-wait"])]
        return cli("join", panel.invitations()["ana"], *answer, **options).stderr

    choices, number = server.panel("choices", stances=["Hire", "No hire"]), server.panel("number", stances="number")
    assert "one of 'Hire', 'No hire', not 'yes, hire'" in join(choices, "yes, hire", status=2)
    assert "a number such as" in join(number, "many", status=2)
    assert "is committed" in join(number, "-2.5")
    assert "is committed" in join(choices, "no  HIRE")
    choices.cancel("A mistake.")
    assert "has cancelled this panel" in join(choices, "No hire", "--timeout", "10")

"""Who may write and read what, and what bad requests get."""

import base64
import json
import re
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import httpx
import msgspec
import pytest

from support import cli
from unswayed import InputError, Ledger, Participant
from unswayed.drafting.statements import sign
from unswayed.format.checkpoint import verify_proof
from unswayed.format.encoding import canonical_struct
from unswayed.format.note import VerifierKey
from unswayed.format.signing import Signer
from unswayed.recording.keyring import Keyring
from unswayed.remote import wire
from unswayed.server import rates
from unswayed_cli.listening import listen

SECRET = "we should keep the old billing system for one more year"


def submission(signed, **changes):
    body = wire.Submission(canonical_struct(signed.statement).decode(), signed.signature, signed.openings)
    return msgspec.json.encode(msgspec.structs.replace(body, **changes))


def signer_of(guest):
    return guest._log.client.signer


def texts(reply):
    """A reply, with its base64 decoded."""
    words = re.findall(r'"([A-Za-z0-9+/]{43,})=*"', reply.text)
    return reply.text + "".join(base64.b64decode(word + "==").decode(errors="replace") for word in words)


@pytest.fixture
def refused(server):
    """Require that a request gets a status and a reason, and changes nothing."""

    def state():
        with sqlite3.connect(server.home / "ledger/ledger.sqlite") as database:
            dump = list(database.iterdump())
        database.close()
        return dump

    def refused(status, reason, *args, **options):
        before = state()
        reply = server.request(*args, **options)
        assert (reply.status_code, reply.json()["error"]) == (status, "input"), reply.text
        assert reason in reply.json()["message"]
        assert state() == before

    return refused


def test_a_repeated_statement_gets_its_first_receipt(server):
    panel = server.panel()
    body = server.request("drafts", '{"event": "notice", "id": "db", "text": "soon"}').content
    first = server.request("statements", body)
    panel.lock()
    with Ledger() as ledger:
        key = VerifierKey.parse(ledger.verifier_key)
        ledger.rotate_key()
    assert server.request("statements", body).content == first.content
    assert verify_proof(first.json()["proof"].encode(), first.json()["entry"].encode(), key)[0] == 1
    assert server.request("checkpoint", token=None).text.split("\n")[1] == "4"


def test_an_invitation_binds_to_the_first_key_alone(server, refused):
    link = server.panel().invitations()["ana"]
    rivals = [server.guest(link, f"rival{number}") for number in range(4)]
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(rival.answer, "mine") for rival in rivals]
    assert sorted(type(one.exception()).__name__ for one in tries) == ["InputError"] * 3 + ["NoneType"]
    refused(403, "first key", "entries", id="db", token=link.partition("#")[2])
    with pytest.raises(InputError, match="bound to a key that is not in"):
        server.guest(link, "later")


def test_a_key_named_in_the_open_is_the_only_one_for_its_seat(server):
    key = Keyring(server.home / "ana").named("ana").key
    link = server.facilitator().open("db", "?", [Participant("ana", key=key), "bo"]).invitations()["ana"]
    with pytest.raises(InputError, match="bound to a key"):
        server.guest(link, "other")
    assert server.guest(link, "ana").answer("mine") == 1


def test_nobody_writes_as_another(server, refused):
    panel = server.panel()
    ana, bo, cy = server.guests(panel)
    ana.answer("mine")
    bo.answer("mine too")
    chain, own = panel._chain(), signer_of(ana)

    def answer(signer, seat):
        return submission(sign(signer, "answer", chain, {"text": "forged"}, seat=seat, round=1))

    for body in (answer(own, 1), answer(Signer(), 2), answer(Signer(), 0), submission(sign(own, "lock", chain, {}))):
        refused(403, "own seat alone", "statements", body, guest=ana)
    refused(403, "no key yet", "statements", answer(Signer(), 2), guest=cy)
    for kind, values in (("absent", {"reason": "x"}), ("synthesis", {"text": "x"})):
        refused(
            403, "only the facilitator", "statements", submission(sign(own, kind, chain, values, seat=0)), guest=ana
        )
    refused(403, "seen the lock", "statements", submission(sign(own, "reveal", chain, {}, seat=0)), guest=ana)
    # Nor does the facilitator, with a key of its own or with the ledger's.
    refused(400, "not signed with the key of 'ana'", "statements", answer(Signer(), 0))
    refused(403, "only 'cy' can sign", "drafts", '{"event": "answer", "id": "db", "by": "cy", "text": "x"}')
    rebinding = server.request("drafts", json.dumps({"event": "join", "id": "db", "name": "ana", "key": Signer().key}))
    refused(400, "bound once", "statements", rebinding.content)


def test_a_guest_reaches_no_other_deliberation_and_no_facilitators_route(server, refused):
    ana = server.guest(server.panel().invitations()["ana"], "ana")
    other = server.panel("other")
    for id in ("other", "no such"):
        refused(403, "another deliberation", "entries", id=id, guest=ana)
    elsewhere = sign(signer_of(ana), "answer", other._chain(), {"text": "x"}, seat=0, round=1)
    refused(403, "another deliberation", "statements", submission(elsewhere), guest=ana)
    refused(403, "another deliberation", "openings", '{"id": "other", "earlier": {}}', guest=ana)
    for route in ("bundle", "report", "invitations", "retirements", "deliberations"):
        refused(403, "facilitator's token", route, id="db", guest=ana)
    refused(403, "facilitator's token", "drafts", '{"event": "lock", "id": "db"}', guest=ana)
    invitation = other.invitations()["ana"].partition("#")[2]
    for token in (None, "x" * 40, invitation.replace(".0.", ".1."), invitation[:-1], server.token + "x"):
        refused(401, "token", "entries", id="other", token=token)


@pytest.mark.parametrize("locked", [False, True])
def test_no_route_shows_a_sealed_answer_that_the_server_holds(server, locked):
    with Ledger() as ledger:
        panel = ledger.open("db", "Which?", ["gpt", "claude", "ana", Participant("chair", role="moderator")])
        panel.attempt(f"{SECRET}, maybe", SECRET, by="gpt")
        panel.answer("gpt", SECRET, stance=SECRET, prompt="Which?", details={"raw": SECRET})
        panel.ask("ana", f"gpt: {SECRET}")
        panel.notice(f"so far: {SECRET}")
        panel.answer("claude", "No idea.", prompt=f"gpt: {SECRET}")
        if locked:
            panel.lock()
            panel.reveal("claude")
    links = server.facilitator().deliberation("db").invitations()
    for guest in (None, server.guest(links["ana"], "ana"), server.guest(links["chair"], "chair")):
        for route, query in [("entries", {"id": "db", "start": start}) for start in range(6)] + [
            *[(route, {"id": "db"}) for route in ("bundle", "report")],
            *[(route, {}) for route in ("deliberations", "seat", "ledger")],
        ]:
            reply = server.request(route, guest=guest, **query)
            assert reply.status_code < 500
            assert "billing" not in texts(reply), route
    assert ("No idea." in texts(server.request("entries", id="db"))) == locked


def test_a_guest_sees_only_what_the_log_says_has_reached_them(server):
    members = ["ana", "bo", "cy", Participant("chair", role="moderator")]
    run = server.facilitator().open("db", "Which?", members, protocol="ensemble", labels={"team": "LABEL"})
    ana = server.guest(run.invitations()["ana"], "ana")
    run.ask("ana", "OWN-PROMPT")
    run.answer("bo", "FIRST", prompt="OTHER-PROMPT")
    run.answer("cy", "UNSHOWN")
    run.answer("chair", "MODERATOR")
    run.expose("ana", ["bo"])
    run.expose("bo", ["cy"])
    run.answer("bo", "LATER", round=2)
    run.remark("cy", "REMARK")
    run.review("auditor", "REVIEW", "fine")
    words = "LABEL|OWN-PROMPT|OTHER-PROMPT|FIRST|UNSHOWN|MODERATOR|LATER|REMARK|REVIEW"
    seen = set(re.findall(words, texts(server.request("entries", id="db", guest=ana))))
    assert seen == {"OWN-PROMPT", "FIRST", "REMARK"}
    assert set(re.findall(words, texts(server.request("entries", id="db")))) == set(words.split("|"))


def test_an_opening_is_refused_before_its_time_or_from_another_seat(server, refused):
    panel = server.panel()
    ana, bo, _ = server.guests(panel)
    ana.answer("mine", confidence=0.5)
    (held,) = ana._log.client.custody.held("db").values()

    def supply(field, opening=None):
        return msgspec.json.encode(wire.Supply("db", {2: {field: opening or held[field]}}))

    refused(400, "still sealed", "openings", supply("confidence"), guest=ana)
    panel.lock()
    refused(400, "still sealed", "openings", supply("text"), guest=ana)
    refused(403, "only its own", "openings", supply("confidence"), guest=bo)
    refused(400, "not what was signed", "openings", supply("confidence", held["confidence"] + b"1"), guest=ana)
    reveal = sign(signer_of(ana), "reveal", panel._chain(), {}, seat=0)
    refused(400, "is due", "statements", submission(reveal), guest=ana)
    swapped = {2: held | {"text": held["text"][:32] + b"changed my mind"}}
    refused(400, "not what was signed", "statements", submission(reveal, earlier=swapped), guest=ana)
    assert server.request("statements", submission(reveal, earlier={2: held}), guest=ana).status_code == 200


def test_a_forged_or_replayed_statement_changes_nothing(server, refused, home):
    panel, _ = server.panel(), server.panel("other")
    signer = server.facilitator()._log.sender.signers.facilitator(panel._chain())
    signed = sign(signer, "notice", panel._chain(), {"text": "soon"})
    text = canonical_struct(signed.statement).decode()
    for reason, changes in [
        ("does not match", {"signature": base64.b64encode(bytes(64)).decode()}),
        ("does not match", {"statement": text.replace('"id":"db"', '"id":"other"')}),
        ("not canonical", {"statement": text.replace(",", ", ")}),
        ("Upgrade", {"statement": text.replace('"v":3', '"v":4')}),
        ("not what was signed", {"content": {"text": bytes(32) + b"later"}}),
        ("is due", {"content": {}}),
        ("only a reveal", {"earlier": {0: {}}}),
    ]:
        refused(400, reason, "statements", submission(signed, **changes))
    refused(400, "not signed by the facilitator", "statements", submission(sign(Signer(), "lock", panel._chain(), {})))
    nested = json.loads('{"a":' * 100 + "1" + "}" * 100)
    deep = sign(signer, "notice", panel._chain(), {"text": "x", "details": nested})
    refused(400, "nested", "statements", submission(deep))
    with Ledger.init(home / "foreign") as foreign:
        for id in ("db", "new"):
            foreign.open(id, "Which database?", ["ana", "bo"]).lock()
            for record, reason in zip(foreign._log.records(id), ("another ledger", "does not hold"), strict=True):
                replayed = type(signed)(record.statement, record.entry.signature, record.openings)
                refused(400, reason, "statements", submission(replayed))


def test_a_malformed_or_oversized_request_gets_a_reason(server, refused):
    ana = server.guest(server.panel().invitations()["ana"], "ana")
    bodies = [b"", b"{", b"[]", b"\xff", b'{"statement": 1}', b"[" * 100_000, b'{"id": "\\ud800", "earlier": {}}']
    for body in [*bodies, b'{"statement": "{}", "signature": "", "content": {"text": "%"}}']:
        for route, guest in (("statements", None), ("openings", None), ("drafts", None), ("seat", ana)):
            refused(400, "", route, body, guest=guest)
    refused(403, "proof", "seat", '{"key": "ed25519:AAAA"}', guest=ana)
    refused(400, "no entry number", "openings", '{"id": "db", "earlier": {"9": {}}}')
    for query in ({}, {"id": "db", "start": -1}, {"id": "db", "start": "9" * 30}, {"id": "db", "x": 1}, {"id": ""}):
        refused(400, "malformed", "entries", **query)
    for route in ("entries", "bundle", "report", "invitations"):
        refused(404, "no deliberation", route, id="no\0such")
    refused(400, "no such proof", "proof", index=7)
    refused(400, "no such proof", "consistency", since=2, size=1)
    refused(404, "no such route", "nothing")
    refused(413, "32 MiB", "statements", bytes(wire.BODY_BYTES + 1))
    refused(413, "32 MiB", "statements", iter([bytes(2**20)] * 33))


def test_the_largest_event_fits_in_a_request(server):
    panel = server.panel()
    panel.answer("ana", "x" * (16 * 2**20 - 300))
    assert len(panel.lock_and_reveal()[0].text) == 16 * 2**20 - 300


A_HUNDRED_REQUESTS_A_SECOND = """
import itertools, types
from unswayed.server import rates
rates.time = types.SimpleNamespace(monotonic=itertools.count(step=0.01).__next__)
rates.INVITATION = rates.INVITATION._replace(burst=20)
"""


def test_a_flooding_guest_is_slowed_and_nobody_else(server):
    server.restart_with(A_HUNDRED_REQUESTS_A_SECOND)
    ana, bo, _ = server.guests(server.panel())
    with httpx.Client(headers=ana._log.client.connection.headers, trust_env=False) as flood:
        replies = (flood.get(f"{server.url}v1/bundle") for _ in range(50))
        limited = next(reply for reply in replies if reply.status_code == 429)
    assert (limited.json()["error"], limited.headers["Retry-After"]) == ("unavailable", "1")
    assert server.request("seat", guest=bo).status_code == 200
    assert ana.answer("after a pause") == 2


def test_a_bucket_fills_again_but_not_past_its_burst(monkeypatch):
    buckets, rate = rates.Buckets(), rates.Rate(2, 5)
    for now, allowed in ((0, 5), (1, 2), (100, 5)):
        monkeypatch.setattr(rates.time, "monotonic", lambda now=now: now)
        assert sum(buckets.allow("ana", rate) for _ in range(20)) == allowed


def test_a_locked_database_gives_a_retryable_error_and_no_acknowledgement(server):
    server.restart_with("from unswayed.store import sqlite; sqlite._WAIT_SECONDS = 0.1")
    server.panel()
    body = server.request("drafts", '{"event": "lock", "id": "db"}').content
    database = sqlite3.connect(server.home / "ledger/ledger.sqlite")
    database.execute("BEGIN IMMEDIATE")
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: server.request("statements", body), range(3)))
    database.close()
    for reply in replies:
        assert (reply.status_code, reply.json()["error"], reply.headers["Retry-After"]) == (503, "unavailable", "1")
        assert str(server.home) not in reply.text
    assert server.request("entries", id="db").json()["length"] == 1
    assert server.request("statements", body).status_code == 200


def test_the_description_covers_each_route_and_no_reference_dangles(server):
    reply = server.request("openapi.json", token=None)
    described = reply.json()
    assert set(re.findall(r"#/components/schemas/(\w+)", reply.text)) <= described["components"]["schemas"].keys()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            status = server.request(
                path.removeprefix("/v1/"), b"" if method == "post" else None, token=None
            ).status_code
            assert status == 401 if operation["security"] else status in (200, 400)
    assert {"/v1/statements", "/v1/openings", "/v1/entries", "/v1/proof", "/v1/bundle"} <= described["paths"].keys()


def test_serve_explains_what_it_cannot_do(server, home):
    assert "Choose another --host or --port" in cli("serve", "--port", httpx.URL(server.url).port, status=2).stderr
    assert "cannot listen on" in cli("serve", "--host", "é..x", status=2).stderr
    assert "20 or more" in cli("serve", env={"UNSWAYED_TOKEN": "short"}, status=2).stderr
    assert "private key of the ledger" in cli("serve", env={"UNSWAYED_KEYS": str(home / "none")}, status=2).stderr
    assert "not another server" in cli("--ledger", server.url, "serve", status=2).stderr
    token = cli("serve", "--show-token").stdout
    assert token == cli("serve", "--show-token").stdout
    assert token.strip().encode() not in server.stored()


def test_an_empty_host_does_not_mean_every_address(monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would have listened"))
    with pytest.raises(InputError, match="empty"):
        listen(None, "", 0, "--host", print)


def test_an_opening_that_comes_late_is_held_to_the_limit_of_nesting(server, refused):
    panel = server.panel()
    nested = json.loads('{"a":' * 100 + "1" + "}" * 100)
    signed = sign(Signer(), "answer", panel._chain(), {"text": "x", "details": nested}, seat=0, round=1)
    assert server.request("statements", submission(signed, content={})).status_code == 200
    panel.close()
    refused(400, "nested", "openings", msgspec.json.encode(wire.Supply("db", {1: signed.openings})))

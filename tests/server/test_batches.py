"""Many statements in one request."""

import json
from collections import Counter

import httpx
import msgspec
import pytest

from panels import TEXTS, answer, event, honest, opening, stream, tick
from support import cli, lines
from unswayed import IntegrityError, UnavailableError
from unswayed.drafting.events import to_event
from unswayed.format.checkpoint import verify_proof
from unswayed.format.note import VerifierKey
from unswayed.remote import connection
from unswayed_verifier import verify


def append(ledger, events):
    return ledger._log.append(list(map(to_event, events)))


def route(monkeypatch, handle):
    """Let `handle(name, request, send)` stand between the client and the server."""
    send = httpx.Client.send

    def routed(self, request, **options):
        return handle(request.url.path.rpartition("/")[2], request, lambda: send(self, request, **options))

    monkeypatch.setattr(httpx.Client, "send", routed)


@pytest.fixture
def requests(monkeypatch):
    made = Counter()
    route(monkeypatch, lambda name, _, send: made.update([name]) or send())
    return made


def test_a_panel_takes_two_requests_and_each_statement_gets_its_receipt(server, requests):
    ledger = server.facilitator()
    assert append(ledger, [*honest("a"), *honest("b")]) == (list(range(28)), None)
    assert requests == {"ledger": 1, "batch": 5}
    assert [one.verdict for one in verify().deliberations] == ["pass", "pass"]
    key = VerifierKey.parse(ledger.verifier_key)
    receipts = ledger.deliberation("b").receipts()
    assert [verify_proof(one["proof"].encode(), one["entry"].encode(), key)[0] for one in receipts] == [*range(14, 28)]
    assert ledger._log.client.custody.all_pending() == ledger._log.client.custody.held("a") == {}


def test_sealed_text_stays_here_and_confidences_go_at_the_lock(server):
    ledger = server.facilitator()
    append(ledger, [*honest()[:8], *honest("other")[:1]])
    assert [(one.text, one.confidence) for one in ledger.deliberation("d").answers()] == [
        (None, c) for c in (0.9, 0.6, 0.3)
    ]
    assert not any(text.encode() in server.stored() for text in TEXTS.values())


def test_a_reveal_opens_text_beside_a_prompt_that_is_stored_once(server):
    prompt = "".join(f"line {number}\n" for number in range(2000))
    events = [opening(), *(answer(name, prompt=prompt) for name in TEXTS), *honest()[7:]]
    assert append(server.facilitator(), events).refusal is None
    assert verify().deliberations[0].verdict == "pass"
    assert [one.content.prompt for one in server.facilitator("other")._log.records("d")[1:4]] == [prompt] * 3


def test_like_events_are_each_recorded(server, requests):
    exposing = [opening("observed"), *[event("expose", to="ana", of=["bo"])] * 3]
    ticking = [{**one, "id": "s"} for one in (stream(), *[tick({"scout": "x"}, "scout")] * 50)]
    assert append(server.facilitator(), exposing + ticking) == (list(range(55)), None)
    assert requests["batch"] == 5


def test_nothing_after_a_refused_line_is_stored_or_kept(server, home):
    events = [opening(), answer("ana"), event("reveal", by="bo"), answer("cy")]
    env = {"UNSWAYED_TOKEN": server.token, "UNSWAYED_KEYS": str(home / "facilitator")}
    done = cli("--ledger", server.url, "record", stdin=lines(events), env=env, status=2)
    assert "line 3: 'bo' has no answer to reveal" in done.stderr
    assert (len(done.stdout.splitlines()), verify().size) == (2, 2)
    custody = server.facilitator()._log.client.custody
    assert (custody.all_pending(), len(custody.held("d"))) == ({}, 1)


def test_a_batch_whose_reply_was_lost_is_stored_once(server, monkeypatch):
    def lose(name, _, send):
        reply = send()
        if name == "batch":
            raise httpx.ReadError("reset")
        return reply

    ledger, notice = server.facilitator(), event("notice", text="Again.")
    ledger.record(opening())
    with monkeypatch.context() as patch:
        patch.setattr(connection, "RETRY_SECONDS", 0.2)
        route(patch, lose)
        entries, refusal = append(ledger, [notice, answer("ana"), notice])
    assert (entries, type(refusal)) == ([], UnavailableError)
    assert append(server.facilitator(), [notice, answer("ana"), notice, notice]) == ([1, 2, 3, 4], None)


@pytest.mark.parametrize("fault", ["other entry", "other path", "no consistency", "other order"])
def test_false_receipts_are_no_acknowledgement(server, monkeypatch, fault):
    def falsify(name, request, send):
        if fault == "other order":
            body = {"statements": json.loads(request.content)["statements"][::-1]}
            monkeypatch.undo()
            reply = server.request("batch", json.dumps(body), since=1).json()
        else:
            reply = send().json()
        first, second = reply["entries"]
        changes = {
            "other path": {"entries": [first | {"path": second["path"]}, second]},
            "no consistency": {"consistency": []},
        }
        return httpx.Response(200, json=reply | changes.get(fault, {"entries": [second, first]}))

    ledger = server.facilitator()
    ledger.record(opening())
    route(monkeypatch, falsify)
    entries, refusal = append(ledger, [answer("ana"), answer("bo")])
    assert (entries, type(refusal)) == ([], IntegrityError)


def test_the_route_stops_at_a_forgery_and_repeats_its_reply(server):
    panel = server.panel()
    good, bad, after = (
        server.request("drafts", json.dumps({"event": "notice", "id": "db", "text": text})).json() for text in "abc"
    )
    body = msgspec.json.encode({"statements": [good, bad | {"signature": good["signature"]}, after]})
    reply = server.request("batch", body).json()
    assert (len(reply["entries"]), reply["lengths"]) == (1, {"db": 2})
    assert "does not match" in reply["refusal"]["message"]
    assert server.request("batch", body).json() == reply
    assert server.request("batch", body, guest=server.guests(panel)[0]).status_code == 403
    assert server.request("batch", json.dumps({"statements": [good] * 1001})).status_code == 400

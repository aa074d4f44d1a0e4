"""An entry that a later release wrote stops its own deliberation, and no other."""

import json

import pytest

from panels import event, honest, record
from unswayed import InputError, Ledger
from unswayed.drafting.statements import sign
from unswayed.format.chain import Chain
from unswayed.server import sequencer
from unswayed.server.service import Service


def append_unknown(monkeypatch):
    with Ledger() as ledger, ledger._log.writer.transaction(), monkeypatch.context() as patch:
        writer = ledger._log.writer
        patch.setattr(Chain, "admit", lambda chain, entry, key: chain.apply(entry))
        writer.add(sign(writer.signer(), "ballot", writer.chain("db"), {"text": "A vote."}))


def test_writers_and_servers_refuse_that_deliberation_alone(server, monkeypatch):
    panel = server.panel()
    with Ledger() as running:
        running.deliberation("db").notice("Before.")
        append_unknown(monkeypatch)
        for write in (running.deliberation("db").lock, panel.lock, panel.answers, lambda: panel.notice("After.")):
            with pytest.raises(InputError, match="Upgrade Unswayed"):
                write()
        record(running, honest("other"))
    with Ledger() as fresh, pytest.raises(InputError, match="Upgrade Unswayed"):
        fresh.record(event("close", id="db"))
    server.panel("third").lock()


def test_a_client_takes_it_for_no_damage(server, monkeypatch):
    panel = server.panel()
    append_unknown(monkeypatch)
    monkeypatch.setattr(sequencer, "require_understood", lambda chain: None)  # as a later server would
    with Ledger() as ledger:
        monkeypatch.setenv("UNSWAYED_TOKEN", server.token)
        service = Service(ledger._log)

        def call(route, returns, id, start, stop, since):
            return service.entries(None, id, start, stop or 99, since)

        monkeypatch.setattr(panel._log.client.connection, "call", call)
        with pytest.raises(InputError, match="Upgrade Unswayed"):
            panel.lock()
        assert panel._log.chain("db").unknown == 1
        service.close()


@pytest.mark.parametrize("change", [{"kind": "ballot"}, {"v": 4}, {"weight": 2}])
def test_a_server_admits_no_such_statement(server, change):
    server.panel()
    body = server.request("drafts", '{"event": "lock", "id": "db"}').json()
    body["statement"] = json.dumps(json.loads(body["statement"]) | change, sort_keys=True, separators=(",", ":"))
    assert server.request("statements", json.dumps(body)).status_code == 400
    assert server.request("entries", id="db").json()["length"] == 1

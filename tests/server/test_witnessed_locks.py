"""A server sends each lock to its witnesses."""

import json

import pytest

from anchoring import Witness
from panels import honest
from support import cli, lines
from unswayed import Anchors, Ledger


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

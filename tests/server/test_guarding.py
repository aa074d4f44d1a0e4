"""The proxy's guard, where the ledger is a server."""

import pytest

from unswayed.capture.replies import Choice, Reply
from unswayed.capture.requests import read_request
from unswayed.proxy.headers import About
from unswayed.proxy.recorder import BlockedError, Recorder
from unswayed_verifier.auditing.live import LiveRules

ANA = "Grant it, because the income covers the instalment three times and nothing is overdue."


def test_a_peers_answer_from_an_earlier_run_is_refused(server):
    recorder = Recorder(server.facilitator(), guard=LiveRules())

    def ask(id, name, prompt):
        return recorder.ask(id, name, read_request({"prompt": prompt}), None, (), About("file 7"))

    recorder.reply(ask("first", "ana", "Grant it?"), Reply([Choice.of(ANA)]))
    with pytest.raises(BlockedError) as raised:
        ask("second", "bo", f"Grant it? You remember: {ANA}")
    assert "earlier run 'first'" in raised.value.finding["message"]

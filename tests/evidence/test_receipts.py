"""`verify` of the file that `join --receipt` and the participant's page save."""

import json
from pathlib import Path

import pytest

from panels import answer, opening, record
from support import cli
from unswayed import Ledger
from unswayed.format.checkpoint import write_proof
from unswayed.format.record import Record
from unswayed_verifier.sources.opening import with_evidence


def save(first_key, **changes):
    """ana's receipt for entry 1, under the current checkpoint."""

    def read(evidence):
        entry = Record.unverified(evidence.chain("d")[1])
        proof = write_proof(1, evidence.inclusion(1), evidence.unverified_checkpoint.data).decode()
        rotations = [stored.data.decode() for stored in evidence.chain("")]
        receipts = [{"entry": entry.data.decode(), "proof": proof}]
        return {"name": "ana", "key": entry.statement.author, "receipts": receipts, "rotations": rotations}

    Path("receipt.json").write_text(json.dumps({"vkey": first_key} | with_evidence(None, read) | changes))


@pytest.fixture
def key(ledger):
    record(ledger, [opening(), answer("ana"), answer("bo")])
    save(ledger.verifier_key)
    return ledger.verifier_key


def test_good_receipt_is_checked_and_is_no_verdict(key):
    assert "the answer is entry 1 of a signed log of 3" in cli("verify", "receipt.json", "--key", key).stdout
    assert json.loads(cli("verify", "receipt.json", "--json").stdout)["receipts"][0]["entry"] == 1
    cli("verify", "receipt.json", "--require", "accounted", status=4)
    assert "receipts" in cli("--ledger", "receipt.json", "show", "d", status=2).stderr


@pytest.mark.parametrize(("old", "new"), [('round\\":1', 'round\\":2'), ("index 1", "index 2"), ('"}], "rot', "")])
def test_altered_receipt_is_damage(key, old, new):
    text = Path("receipt.json").read_text()
    assert old in text
    Path("receipt.json").write_text(text.replace(old, new))
    cli("verify", "receipt.json", status=3)


def test_receipt_of_another_ledger_is_refused_under_your_key(key):
    with Ledger.init("other") as other:
        cli("verify", "receipt.json", "--key", other.verifier_key, status=3)


def test_rotation_is_followed_and_without_it_the_new_key_is_asked_for(key, ledger):
    new = ledger.rotate_key()
    save(key)
    cli("verify", "receipt.json", "--key", key)
    save(key, rotations=[])
    assert "--key" in cli("verify", "receipt.json", status=4).stderr
    cli("verify", "receipt.json", "--key", new)

"""What a reviewer who trusts nobody can check."""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import msgspec
import pytest

from anchoring import Authority, Witness
from histories import cut_back
from panels import TEXTS, honest, leaky, record
from support import cli, lines, missing
from unswayed import Anchors, IntegrityError, Ledger
from unswayed.drafting.statements import sign
from unswayed.format.checkpoint import Checkpoint
from unswayed_verifier import Trust, verify

ALL = ["ledger-key", "participant-keys", "timestamped", "witnessed"]
REQUIRE = [word for kind in ALL for word in ("--require", kind)]
LOCKED = 8  # how many of an honest panel's events it takes to get to the lock


@pytest.fixture
def authority(home):
    with Authority(home / "authority").serving() as serving:
        yield serving


@pytest.fixture
def witness():
    with Witness().serving() as serving:
        yield serving


@pytest.fixture
def anchored(ledger, authority, witness):
    ledger.anchors = Anchors([authority.url], {str(witness.key): witness.url})
    return ledger


@pytest.fixture
def stranger(home, ledger, authority, witness):
    """Verifies with an empty home folder, and only what is public."""
    desk = home / "stranger"
    (desk / "home").mkdir(parents=True)
    shutil.copy(authority.root, desk / "root.pem")
    keys = "".join(f'{name} = "{cli("keys", "generate", name).stdout.strip()}"\n' for name in TEXTS)
    (desk / "trust.toml").write_text(
        f'ledger_keys = ["{ledger.verifier_key}"]\ntimestamp_roots = ["root.pem"]\n'
        f'witnesses = ["{witness.key}"]\n[participants]\n{keys}'
    )
    env = {"HOME": str(desk / "home"), **dict.fromkeys(["UNSWAYED_LEDGER", "UNSWAYED_KEYS", "UNSWAYED_CACHE"], "")}

    def check(where, *arguments, status=0):
        done = cli(
            "verify", where, "--trust", desk / "trust.toml", "--json", *REQUIRE, *arguments, status=status, env=env
        )
        assert not list((desk / "home").iterdir())
        result = json.loads(done.stdout)
        return result.get("error") or result["deliberations"][-1]

    return check


def bundle(id="d"):
    cli("prove", id, "-o", "bundle.json")
    return "bundle.json"


def receipt_of(ledger, id):
    return next(one.content.receipt for one in ledger._log.records(id) if one.kind == "anchor")


def plant(ledger, id, receipt):
    writer = ledger._log.writer
    with writer.transaction():
        writer.add(sign(writer.signer(), "anchor", writer.chain(id), {"receipt": receipt}))


def test_stranger_verifies_a_timestamped_and_witnessed_bundle(anchored, stranger, authority):
    cli("record", stdin=lines(leaky("other") + honest() + honest("later")))
    cli("anchor")
    judgement = stranger(bundle())
    assert (judgement["verdict"], judgement["trust"]) == ("pass", ALL)
    assert json.loads(cli("verify", "bundle.json", "--json").stdout)["deliberations"][0]["trust"] == []
    assert "were witnessed at" in cli("verify", "bundle.json", "--trust", "stranger/trust.toml").stdout
    receipt = receipt_of(anchored, "d")
    (authority.folder / "token").write_bytes(receipt.timestamps[0])
    (authority.folder / "text").write_bytes(Checkpoint.parse(receipt.checkpoint.encode()).note.text)
    assert b"Verification: OK" in authority.openssl("ts -verify -data text -in token -CAfile root.pem").stdout


def test_bundle_with_any_one_entry_left_out_is_caught(anchored, stranger):
    record(anchored, honest())
    whole = json.loads(Path(bundle()).read_text())
    for place in range(len(whole["entries"])):
        Path("cut.json").write_text(
            json.dumps(whole | {"entries": whole["entries"][:place] + whole["entries"][place + 1 :]})
        )
        last = place == len(whole["entries"]) - 1
        assert stranger("cut.json", status=4 if last else 3)


def test_history_rewritten_with_the_ledgers_own_key_is_caught(anchored, stranger, home):
    record(anchored, leaky())
    (home / "kept").write_text(anchored.checkpoint(), encoding="utf-8")
    genuine = receipt_of(anchored, "d")
    anchored.close()
    cut_back(home / "ledger", 0)
    assert "fork: the witness" in cli("record", stdin=lines(honest())).stderr
    assert "witnessed" not in stranger(bundle(), status=4)["trust"]
    assert "fork: the witness" in cli("anchor", status=3).stderr
    assert "fork" in stranger(home / "ledger", "--extends", "kept", status=3)
    with Ledger() as forger:
        plant(forger, "d", genuine)
    assert "fork" in stranger(home / "ledger", status=3)


def test_rollback_is_caught_by_a_kept_checkpoint_by_the_cache_and_by_the_witness(anchored, stranger, home):
    record(anchored, honest() + leaky("hidden"))
    (home / "kept").write_text(anchored.checkpoint(), encoding="utf-8")
    cli("list")
    anchored.close()
    cut_back(home / "ledger", 15)
    assert stranger(home / "ledger")["verdict"] == "pass"
    assert "rollback" in stranger(home / "ledger", "--extends", "kept", status=3)
    assert "rollback" in cli("list", status=3).stderr
    assert "rollback" in cli("anchor", status=3).stderr


def test_a_refusal_by_a_witness_that_has_cosigned_nothing_is_no_fork(ledger, witness):
    record(ledger, honest())
    witness.reply = lambda body: (422, b"")
    said = cli("anchor", "--witness", witness.key, witness.url, status=2).stderr
    assert "it answered 422" in said and "fork" not in said


def test_fork_is_reported_with_both_checkpoints(ledger, home):
    ledger.close()
    shutil.copytree(home / "ledger", home / "twin")
    cli("record", stdin=lines(honest()))
    cli("--ledger", "twin", "record", stdin=lines(honest()))
    ours, theirs = cli("checkpoint").stdout, cli("--ledger", "twin", "checkpoint").stdout
    (home / "theirs").write_text(theirs, encoding="utf-8")
    for where in (home / "ledger", bundle()):
        evidence = cli("verify", where, "--extends", "theirs", status=3).stderr
        assert "fork" in evidence and ours in evidence and theirs in evidence


@pytest.mark.parametrize("taken", ["timestamps", "cosignature"])
def test_receipt_taken_from_another_checkpoint_is_caught(anchored, stranger, home, taken):
    record(anchored, honest("other"))
    other, anchored.anchors = receipt_of(anchored, "other"), Anchors()
    record(anchored, honest()[:LOCKED])
    line = other.checkpoint.splitlines(keepends=True)[-1] if taken == "cosignature" else ""
    stamps = other.timestamps if taken == "timestamps" else []
    plant(anchored, "d", msgspec.structs.replace(other, checkpoint=anchored.checkpoint() + line, timestamps=stamps))
    record(anchored, honest()[LOCKED:])
    assert "receipt does not hold" in stranger(home / "ledger", status=3)


def test_whole_receipt_from_before_the_lock_grants_nothing(anchored, stranger):
    record(anchored, honest("other"))
    anchored.anchors = Anchors()
    record(anchored, honest()[:LOCKED])
    plant(anchored, "d", receipt_of(anchored, "other"))
    record(anchored, honest()[LOCKED:])
    assert stranger(bundle(), status=4)["trust"] == ALL[:2]


def test_receipt_obtained_only_after_the_reveals_grants_nothing(anchored, stranger, authority, witness):
    authority.down = witness.down = True
    done = cli("record", stdin=lines(honest()))
    assert (done.stdout.count("\n"), done.stderr.count("gave no receipt")) == (14, 2)
    authority.down = witness.down = False
    cli("anchor", "--id", "d")
    judgement = stranger(bundle(), status=4)
    assert (judgement["verdict"], judgement["trust"]) == ("pass", ALL[:2])
    assert "does not name the receipt" in judgement["untrusted"]["witnessed"]


def test_anchor_that_was_down_at_the_lock_can_be_asked_again_before_the_reveals(anchored, stranger, witness):
    witness.down = True
    record(anchored, honest()[:LOCKED])
    assert "other receipts are in entry" in cli("anchor", status=2).stderr
    witness.down = False
    anchored.anchor("d")
    record(anchored, honest()[LOCKED:])
    assert stranger(bundle())["trust"] == ALL


def test_quorum_and_roots_are_the_readers(anchored, witness, home):
    record(anchored, honest())
    absent, foreign = str(Witness("witness.example/two").key), Authority(home / "foreign").root.read_text()

    def granted(**trust):
        return verify(trust=Trust(**trust)).deliberations[0].trust

    assert granted(witnesses=[str(witness.key), absent], timestamp_roots=[foreign]) == []
    assert granted(witnesses=[str(witness.key), absent], witness_quorum=1) == ["witnessed"]


def test_nothing_is_contacted_unless_it_was_saved(ledger, authority):
    cli("anchor", status=2)
    cli("anchor", "--timestamp", authority.url)
    cli("record", stdin=lines(honest("one")))
    assert authority.calls == 1
    cli("anchor", "--timestamp", authority.url, "--save")
    cli("anchor", "--clear")
    cli("record", stdin=lines(honest("two")))
    assert authority.calls == 2


@pytest.mark.slow
def test_real_witness_cosigns_and_refuses_a_fork(ledger, home):
    command = os.environ.get("AICS_WITNESS") or missing("AICS_WITNESS does not name the aics-witness program")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def run(*arguments):
        return subprocess.run(
            [command, *arguments, "--config", "w/witness.json"], capture_output=True, text=True, check=True
        )

    printed = run("init", "--name", "witness.example/real", "--listen", f"127.0.0.1:{port}")
    key = next(word for word in printed.stdout.split() if word.startswith("witness.example/real+"))
    run("add-log", "--origin", "example.com/test", "--vkey", ledger.verifier_key)
    with subprocess.Popen([command, "serve", "--config", "w/witness.json"]) as server:
        try:
            for _ in range(300):
                with socket.socket() as knock:
                    if knock.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            ledger.anchors = Anchors(witnesses={key: f"http://127.0.0.1:{port}"})
            record(ledger, honest("one") + honest("two"))
            assert [one.trust for one in verify(trust=Trust(witnesses=[key])).deliberations] == [["witnessed"]] * 2
            ledger.close()
            cut_back(home / "ledger", 15)
            with Ledger() as forger, pytest.raises(IntegrityError, match="fork"):
                record(forger, leaky("two"))
                forger.anchor()
        finally:
            server.terminate()

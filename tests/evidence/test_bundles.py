import json
from pathlib import Path

import pytest

from panels import TEXTS, event, honest, leaky, record, sayings, stream, tick, with_id
from support import cli
from unswayed_verifier import prove, verify
from unswayed_verifier.core.bundle import MAX_BYTES


def judged(bundle):
    Path("bundle").write_bytes(bundle if isinstance(bundle, bytes) else json.dumps(bundle).encode())
    (judgement,) = verify("bundle").deliberations
    return judgement


def test_bundle_holds_nothing_of_another_deliberation_and_every_reading_command_takes_it(ledger):
    for ours, theirs in zip(leaky(), honest("secret-project", question="Whom to lay off?"), strict=False):
        record(ledger, [ours, theirs])
    bundle = prove("d")
    assert b"secret-project" not in bundle and b"lay off" not in bundle
    assert judged(bundle) == verify().deliberations[0]
    for command in (["list"], ["show", "d"], ["report"], ["report", "d"], ["query", "contaminated"], ["checkpoint"]):
        assert cli("--ledger", "bundle", *command).stdout
    assert judged(prove("d", "bundle")).verdict == "fail"
    assert "no deliberation" in cli("prove", "nothing", "-o", "none", status=2).stderr
    assert not Path("none").exists()


def test_cut_tail_turns_no_gate_to_pass(ledger):
    events = honest()
    record(ledger, [*events[:-1], events[4], events[-1]])  # a second answer, just before the close
    bundle = json.loads(prove("d"))
    assert judged(bundle).gates["G2"] == "fail"
    for kept in range(1, len(bundle["entries"]) - 1):
        assert set(judged(bundle | {"entries": bundle["entries"][:kept]}).gates.values()) == {"unproven"}


@pytest.mark.parametrize("options", [{"withhold_prompts": True}, {"withhold": ["ana"]}])
@pytest.mark.parametrize("events", [honest(), leaky()], ids=["honest", "leaky"])
def test_what_rested_on_withheld_text_is_unproven(ledger, events, options):
    record(ledger, events)
    bundle = prove("d", **options)
    assert judged(bundle).gates["G1"] == "unproven"
    assert bundle.count(TEXTS["ana"].encode()) == (0 if "withhold" in options else 1)


def test_withholding_what_explains_a_match_makes_no_accusation(ledger):
    events = leaky()
    events[1]["prompt"] = events[3]["prompt"] = events[2]["prompt"]  # all had the passage from the same brief
    record(ledger, events)
    bundle = json.loads(prove("d"))
    assert judged(bundle).gates["G1"] == "pass"
    bundle["entries"][1]["withheld"] = ["prompt"]
    del bundle["entries"][1]["content"]["prompt"]
    assert judged(bundle).gates["G1"] == "unproven"


def test_stream_takes_along_the_one_that_it_continues(ledger):
    record(ledger, with_id("before", [stream(), tick(sayings(1), "scout"), event("close")]))
    record(ledger, [stream(continues="before"), tick(sayings(2), "scout", sayings(1)["seer"]), event("close")])
    bundle = json.loads(prove("d"))
    assert judged(bundle).gates["V3"] == "fail"
    for previous in ([], bundle["previous"][:1]):
        Path("cut").write_text(json.dumps(bundle | {"previous": previous}))
        cli("verify", "cut", status=3)


def test_bundle_extends_a_kept_checkpoint_only_with_the_proof(ledger):
    record(ledger, honest("earlier"))
    Path("kept").write_text(ledger.checkpoint(), encoding="utf-8")
    record(ledger, honest())
    cli("prove", "d", "-o", "plain")
    assert "prove --extends" in cli("verify", "plain", "--extends", "kept", status=2).stderr
    cli("prove", "d", "-o", "joined", "--extends", "kept")
    cli("verify", "joined", "--extends", "kept")
    Path("crlf").write_bytes(Path("kept").read_bytes().replace(b"\n", b"\r\n"))
    assert "CRLF" in cli("verify", "--extends", "crlf", status=2).stderr


def test_truncated_oversized_or_foreign_bundle_is_refused_and_writes_nothing(ledger, home):
    record(ledger, honest())
    bundle = prove("d")
    Path("short").write_bytes(bundle[:3000])
    Path("deep").write_bytes(b'{"unswayed_bundle": 1, "x": ' + b"[" * 100_000)
    Path("foreign").write_bytes(b"PK\x03\x04")
    with Path("huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    before = set(home.rglob("*"))
    for name, status in {"short": 3, "deep": 3, "foreign": 2, "huge": 2}.items():
        assert name in cli("verify", name, status=status).stderr
        cli("--ledger", name, "query", "failed", status=status)
    assert set(home.rglob("*")) == before

"""The examples on a real small model, through the installed command. Add `-s` to read what it says.

UNSWAYED_TEST_MODEL_URL names a running server, with its `/v1`; without it, the test starts its own.
"""

import contextlib
import json
import os
import socket
import subprocess
import time

import httpx
import pytest

from support import ROOT, UNSWAYED, cli, shared

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def url():
    if running := os.environ.get("UNSWAYED_TEST_MODEL_URL"):
        yield running
        return
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([shared("tools/local-model"), str(port)], stderr=subprocess.DEVNULL) as server:
        try:
            wait_until_ready(server, f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def wait_until_ready(server, health):
    deadline = time.monotonic() + 900  # its first start installs the model
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(httpx.HTTPError):
            if httpx.get(health).is_success:
                return
        time.sleep(1)
    pytest.fail("the local model did not start")


def run_example(name, url):
    """Returns the gates. The model may take longer than `cli` waits."""
    command = [UNSWAYED, "run", ROOT / "examples" / f"{name}.toml", "--base-url", url]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=1800)
    print(f"\n{done.stdout}{done.stderr}")
    assert done.returncode in (0, 4)
    (judgement,) = json.loads(cli("verify", "--json", status=done.returncode).stdout)["deliberations"]
    return judgement["gates"]


def query(sql):
    return json.loads(cli("query", sql, "--format", "json").stdout)


def test_silent_start(ledger, url):
    gates = run_example("silent-start", url)
    assert [gates[gate] for gate in ("G1", "G2", "G3")] == ["pass"] * 3
    assert gates["G4"] in ("pass", "unproven")
    answers = query("SELECT status, basis, stance, text FROM answers")
    assert len(answers) >= 2
    for answer in answers:
        assert (answer["status"], answer["basis"]) == ("independent", "prompt-first")
        assert answer["stance"] in ("postgres", "sqlite", "mongodb")
        assert answer["text"]


def test_a_stream_of_ten_ticks(ledger, url):
    assert run_example("voices", url) == dict.fromkeys(["V1", "V2", "V3", "V4"], "pass")
    assert [row["tick"] for row in query("SELECT tick FROM candidates WHERE selected ORDER BY tick")] == [*range(1, 11)]
    assert len(query("losers")) >= 10


@pytest.mark.parametrize("structure", ["ensemble", "chain", "debate", "graph"])
def test_structures(ledger, url, structure):
    assert run_example(structure, url) == {"S1": "pass"}
    assert len(query("SELECT DISTINCT participant FROM answers WHERE text <> ''")) >= 2

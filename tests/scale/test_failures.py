import functools
import time

import pytest

from postgres_support import PASSWORD, sql
from scale import fleet
from unswayed import Ledger
from unswayed.format.checkpoint import verify_proof
from unswayed.format.encoding import canonical_struct
from unswayed.format.merkle import subtree_root
from unswayed.format.note import VerifierKey
from unswayed.format.statement import parse_entry
from unswayed.store.reading import read
from unswayed_verifier import verify


@pytest.mark.slow
def test_a_killed_server_and_a_crashed_database_lose_and_double_nothing(cluster, postgres, home):
    with Ledger.init(postgres) as ledger:
        key = VerifierKey.parse(ledger.verifier_key)
    deadline = time.monotonic() + fleet.SECONDS

    def wait_for(size):
        while sql(postgres, "SELECT count(*) FROM entries")[0][0] < size:
            assert time.monotonic() < deadline
            assert not running.ready(), running.get()
            time.sleep(0.3)

    with (
        (home / "servers.log").open("a") as log,
        fleet.server(postgres, home / "keys", log) as (doomed, first),
        fleet.server(postgres, home / "keys", log) as (_, second),
        fleet.clients([first, second], home) as running,
    ):
        wait_for(fleet.EVENTS // 3)
        doomed.kill()
        wait_for(fleet.EVENTS * 2 // 3)
        cluster.crash()
        time.sleep(1)
        cluster.start()
        outcomes = running.get(deadline - time.monotonic())

    logged = (home / "servers.log").read_text()
    assert sum(outcome.moves > 0 for outcome in outcomes) >= fleet.CLIENTS // 2
    assert "cannot connect" in logged
    assert "Traceback" not in logged and PASSWORD not in logged

    verification = verify(postgres)
    everything = list(range(verification.size))
    assert verification.size >= fleet.EVENTS
    assert {judgement.verdict for judgement in verification.deliberations} == {"pass"}
    assert sorted(entry for outcome in outcomes for entry in outcome.entries) == everything

    with read(postgres) as reader:
        stored = [row.data for row in reader.rows(0, verification.size)]
        nodes, proven = functools.cache(reader.node), []
        for receipt in (receipt for outcome in outcomes for receipt in outcome.receipts):
            index, checkpoint = verify_proof(receipt["proof"].encode(), receipt["entry"].encode(), key)
            assert stored[index] == receipt["entry"].encode()
            assert checkpoint.root == subtree_root(nodes, 0, checkpoint.size)
            proven.append(index)
    assert sorted(proven) == everything
    assert len({canonical_struct(parse_entry(data).statement) for data in stored}) == len(stored)

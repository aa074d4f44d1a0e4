"""Times 32 clients that record 10,000 events through two servers on one PostgreSQL, all on this machine.

usage: python benchmarks/servers.py      It needs Debian's postgresql, and starts a cluster of its own.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/helpers"))

from postgres_support import programs, running_cluster
from scale import fleet
from support import cli
from unswayed import Ledger
from unswayed_verifier import export, verify


def verify_seconds(where: str | Path, size: int) -> float:
    started = time.monotonic()
    if verify(where).size != size:
        sys.exit("the ledger does not hold exactly the events that were acknowledged")
    return round(time.monotonic() - started, 2)


def measure() -> dict:
    """An event's latency runs from the call to its checked and stored receipt."""
    if programs() is None:
        sys.exit("Debian's postgresql is not installed")
    with running_cluster() as cluster, tempfile.TemporaryDirectory() as name:
        where, folder = cluster.database(), Path(name)
        Ledger.init(where, keys=folder / "keys").close()
        with (
            fleet.server(where, folder / "keys", subprocess.DEVNULL) as (_, first),
            fleet.server(where, folder / "keys", subprocess.DEVNULL) as (_, second),
            fleet.clients([first, second], folder) as running,
        ):
            times = [pair for outcome in running.get(fleet.SECONDS) for pair in outcome.times]
        sent, acknowledged = zip(*times, strict=True)
        percentiles = statistics.quantiles([end - start for start, end in times], n=100)
        export(folder / "export", where)
        cli("--ledger", folder / "copy", "restore", folder / "export")
        return {
            "events": len(times),
            "events_per_second": round(len(times) / (max(acknowledged) - min(sent))),
            "median_ms": round(percentiles[49] * 1000),
            "p99_ms": round(percentiles[98] * 1000),
            "verify_postgres_seconds": verify_seconds(where, len(times)),
            "verify_sqlite_seconds": verify_seconds(folder / "copy", len(times)),
        }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=1))

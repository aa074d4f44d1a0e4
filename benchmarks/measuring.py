"""Timing whole commands, and the baselines that they are set against."""

import hashlib
import json
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from workload import Event

UNSWAYED = str(Path(sys.executable).with_name("unswayed"))
CORES = len(os.sched_getaffinity(0))


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(*measures: Callable[[], float], rounds: int = 3) -> list[float]:
    """The measures take turns, so that a busy spell falls on all alike."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def _start(ledger: Path, arguments: tuple[object, ...], stdin: Path | None) -> subprocess.Popen[bytes]:
    with (stdin or Path(os.devnull)).open("rb") as source:
        command = [UNSWAYED, "--ledger", str(ledger), *map(str, arguments)]
        return subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def _finish(process: subprocess.Popen[bytes]) -> None:
    errors = process.communicate()[1]
    if process.returncode not in (0, 1, 4):  # a verdict is no failure of the command
        sys.exit(f"{process.args} exited with {process.returncode}: {errors.decode()}")


def command(ledger: Path, *arguments: object, stdin: Path | None = None) -> float:
    return seconds(lambda: _finish(_start(ledger, arguments, stdin)))


def resident(pid: int) -> int:
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(resident(int(child)) for child in children)


def peak_memory(ledger: Path, *arguments: object, stdin: Path | None = None) -> tuple[float, float]:
    """MiB resident in a command and its workers together, sampled ten times a second; and its seconds."""
    started, peak, process = time.perf_counter(), 0, _start(ledger, arguments, stdin)
    while process.poll() is None:
        peak = max(peak, resident(process.pid))
        time.sleep(0.1)
    _finish(process)
    return peak / 2**20, time.perf_counter() - started


def bare_ed25519(*, checking: bool, count: int = 10_000) -> float:
    """Signatures made, or checked, a second."""
    private, message = Ed25519PrivateKey.generate(), os.urandom(400)
    public, signature = private.public_key(), private.sign(message)
    if checking:
        return count / seconds(lambda: [public.verify(signature, message) for _ in range(count)])
    return count / seconds(lambda: [private.sign(message) for _ in range(count)])


def bare_commits(file: Path, events: list[Event]) -> float:
    database = sqlite3.connect(file, isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE log (line)")
    lines = [(json.dumps(event),) for event in events]
    elapsed = seconds(lambda: [database.execute("INSERT INTO log VALUES (?)", line) for line in lines])
    database.close()
    return len(events) / elapsed


class Peer:
    """agent-receipts, signing in the same process. It keeps a hash of each event, and not its text."""

    def __init__(self, file: Path, *, wal: bool = False) -> None:
        import agent_receipts

        self._library, self._keys = agent_receipts, agent_receipts.generate_key_pair()
        if wal:
            sqlite3.connect(file).execute("PRAGMA journal_mode = WAL").connection.close()
        self._store, self._count, self._previous = agent_receipts.open_store(str(file)), 0, None

    def _append(self, event: Event) -> None:
        peer, self._count = self._library, self._count + 1
        digest = "sha256:" + hashlib.sha256(json.dumps(event).encode()).hexdigest()
        fields = peer.CreateReceiptInput(
            issuer=peer.Issuer(id="did:agent:bench"),
            principal=peer.Principal(id="did:user:bench"),
            action=peer.ActionInput(type="filesystem.file.read", risk_level="low", parameters_hash=digest),
            outcome=peer.Outcome(status="success"),
            chain=peer.Chain(sequence=self._count, previous_receipt_hash=self._previous, chain_id="bench"),
        )
        receipt = peer.sign_receipt(peer.create_receipt(fields), self._keys.private_key, "did:agent:bench#key")
        self._previous = peer.hash_receipt(receipt)
        self._store.insert(receipt, self._previous)

    def appends(self, events: list[Event]) -> float:
        return len(events) / seconds(lambda: [self._append(event) for event in events])

    def checks(self) -> float:
        def check() -> None:
            if not self._library.verify_stored_chain(self._store, "bench", self._keys.public_key).valid:
                sys.exit("the peer's chain does not verify")

        return self._count / seconds(check)

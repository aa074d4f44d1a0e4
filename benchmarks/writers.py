"""Many writers: threads on one ledger, clients of one server, and a large panel. Linux only."""

import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import UNSWAYED, seconds
from workload import PANEL_EVENTS, Event, panel, panels, write

from unswayed import Ledger

_TOKEN = "a-token-for-the-benchmarks-only"

Program = list[str]
OURS: Program = [UNSWAYED]


def through_a_pipe(ledger: Path, events: list[Event], program: Program = OURS) -> float:
    """Events a second, where each line goes to `record` only when the one before is acknowledged."""
    first, *lines = [f"{json.dumps(event)}\n".encode() for event in events]
    command = [*program, "--ledger", str(ledger), "record"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def send(line: bytes) -> None:
            os.write(process.stdin.fileno(), line)
            if not process.stdout.readline():
                sys.exit("`record` stopped")

        send(first)
        return len(lines) / seconds(lambda: list(map(send, lines)))


def from_threads(where: Path, threads: int = 32, each: int = 280) -> float:
    """Events a second, where threads share a ledger and each waits until its event is durable."""
    shares = [list(panels(each, first=thread * each)) for thread in range(threads)]
    with Ledger(where) as ledger, ThreadPoolExecutor(threads) as pool:
        elapsed = seconds(lambda: list(pool.map(lambda events: list(map(ledger.record, events)), shares)))
    return sum(map(len, shares)) / elapsed


def _environment(keys: Path) -> dict[str, str]:
    return os.environ | {"UNSWAYED_TOKEN": _TOKEN, "UNSWAYED_KEYS": str(keys)}


@contextlib.contextmanager
def _serving(program: Program, where: str, folder: Path) -> Iterator[str]:
    command, environment = [*program, "--ledger", where], _environment(folder / "server-keys")
    subprocess.run([*command, "init"], env=environment, capture_output=True, check=True)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*command, "serve", "--port", "0"], env=environment, **pipes) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def _record(program: Program, url: str, file: Path, keys: Path) -> None:
    command = [*program, "--ledger", url, "record", str(file)]
    done = subprocess.run(command, env=_environment(keys), stdout=subprocess.PIPE, check=True)
    if done.stdout.count(b"\n") != file.read_bytes().count(b"\n"):
        sys.exit("an event was not acknowledged")


def from_clients(program: Program, where: str, clients: int = 8, each: int = 100 * PANEL_EVENTS) -> float:
    """Events a second, where `record` clients of one server each send a file of panels. Start-up is included."""
    with tempfile.TemporaryDirectory() as name, _serving(program, where, folder := Path(name)) as url:
        files = [write(folder / f"{client}.jsonl", panels(each, first=client * each)) for client in range(clients)]
        with ThreadPoolExecutor(clients) as pool:
            elapsed = seconds(
                lambda: list(pool.map(lambda file: _record(program, url, file, file.with_suffix(".keys")), files))
            )
    return clients * each / elapsed


def panel_cpu(members: int, keys: Path, program: Program = OURS) -> float:
    """The seconds of CPU that a server and its client take, start-up included, for four panels of this size."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    with tempfile.TemporaryDirectory() as name, _serving(program, f"{name}/ledger", Path(name)) as url:
        events = (event for number in range(4) for event in panel(number, members))
        _record(program, url, write(Path(name, "panels.jsonl"), events), keys)
    # The next server may get this one's port, and would then be taken for an impostor.
    for pin in keys.glob("remote/*.pin"):
        pin.unlink()
    return used() - before

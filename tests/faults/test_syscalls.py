"""Each write and sync of a command fails in turn, or the command is killed there. strace injects the faults."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from forking import Child
from panels import honest, leaky, record
from support import cli, lines, program
from unswayed import InputError, Ledger
from unswayed_verifier import export, query, verify

CALLS = "write,pwrite64,fsync,fdatasync,ftruncate,rename,renameat,renameat2,link,linkat"
COMMANDS = {
    "init": ["--ledger", "new", "init"],
    "record": ["record"],
    "import": ["import", "events.jsonl"],
    "export": ["export", "export"],
    "erase": ["erase", "--id", "leaky", "--reason", "Asked.", "--yes"],
    "refresh": ["query", "failed"],
}
EVENTS = lines(honest("new"))
BEFORE = 25


def traced(command, *injection):
    """Only the main thread is traced, which is the one that writes."""
    output, errors = Path("../output"), Path("../errors")
    with Path("events.jsonl").open() as events, output.open("w") as printed, errors.open("w") as remarked:
        child = Child(command, {}, [events, printed, remarked])
    arguments = [program("strace"), "-o", "../trace", "-e", f"trace={CALLS}", *injection, "-p", str(child.pid)]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as strace:
        assert "attached" in strace.stderr.readline()
        child.start()
        return subprocess.CompletedProcess(command, child.wait(), output.read_text(), errors.read_text())


def check_aftermath(name, done):
    if name == "init":
        try:
            Ledger.init("new").close()
            assert done.stdout == ""  # no key was handed out for a ledger that is not there
        except InputError:
            pass
        with Ledger("new") as ledger:
            assert done.stdout.strip() in ("", ledger.verifier_key)
            record(ledger, honest())
        assert verify("new").size == 14
        return
    size = verify().size
    if name == "record":
        assert size >= BEFORE + done.stdout.count("\n")
        assert all(json.loads(line)["entry"] < size for line in done.stdout.splitlines())
    elif name == "import":
        assert size == BEFORE + 14 or (size == BEFORE and done.returncode)
    elif name == "export":
        # Between two renames there is, for an instant, no export; there is never half of one.
        assert verify("export").size in (14, BEFORE) if Path("export").exists() else done.returncode
        export("export")
        assert verify("export").size == BEFORE and not list(Path().glob(".export*"))
    elif name == "erase":
        if done.returncode:
            cli(*COMMANDS[name])
        assert b"A colleague wrote" not in b"".join(file.read_bytes() for file in Path("ledger").iterdir())
    assert query("SELECT count(*) AS n FROM entries")["n"].to_pylist() == [verify().size]
    with Ledger() as ledger:
        record(ledger, honest("afterwards"))


@pytest.mark.parametrize("fault", ["error=EIO", "error=ENOSPC", "signal=KILL"])
@pytest.mark.parametrize("name", COMMANDS)
def test_fault_at_each_write_loses_nothing_and_acknowledges_nothing_false(home, monkeypatch, share, name, fault):
    work, pristine = home / "work", home / "pristine"
    for variable in ("LEDGER", "KEYS", "CACHE"):
        monkeypatch.setenv(f"UNSWAYED_{variable}", str(work / variable.lower()))
    with Ledger.init() as ledger:
        record(ledger, honest())
        export(work / "export")
        record(ledger, leaky("leaky"))
    (work / "events.jsonl").write_text(EVENTS)
    work.rename(pristine)

    def reset():
        os.chdir(home)
        shutil.rmtree(work, ignore_errors=True)
        os.chdir(shutil.copytree(pristine, work))

    reset()
    assert traced(COMMANDS[name]).returncode == 0
    counts = Counter(re.findall(r"^(\w+)\(", (home / "trace").read_text(), re.MULTILINE))
    places = [(call, nth) for call, count in sorted(counts.items()) for nth in range(1, count + 1)]
    # Parquet is written a few bytes at a time, and all writes into one new file are alike.
    places = [
        (call, nth) for call, nth in places if call != "write" or counts[call] < 60 or nth % (counts[call] // 20) == 1
    ]
    assert len(places) > 3
    chosen = share(places, 2)
    for call, nth in chosen:
        reset()
        done = traced(COMMANDS[name], "-e", f"inject={call}:{fault}:when={nth}")
        place = f"{call} number {nth}: exit {done.returncode}\n{done.stderr}"
        assert "Traceback" not in done.stderr, place
        assert done.returncode in ((0, -9) if "KILL" in fault else (0, 2)), place
        assert done.returncode != 2 or "error: " in done.stderr, place
        check_aftermath(name, done)
    print(f"{name}, {fault}: {len(chosen)} places")

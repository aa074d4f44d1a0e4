"""Writers that are killed, a clock that jumps, a lock that is held, and readers in the midst of it."""

import contextlib
import multiprocessing
import os
import random
import signal
import time

import apsw
import pytest

from panels import honest, record
from unswayed import Ledger, UnavailableError
from unswayed.store import sqlite
from unswayed_verifier import query, verify

WRITERS = 3


def write_for_ever(name, acknowledged, pause):
    descriptor = os.open(acknowledged, os.O_WRONLY | os.O_APPEND)
    with Ledger() as ledger:
        for number in range(10_000):
            for event in honest(f"{name}-{number}"):
                os.write(descriptor, f"{ledger.record(event)} {event['id']} {event['event']}\n".encode())
                time.sleep(pause.value)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_no_acknowledged_entry_is_lost_when_writers_are_killed(home, share):
    Ledger.init().close()
    acknowledged, chance, kills = home / "acknowledged", random.Random(1), 1000 if share.full else 30
    acknowledged.touch()
    pause = multiprocessing.RawValue("d", 0)

    def start(name):
        process = multiprocessing.get_context("fork").Process(target=write_for_ever, args=(name, acknowledged, pause))
        process.start()
        return process

    writers = [start(f"first{number}") for number in range(WRITERS)]
    try:
        for kill in range(kills):
            # However slow the machine, something is written between one kill and the next.
            written, deadline = acknowledged.stat().st_size, time.monotonic() + 60
            while acknowledged.stat().st_size == written and time.monotonic() < deadline:
                time.sleep(0.001)
            time.sleep(chance.uniform(0, 0.02))
            victim = writers.pop(chance.randrange(WRITERS))
            victim.kill()
            victim.join()
            assert victim.exitcode == -signal.SIGKILL  # and not an error of its own
            writers.append(start(f"heir{kill}"))
            if kill % (kills // 5) == 0:
                pause.value = 0.03  # or the longer a reader took, the more the next would have to read
                assert "fail" not in {one.verdict for one in verify().deliberations}
                assert len(query("failed")) == 0
                pause.value = 0
    finally:
        for writer in writers:
            writer.kill()
            writer.join()
    size = verify().size
    stored = {
        " ".join(map(str, row.values())) for row in query("SELECT entry, deliberation, kind FROM entries").to_pylist()
    }
    promised = acknowledged.read_text().splitlines()
    assert len(promised) > kills and stored.issuperset(promised)
    with Ledger() as ledger:
        # A commit that was written, but not yet announced to readers or acknowledged, appears on recovery.
        assert size <= record(ledger, honest())[0] == verify().size - len(honest()) <= size + WRITERS
    print(f"{kills} kills, {len(promised)} acknowledged entries, none lost")


def test_clock_that_jumps_back_changes_no_verdict(ledger, monkeypatch):
    now = time.time_ns()
    for step, event in enumerate(honest()):
        monkeypatch.setattr(time, "time_ns", lambda step=step: now - step * 3600 * 10**9)
        ledger.record(event)
    monkeypatch.setattr(time, "time_ns", lambda: now)
    assert verify().deliberations[0].verdict == "pass"
    logged = query("SELECT logged FROM entries ORDER BY entry")["logged"].to_pylist()
    assert logged == sorted(logged, reverse=True) and len(set(logged)) == 14


def test_locked_ledger_gives_a_message_and_works_afterwards(home, monkeypatch):
    monkeypatch.setattr(sqlite, "_WAIT_SECONDS", 0.1)
    with Ledger.init() as ledger:
        with contextlib.closing(apsw.Connection(str(home / "ledger/ledger.sqlite"))) as rival:
            rival.execute("BEGIN IMMEDIATE")
            with pytest.raises(UnavailableError, match="locked by another program"):
                ledger.record(honest()[0])
        assert record(ledger, honest())[0] == 0

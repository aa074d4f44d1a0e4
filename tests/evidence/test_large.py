"""One huge deliberation, or one long stream, does not hold up the rest."""

import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from approved_runs import approval_of_observations, observing
from histories import opened
from panels import QUESTION, TEXTS, answer, ending, event, honest, opening, record, sayings, stream, tick, with_id
from support import UNSWAYED, cli
from unswayed.format import limits
from unswayed_verifier import export, plan_erasure, query, verify
from unswayed_verifier.auditing import verifying
from unswayed_verifier.examining import judging
from unswayed_verifier.tables import tabling

PROMPT = f"{QUESTION} " + " ".join(f"clause{n}" for n in range(2000))


@pytest.fixture
def judged(monkeypatch):
    """The ids that the rules were run on."""
    ids, judge = [], judging.judge
    monkeypatch.setattr(judging, "judge", lambda view, *a, **k: (ids.append(view.chain.id), judge(view, *a, **k))[1])
    return ids


@pytest.fixture
def huge(ledger, monkeypatch):
    answers = [answer(name, prompt=PROMPT) for name in TEXTS]
    record(ledger, [*honest("small"), *with_id("huge", [opening(), *answers, *ending()]), *honest("last")])
    monkeypatch.setattr(limits, "ENDED_BYTES", 40_000)


def test_one_over_the_limit_is_unproven_and_is_backed_up_whole(huge, monkeypatch):
    assert [one.verdict for one in verify().deliberations] == ["pass", "unproven", "pass"]
    assert "limit for one deliberation" in cli("verify", status=4).stdout
    export("out")
    assert verify("out") == verify()
    cli("--ledger", "restored", "restore", "out")
    monkeypatch.setattr(limits, "ENDED_BYTES", 10**9)
    assert [one.verdict for one in verify("restored").deliberations] == ["pass"] * 3


def test_text_of_one_over_the_limit_is_still_checked(huge, ledger, home):
    ledger.close()
    with opened(home / "ledger") as database:
        index, data = database.execute("SELECT idx, data FROM contents ORDER BY length(data) DESC").fetchone()
        database.execute("UPDATE contents SET data = ? WHERE idx = ?", (data.replace(b"clause7 ", b"clause8 "), index))
    cli("verify", status=3)


def test_showing_or_erasing_one_reads_no_other_and_the_huge_one_can_be_erased(huge, judged):
    cli("show", "small")
    cli("erase", "--id", "last", "--reason", "Asked.", "--yes")
    assert judged == ["small"]
    assert sum(one.field == "prompt" for one in plan_erasure("huge", participant="ana").fields) == 3
    cli("erase", "--id", "huge", "--reason", "Too large.", "--yes")
    assert "too-large" not in {finding.code for finding in verify().deliberations[1].findings}


def test_erasure_leaves_the_other_cached_rows(ledger, home, judged):
    record(ledger, [*honest("a"), opening(), answer("ana", "Pelicans."), *map(answer, ["bo", "cy"]), *ending()])
    query("FROM answers")
    judged.clear()
    cli("erase", "--id", "d", "--reason", "Asked.", "--yes")
    assert "Pelicans" not in str([pq.read_table(file).to_pylist() for file in home.glob("cache/**/*.parquet")])
    assert query("SELECT verdict FROM deliberations ORDER BY entry")["verdict"].to_pylist() == ["pass", "unproven"]
    assert judged == ["d"]


def test_new_ticks_are_appended_without_judging_the_stream_again(ledger, judged, monkeypatch, home):
    monkeypatch.setattr(tabling, "LONG_STREAM", 2)
    record(ledger, [stream(), *(tick(sayings(n), "scout") for n in range(3))])
    query("losers")
    for n in (3, 4):
        record(ledger, [tick(sayings(n), "critic", prompt=sayings(0)["critic"])])
        appended = query("losers"), query("FROM entries ORDER BY entry")
    assert judged == ["d"]
    assert query("SELECT verdict FROM deliberations")["verdict"].to_pylist() == ["fail"]
    assert (query("losers"), query("FROM entries ORDER BY entry")) == appended
    record(ledger, [event("close")])
    closed = query("losers")
    monkeypatch.setenv("UNSWAYED_CACHE", str(home / "fresh"))
    assert query("losers") == closed == appended[0]


def test_an_approved_stream_is_not_judged_again_for_a_tick(ledger, judged, monkeypatch):
    monkeypatch.setattr(tabling, "LONG_STREAM", 2)
    opened, *ticks, _ = observing()
    record(ledger, [opened, approval_of_observations(), *ticks[:-1]])
    query("losers")
    record(ledger, ticks[-1:])
    assert len(query("losers")) == 2 * len(ticks) and judged == ["d"]


@pytest.mark.parametrize("error", [MemoryError(), KeyError("sk-secret"), RecursionError()], ids=repr)
def test_no_unexpected_error_exits_like_a_verdict(ledger, monkeypatch, error):
    def fail(*args):
        raise error

    record(ledger, honest())
    monkeypatch.setattr(verifying, "examine", fail)
    message = cli("verify", status=2, env={"UNSWAYED_TRACEBACK": ""}).stderr
    assert "memory" in message and "sk-secret" not in message


@pytest.mark.parametrize("mib", [170, 250])
def test_want_of_memory_is_neither_a_failed_gate_nor_damage(ledger, mib):
    record(ledger, honest())
    export("out")
    limited = ["sh", "-c", f'ulimit -v {mib * 1024}; exec "$0" verify out', UNSWAYED]
    done = subprocess.run(limited, capture_output=True, text=True, timeout=60)
    assert done.returncode not in (1, 3, 4) and (done.returncode != 0 or "PASS" in done.stdout), done.stderr


LOADING_NUMPY = """
import resource, sys
from unswayed_cli import main

@main.main.command()
def load():
    in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + spare, resource.RLIM_INFINITY))
    import numpy

spare = int(sys.argv.pop()) * 2**20
main.main.get_command = lambda *_: load
main.run()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the memory in use from /proc")
@pytest.mark.parametrize("spare_mib", [55, 70])
def test_numpy_without_memory_for_its_buffers_is_no_failed_gate(spare_mib):
    """Any command may load it, through pyarrow or DuckDB."""
    limited = [sys.executable, "-c", LOADING_NUMPY, "load", str(spare_mib)]
    done = subprocess.run(limited, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "out of memory" in done.stderr, done.stderr

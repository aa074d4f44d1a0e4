"""What holds on SQLite and on PostgreSQL alike."""

import contextlib
import json
import multiprocessing
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from forking import quick_unswayed
from panels import TEXTS, event, honest, leaky, opening, record, sayings, stream, tick, with_id
from support import cli, lines
from unswayed import InputError, IntegrityError, Ledger
from unswayed.drafting.events import to_event
from unswayed.store import database, engines
from unswayed.store.reading import read
from unswayed_verifier import export, plan_erasure, prove, query, verify
from unswayed_verifier.sources.opening import with_evidence
from unswayed_verifier.tables.refreshing import Need, refreshed

ODD_ID = "naïve 議論 ?%s'"


def stored(where):
    with read(where, live=True) as reader:
        size = reader.extent()[1]
        return reader.head(), list(reader.rows(0, size)), sorted(reader.contents(0, size))


def verdicts(where):
    return {one.id: one.verdict for one in verify(where).deliberations}


def notices(writer, count=25):
    return [event("notice", text=f"{writer} {number}") for number in range(count)]


def test_restore_changes_no_byte_or_verdict(where, home):
    with Ledger.init(home / "first") as first:
        record(first, [*honest("good"), *leaky(ODD_ID), *honest("sealed")[:6]])
        first.rotate_key()
        record(first, with_id("voices", [stream(), tick(sayings(1), "scout")]))
    cli("--ledger", home / "first", "export", "backup", "--with-sealed")
    cli("--ledger", where, "restore", "backup")
    assert stored(where) == stored(home / "first")
    assert verify(where) == verify(home / "first")
    assert prove("good", where) == prove("good", home / "first")
    assert (verdicts(where)["good"], verdicts(where)[ODD_ID]) == ("pass", "fail")

    with Ledger(where) as moved:
        record(moved, honest("sealed")[6:])
    assert verdicts(where)["sealed"] == "pass"
    export("back", where)
    cli("--ledger", "third", "restore", "back")
    assert stored("third") == stored(where)


def test_a_failed_restore_leaves_no_ledger(where, home):
    with Ledger.init(home / "first") as first:
        record(first, honest()[:6])
    export("without-sealed", home / "first")
    assert "--with-sealed" in cli("--ledger", where, "restore", "without-sealed", status=2).stderr
    assert "no ledger" in cli("--ledger", where, "verify", status=2).stderr
    Ledger.init(where).close()


def test_rival_inits_make_one_ledger(where):
    def init(_):
        try:
            with Ledger.init(where) as made:
                return made.verifier_key
        except InputError as error:
            assert "already a ledger" in str(error)

    with ThreadPoolExecutor(4) as pool:
        assert list(filter(None, pool.map(init, range(4)))) == [verify(where).verifier_key]


@pytest.mark.parametrize("shared", [True, False], ids=["one connection", "a connection each"])
def test_threads_leave_no_gap_or_fork(where, ledger, shared):
    ledger.record(opening())

    def write(writer):
        with contextlib.nullcontext(ledger) if shared else Ledger(where) as mine:
            return record(mine, notices(writer)), mine.checkpoint()

    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(write, range(6)))
    assert sorted(entry for entries, _ in results for entry in entries) == list(range(1, 151))
    for _, checkpoint in results:
        assert verify(where, extends=checkpoint).size == 151


def test_processes_leave_no_gap_or_fork(where, ledger):
    ledger.record(opening())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}

    def write(writer):
        with subprocess.Popen([quick_unswayed(), "--ledger", where, "record"], **pipes) as process:
            for one in notices(writer):
                process.stdin.write(lines([one]))
                yield json.loads(process.stdout.readline())["entry"]

    with ThreadPoolExecutor(4) as pool:
        entries = [entry for some in pool.map(list, map(write, range(4))) for entry in some]
    assert sorted(entries) == list(range(1, 101))
    assert verify(where).size == 101


def test_a_forked_child_does_not_use_its_parents_connection(where, ledger):
    ledger.record(opening())
    child = multiprocessing.get_context("fork").Process(target=record, args=(ledger, notices("child")))
    child.start()
    record(ledger, notices("parent"))
    child.join(60)
    ledger.record(event("close"))
    assert (child.exitcode, verify(where).size) == (0, 52)


def test_a_refused_batch_leaves_nothing(where, ledger):
    record(ledger, honest("before"))
    before = stored(where)
    with pytest.raises(InputError):
        ledger._log.append_whole(map(to_event, [*honest("a"), *honest("b"), event("lock", id="nowhere")]))
    assert stored(where) == before
    record(ledger, honest("a"))
    assert verdicts(where) == {"before": "pass", "a": "pass"}


def test_rows_that_were_sent_but_not_committed_are_gone(where, ledger):
    with contextlib.closing(engines.connect(where, "write")) as store:
        store.begin(write=True)
        store.execute("INSERT INTO contents (idx, data) VALUES (?, ?)", (0, b"left over"))
    assert stored(where)[1:] == ([], [])


def test_a_reader_keeps_its_view_and_holds_up_no_writer(where, ledger):
    record(ledger, honest("first"))
    with read(where, live=True) as reader:
        before = reader.head(), reader.extent()
        record(ledger, honest("second"))
        assert (reader.head(), reader.extent()) == before
        assert reader.chain("second") == []


def test_readers_during_writes_see_no_damage(where, ledger):
    def look(_):
        sizes = []
        while not writing.done() or not sizes:
            sizes += [verify(where).size, len(query("SELECT entry FROM entries", where))]
        return sizes

    with ThreadPoolExecutor(3) as pool:
        writing = pool.submit(record, ledger, [one for number in range(30) for one in honest(f"d{number}")])
        for sizes in pool.map(look, range(2)):
            assert sizes == sorted(sizes)
    assert verify(where).size == len(writing.result())


def test_a_reader_that_was_overtaken_at_the_cache_reports_no_rollback(where, ledger):
    rivals = ["a", "b", "c"]

    def refresh(evidence):
        if rivals:
            record(ledger, honest(rivals.pop()))
            query("SELECT 1", where)
        refreshed(evidence, Need.VERDICTS)
        return evidence.unverified_checkpoint.size

    assert with_evidence(where, refresh) == 3 * len(honest())


def test_a_rollback_is_refused_by_writers_and_readers_every_time(where, ledger):
    record(ledger, honest("kept"))
    head, rows, _ = stored(where)
    record(ledger, honest("lost"))
    query("SELECT 1", where)
    with contextlib.closing(engines.connect(where, "write")) as store:
        if database.is_postgres(where):
            store.execute("DROP TRIGGER append_only ON entries")
        for table in ("entries", "contents"):
            store.execute(f"DELETE FROM {table} WHERE idx >= ?", (len(rows),))
        store.execute("UPDATE head SET checkpoint = ?", (head.checkpoint,))
    for _ in range(2):
        with pytest.raises(IntegrityError, match="does not extend"):
            ledger.record(opening())
    with pytest.raises(IntegrityError, match="rollback"):
        query("SELECT 1", where)


def test_altered_content_is_damage(where, ledger):
    record(ledger, honest())
    index, data = next(row for row in stored(where)[2] if b"folklore" in row[1])
    with contextlib.closing(engines.connect(where, "write")) as store:
        store.execute("UPDATE contents SET data = ? WHERE idx = ?", (data.replace(b"folklore", b"evidence"), index))
    assert f"entry {index}" in cli("--ledger", where, "verify", status=3).stderr


def test_erasure_keeps_the_proofs_and_earns_no_pass(where, ledger):
    record(ledger, [*leaky(), *honest("other")[:2]])
    checkpoint = ledger.checkpoint()
    ledger.erase(plan_erasure("d", where), "asked for")
    assert not any(TEXTS["ana"].encode() in data for _, data in stored(where)[2])
    assert verify(where, extends=checkpoint).deliberations[0].verdict in ("fail", "unproven")


def test_another_writer_follows_a_rotation(where, ledger):
    old = ledger.verifier_key
    with Ledger(where) as other:
        record(other, honest("before"))
        new = ledger.rotate_key()
        record(other, honest("after"))
    assert verify(where).verifier_key == new != old
    assert verdicts(where) == {"before": "pass", "after": "pass"}


def test_a_closed_ledger_stays_closed(ledger):
    ledger.close()
    with pytest.raises(InputError, match="Open it again"):
        ledger.record(opening())


def test_a_newer_format_says_to_upgrade(where, ledger):
    with contextlib.closing(engines.connect(where, "write")) as store:
        store.execute("UPDATE head SET format = 3" if database.is_postgres(where) else "PRAGMA user_version = 3")
    for command in ("verify", "record"):
        assert "Upgrade" in cli("--ledger", where, command, status=2).stderr

"""Programs that fork while a ledger is open: process pools, pre-forking servers and data loaders."""

import contextlib
import itertools
import json
import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

import pytest

from forking import Forked
from panels import honest, record
from postgres_support import cluster, postgres  # noqa: F401
from unswayed import Ledger, UnavailableError
from unswayed.drafting.events import to_event
from unswayed.format.caching import cached_property
from unswayed.store.reading import read
from unswayed_verifier import verify

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
FORK = multiprocessing.get_context("fork")
TOKEN = "a-token-for-these-tests-only"


@pytest.fixture(params=["sqlite", "postgres"])
def where(request, home):
    place = str(home / "ledger") if request.param == "sqlite" else request.getfixturevalue("postgres")
    Ledger.init(place).close()
    return place


def write(where, id):
    with Ledger(where) as ledger:
        return record(ledger, honest(id))


def require_all_stored(where, acknowledged):
    assert sorted(acknowledged) == list(range(verify(where).size))


def in_a_child(work):
    """Starts the work. Returns a function that waits for its result."""
    receiving, sending = FORK.Pipe(duplex=False)
    child = FORK.Process(target=lambda: sending.send(work()))
    child.start()
    sending.close()

    def result():
        try:
            assert receiving.poll(60), "the child hangs"
            return receiving.recv()
        finally:
            child.kill()
            child.join()

    return result


def test_a_pool_and_its_parent_taking_turns_lose_nothing(where):
    with ProcessPoolExecutor(1, FORK) as pool:
        with Ledger(where) as ledger:
            acknowledged = record(ledger, honest("first"))
            pool.submit(os.getpid).result()
        for turn in range(3):
            acknowledged += pool.submit(write, where, f"worker-{turn}").result()
            acknowledged += write(where, f"parent-{turn}")
    require_all_stored(where, acknowledged)


@pytest.mark.parametrize("open_at_the_fork", [Ledger, lambda where: read(where, live=True)], ids=["writer", "reader"])
def test_a_pool_that_outlives_its_parents_connection_loses_nothing(where, share, open_at_the_fork):
    with open_at_the_fork(where):
        pool = FORK.Pool(3)
    with pool:
        jobs = [(where, f"job-{number}") for number in range(200 if share.full else 6)]
        acknowledged = list(itertools.chain(*pool.starmap(write, jobs, chunksize=1)))
        acknowledged += write(where, "parent")
        acknowledged += pool.apply(write, (where, "last"))
    require_all_stored(where, acknowledged)


@contextlib.contextmanager
def recording_on_threads(ledger):
    """Gives the list to which they add what was acknowledged."""
    acknowledged, stop = [], threading.Event()

    def keep_recording(name):
        for number in itertools.count():
            acknowledged.extend(record(ledger, honest(f"{name}-{number}")))
            ledger.checkpoint()
            if stop.is_set():
                return

    threads = [threading.Thread(target=keep_recording, args=[name]) for name in ("one", "two")]
    for thread in threads:
        thread.start()
    try:
        yield acknowledged
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def test_forks_while_threads_record_neither_hang_nor_lose(where, share):
    forks = 200 if share.full else 6
    with Ledger(where) as ledger:
        with recording_on_threads(ledger) as acknowledged:
            # The children wait, since two threads that never pause would leave them few turns.
            go = FORK.Event()

            def work(number):
                go.wait()
                return record(ledger, honest(f"heir-{number}")) + write(where, f"own-{number}")

            results = [in_a_child(lambda number=number: work(number)) for number in range(min(forks, 8))]
            for _ in range(forks):
                assert in_a_child(ledger.checkpoint)()
        go.set()
        for result in results:
            acknowledged += result()
    require_all_stored(where, acknowledged)
    print(f"{forks} forks, {len(acknowledged)} acknowledged entries, none lost")


@pytest.fixture
def client(home):
    Ledger.init().close()
    server = Forked("serve", "--port", 0, env={"UNSWAYED_TOKEN": TOKEN}, log=home / "server.log")
    try:
        yield lambda: Ledger(server.first_line, token=TOKEN)
    finally:
        server.kill()


def test_children_of_a_servers_client_do_not_read_each_others_replies(client, home):
    with client() as ledger, recording_on_threads(ledger) as acknowledged:
        results = [in_a_child(lambda id=id: record(ledger, honest(id))) for id in "abc"]
        for result in results:
            acknowledged.extend(result())
    require_all_stored(home / "ledger", acknowledged)


@pytest.mark.parametrize("opens_its_own", [False, True])
def test_a_child_that_outlives_a_servers_client_loses_no_held_answer_and_no_receipt(client, opens_its_own):
    parent_has_closed = FORK.Event()

    def answer():
        parent_has_closed.wait()
        return (client() if opens_its_own else ledger).deliberation("d").answer("ana", "SQLite.")

    with client() as ledger:
        ledger.open("d", "Which?", ["ana", "bo"])
        result = in_a_child(answer)
    parent_has_closed.set()
    assert result() == 1
    with client() as later:
        panel = later.deliberation("d")
        assert len(panel.receipts()) == 2
        assert [answer.text for answer in panel.lock_and_reveal()] == ["SQLite."]


RECORD_AND_NAME_NEW_MODULES = """
import json, sys
from unswayed import Ledger

with Ledger(sys.argv[1], token=sys.argv[2]) as ledger:
    loaded = set(sys.modules)
    for event in json.load(sys.stdin):
        ledger.record(event)
    ledger.checkpoint()
    print(sorted(set(sys.modules) - loaded))
"""


@pytest.mark.parametrize("through_a_server", [False, True])
def test_recording_imports_nothing_that_a_child_could_find_half_imported(client, home, through_a_server):
    with client() as ledger:
        where = ledger._where if through_a_server else home / "ledger"
    command = [sys.executable, "-c", RECORD_AND_NAME_NEW_MODULES, where, TOKEN]
    assert subprocess.check_output(command, input=json.dumps(honest("d")), text=True) == "[]\n"


def test_a_child_can_use_a_cached_property_that_a_thread_was_computing():
    begun, may_end = threading.Event(), threading.Event()

    class Lazy:
        def __init__(self, work):
            self.work = work

        @cached_property
        def value(self):
            return self.work()

    slow = Lazy(lambda: (begun.set(), may_end.wait()))
    thread = threading.Thread(target=lambda: slow.value)
    thread.start()
    begun.wait()
    result = in_a_child(lambda: Lazy(lambda: 7).value)
    may_end.set()
    thread.join()
    assert result() == 7


def test_a_fork_from_inside_a_write_harms_neither_side(ledger, home):
    def refusal():
        with pytest.raises(UnavailableError) as raised:
            Ledger()
        return str(raised.value)

    def events():
        yield from map(to_event, honest())
        assert "forked from inside a write" in in_a_child(refusal)()

    require_all_stored(home / "ledger", ledger._log.append_whole(events()))

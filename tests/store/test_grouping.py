"""Threads that wait together commit together, and none suffers for another's fault."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from panels import event, opening
from unswayed import InputError, UnavailableError
from unswayed.drafting.events import to_event
from unswayed.store import writing
from unswayed_verifier import verify


def together(ledger, *works):
    """The outcome of each, when all were waiting for one transaction."""
    group = ledger._log.group
    with ThreadPoolExecutor(len(works) + 1) as pool:
        with ledger._log.writer.lock:
            pool.submit(group.run, lambda: None)
            until(lambda: group._leader is not None and not group._waiting)
            futures = []
            for work in works:
                futures.append(pool.submit(work))
                until(lambda: len(group._waiting) == len(futures))
        return [future.exception() or future.result() for future in futures]


def until(done):
    while not done():
        time.sleep(0.001)


def notice(ledger):
    return lambda: ledger.record(event("notice", text="Go on."))


def test_one_commit_serves_all_and_a_refusal_is_its_callers_alone(where, ledger, monkeypatch):
    ledger.record(opening())
    signed, update = [], writing.update_checkpoint
    monkeypatch.setattr(writing, "update_checkpoint", lambda *args: signed.append(update(*args)))
    first, refused, last = together(ledger, notice(ledger), lambda: ledger.record(opening()), notice(ledger))
    assert (first, type(refused), last, len(signed)) == (1, InputError, 2, 1)
    assert verify(where).size == 3


@pytest.mark.parametrize("fault", [InputError("too late"), ZeroDivisionError()])
def test_work_that_fails_halfway_is_undone_and_the_rest_is_done_again(where, ledger, fault):
    def half():
        ledger._log._add(to_event(event("lock")))
        raise fault

    ledger.record(opening())
    assert together(ledger, notice(ledger), lambda: ledger._log.group.run(half), notice(ledger)) == [1, fault, 2]
    assert (verify(where).size, ledger._log.chain("d").lock) == (3, None)


def test_a_failed_commit_acknowledges_nobody(where, ledger, monkeypatch):
    def fail(*_):
        raise UnavailableError("the disk is full")

    ledger.record(opening())
    with monkeypatch.context() as patch:
        patch.setattr(writing, "update_checkpoint", fail)
        assert list(map(type, together(ledger, notice(ledger), notice(ledger)))) == [UnavailableError] * 2
    assert notice(ledger)() == 1


def test_an_interrupted_leader_strands_nobody(ledger):
    def interrupt():
        raise KeyboardInterrupt

    ledger.record(opening())
    outcomes = together(ledger, lambda: ledger._log.group.run(interrupt), notice(ledger))
    assert list(map(type, outcomes)) == [KeyboardInterrupt, UnavailableError]
    assert notice(ledger)() == 1


def test_work_that_has_waited_too_long_is_dropped(ledger):
    group, done = ledger._log.group, []
    with ThreadPoolExecutor() as pool, ledger._log.writer.lock:
        pool.submit(group.run, lambda: None)
        until(lambda: group._leader is not None and not group._waiting)
        with pytest.raises(UnavailableError, match="busy"):
            group.run(lambda: done.append(1), 0.01)
    assert (ledger.record(opening()), done) == (0, [])

"""A collector in this process, whose clock the test sets, and the spans of a small panel."""

import json

import pytest

from unswayed.collect.collector import Collector, Settings
from unswayed_verifier import verify


@pytest.fixture
def collecting(ledger):
    """Starts a collector at time 0. One that was started before loses its spool's lock, as if it had been killed."""
    started = []

    def start(**settings):
        for earlier in started:
            earlier._spool.close()
        started.append(Collector(ledger, Settings(quiet=1, **settings), 0))
        return started[-1]

    yield start
    started[-1]._spool.close()


@pytest.fixture
def judged():
    """The judgements in the ledger, by id."""
    return lambda: {one.id: one for one in verify().deliberations}


@pytest.fixture
def on_disk(home):
    """Whether any file of the key folder, which has the spool, holds a text."""
    files = lambda: (file for file in (home / "keys").rglob("*") if file.is_file())  # noqa: E731
    return lambda text: any(json.dumps(text)[1:-1].encode() in file.read_bytes() for file in files())

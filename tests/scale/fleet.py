"""Two servers on one ledger, and clients in processes of their own that record whole panels through them."""

import contextlib
import multiprocessing
import os
import subprocess
import time
from typing import NamedTuple

from panels import honest
from support import UNSWAYED
from unswayed import Ledger, UnavailableError
from unswayed.remote import connection

CLIENTS = 32
EVENTS = 10_000
SECONDS = 900
TOKEN = "a-token-for-this-fleet-only"


class Outcome(NamedTuple):
    entries: list  # as acknowledged
    times: list  # when each event was first sent, and when it was acknowledged
    receipts: list
    moves: int  # from one server to the other


@contextlib.contextmanager
def server(where, keys, log):
    """Yields its process and its address."""
    command = [UNSWAYED, "--ledger", where, "serve", "--port", "0"]
    environment = os.environ | {"UNSWAYED_TOKEN": TOKEN, "UNSWAYED_KEYS": str(keys)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=environment) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


class _Client:
    """When a server fails it, it makes the same call to the other one."""

    def __init__(self, urls, keys):
        self._urls, self._keys, self._ledger, self.moves = urls, keys, None, 0

    def call(self, work):
        while True:
            try:
                if self._ledger is None:
                    self._ledger = Ledger(self._urls[self.moves % 2], keys=self._keys, token=TOKEN)
                return work(self._ledger)
            except UnavailableError:
                if self._ledger is not None:
                    self._ledger.close()
                self._ledger, self.moves = None, self.moves + 1


def _record(number, urls, folder):
    connection.RETRY_SECONDS = 3
    client = _Client(urls[::-1] if number % 2 else urls, folder / f"client-{number}")
    ids = [f"panel-{number}-{panel}" for panel in range(-(-EVENTS // (CLIENTS * len(honest()))))]
    client.call(Ledger.checkpoint)
    entries, times = [], []
    for event in (event for id in ids for event in honest(id)):
        sent = time.monotonic()
        entries.append(client.call(lambda ledger, event=event: ledger.record(event)))
        times.append((sent, time.monotonic()))
    receipts = client.call(lambda ledger: [receipt for id in ids for receipt in ledger.deliberation(id).receipts()])
    return Outcome(entries, times, receipts, client.moves)


@contextlib.contextmanager
def clients(urls, folder):
    """Starts them, and yields the pending list of their outcomes. Leaving ends them."""
    with multiprocessing.get_context("fork").Pool(CLIENTS) as pool:
        yield pool.starmap_async(_record, [(number, urls, folder) for number in range(CLIENTS)], chunksize=1)

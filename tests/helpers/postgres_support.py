"""A throw-away PostgreSQL cluster on loopback. A conftest.py gets the fixtures by importing them."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from support import missing

PASSWORD = "hush-7Qx2-hush"
_PORTS = iter(secrets.SystemRandom().sample(range(12000, 32000), 2000))


def free_port():
    """A new one each time, below those that the system hands out, so that it stays free while its server is down."""
    for port in _PORTS:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


def programs():
    """The folder of the newest of Debian's PostgreSQL servers, or None."""
    found = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max((file.parent for file in found), key=lambda folder: float(folder.parent.name), default=None)


class Cluster:
    def __init__(self, folder):
        self.folder, self.data, self.port = folder, folder / "data", free_port()
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        (folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-U", "postgres", "-A", "scram-sha-256", "--pwfile=password", "-EUTF8", "--no-locale", "-N")
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n")
            # Defaults under which a careless client would lose acknowledged entries, or fail behind another writer.
            settings.write("synchronous_commit = off\nwal_writer_delay = 10s\n")
            settings.write("default_transaction_isolation = serializable\n")

    def _run(self, program, *args, check=True):
        command = [programs() / program, "-D", self.data, *args]
        done = subprocess.run(command, user=self._user, cwd=self.folder, capture_output=True, text=True, timeout=120)
        assert not (check and done.returncode), done.stdout + done.stderr

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", "log")

    def crash(self, check=True):
        """Stop without a shutdown, so that the next start has only the write-ahead log to go by."""
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate", check=check)

    def url(self, database="postgres", role="postgres"):
        return f"postgresql://{role}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def database(self, options=""):
        """The URL of a new, empty database."""
        name = f"ledger_{secrets.token_hex(4)}"
        sql(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)


def sql(url, statement, parameters=None):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else None


@contextlib.contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory(prefix="unswayed-postgres-") as folder:
        running = Cluster(Path(folder))
        try:
            running.start()
            yield running
        finally:
            running.crash(check=False)


@pytest.fixture(scope="session")
def cluster():
    if programs() is None:
        missing("Debian's postgresql is not installed")
    with running_cluster() as running:
        yield running


@pytest.fixture
def postgres(cluster, monkeypatch):
    """An empty database, which is the test's ledger."""
    url = cluster.database()
    monkeypatch.setenv("UNSWAYED_LEDGER", url)
    yield url
    # After a crash, PostgreSQL syncs every file of every database before it starts.
    sql(cluster.url(), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

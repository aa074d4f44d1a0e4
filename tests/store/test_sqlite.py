"""What only a folder brings: the engine, its files and a full disk."""

import contextlib
import sqlite3
import subprocess
import sys

import apsw
import pytest

from panels import TEXTS, honest, record
from support import cli, installed
from unswayed import Ledger
from unswayed.store import sqlite
from unswayed_verifier import verify


@pytest.fixture
def where(home):
    return str(home / "ledger")


def test_the_engine_has_no_wal_reset_bug(ledger):
    ((version,),) = ledger._log.writer.reader.database.execute("SELECT sqlite_version()")
    assert tuple(map(int, version.split("."))) >= (3, 51, 3)


def test_a_look_through_pythons_own_sqlite_costs_no_entry(ledger, home):
    record(ledger, honest("before"))
    with contextlib.closing(sqlite3.connect(home / "ledger/ledger.sqlite")) as own:
        assert own.execute("SELECT count(*) FROM entries").fetchall() == [(14,)]
    record(ledger, honest("after"))
    assert installed("checkpoint").stdout == ledger.checkpoint()
    ledger.close()
    assert [file.name for file in (home / "ledger").iterdir()] == ["ledger.sqlite"]


def test_a_program_that_never_closes_its_ledger_leaves_one_file_and_no_noise(home):
    program = "import unswayed; ledger = unswayed.Ledger.init(); ledger.open('d', 'Why?', ['ana'])"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stderr == b""
    assert [file.name for file in (home / "ledger").iterdir()] == ["ledger.sqlite"]


def test_with_no_room_to_vacuum_erase_says_that_it_is_recorded(ledger, home, monkeypatch):
    class Full(apsw.Connection):
        def execute(self, sql, *parameters):
            if "VACUUM" in sql:
                raise apsw.FullError("database or disk is full")
            return super().execute(sql, *parameters)

    record(ledger, honest())
    ledger.close()
    with monkeypatch.context() as patch:
        patch.setattr(sqlite.apsw, "Connection", Full)
        said = cli("erase", "--id", "d", "--reason", "asked for", "--yes", status=2).stderr
    assert "the erasure is recorded" in said
    assert "Run the same command again" in said
    cli("erase", "--id", "d", "--reason", "asked for", "--yes")
    assert verify().size == 15


def test_what_a_killed_restore_left_goes_with_the_next_ledger_or_erasure(home):
    def leave():
        (home / "ledger/.init-killed").mkdir(parents=True)
        (home / "ledger/.init-killed/ledger.sqlite").write_text(TEXTS["ana"])

    leave()
    with Ledger.init() as ledger:
        record(ledger, honest())
    assert not list(home.glob("ledger/.init*"))
    leave()
    cli("erase", "--id", "d", "--reason", "asked for", "--yes")
    assert not list(home.glob("ledger/.init*"))

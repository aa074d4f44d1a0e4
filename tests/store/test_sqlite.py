"""What only a folder brings: the engine, its files and a full disk."""

import contextlib
import sqlite3
import subprocess
import sys

import apsw
import pytest

from panels import TEXTS, honest, record
from support import apart, cli, lines
from unswayed import Ledger, UnavailableError
from unswayed.drafting.events import to_event
from unswayed.store import open_marker, sqlite
from unswayed_verifier import verify


@pytest.fixture
def where(home):
    return str(home / "ledger")


def test_the_engine_has_no_wal_reset_bug(ledger):
    ((version,),) = ledger._log.writer.reader.database.execute("SELECT sqlite_version()")
    assert tuple(map(int, version.split("."))) >= (3, 51, 3)


@pytest.fixture(params=["as on Linux", "as on macOS"])
def locks(request, monkeypatch):
    """Name it before `ledger`."""
    if request.param == "as on macOS":
        monkeypatch.setattr(open_marker, "_LOCKS_BELONG_TO_DESCRIPTORS", False)
    return request.param


def look(home):
    with contextlib.closing(sqlite3.connect(home / "ledger/ledger.sqlite")) as own:
        return own.execute("SELECT count(*) FROM entries").fetchone()[0]


def test_a_look_through_pythons_own_sqlite_costs_no_entry(locks, ledger, home):
    record(ledger, honest("before"))
    with Ledger() as second:
        assert look(home) == 14
        record(ledger, honest("after"))
        assert look(home) == 28
        with Ledger() as third:
            record(third, honest("third"))
        record(second, honest("second"))
        assert look(home) == 56
    assert apart("checkpoint").stdout == ledger.checkpoint()
    ledger.close()
    assert [file.name for file in (home / "ledger").iterdir()] == ["ledger.sqlite"]
    assert verify().size == 56


def test_reading_the_file_does_not_let_another_process_remove_the_log(locks, ledger, home):
    for name in "ab":
        record(ledger, honest(f"own-{name}"))
        (home / "ledger/ledger.sqlite").read_bytes()
        apart("record", stdin=lines(honest(f"other-{name}")))
    record(ledger, honest("last"))
    assert apart("checkpoint").stdout == ledger.checkpoint()
    assert verify().size == 70


@pytest.mark.parametrize("locks", ["as on macOS"], indirect=True)
def test_a_commit_to_a_log_that_was_removed_meanwhile_is_not_acknowledged(locks, ledger, home):
    def events():
        yield from map(to_event, honest("lost"))
        look(home)

    record(ledger, honest("before"))
    with pytest.raises(UnavailableError, match="nothing is acknowledged"):
        ledger._log.append_whole(events())
    record(ledger, honest("after"))
    ledger.close()
    assert [one.id for one in verify().deliberations] == ["before", "after"]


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

"""What only a database server brings: roles, passwords, lost connections and vacuums."""

import contextlib
import secrets
import sys
import traceback

import psycopg
import pytest

from panels import TEXTS, event, honest, opening, record
from postgres_support import PASSWORD, free_port, sql
from support import cli
from unswayed import InputError, Ledger, UnavailableError, UnswayedError
from unswayed.store import engines
from unswayed.store import postgres as engine
from unswayed.store.reading import read
from unswayed_verifier import plan_erasure, verify

CHANGES = ["UPDATE entries SET kind = 'x'", "DELETE FROM entries", "TRUNCATE entries", "DELETE FROM head"]
HANG_UP = (
    "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
    " WHERE datname = current_database() AND application_name = 'unswayed'"
)


@pytest.fixture
def where(postgres):
    return postgres


@pytest.fixture
def reader(where, ledger):
    """The URL of a role that may only read."""
    role = f"role_{secrets.token_hex(4)}"
    sql(where, f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'; GRANT SELECT ON head, entries, contents TO {role}")
    return where.replace("//postgres:", f"//{role}:")


@pytest.mark.parametrize("change", [*CHANGES, "UPDATE head SET vkey = 'x'"])
def test_not_even_the_owner_changes_the_log_by_accident(where, ledger, change):
    record(ledger, honest())
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="append-only"):
        sql(where, change)


def test_a_reading_role_verifies_and_cannot_record(ledger, reader):
    record(ledger, honest())
    assert verify(reader).deliberations[0].verdict == "pass"
    with Ledger(reader) as refused, pytest.raises(UnavailableError, match="grants"):
        refused.record(opening())


def test_a_reader_cannot_write_whatever_its_role(where, ledger):
    with read(where) as view, pytest.raises(UnavailableError, match="read-only"):
        view.database.execute("DELETE FROM contents")


def test_a_crash_loses_no_acknowledged_entry_and_the_next_call_reconnects(cluster, where, ledger):
    assert sql(where, "SHOW synchronous_commit") == [("off",)]
    entries = record(ledger, honest()[:5])
    cluster.crash()
    try:
        with pytest.raises(UnavailableError, match="try again"):
            ledger.record(honest()[5])
        down = cli("record", stdin='{"event": "lock", "id": "d"}', status=2)
        assert (down.stdout, "try again" in down.stderr) == ("", True)
    finally:
        cluster.start()
    assert verify(where).size == len(entries)
    record(ledger, honest()[5:])
    assert verify(where).deliberations[0].verdict == "pass"


def test_a_connection_that_was_lost_while_idle_costs_no_error(where, ledger):
    ledger.record(opening())
    assert sql(where, HANG_UP) == [(True,)]
    assert ledger.record(event("lock")) == 1


@pytest.mark.parametrize(("step", "message"), [("execute_many", "try again"), ("commit", "may be stored")])
def test_a_connection_that_is_lost_midway_acknowledges_nothing(where, ledger, monkeypatch, step, message):
    original = getattr(engine.Postgres, step)
    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match=message):
        patch.setattr(engine.Postgres, step, lambda *args: (sql(where, HANG_UP), original(*args)))
        ledger.record(opening())
    assert ledger.record(opening()) == 0
    assert verify(where).size == 1


def test_the_commit_of_a_failed_transaction_is_no_acknowledgement(where, ledger):
    with contextlib.closing(engines.connect(where, "write")) as store:
        store.begin(write=True)
        with pytest.raises(UnavailableError):
            store.execute("DELETE FROM entries")
        with pytest.raises(UnavailableError, match="did not take"):
            store.commit()


def test_a_stuck_writer_does_not_hang_the_others(where, ledger):
    ledger._log.writer.reader.database.execute("SET lock_timeout = 50")
    with contextlib.closing(engines.connect(where, "write")) as stuck:
        stuck.begin(write=True)
        with pytest.raises(UnavailableError, match="stayed locked"):
            ledger.record(opening())
    assert verify(where).size == 0


def files_hold(cluster, where, text):
    sql(where, "CHECKPOINT")
    ((oid,),) = sql(where, "SELECT oid FROM pg_database WHERE datname = current_database()")
    return any(text.encode() in file.read_bytes() for file in (cluster.data / "base" / str(oid)).iterdir())


def test_erased_text_leaves_the_databases_files(cluster, where, ledger):
    record(ledger, honest())
    sql(where, "ANALYZE")
    assert files_hold(cluster, where, TEXTS["cy"])
    said = cli("erase", "--id", "d", "--reason", "asked for", "--yes").stderr
    assert "write-ahead log, its replicas and its backups keep copies" in said
    assert not files_hold(cluster, where, TEXTS["cy"])


def test_an_erasure_that_an_older_snapshot_holds_up_is_not_called_done(cluster, where, ledger, monkeypatch):
    record(ledger, honest())
    with psycopg.connect(where) as other, monkeypatch.context() as patch:
        patch.setattr(engine, "_WAIT_SECONDS", 0.2)
        other.execute("SELECT 1")
        with pytest.raises(UnavailableError, match="older transaction"):
            ledger.erase(plan_erasure("d", where), "asked for")
    assert ledger.erase(plan_erasure("d", where), "asked for") is None
    assert not files_hold(cluster, where, TEXTS["cy"])


def test_an_erasure_by_a_role_that_cannot_vacuum_is_not_called_done(where, ledger, reader):
    record(ledger, honest())
    sql(where, f"GRANT ALL ON head, entries, contents TO {sql(reader, 'SELECT current_user')[0][0]}")
    with Ledger(reader) as ordinary, pytest.raises(UnavailableError, match="as the ledger's owner"):
        ordinary.erase(plan_erasure("d", reader), "asked for")


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://postgres:Qz1Qz2@{up}/postgres",
        "postgres://postgres:Qz1Qz2@{down}/postgres",
        "postgresql://{up}/postgres?user=postgres&password=Qz1Qz2",
        "postgresql://Qz0:Qz0@{up}/postgres",
        "postgresql://postgres:Qz1%zzQz2@{up}/postgres",
        "postgresql://postgres:Qz1%ffQz2@{up}/postgres",
        "postgresql://postgres:Qz1@Qz2@{up}/postgres",
        "postgresql://postgres:Qz1?Qz2@{up}/postgres",
        "postgresql://postgres:Qz1#Qz2@{up}/postgres",
        "postgresql://postgres:Qz1 Qz2@{up}/postgres",
        "postgresql://127.0.0.1:Qz1/Qz2@{up}/postgres",
        "postgresql://127.0.0.1:Qz1Qz2/postgres",
        "postgresql://postgres:Qz1Qz2@[{up}/postgres",
        "postgresql://{up}/postgres?password=Qz1&Qz2",
        "postgresql://{up}/postgres?password=Qz1&Qz2=Qz3",
        "postgresql://{up}/postgres&password=Qz1Qz2",
        "postgresql://{up}?password=Qz1@Qz2",
        "postgresql://postgres:Qz1Qz2@{up}/postgres?connect_timeout=soon",
        "postgresql+psycopg://postgres:Qz1Qz2@{up}/postgres",
        "POSTGRESQL://postgres:Qz1Qz2@{up}/postgres",
        "postgresql:/postgres:Qz1Qz2@{up}/postgres",
        " postgresql://postgres:Qz1Qz2@{up}/postgres",
        "host=127.0.0.1 password=Qz1Qz2",
    ],
)
def test_no_error_shows_a_part_of_the_password(cluster, home, url):
    url = url.format(up=f"127.0.0.1:{cluster.port}", down=f"127.0.0.1:{free_port()}")
    for call in (Ledger.init, Ledger, verify):
        with pytest.raises(UnswayedError) as raised:
            call(url)
        assert "Qz" not in "".join(traceback.format_exception(raised.value))
    assert not list(home.rglob("*Qz*"))


def test_a_password_in_the_query_works(cluster, where, ledger):
    name = where.rpartition("/")[2]
    assert verify(f"postgres://127.0.0.1:{cluster.port}/{name}?user=postgres&password={PASSWORD}").size == 0


def test_schemas_hold_ledgers_of_their_own(where, ledger):
    sql(where, "CREATE SCHEMA second")
    with Ledger.init(f"{where}?options=-csearch_path%3Dsecond") as second:
        record(second, honest())
    assert (verify(where).size, verify(f"{where}?options=-csearch_path%3Dsecond").size) == (0, len(honest()))


def test_another_programs_table_is_left_alone(where):
    sql(where, "CREATE TABLE entries (note text)")
    with pytest.raises(InputError, match="a table named entries"):
        Ledger.init(where)


def test_an_encoding_that_cannot_hold_every_id_is_refused(cluster):
    with pytest.raises(InputError, match="LATIN1"):
        Ledger.init(cluster.database("ENCODING LATIN1 TEMPLATE template0"))


def test_a_dropped_table_is_damage(where, ledger):
    sql(where, "DROP TABLE contents")
    assert "damaged" in cli("verify", status=3).stderr


def test_a_missing_extra_names_its_install_command(where, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "unswayed.store.postgres")
    with pytest.raises(InputError, match=r'pip install "unswayed\[postgres\]"'):
        Ledger(where)

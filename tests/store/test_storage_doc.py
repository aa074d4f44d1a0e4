"""The commands of docs/storage.md, as they are written there."""

import os
import re
import shutil
import subprocess

import duckdb
import psycopg
import pytest

from forking import quick_path
from panels import honest, record
from postgres_support import PASSWORD, sql
from support import ROOT, cli, lines
from unswayed import Ledger
from unswayed.store import database, writing
from unswayed_verifier import verify

PAGE = ROOT / "docs/storage.md"


def block(heading):
    return re.search(rf"# {heading}\n.*?```\w+\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]


def follow(heading, **variables):
    env = os.environ | variables | {"PATH": quick_path()}
    subprocess.run(["sh", "-ec", block(heading)], env=env, check=True, timeout=300)


def test_a_backup_outlives_the_ledger_and_its_keys(where, ledger, cluster, home):
    record(ledger, [*honest("done"), *honest("sealed")[:7]])
    follow("Back up")
    shutil.rmtree(home / "keys")
    other = str(home / "new") if database.is_postgres(where) else cluster.database()
    follow("Restore", UNSWAYED_LEDGER=other, UNSWAYED_KEYS=str(home / "new-keys"))
    with Ledger(other, keys=home / "new-keys") as restored:
        assert restored.checkpoint() == ledger.checkpoint()
        record(restored, honest("sealed")[7:])
    assert [judgement.verdict for judgement in verify(other).deliberations] == ["pass", "pass"]


def test_the_roles_do_their_work_and_cannot_change_entries(cluster, home):
    sql(cluster.url(), f"CREATE ROLE ledger_owner LOGIN PASSWORD '{PASSWORD}'")
    admin = cluster.database("OWNER ledger_owner")
    owner, writer, reader = (
        admin.replace("//postgres:", f"//ledger_{role}:") for role in ("owner", "writer", "reader")
    )
    cli("--ledger", owner, "init")
    sql(admin, block("Roles"))
    sql(admin, f"ALTER ROLE ledger_writer PASSWORD '{PASSWORD}'; ALTER ROLE ledger_reader PASSWORD '{PASSWORD}'")

    cli("--ledger", writer, "record", stdin=lines(honest()))
    with Ledger(writer) as ledger, ledger._log.writer.transaction():
        writing.add_openings(ledger._log.writer.reader.database, 0, {})  # as a remote reveal does
    for command in (["verify", "--strict"], ["show", "d"], ["export", "out"]):
        cli("--ledger", reader, *command, env={"UNSWAYED_KEYS": str(home / "no-keys")})

    sql(owner, "DROP TRIGGER append_only ON entries")
    for role in (reader, writer):
        for change in (
            "UPDATE entries SET kind = 'x'",
            "DELETE FROM entries",
            "TRUNCATE entries",
            "DROP TABLE entries",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                sql(role, change)
    cli("--ledger", owner, "erase", "--id", "d", "--reason", "asked for", "--yes")


def test_an_export_verifies_and_opens_in_plain_duckdb(ledger):
    record(ledger, honest())
    follow("Exports")
    query = re.search(r"`(FROM .*?)`", PAGE.read_text())[1]
    assert duckdb.sql(query).select("id, verdict").fetchall() == [("d", "pass")]


def test_a_ledger_is_not_restored_around_the_key_folder(ledger, home):
    cli("export", "backup", "--with-sealed")
    assert "inside the ledger's folder" in cli("--ledger", home, "restore", "backup", status=2).stderr
    assert not (home / "ledger.sqlite").exists()

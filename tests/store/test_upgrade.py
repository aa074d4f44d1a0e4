"""A store of format 1 is read as it is, and only a writer's first write raises it."""

import contextlib
import secrets
import shutil

import pytest

from panels import event, opening, record
from postgres_support import PASSWORD, sql
from support import ROOT, cli
from unswayed import InputError, Ledger, UnavailableError
from unswayed.store import database, deltas, engines, writing
from unswayed_verifier import verify

FROZEN = ROOT / "tests/release/format1"
LONG = "".join(f"line {number}\n" for number in range(900))
REPEATING = [opening("observed"), event("ask", to="ana", prompt=LONG), event("ask", to="bo", prompt=LONG)]


def state(where):
    """The format, and how many rows are deltas."""
    with contextlib.closing(engines.connect(where, "live")) as store:
        ((version,),) = store.execute(
            "SELECT format FROM head" if database.is_postgres(where) else "PRAGMA user_version"
        )
        return version, sum(deltas.is_delta(row) for (row,) in store.execute("SELECT data FROM contents"))


@pytest.fixture
def released(home):
    for name in ("keys", "ledger"):
        shutil.copytree(FROZEN / name, home / name)
    return home / "ledger"


def test_readers_and_refused_writers_leave_it_as_it_is(released):
    before = (released / "ledger.sqlite").read_bytes()
    for command in (["verify"], ["checkpoint"], ["show", "full"], ["export", "out"]):
        assert cli(*command, status=None).returncode in (0, 1, 4)
    with Ledger() as ledger, pytest.raises(InputError):
        ledger.record(event("lock"))
    assert (released / "ledger.sqlite").read_bytes() == before


def test_the_first_append_upgrades_it_and_changes_no_verdict(released):
    before = verify().deliberations
    with Ledger() as ledger:
        record(ledger, REPEATING)
    assert state(released) == (2, 1)
    assert verify().deliberations[:-1] == before


def test_an_append_that_fails_upgrades_nothing(released, monkeypatch):
    def fail(*_):
        raise UnavailableError("the disk is full")

    with Ledger() as ledger:
        with monkeypatch.context() as patch, pytest.raises(UnavailableError):
            patch.setattr(writing, "update_checkpoint", fail)
            ledger.record(opening())
        assert state(released) == (1, 0)
        record(ledger, REPEATING)
    assert state(released) == (2, 1)


def test_a_role_with_the_grants_of_format_1_is_told_which_grant_it_lacks(postgres):
    Ledger.init().close()
    role = f"role_{secrets.token_hex(4)}"
    sql(
        postgres,
        f"UPDATE head SET format = 1; DROP INDEX opens; CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}';"
        f"GRANT SELECT ON head, entries, contents TO {role}; GRANT INSERT ON entries, contents TO {role};"
        f"GRANT UPDATE (checkpoint) ON head TO {role}; GRANT DELETE ON contents TO {role}",
    )
    with Ledger(postgres.replace("//postgres:", f"//{role}:")) as ledger:
        with pytest.raises(InputError, match=r"GRANT UPDATE \(format\) ON head"):
            ledger.record(REPEATING[0])
        assert (state(postgres), verify().size) == ((1, 0), 0)
        sql(postgres, f"GRANT UPDATE (format) ON head TO {role}")
        record(ledger, REPEATING)
    assert state(postgres) == (2, 1)
    assert verify().size == len(REPEATING)

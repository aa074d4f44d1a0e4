"""A ledger as three tables in a PostgreSQL schema. Writers take turns at the lock on the one row of `head`."""

import contextlib
import logging
import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import psycopg
from psycopg import errors

from unswayed.common.forks import in_each_child
from unswayed.format.errors import InputError, IntegrityError, UnavailableError, UnswayedError, too_new
from unswayed.store.database import VERSION, Database, Mode
from unswayed.store.postgres_url import Address

_WAIT_SECONDS = 20
_COPIES = (
    "PostgreSQL's write-ahead log, its replicas and its backups keep copies of the erased text until they are "
    "recycled or deleted."
)
_SCHEMA = f"""
    CREATE TABLE head (vkey text NOT NULL, checkpoint bytea NOT NULL, format integer NOT NULL DEFAULT {VERSION});
    CREATE TABLE entries (idx bigint PRIMARY KEY, deliberation text COLLATE "C" NOT NULL, number bigint NOT NULL,
        kind text NOT NULL, data bytea NOT NULL, nodes bytea NOT NULL);
    CREATE UNIQUE INDEX chains ON entries (deliberation, number);
    CREATE INDEX retirements ON entries (deliberation, number) WHERE kind = 'retirement';
    CREATE INDEX opens ON entries (idx) WHERE kind = 'open';
    CREATE TABLE contents (idx bigint PRIMARY KEY, data bytea NOT NULL);
    -- The planner's samples would be copies of the text that no erasure reaches.
    ALTER TABLE contents ALTER data SET STATISTICS 0;
    CREATE OR REPLACE FUNCTION unswayed_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        RAISE insufficient_privilege USING MESSAGE = 'the ledger is append-only: no ' || TG_OP || ' on ' || TG_RELNAME;
    END $$;
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON entries EXECUTE FUNCTION unswayed_refuse();
    CREATE TRIGGER append_only BEFORE UPDATE OF vkey OR DELETE OR TRUNCATE ON head EXECUTE FUNCTION unswayed_refuse();
"""
# Every query walks an index. A plan that was made while the tables were small would scan them once they are large.
# The keepalives free the lock of a writer whose machine is gone.
_SESSION = f"""
    SET lock_timeout = '{_WAIT_SECONDS}s';
    SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
    SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4
"""
_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Read committed, so that a writer that waited for the lock sees what the one before it wrote.
_DURABLE = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on"
_WRITE = f"{_DURABLE}; SELECT FROM head FOR UPDATE"
# Whether a transaction or a replica may still see what was deleted before a given transaction. A vacuum keeps that.
_STILL_SEEN = """
    SELECT EXISTS (
        SELECT FROM (
            SELECT backend_xid FROM pg_stat_activity
            UNION ALL SELECT backend_xmin FROM pg_stat_activity WHERE datname IS NULL OR datname = current_database()
            UNION ALL SELECT xmin FROM pg_replication_slots
            UNION ALL SELECT transaction FROM pg_prepared_xacts
        ) AS held (oldest) WHERE age(oldest) > age(?::text::xid8::xid)
    )
"""
_DAMAGE = (errors.IntegrityError, errors.DataCorrupted, errors.IndexCorrupted, errors.UndefinedTable,
           errors.UndefinedColumn, errors.UndefinedFunction)  # fmt: skip


class _UnfinishedError(UnavailableError):
    def __init__(self, cause: str, when: str) -> None:
        super().__init__(
            f"the erasure is recorded, but {cause}, so the table's old pages may still hold the text. "
            f"Run the same command again {when}. {_COPIES}"
        )


class Postgres:
    def __init__(self, url: str) -> None:
        self._address = Address(url)
        self.name = self._address.name
        self._closed = self._writing = False
        self._connect()
        in_each_child(self, Postgres._leave_to_parent)

    def _leave_to_parent(self) -> None:
        """A child's copy of the socket would keep the session, and its lock, alive after the parent was killed."""
        if not self._db.closed:
            nothing = os.open(os.devnull, os.O_RDWR)
            os.dup2(nothing, self._db.fileno(), inheritable=False)
            os.close(nothing)

    def _connect(self) -> None:
        try:
            self._db = psycopg.connect(autocommit=True, **self._address.options)
            self._db.execute(_SESSION)
        except (psycopg.Error, UnicodeError) as error:
            raise UnavailableError(
                f"cannot connect to {self.name}: {self._address.cause(error)}. "
                "Check that the server is up, and the database, role and password in the URL, then try again."
            ) from None
        self._cursor = self._db.cursor()

    def _explain(self, error: psycopg.Error) -> UnswayedError:
        ledger, cause = f"the ledger at {self.name}", self._address.cause(error)
        if self._closed:
            return InputError(f"{ledger} was closed. Open it again.")
        if isinstance(error, _DAMAGE):
            return IntegrityError(f"{ledger} is damaged: {cause}. Compare it with a backup.")
        if isinstance(error, errors.LockNotAvailable):
            return UnavailableError(
                f"{ledger} stayed locked by another program for {_WAIT_SECONDS} s. "
                "Let that program finish, then try again."
            )
        if isinstance(error, errors.InsufficientPrivilege | errors.ReadOnlySqlTransaction):
            return UnavailableError(
                f"{ledger} does not allow this: {cause}. Use a role with the grants that docs/storage.md lists."
            )
        return UnavailableError(
            f"{ledger} could not be read or written: {cause}. What was acknowledged is kept. "
            "Check the database server, then try again."
        )

    def _run(self, script: str) -> str | None:
        """Statements that return nothing. Returns the server's word for what the first one did."""
        try:
            return self._cursor.execute(script, prepare=False).statusmessage
        except psycopg.Error as error:
            raise self._explain(error) from None

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        try:
            cursor = self._cursor.execute(sql.replace("?", "%s"), parameters, binary=True)
            return [] if cursor.rownumber is None else cursor.fetchall()
        except psycopg.Error as error:
            raise self._explain(error) from None

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._cursor.executemany(sql.replace("?", "%s"), rows)
        except psycopg.Error as error:
            raise self._explain(error) from None

    def begin(self, *, write: bool) -> None:
        self._writing = write
        script = _WRITE if write else _READ
        try:
            self._run(script)
        except UnavailableError:
            if not self._db.closed:
                raise
            # Only here is it safe to reconnect: later, the rest of a transaction would run without its beginning.
            self._connect()
            self._run(script)

    def commit(self) -> None:
        try:
            outcome = self._run("COMMIT")
        except UnavailableError:
            if not (self._writing and self._db.closed):
                raise
            raise UnavailableError(
                f"the connection to {self.name} was lost during a commit, so nothing is acknowledged, though it may "
                "be stored. When the server is back, look with `unswayed show`, then try again."
            ) from None
        if outcome != "COMMIT":  # PostgreSQL answers the commit of a failed transaction with a rollback, not an error
            raise UnavailableError(f"the ledger at {self.name} did not take the transaction. Try again.")

    def rollback(self) -> None:
        try:
            self._db.rollback()
        except psycopg.Error:
            self._db.close()

    def upgrade(self) -> None:
        sql = "SELECT format, has_column_privilege('head', 'format', 'UPDATE') FROM head"
        ((version, allowed),) = self.execute(sql)
        if version > VERSION:
            raise too_new(f"the ledger at {self.name}", version)
        if version == VERSION:
            return
        if not allowed:
            raise InputError(
                f"the ledger at {self.name} must be upgraded before it is written to, and this role may not do that. "
                "Have the owner run: GRANT UPDATE (format) ON head TO the role."
            )
        self.execute("UPDATE head SET format = ?", (VERSION,))

    def scrub(self) -> str | None:
        try:
            self._vacuum()
        except _UnfinishedError:
            raise
        except UnavailableError as error:
            raise _UnfinishedError(f"the vacuum failed ({error})", "then") from None
        return _COPIES

    def _vacuum(self) -> None:
        ((now, file),) = self.execute("SELECT pg_current_xact_id()::text, pg_relation_filenode('contents')")
        deadline = time.monotonic() + _WAIT_SECONDS
        while self.execute(_STILL_SEEN, (now,))[0][0]:
            if time.monotonic() > deadline:
                raise _UnfinishedError(f"an older transaction is still open on {self.name}", "when that has ended")
            time.sleep(0.05)
        self._run("VACUUM FULL contents")  # a plain vacuum marks the space as free, and leaves the bytes in it
        # A role that may not vacuum gets only a warning.
        if self.execute("SELECT pg_relation_filenode('contents')") == [(file,)]:
            raise _UnfinishedError(f"this role may not vacuum {self.name}", "as the ledger's owner")

    def stamp(self) -> str | None:
        return None

    def close(self) -> None:
        self._closed = True
        self._db.close()


def connect(where: str, mode: Mode) -> Database:
    database = Postgres(where)
    try:
        ((schema, fsync),) = database.execute(
            "SELECT (SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = to_regclass('head')),"
            " current_setting('fsync')"
        )
        if schema is None:
            raise InputError(
                f"there is no ledger at {database.name}. "
                "Create one with `unswayed init`, or name another with --ledger."
            )
        if schema != "public":
            database.name += f" (schema {schema})"
        for (version,) in database.execute("SELECT format FROM head"):
            if version > VERSION:
                raise too_new(f"the ledger at {database.name}", version)
        if mode == "write" and fsync == "off":
            logging.getLogger("unswayed").warning(
                "%s runs with fsync off, so a power cut can lose acknowledged entries. Turn it on.", database.name
            )
    except BaseException:
        database.close()
        raise
    return database


def create(where: str, fill: Callable[[Database], None]) -> None:
    with contextlib.closing(Postgres(where)) as database:
        database._run(f"{_DURABLE}; SELECT pg_advisory_xact_lock(hashtext('unswayed init'))")
        ((encoding, taken),) = database.execute(
            "SELECT current_setting('server_encoding'), array(SELECT relname::text FROM pg_class"
            " WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
            " AND relname IN ('head', 'entries', 'contents', 'chains', 'retirements', 'opens'))"
        )
        if taken:
            what = "a ledger" if {"head", "entries"} <= set(taken) else f"a table named {taken[0]}"
            raise InputError(f"there is already {what} at {database.name}. Name another database with --ledger.")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise InputError(
                f"{database.name} has the encoding {encoding}, which cannot hold every id. "
                "Make the database with `createdb --encoding UTF8 --template template0`."
            )
        database._run(_SCHEMA)
        fill(database)
        database.commit()

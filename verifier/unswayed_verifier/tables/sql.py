"""Read-only SQL over verified tables, in a DuckDB that can reach nothing else."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import duckdb

from unswayed.common.printable import encodable
from unswayed.common.progress import Progress
from unswayed.format.errors import InputError, UnavailableError
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.steps import verify, verify_head
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.examining.signers import signers_of
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.rules.signers import ANYONE
from unswayed_verifier.sources.ledger import StoredLog
from unswayed_verifier.sources.opening import Where, with_evidence
from unswayed_verifier.tables import named
from unswayed_verifier.tables.choosing import Filter, folded, kept
from unswayed_verifier.tables.read_only import more_than_reading, names_in
from unswayed_verifier.tables.refreshing import TICK_TABLES, Need, refreshed
from unswayed_verifier.tables.schema import TABLES

T = TypeVar("T")
Connection = duckdb.DuckDBPyConnection
_SQL_CHARS = 2**20
_OPENINGS = "openings"  # of `deliberations`, only the columns by which a named query chooses among them
_OPENING_COLUMNS = "id, entry, labels, labels_missing, opened, subject, subject_missing"
EVERY = "all_deliberations"  # whatever the filter
# Ways to reach a table without naming it. Other statements get views of only those that they name, which is quicker.
_CATALOGUE = re.compile(r"\b(?:query|show|duckdb_|pragma_|pg_|sqlite_|information_schema)", re.IGNORECASE)
_ONLY_TABLES = "A query can only read the tables, which `unswayed query --tables` lists."
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}


class Statement(NamedTuple):
    """One that only reads. `tables` are those of ours that it needs; `reads` and `columns` are all that it names."""

    values: dict[str, Any]
    tables: tuple[str, ...]
    reads: set[str]
    columns: set[str]


class InMemory(NamedTuple):
    """Tables that no cache holds, as Arrow tables by name. They may take the place of the evidence that they are of."""

    tables: dict[str, Any]


@contextlib.contextmanager
def connect(
    evidence: Evidence | InMemory,
    progress: Progress | None,
    tables: tuple[str, ...] = TABLES,
    judged: Judged | None = None,
    trust: Trust | None = None,
    only: Filter | None = None,
) -> Iterator[Connection]:
    """Verify what is new, and open a locked-down connection with a view for each of the tables.

    With `only`, the views hold just the deliberations that it keeps.
    """
    trust, only = trust or Trust(), only or Filter()
    files: dict[str, list[str]] = {}
    arrow: dict[str, Any] = {}
    if not isinstance(evidence, StoredLog) or judged is not None:  # a bundle, or verdicts that the cache does not keep
        arrow = (evidence if isinstance(evidence, InMemory) else in_memory(evidence, judged, trust, progress)).tables
        sources = {table: f"FROM arrow_{table}" for table in arrow}
    else:
        signers = ANYONE if trust == Trust() else signers_of(trust, verify_head(evidence, trust).keys)
        needs_verdicts = not set(tables) <= {*TICK_TABLES, _OPENINGS}
        cache = refreshed(evidence, Need.VERDICTS if needs_verdicts else Need.TICKS, progress, signers)
        files = {table: cache.paths(table) for table in (*tables, "deliberations") if table in TABLES}
        sources = {
            table: f"FROM read_parquet({_list(paths)}, hive_partitioning = false)" for table, paths in files.items()
        }
        if not needs_verdicts:
            sources["deliberations"] = f"SELECT {_OPENING_COLUMNS} {sources['deliberations']}"
    with duckdb.connect(config=_CONFIG) as connection:
        for table, rows in arrow.items():
            connection.register(f"arrow_{table}", rows)
        # Written out, since binding any parameter makes DuckDB import pandas where that is installed.
        connection.execute(
            "".join(_views(sources, tables, only))
            + f"CREATE MACRO folded(given) AS {folded('given')};"
            + f"SET allowed_paths = {_list([path for paths in files.values() for path in paths])};"
            + "SET TimeZone = 'UTC'; SET enable_progress_bar = false; SET parquet_metadata_cache = true;"
            + "SET allowed_configs = ['preserve_insertion_order'];"  # for the analysis: a query can set nothing
            + "SET enable_external_access = false; SET lock_configuration = true;"
        )
        yield connection


def _views(sources: Mapping[str, str], tables: tuple[str, ...], only: Filter) -> Iterator[str]:
    every, is_filtered = sources["deliberations"], only != Filter()
    if is_filtered or EVERY in tables:
        yield f"CREATE VIEW {EVERY} AS {every};"
    yield f"CREATE VIEW deliberations AS {f'FROM {EVERY} WHERE {kept(only)}' if is_filtered else every};"
    chosen = " WHERE deliberation IN (SELECT id FROM deliberations)" if is_filtered else ""
    for table, source in sources.items():
        if table != "deliberations":
            yield f"CREATE VIEW {table} AS {source}{chosen};"
    if "candidates" in tables:
        yield "CREATE VIEW losers AS FROM candidates WHERE NOT selected;"


def in_memory(evidence: Evidence, judged: Judged | None, trust: Trust, progress: Progress | None) -> InMemory:
    # These load pyarrow and the rules, which a query of cached tables should not wait for.
    from unswayed_verifier.examining.batches import verify_each
    from unswayed_verifier.examining.judging import examine
    from unswayed_verifier.tables.parts import tables_of
    from unswayed_verifier.tables.rows import own_rows, rows_of

    log = verify(evidence, trust)
    rows = verify_each(log, log.wanted(), lambda verified: rows_of(examine(log, verified, judged)), progress)
    return InMemory(tables_of([*rows, own_rows(log.own)]))


def _tables_in(sql: str) -> tuple[str, ...]:
    words = set(re.findall(r"\w+", sql.lower()))
    return tuple(table for table in (*TABLES, EVERY) if table in words or (table == "candidates" and "losers" in words))


def _list(texts: list[str]) -> str:
    return "[" + ", ".join(map(named.literal, texts)) + "]::VARCHAR[]"


@functools.cache
def _parser() -> Connection:
    """Kept, since starting DuckDB takes longer than most queries. It has no thread, so a later fork is safe."""
    return duckdb.connect(config=_CONFIG | {"enable_external_access": False, "threads": 1})


def _prepare(sql_or_name: str, params: named.Choice) -> tuple[str, dict[str, Any], tuple[str, ...]]:
    """The statement, its parameters, and the tables that it needs."""
    name = named.spelled(sql_or_name)
    if name in named.names():
        sql = named.sql(name, params)
        return sql, {}, ("candidates", _OPENINGS) if name == "losers" else _tables_in(sql)
    if re.fullmatch(r"[\w-]*", name) or isinstance(params, Filter):
        sql = f"Write SQL, such as 'FROM {name if name in TABLES else 'deliberations'}'"
        raise InputError(f"there is no named query {sql_or_name!r}. {sql}, or use: {', '.join(named.names())}.")
    statement = vetted(sql_or_name, params)
    for unused in sorted(set(map(str.lower, params)) - statement.values.keys()):
        raise InputError(f"the query has no parameter ${unused}. Use it in the SQL, or leave it out.")
    return sql_or_name, statement.values, statement.tables


def vetted(sql: str, params: Mapping[str, Any]) -> Statement:
    """Raises InputError unless it is one SELECT that only reads, and `params` has all that it takes."""
    if any(text != encodable(text) for text in (sql, *map(str, params.values()))):
        raise InputError("the query is not valid text. Pass it as UTF-8.")
    if len(sql) > _SQL_CHARS:
        raise InputError(
            f"the statement is over the limit of {_SQL_CHARS:,} characters. Pass long values as parameters."
        )
    if "\0" in sql:  # DuckDB would read no further
        raise InputError("the statement holds a NUL character. Save it as UTF-8.")
    try:
        with _parser().cursor() as parser:
            statements = parser.extract_statements(sql)
            if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
                raise InputError(f"a query is one SELECT statement. {_ONLY_TABLES}")
            if part := more_than_reading(parser, sql):
                raise InputError(f"a query cannot use {part}. {_ONLY_TABLES}")
            reads, columns = names_in(parser, sql)
    except duckdb.Error as error:
        raise failure(error) from None
    given = {name.lower(): value for name, value in params.items()}
    takes = {parameter.lower() for parameter in statements[0].named_parameters}
    for missing in sorted(takes - given.keys()):
        raise InputError(f"the query needs a value for ${missing}. Pass it as --param {missing}=VALUE.")
    tables = _tables_in(sql)
    tables = tables if tables and not _CATALOGUE.search(sql) else (*TABLES, *({EVERY} & set(tables)))
    return Statement({name: given[name] for name in takes}, tables, reads, columns)


@contextlib.contextmanager
def interruptible(connection: Connection) -> Iterator[None]:
    """On Ctrl-C DuckDB raises an error of its own, but its threads work on, and closing would wait for them."""
    try:
        yield
    except BaseException as error:
        connection.interrupt()
        if isinstance(error, duckdb.InterruptException) or str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise


def with_tables(
    where: Where | InMemory,
    progress: Progress | None,
    tables: tuple[str, ...],
    use: Callable[[Connection], T],
    trust: Trust | None = None,
    only: Filter | None = None,
) -> T:
    """Run `use` on a connection to the verified tables. It may be run again."""

    def work(evidence: Evidence | InMemory) -> T:
        with connect(evidence, progress, tables, None, trust, only) as connection, interruptible(connection):
            return use(connection)

    return work(where) if isinstance(where, InMemory) else retried(where, work)


def retried(where: Where, work: Callable[[Evidence], T]) -> T:
    for _ in range(5):
        # Another reader's refresh may remove a file just then. DuckDB calls that either of these.
        with contextlib.suppress(duckdb.IOException, duckdb.PermissionException):
            return with_evidence(where, work)
    return with_evidence(where, work)


def run_query(
    sql_or_name: str,
    where: Where | InMemory,
    params: named.Choice,
    progress: Progress | None,
    use: Callable[[Connection, str, Any], T],
    trust: Trust | None = None,
    only: Filter | None = None,
) -> T:
    """`use` gets the connection, the vetted statement and its parameters, and fetches the result in its own way.

    A named query has its filter in `params`, since it may look at other deliberations too. SQL has it in `only`.
    """
    try:
        sql, values, tables = _prepare(sql_or_name, params)
        return with_tables(where, progress, tables, lambda opened: use(opened, sql, values or None), trust, only)
    except duckdb.Error as error:
        raise failure(error) from None


def rows_by_name(connection: Connection, sql: str) -> list[dict[str, Any]]:
    names = [column[0] for column in connection.execute(sql).description]
    return [dict(zip(names, row, strict=True)) for row in connection.fetchall()]


def failure(error: duckdb.Error) -> InputError | UnavailableError:
    if isinstance(error, duckdb.PermissionException):
        return InputError(f"a query cannot touch files or load extensions. {_ONLY_TABLES}")
    if isinstance(error, duckdb.OutOfMemoryException):
        return UnavailableError("the query ran out of memory. Narrow it with a WHERE or a LIMIT.")
    return InputError(f"the query failed: {error}\n`unswayed query --tables` lists the tables and columns.")

import contextlib
import itertools
import sys
from collections.abc import Callable
from typing import Any

import click

from unswayed_cli.interrupting import stopping_at_once
from unswayed_cli.options import format_option, pairs
from unswayed_cli.progress import progress
from unswayed_cli.stances import stance_option
from unswayed_cli.terminal import remark, say

_BATCH = 8192


@click.command("query")
@click.argument("sql_or_name", required=False)
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="K=V",
    callback=pairs,
    help="A value for $K in the SQL. Named queries take from=DATE, to=DATE, label=K=V and id=ID.",
)
@format_option
@stance_option
@click.option("--tables", is_flag=True, help="List the tables and their columns.")
@click.option("--list", "listing", is_flag=True, help="List the named queries.")
@click.option("--sql", "print_sql", is_flag=True, help="Print a named query's SQL, and do not run it.")
@click.pass_obj
def command(
    where: str,
    sql_or_name: str | None,
    params: dict[str, str],
    form: str,
    stance: str | None,
    tables: bool,
    listing: bool,
    print_sql: bool,
) -> None:
    """Run read-only SQL, or a named query, over the verified tables.

    The dialect is DuckDB's. A table cuts long text; JSON and CSV hold it whole.
    """
    from unswayed_cli.tabular import FORMATS
    from unswayed_verifier.tables import named, schema

    def show(columns: list[str], batches: Any) -> None:
        sys.stdout.writelines(FORMATS[form](columns, batches))

    if tables:
        show(["table", "column", "type"], [schema.columns()])
    elif listing:
        show(["name", "shows"], [[(name, named.purpose(name)) for name in named.names()]])
    elif sql_or_name is None:
        raise click.UsageError("Give SQL or the name of a query. --list shows the names, and --tables the tables.")
    elif print_sql:
        from unswayed_verifier.tables.interpreting import interpreted

        say(named.sql(sql_or_name, params, stance and interpreted(stance, "answers")))
    else:
        _run(sql_or_name, where, params, stance, show)


def _run(
    sql_or_name: str, where: str, params: dict[str, str], stance: str | None, show: Callable[[list[str], Any], None]
) -> None:
    from unswayed_verifier.tables.sql import Connection, run_query
    from unswayed_verifier.tables.stances import fill_stances, why_no_rows

    def fetch(connection: Connection, sql: str, values: Any) -> None:
        running.enter_context(stopping_at_once())  # only now: the verifier forks its workers if there is no thread
        read = None if stance is None else fill_stances(connection, stance, sql_or_name, params)
        result = connection.execute(sql, values)
        first = result.fetchmany(_BATCH)
        verifying.close()  # or the bar would be drawn among the rows
        batches = itertools.chain([first], iter(lambda: result.fetchmany(_BATCH), [])) if first else []
        show([column[0] for column in result.description], batches)
        sys.stdout.flush()
        for line in read.lines() if read else ():
            remark(line)
        if not first and (reason := why_no_rows(connection, sql_or_name, params)):
            remark(reason)

    with contextlib.ExitStack() as running, contextlib.ExitStack() as verifying:
        report = verifying.enter_context(progress("Verifying and querying"))
        run_query(sql_or_name, where, params, report, fetch)

import contextlib
import sys
from typing import Any

import click

from unswayed_cli.options import format_option, pairs
from unswayed_cli.progress import progress
from unswayed_cli.terminal import say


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
@click.option("--tables", is_flag=True, help="List the tables and their columns.")
@click.option("--list", "listing", is_flag=True, help="List the named queries.")
@click.option("--sql", "print_sql", is_flag=True, help="Print a named query's SQL, and do not run it.")
@click.pass_obj
def command(
    where: str, sql_or_name: str | None, params: dict[str, str], form: str, tables: bool, listing: bool, print_sql: bool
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
        say(named.sql(sql_or_name, params))
    else:
        from unswayed_verifier.tables.sql import Connection, run_query

        def fetch(connection: Connection, sql: str, values: Any) -> None:
            result = connection.execute(sql, values)
            verifying.close()  # or the bar would be drawn among the rows
            show([column[0] for column in result.description], iter(lambda: result.fetchmany(8192), []))

        with contextlib.ExitStack() as verifying:
            report = verifying.enter_context(progress("Verifying and querying"))
            run_query(sql_or_name, where, params, report, fetch)

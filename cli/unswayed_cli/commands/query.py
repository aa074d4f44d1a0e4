import contextlib
import itertools
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unswayed_cli.files import write_file, write_workbook
from unswayed_cli.interrupting import stopping_at_once
from unswayed_cli.options import OUTPUT, filter_options, pairs, stance_option, trust_options
from unswayed_cli.progress import progress
from unswayed_cli.terminal import remark, say

if TYPE_CHECKING:
    from unswayed_verifier import Filter, Trust
    from unswayed_verifier.tables.named import Choice
    from unswayed_verifier.tables.sql import Connection

_FIRST_ROWS = 8192  # which set the widths of a table's columns
_BATCH = 512  # rows, whose text stays in the processor's cache
_ENDINGS = {".json": "json", ".csv": "csv", ".xlsx": "xlsx", ".txt": "table", "": "table"}


@click.command("query")
@click.argument("sql_or_name", required=False)
@click.option(
    "--param",
    "params",
    multiple=True,
    metavar="K=V",
    callback=pairs,
    help="A value for $K in the SQL. Named queries take from=DATE, to=DATE, label=K=V, id=ID and subject=TEXT.",
)
@filter_options
@trust_options
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv", "xlsx"], case_sensitive=False),
    help="Default: by the ending of FILE, else table.",
)
@click.option("-o", "--output", type=OUTPUT, metavar="FILE", help="Write to this file instead of standard output.")
@stance_option
@click.option("--tables", is_flag=True, help="List the tables and their columns.")
@click.option("--list", "listing", is_flag=True, help="List the named queries.")
@click.option("--sql", "print_sql", is_flag=True, help="Print a named query's SQL, and do not run it.")
@click.pass_obj
def command(
    where: str,
    sql_or_name: str | None,
    params: dict[str, str],
    only: "Filter",
    trust: "Trust",
    form: str | None,
    output: Path | None,
    stance: str | None,
    tables: bool,
    listing: bool,
    print_sql: bool,
) -> None:
    """Run read-only SQL, or a named query, over the verified tables.

    The dialect is DuckDB's. A table cuts long text; JSON and CSV hold it whole. With filters, the tables hold only
    the deliberations that they keep.
    """
    from unswayed_verifier.tables import named, schema

    form = form or _ENDINGS.get(output.suffix.lower() if output else "")
    if form is None:
        raise click.UsageError(f"{output} does not end in .csv, .json, .xlsx or .txt. Rename it, or give --format.")
    if tables:
        _show(form, output, ["table", "column", "type"], [schema.columns()])
    elif listing:
        _show(form, output, ["name", "shows"], [[(name, named.purpose(name)) for name in named.names()]])
    elif sql_or_name is None:
        raise click.UsageError("Give SQL or the name of a query. --list shows the names, and --tables the tables.")
    elif print_sql:
        from unswayed_verifier.tables.interpreting import interpreted

        choice, _ = named.with_filter(sql_or_name, params, only)
        say(named.sql(sql_or_name, choice, stance and interpreted(stance, "answers")))
    else:
        _run(sql_or_name, where, *named.with_filter(sql_or_name, params, only), trust, stance, form, output)


def _show(form: str, output: Path | None, columns: list[str], batches: Any) -> None:
    from unswayed_verifier.tables.formats import FORMATS

    if form == "xlsx":
        from unswayed_verifier.reports.workbook import MOST_ROWS, Sheet, workbook

        rows = list(itertools.islice(itertools.chain.from_iterable(batches), MOST_ROWS + 1))
        write_workbook(output, workbook([Sheet("rows", columns, rows)]))
    elif output:
        write_file(output, "".join(FORMATS[form](columns, batches)).encode())
    else:
        sys.stdout.writelines(FORMATS[form](columns, batches))


def _run(
    sql_or_name: str,
    where: str,
    params: "Choice",
    only: "Filter",
    trust: "Trust",
    stance: str | None,
    form: str,
    output: Path | None,
) -> None:
    from unswayed_verifier.tables.may_match import warn_of_query
    from unswayed_verifier.tables.sql import run_query
    from unswayed_verifier.tables.stances import fill_stances, why_no_rows

    def print_rows(connection: "Connection", sql: str, values: Any) -> None:
        running.enter_context(stopping_at_once())  # only now: the verifier forks its workers if there is no thread
        read = None if stance is None else fill_stances(connection, stance, sql_or_name, params)
        result = connection.execute(sql, values)
        first = result.fetchmany(_FIRST_ROWS)
        verifying.close()  # or the bar would be drawn among the rows
        batches = itertools.chain([first], iter(lambda: result.fetchmany(_BATCH), []))
        _show(form, output, [column[0] for column in result.description], batches)
        sys.stdout.flush()
        for line in read.lines() if read else ():
            remark(line)
        if not first and (reason := why_no_rows(connection, sql_or_name, params)):
            remark(reason)
        warn_of_query(connection, sql_or_name, params, only)

    with contextlib.ExitStack() as running, contextlib.ExitStack() as verifying:
        report = verifying.enter_context(progress("Verifying and querying"))
        run_query(sql_or_name, where, params, report, print_rows, trust, only)

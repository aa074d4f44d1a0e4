"""Named queries and one's own, shown or downloaded. A statement stops when it is cancelled or its browser leaves."""

import contextlib
import itertools
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import duckdb

from unswayed.format.errors import InputError, UnavailableError
from unswayed.format.limits import NAME_CHARS
from unswayed_verifier.reports.workbook import Sheet, workbook
from unswayed_verifier.tables import named, schema
from unswayed_verifier.tables.formats import as_csv
from unswayed_verifier.tables.sql import Connection, run_query
from unswayed_verifier.viewer.choices import Choice
from unswayed_verifier.viewer.exchange import Reply, Request
from unswayed_verifier.viewer.index import Chosen
from unswayed_verifier.viewer.site import Site

_SHOWN = 500
_DOWNLOADED = 1_000_000  # rows, which a sheet has room for
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_LOOK_SECONDS = 0.1
_ID_COLUMNS = ("deliberation", "id", "repeats", "continues")


class Result(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]


def linked_ids(chosen: Chosen, result: Result) -> dict[int, set[str]]:
    """By the place of each column that holds ids of deliberations, those ids. Its name or all its values tell."""
    texts = [{value for value in column if isinstance(value, str)} for column in zip(*result.rows, strict=True)]
    short = {text for column in texts for text in column if len(text) <= NAME_CHARS}
    ids = {row["id"] for row in chosen.index.with_ids(short)}
    return {
        place: column & ids
        for place, column in enumerate(texts)
        if column and (column <= ids or result.columns[place].lower() in _ID_COLUMNS)
    }


def page(site: Site, request: Request) -> Reply:
    choice, name, form = Choice.of(request), request.get("name"), request.get("format")
    chosen = site.reader.state().chosen(choice)
    sql = name or request.get("sql")
    result, error = None, ""
    try:
        if request.get("cancel"):
            error = _cancel(site)
        elif sql and form:
            return _download(site, _fetch(site, request, sql, chosen, _DOWNLOADED + 1), form)
        elif sql:
            result = _fetch(site, request, sql, chosen, _SHOWN + 1)
    except (InputError, UnavailableError) as refusal:
        error = str(refusal)
    columns = itertools.groupby(schema.columns(), lambda column: column[0])
    return site.page(
        "sql.html",
        400 if error and not request.get("cancel") else 200,
        filter=choice.fields,
        name=name,
        sql=named.sql(name, {}) if name in named.names() else sql,
        result=result and Result(result.columns, result.rows[:_SHOWN]),
        is_cut=result is not None and len(result.rows) > _SHOWN,
        ids=linked_ids(chosen, result) if result else {},
        may_match=chosen.may_match(),
        error=error,
        queries={one: named.purpose(one) for one in named.names()},
        tables={table: list(group) for table, group in columns},
    )


def _cancel(site: Site) -> str:
    for cancelled in list(site.statements):
        cancelled.set()
    return "Cancelled. No statement is running now."


def _fetch(site: Site, request: Request, sql: str, chosen: Chosen, most: int) -> Result:
    """Of the deliberations that the filter keeps."""

    def fetch(connection: Connection, vetted: str, values: Any) -> Result:
        with _stoppable(site, request, connection):
            cursor = connection.execute(vetted, values)
            return Result([column[0] for column in cursor.description], cursor.fetchmany(most))

    params, only = named.with_filter(sql, {}, chosen.as_filter())
    return run_query(sql, chosen.index.where, params, None, fetch, chosen.index.trust, only)


@contextlib.contextmanager
def _stoppable(site: Site, request: Request, connection: Connection) -> Iterator[None]:
    cancelled, done = threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(_LOOK_SECONDS):
            if cancelled.is_set() or request.is_abandoned():
                connection.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    site.statements.add(cancelled)
    watcher.start()
    try:
        yield
    except duckdb.Error:
        if cancelled.is_set() or request.is_abandoned():
            raise InputError("the statement was cancelled.") from None
        raise
    finally:
        done.set()
        watcher.join()
        site.statements.discard(cancelled)


def _download(site: Site, result: Result, form: str) -> Reply:
    if len(result.rows) > _DOWNLOADED:
        raise InputError(f"a download holds at most {_DOWNLOADED:,} rows. Filter, or use `unswayed query`.")
    if form == "xlsx":
        return Reply(workbook([Sheet("rows", *result)]), media_type=_XLSX, file="rows.xlsx")
    if form == "csv":  # with a byte order mark, without which Excel takes it for another encoding
        text = "".join(as_csv(result.columns, [result.rows]))
        return Reply(text.encode("utf-8-sig"), media_type="text/csv; charset=utf-8", file="rows.csv")
    raise InputError(f"there is no format {form!r}. Choose csv or xlsx.")

"""The public call for queries."""

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from unswayed.common.progress import Progress
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.sources.opening import Where
from unswayed_verifier.tables import named

if TYPE_CHECKING:
    import pyarrow


def query(
    sql_or_name: str,
    where: Where = None,
    *,
    params: Mapping[str, Any] | None = None,
    stance: str | None = None,
    only: Filter | None = None,
    trust: Trust | None = None,
    progress: Progress | None = None,
) -> "pyarrow.Table":
    """Run one SELECT, or a named query, over the verified tables. `params` are bound to `$name` in the SQL.

    `stance` reads a stance from answers that have none, as in `analyze`. With `only`, the tables hold just the
    deliberations that it keeps. `trust` may list the approvers and reviewers who count.
    """
    from unswayed_verifier.tables.may_match import warn_of_query
    from unswayed_verifier.tables.sql import Connection, run_query
    from unswayed_verifier.tables.stances import fill_stances, why_no_rows

    given, narrowing = named.with_filter(sql_or_name, params or {}, only)

    def fetch(connection: Connection, sql: str, values: Any) -> "pyarrow.Table":
        warn_of_query(connection, sql_or_name, given, narrowing)
        if stance is not None:
            fill_stances(connection, stance, sql_or_name, given)
        rows = connection.sql(sql, params=values).to_arrow_table()
        if not len(rows) and (reason := why_no_rows(connection, sql_or_name, given)):
            logging.getLogger("unswayed").warning(reason)
        return rows

    return run_query(sql_or_name, where, given, progress, fetch, trust, narrowing)

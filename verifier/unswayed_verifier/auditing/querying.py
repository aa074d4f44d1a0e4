"""The public call for queries."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from unswayed.common.progress import Progress
from unswayed_verifier.sources.opening import Where

if TYPE_CHECKING:
    import pyarrow


def query(
    sql_or_name: str, where: Where = None, *, params: Mapping[str, Any] | None = None, progress: Progress | None = None
) -> "pyarrow.Table":
    """Run one SELECT, or a named query, over the verified tables. `params` are bound to `$name` in the SQL."""
    from unswayed_verifier.tables.sql import run_query

    return run_query(
        sql_or_name, where, params or {}, progress, lambda db, sql, values: db.sql(sql, params=values).to_arrow_table()
    )

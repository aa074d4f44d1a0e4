"""The deliberations that a filter can neither keep nor leave out, since their labels or subject cannot be read."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from unswayed.common.printable import one_line
from unswayed_verifier.tables import named
from unswayed_verifier.tables.choosing import Filter, undecided

if TYPE_CHECKING:
    from unswayed_verifier.tables.sql import Connection

_NAMED = 20


def told(ids: Sequence[str], most: int = _NAMED) -> str:
    """A sentence that counts and names them."""
    more = f" and {len(ids) - most:,} more" if len(ids) > most else ""
    listed = ", ".join(map(one_line, ids[:most])) + more
    counted = "1 deliberation" if len(ids) == 1 else f"{len(ids):,} deliberations"
    lacking = "erased or withheld labels or subject"
    return f"{counted} with {lacking} may match the filter too: {listed}. Choose by id to see one."


def ids_of(connection: "Connection", only: Filter, table: str = "deliberations", id: str = "id") -> list[str]:
    """`table` has rows of `deliberations`, and `id` is its column that the filter's ids are compared with."""
    if not (only.labels or only.subjects):
        return []
    rows = connection.execute(f"SELECT id FROM {table} WHERE {undecided(only, id)} ORDER BY entry").fetchall()
    return [found for (found,) in rows]


def warn(ids: Sequence[str]) -> None:
    if ids:
        logging.getLogger("unswayed").warning("%s", told(ids))


def warn_of_query(connection: "Connection", sql_or_name: str, params: named.Choice, only: Filter) -> None:
    """`params` and `only` are as `named.with_filter` gave them."""
    if named.spelled(sql_or_name) in named.names():
        warn(ids_of(connection, named.filter_of(params)))
    else:
        warn(ids_of(connection, only, "all_deliberations"))

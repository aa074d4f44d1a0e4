"""The deliberations that a filter on labels can neither keep nor leave out, since their labels cannot be read."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from unswayed.common.printable import one_line
from unswayed_verifier.tables import named

if TYPE_CHECKING:
    from unswayed_verifier.tables.sql import Connection

_NAMED = 20


def told(ids: Sequence[str], most: int = _NAMED) -> str:
    """A sentence that counts and names them."""
    more = f" and {len(ids) - most:,} more" if len(ids) > most else ""
    listed = ", ".join(map(one_line, ids[:most])) + more
    counted = "1 deliberation" if len(ids) == 1 else f"{len(ids):,} deliberations"
    return f"{counted} with erased or withheld labels may match the filter too: {listed}. Choose by id to see one."


def warn(connection: "Connection", labels: Mapping[str, str], others: Iterable[str], table: str) -> None:
    """Name those in a `table` of deliberations that meet the `others` of the conditions, and may have the labels."""
    if not labels:
        return
    have = [named.has_label(key, value) for key, value in labels.items()]
    # A comparison with a label that is not there is NULL, and so is a conjunction of it with true ones.
    conditions = ["labels_missing", f"({' AND '.join(have)}) IS NULL", *others]
    rows = connection.execute(f"SELECT id FROM {table} WHERE {' AND '.join(conditions)} ORDER BY entry").fetchall()
    if rows:
        logging.getLogger("unswayed").warning("%s", told([id for (id,) in rows]))


def warn_of_query(connection: "Connection", sql_or_name: str, params: Mapping[str, Any]) -> None:
    """Only a named query has filters."""
    if named.spelled(sql_or_name) in named.names() and "label" in params:
        key, value = str(params["label"]).split("=", 1)
        rest = {name: given for name, given in params.items() if name != "label"}
        warn(connection, {key: value}, [], f"({named.chosen(rest)})")

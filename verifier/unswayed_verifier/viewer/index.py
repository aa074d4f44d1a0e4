"""One row for each deliberation, kept in memory while the evidence stays the same, so that a page opens no table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

import duckdb
import pyarrow as pa

from unswayed.format.errors import InputError
from unswayed_verifier.core.evidence import Wanted
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.sources.opening import Where
from unswayed_verifier.tables.choosing import Filter, kept, literal, undecided
from unswayed_verifier.tables.sql import Connection, InMemory, with_tables
from unswayed_verifier.viewer import searching
from unswayed_verifier.viewer.choices import Choice, among

TABLES = ("deliberations", "holds")
_ROWS = """
SELECT id, entry, head, verdict, subject, subject_missing, left(question, 200) AS question, outcome, labels,
       labels_missing, opened, erased, approved_by, repeats, signed_off,
       id IN (SELECT deliberation FROM holds WHERE stands) AS held,
       CASE WHEN signed_off IS NOT NULL THEN 'reviewed'
            WHEN verdict IN ('fail', 'unproven') THEN 'awaiting' END AS review
FROM deliberations
"""
Row = dict[str, Any]


class Index:
    """All the tables are at `where`, for a reader with that `trust`. `connection` is to those in TABLES."""

    def __init__(self, where: Where | InMemory, trust: Trust, connection: Connection) -> None:
        self.where, self.trust = where, trust
        self._database = duckdb.connect(config={"temp_directory": ""})
        self._database.from_arrow(connection.sql(_ROWS).to_arrow_table()).create("listed")
        self._searches: dict[str, Any] = {}

    def select(self, sql: str, found: Any = None) -> list[Row]:
        """Over `listed`, and over `found` if that is given."""
        with self._database.cursor() as cursor:
            if found is not None:
                cursor.register("found", found)
            names = [column[0] for column in cursor.execute(sql).description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def with_ids(self, ids: Iterable[str]) -> list[Row]:
        return self.select(f"FROM listed WHERE {among(ids)} ORDER BY entry")

    def around(self, id: str, earlier: list[str]) -> dict[str, Row]:
        """By id: its own row, those of its reruns, and those of the `earlier` ones that this evidence holds."""
        named = ", ".join(map(literal, [id, *earlier]))
        rows = self.select(f"FROM listed WHERE id IN ({named}) OR repeats = {literal(id)} ORDER BY entry")
        return {row["id"]: row for row in rows}

    def wanted(self, id: str) -> Wanted:
        """Where the signed tree has it begin and end."""
        for row in self.select(f"SELECT head, entry FROM listed WHERE id = {literal(id)}"):
            return Wanted(id, row["head"], row["entry"])
        raise InputError(f"there is no deliberation {id!r} in this evidence. See the list.")

    def of_the_tables(self, sql: str, tables: tuple[str, ...], ids: Sequence[str] = ()) -> Any:
        """One of our own statements over the verified tables, with the `ids` in the table `chosen`. Gives Arrow."""

        def fetch(connection: Connection) -> Any:
            connection.register("chosen", pa.table({"id": pa.array(ids, pa.string())}))
            return connection.sql(sql).to_arrow_table()

        return with_tables(self.where, None, tables, fetch, self.trust)

    def found(self, phrase: str) -> Any:
        """A table of the deliberations that have it. The latest is kept, for sorting and turning pages."""
        found = self._searches.get(phrase)
        if found is None:
            found = self.of_the_tables(searching.sql(phrase), searching.TABLES)
            self._searches = {phrase: found}
        return found


class Chosen:
    """The deliberations that a choice keeps."""

    def __init__(self, index: Index, choice: Choice) -> None:
        self.choice, self.index = choice, index
        self._found = index.found(choice.get("q")) if choice.get("q") else None
        self._table = "listed" if self._found is None else "listed JOIN found USING (id)"

    def _select(self, columns: str, *conditions: str, rest: str = "") -> list[Row]:
        where = " AND ".join([*self.choice.by_state, *conditions])
        return self.index.select(f"SELECT {columns} FROM {self._table} WHERE {where} {rest}", self._found)

    def rows(self, order: str, start: int, most: int | None, condition: str = "true") -> list[Row]:
        rest = f"ORDER BY {order} LIMIT {most or 'ALL'} OFFSET {start}"
        return self._select("*", kept(self.choice.only), condition, rest=rest)

    def ids(self, condition: str = "true") -> list[str]:
        return [row["id"] for row in self._select("id", kept(self.choice.only), condition, rest="ORDER BY entry")]

    def count(self, condition: str) -> int:
        return int(self._select("count(*) AS number", kept(self.choice.only), condition)[0]["number"])

    def by_day(self) -> Counter[tuple[date, str]]:
        """How many have each verdict."""
        rows = self._select("opened::DATE AS day, verdict, count(*) AS n", kept(self.choice.only), rest="GROUP BY ALL")
        return Counter({(row["day"], row["verdict"]): row["n"] for row in rows})

    def may_match(self) -> list[str]:
        """Those whose labels or subject the filter cannot read."""
        only = self.choice.only
        rows = self._select("id", undecided(only), rest="ORDER BY entry") if only.labels or only.subjects else []
        return [row["id"] for row in rows]

    def as_filter(self) -> Filter:
        """For the calls that take one. What no filter can say, such as a verdict or a search, is said by ids."""
        if not self.choice.by_state and self._found is None:
            return self.choice.only
        if ids := self.ids():
            return Filter(ids)
        raise InputError("no deliberation matches the filter. Widen it in the list.")

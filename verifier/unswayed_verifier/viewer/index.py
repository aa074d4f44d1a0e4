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
from unswayed_verifier.tables.choosing import Filter, among, kept, literal, undecided
from unswayed_verifier.tables.sql import Connection, InMemory, rows_by_name, with_tables
from unswayed_verifier.viewer import searching
from unswayed_verifier.viewer.choices import Choice

TABLES = ("deliberations", "holds")
_ROWS = """
SELECT id, entry, head, verdict, subject, subject_missing, left(question, 200) AS question, outcome, labels,
       labels_missing, opened, opened::DATE AS day, erased, approved_by, repeats, signed_off,
       id IN (SELECT deliberation FROM holds WHERE stands) AS held,
       CASE WHEN signed_off IS NOT NULL THEN 'reviewed'
            WHEN verdict IN ('fail', 'unproven') THEN 'awaiting' END AS review
FROM deliberations ORDER BY entry DESC
"""
Row = dict[str, Any]


class Index:
    """All the tables are at `where`, for a reader with that `trust`. `connection` is to those in TABLES."""

    def __init__(self, where: Where | InMemory, trust: Trust, connection: Connection) -> None:
        self.where, self.trust = where, trust
        self._database = duckdb.connect(config={"temp_directory": ""})
        self._database.from_arrow(connection.sql(_ROWS).to_arrow_table()).create("listed")
        self._database.execute("CREATE TABLE unreadable AS FROM listed WHERE labels_missing OR subject_missing")
        self._searches: dict[str, Any] = {}

    def select(self, sql: str, found: Any = None) -> list[Row]:
        """Over `listed`, and over `found` if that is given."""
        with self._database.cursor() as cursor:
            if found is not None:
                cursor.register("found", found)
            return rows_by_name(cursor, sql)

    def with_ids(self, ids: Iterable[str]) -> list[Row]:
        return self.select(f"FROM listed WHERE id {among(ids)} ORDER BY entry")

    def around(self, id: str, earlier: list[str]) -> dict[str, Row]:
        """By id: its own row, those of its reruns, and those of the `earlier` ones that this evidence holds."""
        conditions = [f"repeats = {literal(id)}", *(f"id = {literal(one)}" for one in (id, *earlier))]
        rows = self.select(" UNION ALL ".join(f"FROM listed WHERE {one}" for one in conditions) + " ORDER BY entry")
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
        self._join = "" if self._found is None else "JOIN found USING (id)"
        self._kept = " AND ".join([*choice.by_state, kept(choice.only)])

    def _select(self, columns: str, condition: str = "true", rest: str = "") -> list[Row]:
        sql = f"SELECT {columns} FROM listed {self._join} WHERE {self._kept} AND {condition} {rest}"
        return self.index.select(sql, self._found)

    def rows(self, order: str, start: int, most: int | None, condition: str = "true") -> list[Row]:
        """Their entries are sorted first, which is far quicker than sorting whole rows."""
        wanted = self._select("entry", condition, f"ORDER BY {order} LIMIT {most or 'ALL'} OFFSET {start}")
        entries = [row["entry"] for row in wanted]
        listed = f"entry IN (SELECT unnest('{entries}'::BIGINT[]))"
        rows = {row["entry"]: row for row in self.index.select(f"FROM listed {self._join} WHERE {listed}", self._found)}
        return [rows[entry] for entry in entries]

    def ids(self, condition: str = "true") -> list[str]:
        return [row["id"] for row in self._select("id", condition, "ORDER BY entry")]

    def count(self, condition: str) -> int:
        return int(self._select("count(*) AS number", condition)[0]["number"])

    def by_day(self) -> Counter[tuple[date, str]]:
        """How many have each verdict."""
        rows = self._select("day, verdict, count(*) AS number", rest="GROUP BY ALL")
        return Counter({(row["day"], row["verdict"]): row["number"] for row in rows})

    def may_match(self) -> list[str]:
        """Those whose labels or subject the filter cannot read."""
        where = " AND ".join([*self.choice.by_state, undecided(self.choice.only)])
        rows = self.index.select(f"SELECT id FROM unreadable {self._join} WHERE {where} ORDER BY entry", self._found)
        return [row["id"] for row in rows]

    def as_filter(self) -> Filter:
        """For the calls that take one. What no filter can say, such as a verdict or a search, is said by ids."""
        if not self.choice.by_state and self._found is None:
            return self.choice.only
        if ids := self.ids():
            return Filter(ids)
        raise InputError("no deliberation matches the filter. Widen it in the list.")

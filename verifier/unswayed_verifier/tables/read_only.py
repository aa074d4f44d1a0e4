"""Whether a statement only reads, judged by DuckDB's own parse tree of it.

DuckDB's sandbox lets a query write to any file that it may read, and so to the cache. And it calls a statement a SELECT
although a WITH clause in it copies or inserts, or a table function in it starts a log. So each part must be known.
"""

import json
import re
from typing import Any

import duckdb

from unswayed.format.errors import InputError
from unswayed_verifier.tables.named import literal

_READING_NODES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE")
_READING_TABLE_FUNCTION = re.compile(
    r"(duckdb|pragma|read|parquet|test)_\w+|range|generate_series|unnest|repeat|repeat_row|json_each|json_tree|glob"
    r"|histogram|histogram_values|summary|sniff_csv|query_table|pg_timezone_names|icu_calendar_names"
)
_PLANS_OTHER_SQL = "json_serialize_plan"


def more_than_reading(parser: duckdb.DuckDBPyConnection, sql: str) -> str | None:
    """The first part of the statement that may do more than read, in words for a message. None if it has none."""
    return next(filter(None, (_fault_of(parser, node) for node in _nodes(parser, sql))), None)


def names_in(parser: duckdb.DuckDBPyConnection, sql: str) -> tuple[set[str], set[str]]:
    """The tables and the columns that the statement names, in lower case."""
    nodes = _nodes(parser, sql)
    tables = {node["table_name"].lower() for node in nodes if node.get("type") == "BASE_TABLE"}
    columns = {node["column_names"][-1].lower() for node in nodes if node.get("type") == "COLUMN_REF"}
    return tables, columns | {name.lower() for node in nodes for name in node.get("using_columns", ())}


def _nodes(parser: duckdb.DuckDBPyConnection, sql: str) -> list[dict[str, Any]]:
    [(tree,)] = parser.execute(f"SELECT json_serialize_sql({literal(sql)})").fetchall()
    nodes: list[dict[str, Any]] = []

    def note(node: dict[str, Any]) -> dict[str, Any]:
        nodes.append(node)
        return node

    try:
        json.loads(tree, object_hook=note)
    except RecursionError:
        raise InputError("the query is nested hundreds of levels deep. Flatten it.") from None
    return nodes


def _fault_of(parser: duckdb.DuckDBPyConnection, node: dict[str, Any]) -> str | None:
    kind = node.get("type")
    if node.get("error") is True:
        return "a statement that is no SELECT"
    if isinstance(kind, str) and kind.endswith("_NODE") and kind not in _READING_NODES:
        return kind.removesuffix("_NODE").removesuffix("_QUERY")
    if node.get("function_name", "").lower() == _PLANS_OTHER_SQL:
        return f"{_PLANS_OTHER_SQL}()"
    if kind == "TABLE_FUNCTION":
        return _fault_of_table_function(parser, node["function"])
    return None


def _fault_of_table_function(parser: duckdb.DuckDBPyConnection, call: dict[str, Any]) -> str | None:
    name = call["function_name"].lower()
    if name != "query":
        return None if _READING_TABLE_FUNCTION.fullmatch(name) else f"{name}()"
    match call:
        case {"arguments": [{"expression": {"literal": {"kind": "STRING", "text": str(inner)}}}]}:
            return more_than_reading(parser, inner)
        case _:
            return "query() of a text that is not written out"

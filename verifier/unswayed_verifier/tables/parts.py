"""Rows as Arrow tables, in parts.

A deliberation's rows all go in the part of the entry that opened it. So a change to one deliberation rewrites one
part of bounded size, however large the ledger is.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from unswayed_verifier.tables.schema import ROW_TYPES, TABLES, Rows, column_types

PART_ENTRIES = 8192
_GROUP_ROWS = 16_384  # DuckDB gives each group to one thread, and a long stream has all its rows in one part
# A page can end only after a batch of values, and Arrow's own 1,024 long prompts would make a huge one.
WRITING = {"compression": "zstd", "write_page_checksum": True, "write_batch_size": 32}
_TYPES = {
    str: pa.string(),
    bytes: pa.binary(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime: pa.timestamp("us"),
    list[str]: pa.list_(pa.field("element", pa.string())),
    dict[str, str]: pa.map_(pa.string(), pa.string()),
}


def part_of(opened: int) -> str:
    return f"{opened // PART_ENTRIES:06d}"


@functools.cache
def schema_of(row: type[msgspec.Struct]) -> Any:
    return pa.schema([(name, _TYPES[hint]) for name, hint in column_types(row).items()])


def to_arrow(row: type[msgspec.Struct], rows: Iterable[msgspec.Struct]) -> Any:
    schema = schema_of(row)
    columns = list(zip(*map(msgspec.structs.astuple, rows), strict=True)) or [()] * len(schema)
    return pa.table(
        [pa.array(column, field.type) for column, field in zip(columns, schema, strict=True)], schema=schema
    )


def tables_of(batch: Sequence[Rows]) -> dict[str, Any]:
    return {
        name: to_arrow(ROW_TYPES[name], itertools.chain.from_iterable(getattr(rows, name) for rows in batch))
        for name in TABLES
    }


def exported_tables(batch: Sequence[Rows]) -> dict[str, Any]:
    """With `losers`, which an export holds as files too."""
    tables = tables_of(batch)
    return tables | {"losers": tables["candidates"].filter(pc.invert(tables["candidates"]["selected"]))}


def by_part(stream: Iterable[Rows]) -> Iterator[tuple[str, list[Rows]]]:
    """Group deliberations that come in the order in which they were opened."""
    for part, group in itertools.groupby(stream, lambda rows: part_of(rows.deliberations[0].entry)):
        yield part, list(group)


def write_part(table: Any, file: Path) -> None:
    file.parent.mkdir(exist_ok=True)
    pq.write_table(table.sort_by("entry"), file, _GROUP_ROWS, store_schema=False, **WRITING)


def read_part(file: Path, columns: list[str] | None = None) -> Any:
    with pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False) as parquet:
        return parquet.read(columns, use_threads=False)

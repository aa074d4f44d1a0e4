"""Cutting exported deliberations into pieces of bounded size, and writing a piece's files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from unswayed_verifier.sources.layout import LOG, OWN, LogRow
from unswayed_verifier.tables.parts import WRITING, exported_tables, part_of, schema_of, to_arrow, write_part
from unswayed_verifier.tables.schema import Rows

PIECE_BYTES = 12 * 2**20  # of log. A deliberation is never split, so one that is larger has several row groups


class Exported(NamedTuple):
    """One deliberation. `awaiting`: its content may grow without a new entry.

    One that is `too_large` for memory comes without its log, and gets a piece to itself.
    """

    rows: Rows
    log: Sequence[LogRow]
    awaiting: bool = False
    too_large: bool = False


def in_pieces(deliberations: Iterable[Exported]) -> Iterator[tuple[str, list[Exported]]]:
    """They come in the order in which they were opened."""
    batch: list[Exported] = []
    part, count, size = "", 0, 0
    for one in deliberations:
        next_part = part_of(one.rows.deliberations[0].entry)
        if batch and (next_part != part or size >= PIECE_BYTES or one.too_large or batch[-1].too_large):
            yield _name(part, count), batch
            batch, size = [], 0
            count = count + 1 if next_part == part else 0
        part = next_part
        batch.append(one)
        size += sum(map(_bytes, one.log))
    if batch:
        yield _name(part, count), batch


def _name(part: str, count: int) -> str:
    return f"{part}-{count:03d}" if count else part


def _bytes(row: LogRow) -> int:
    return len(row.data) + len(row.content or b"")


def write_piece(
    folder: Path, piece: str, rows: Sequence[Rows], log: Iterable[LogRow], metadata: Mapping[bytes, bytes]
) -> dict[str, int]:
    """`metadata` goes in the log's file. Returns the size of each file, by its path."""
    paths = [f"{LOG}/{piece}.parquet"]
    _write_log(folder / paths[0], log, metadata)
    for name, table in exported_tables(rows).items():
        if len(table) or piece == OWN:
            paths.append(f"{name}/{piece}.parquet")
            write_part(table, folder / paths[-1])
    return {path: (folder / path).stat().st_size for path in paths}


def _write_log(file: Path, rows: Iterable[LogRow], metadata: Mapping[bytes, bytes]) -> None:
    file.parent.mkdir(exist_ok=True)
    with pq.ParquetWriter(
        file,
        schema_of(LogRow).with_metadata(dict(metadata)),
        use_dictionary=["deliberation", "kind"],
        write_statistics=["entry", "deliberation"],
        **WRITING,
    ) as writer:
        group: list[LogRow] = []
        size = 0
        for row in rows:
            group.append(row)
            size += _bytes(row)
            if size >= PIECE_BYTES:
                writer.write_table(to_arrow(LogRow, group))
                group, size = [], 0
        if group:
            writer.write_table(to_arrow(LogRow, group))

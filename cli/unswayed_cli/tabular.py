"""Rows as an aligned table, JSON or CSV, in which users' text stays text."""

import csv
import datetime
import decimal
import io
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec

from unswayed.common.printable import one_line, printable

Batches = Iterable[Sequence[Sequence[Any]]]
_JSON = msgspec.json.Encoder(enc_hook=str, decimal_format="number")
# Where a spreadsheet would start a formula: at the start of a cell, or of what one that splits at semicolons or tabs
# takes for a cell.
_FORMULA = re.compile(r'^(?=\s{0,99}[=+\-@＝＋－＠]|[\t\r])|(?<=[;\t])(?="?[=@]|"?[+-]\w{1,99}[(|])')
_WIDEST = 100  # characters in a cell of a table
_GAP = "  "  # between its columns
_NUMBER = (int, float, decimal.Decimal)
_AS_THEY_ARE = frozenset({str, int, bool, type(None)})


def _plain(value: Any) -> Any:
    """Times in the tables are UTC, and JSON has no NaN."""
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=value.tzinfo or datetime.UTC)
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if type(value) in (int, float):
        return str(value)
    return _JSON.encode(_plain(value)).decode().strip('"')


def as_json(columns: Sequence[str], batches: Batches) -> Iterator[str]:
    """One array of objects. A repeated column name gets a suffix, so that no value is lost."""
    names: list[str] = []
    for column in columns:
        names.append(
            next(name for n in range(len(columns) + 1) if (name := f"{column}_{n}" if n else column) not in names)
        )
    opening = "["
    for batch in batches:
        values = (
            column if _AS_THEY_ARE.issuperset(map(type, column)) else map(_plain, column)
            for column in zip(*batch, strict=True)
        )
        rows = map(dict, map(zip, itertools.repeat(names), zip(*values, strict=True)))
        text = _JSON.encode_lines(rows)[:-1].replace(b"\n", b",\n").decode()
        # JSON has escaped every control character of ASCII but the last.
        yield opening + (text if text.isascii() and "\x7f" not in text else printable(text))
        opening = ",\n"
    yield "[]\n" if opening == "[" else "]\n"


def _csv_cell(value: Any) -> str:
    text = _text(value)
    harmless = text[:1].isalnum() and ";" not in text and "\t" not in text
    return printable(text if harmless or isinstance(value, _NUMBER) else _FORMULA.sub("'", text))


def as_csv(columns: Sequence[str], batches: Batches) -> Iterator[str]:
    for batch in itertools.chain([[columns]], batches):
        lines = io.StringIO()
        csv.writer(lines, lineterminator="\n").writerows([map(_csv_cell, row) for row in batch])
        yield lines.getvalue()


def _table_cells(values: Sequence[Any], widest: int) -> list[str]:
    """One column. Most need nothing but cutting, which is far quicker to find out for all their cells at once."""
    types = set(map(type, values))
    if types == {int}:
        return list(map(str, values))
    if types == {str}:
        texts = list(map(str.strip, values))
        # Two characters more than fit, since the first of them may be one of several spaces.
        starts = "".join([text[: widest + 2] for text in texts])
        if starts.isprintable() and "  " not in starts:
            return [text if len(text) <= widest else text[: widest - 1] + "…" for text in texts]
    return [one_line(_text(value), widest) for value in values]


def as_table(columns: Sequence[str], batches: Batches, *, widest: int = _WIDEST) -> Iterator[str]:
    """Columns are as wide as the first batch needs. Longer text is cut, and marked with an ellipsis."""
    layout = ""
    for batch in itertools.chain(batches, [[]]):
        cells = [_table_cells(values, widest) for values in zip(*batch, strict=True)] or [[] for _ in columns]
        if not layout:
            header = [one_line(column, widest) for column in columns]
            widths = [max(map(len, [name, *below])) for name, below in zip(header, cells, strict=True)]
            layout = _GAP.join(f"%-{width}s" for width in widths)
            cells = [[name, "-" * width, *below] for name, width, below in zip(header, widths, cells, strict=True)]
        yield "".join([(layout % row).rstrip() + "\n" for row in zip(*cells, strict=True)])


FORMATS = {"table": as_table, "json": as_json, "csv": as_csv}

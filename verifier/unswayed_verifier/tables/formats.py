"""Rows as an aligned table, JSON or CSV, in which users' text stays text.

Few cells need any care, and one look at a whole column tells which care it needs far quicker than a look at each cell.
"""

import datetime
import decimal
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
_PLAIN = bytes(range(0x20, 0x7F)).translate(None, b'",;')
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


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if type(value) in (int, float):
        return str(value)
    return _JSON.encode(_plain(value)).decode().strip('"')


def _texts(column: Sequence[Any]) -> Sequence[str]:
    types = set(map(type, column))
    return column if types == {str} else list(map(str if types == {int} else as_text, column))


def _unusual(text: str) -> str:
    """Its characters other than printable ASCII, and those that mean something in CSV."""
    return text.encode(errors="replace").translate(None, _PLAIN).decode()


def as_json(columns: Sequence[str], batches: Batches) -> Iterator[str]:
    """One array of objects. A repeated column name gets a suffix, so that no value is lost."""
    names: list[str] = []
    for column in columns:
        suffixed = itertools.chain([column], (f"{column}_{number}" for number in itertools.count(1)))
        names.append(next(name for name in suffixed if name not in names))
    opening = "["
    for batch in filter(None, batches):
        values = (
            column if _AS_THEY_ARE.issuperset(map(type, column)) else map(_plain, column)
            for column in zip(*batch, strict=True)
        )
        rows = map(dict, map(zip, itertools.repeat(names), zip(*values, strict=True)))
        text = b",\n".join(map(_JSON.encode, rows)).decode()
        yield opening
        # JSON has escaped every control character of ASCII but the last.
        yield text if text.isascii() and "\x7f" not in text else printable(text)
        opening = ",\n"
    yield "[]\n" if opening == "[" else "]\n"


def _csv_cells(column: Sequence[Any]) -> Sequence[str]:
    texts = _texts(column)
    unusual = _unusual("".join(texts))
    if ";" in unusual or "\t" in unusual or not "".join([text[:1] for text in texts]).isalnum():
        texts = list(map(_no_formula, column, texts))
    if printable(unusual) != unusual:
        texts = list(map(printable, texts))
    return list(map(_quoted, texts)) if _needs_quotes(unusual) else texts


def _no_formula(value: Any, text: str) -> str:
    is_harmless = text[:1].isalnum() and ";" not in text and "\t" not in text
    return text if is_harmless or isinstance(value, _NUMBER) else _FORMULA.sub("'", text)


def _needs_quotes(text: str) -> bool:
    return "," in text or '"' in text or "\n" in text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def as_csv(columns: Sequence[str], batches: Batches) -> Iterator[str]:
    """`csv.writer` looks at each character, and takes six times as long over answers in prose."""
    for batch in itertools.chain([[columns]], batches):
        rows = zip(*map(_csv_cells, zip(*batch, strict=True)), strict=True)
        yield "".join([(",".join(row) or '""') + "\n" for row in rows])  # readers would skip an empty line


def _table_cells(column: Sequence[Any], widest: int) -> list[str]:
    texts = _texts(column)
    cut = [text if len(text) <= widest else text[: widest - 1] + "…" for text in texts]
    shown = " ".join(["", *filter(None, cut), ""])
    if "  " not in shown and _unusual(shown).isprintable():
        return cut
    return [one_line(text, widest) for text in texts]


def _width(cell: str) -> int:
    """In a terminal, where 山 takes two places and a separate accent none."""
    if cell.removesuffix("…").isascii():
        return len(cell)
    from rich.cells import cell_len

    return cell_len(cell)


def as_table(columns: Sequence[str], batches: Batches, *, widest: int = _WIDEST) -> Iterator[str]:
    """Columns are as wide as the first batch needs. Longer text is cut, and marked with an ellipsis."""
    widths: list[int] = []
    for batch in itertools.chain(batches, [[]]):
        cells = [_table_cells(column, widest) for column in zip(*batch, strict=True)] or [[] for _ in columns]
        if not widths:
            header = [one_line(column, widest) for column in columns]
            widths = [max(map(_width, [name, *below])) for name, below in zip(header, cells, strict=True)]
            cells = [[name, "-" * width, *below] for name, width, below in zip(header, widths, cells, strict=True)]
        rows = zip(*map(_padded, cells, widths), strict=True)
        yield "".join([_GAP.join(row).rstrip() + "\n" for row in rows])


def _padded(cells: list[str], width: int) -> list[str]:
    if "".join(cells).replace("…", "").isascii():
        return [cell.ljust(width) for cell in cells]
    return [cell + " " * (width - _width(cell)) for cell in cells]


FORMATS = {"table": as_table, "json": as_json, "csv": as_csv}

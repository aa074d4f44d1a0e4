"""The cells of an .xlsx workbook as text, so that a sheet reads as its CSV would."""

import bisect
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from unswayed.format.errors import InputError

_UNPACKED_BYTES = 512 * 2**20
_CELLS = 20_000_000
_DIGITS = 15  # that a spreadsheet keeps of a number
_CONTROL = re.compile("_x(00[01][0-9A-F])_")  # how a workbook holds a carriage return and its kin
_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref\s*=\s*["']([$A-Za-z0-9]+:[$A-Za-z0-9]+)""")


class Number(str):
    """A cell that holds a number, and not text that someone typed. Its point is a decimal point in any land."""


class Merged(str):
    """A cell that shows the text of the first cell in its merged range."""

    line: int  # of that first cell
    is_beside: bool  # it is in another column


class _MergedNumber(Merged, Number):
    pass


class Record(NamedTuple):
    """A row of a sheet or of a CSV file, and the line at which it starts, from 1."""

    line: int
    cells: list[str]


def is_workbook(data: bytes) -> bool:
    # An archive lists its members' names in clear.
    return data.startswith(b"PK\x03\x04") and b"xl/workbook.xml" in data


def read_sheets(data: bytes, name: str) -> dict[str, list[Record]]:
    """The rows that are not empty, by sheet. Raises InputError."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > _UNPACKED_BYTES:
            raise InputError(f"{name}: it unpacks to over {_UNPACKED_BYTES >> 20} MiB. Save the sheet as CSV.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they are about styles and extensions
            return _sheets(data, name)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged part
        raise InputError(f"{name}: the workbook is damaged ({str(error)[:100]}). Save it again as .xlsx.") from None


def _sheets(data: bytes, name: str) -> dict[str, list[Record]]:
    sheets: dict[str, list[Record]] = {}
    as_written = _load(data, computed=False)
    formulas: dict[tuple[str, int], list[str]] = {}
    for title, line, cells in _rows(as_written, name):
        texts = [_text(cell.value) for cell in cells]
        if any(texts):
            sheets.setdefault(title, []).append(Record(line, texts))
        if any(cell.data_type == "f" for cell in cells):
            formulas[title, line] = texts
    for title, line, cells in _rows(_load(data, computed=True), name) if formulas else ():
        if texts := formulas.get((title, line), []):
            for place, cell in enumerate(cells):
                # pandas saves any text that starts with "=" as a formula that was never computed. That text stays.
                if cell.value is not None or cell.data_type != "n":
                    texts[place] = _text(cell.value)
    for title, records in sheets.items():
        _fill_merged(records, _merged_ranges(as_written[title]), name)
    return sheets


def _load(data: bytes, *, computed: bool) -> Any:
    from openpyxl import load_workbook

    return load_workbook(io.BytesIO(data), read_only=True, data_only=computed, keep_links=False)


def _merged_ranges(sheet: Any) -> list[Any]:
    """openpyxl gives them only if it holds each cell of the workbook in memory."""
    from openpyxl.worksheet.cell_range import CellRange

    with sheet._get_source() as source:
        return [CellRange(reference.decode()) for reference in _MERGED_RANGE.findall(source.read())]


def _fill_merged(records: list[Record], ranges: list[Any], name: str) -> None:
    """A row with no text of its own is not among the records, so a row that is merged for height stays one row."""
    width, count = max(len(record.cells) for record in records), 0
    titles = {record.line for record in records if sum(map(bool, record.cells)) == 1} if ranges else set()
    for area in ranges:
        start = bisect.bisect_left(records, area.min_row, key=lambda record: record.line)
        stop = bisect.bisect_right(records, area.max_row, key=lambda record: record.line)
        rows, first = records[start:stop], area.min_col - 1
        if not rows or rows[0].line != area.min_row or not any(rows[0].cells[first : first + 1]):
            continue
        # A title that runs across the sheet is the value of no column.
        places = range(first, first + 1 if area.min_row in titles else min(area.max_col, width))
        count += len(rows) * places.stop
        if count > _CELLS:
            raise InputError(f"{name}: it has too many merged cells. Unmerge them, and fill each in.")
        _fill(rows, places)


def _fill(rows: list[Record], places: range) -> None:
    top, text = rows[0].line, rows[0].cells[places.start]
    kind = _MergedNumber if isinstance(text, Number) else Merged
    below, beside = kind(text), kind(text)
    below.line, below.is_beside = top, False
    beside.line, beside.is_beside = top, True
    for line, cells in rows:
        cells += [""] * (places.stop - len(cells))
        cells[places.start : places.stop] = [text if line == top else below, *[beside] * (len(places) - 1)]


def _rows(workbook: Any, name: str) -> Iterator[tuple[str, int, tuple[Any, ...]]]:
    count = 0
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # some programs state too few rows
        for line, cells in enumerate(sheet.iter_rows(), 1):
            count += len(cells) or 1
            if count > _CELLS:
                raise InputError(f"{name}: it has over {_CELLS:,} cells. Save the sheet as CSV.")
            yield sheet.title, line, cells


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return Number(f"{value:.{_DIGITS}g}")
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return _CONTROL.sub(lambda escape: chr(int(escape[1], 16)), str(value))

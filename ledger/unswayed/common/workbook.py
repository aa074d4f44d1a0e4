"""The cells of an .xlsx workbook as text, so that a sheet reads as its CSV would."""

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
    formulas: dict[tuple[str, int], list[str]] = {}
    for title, line, cells in _rows(data, name, computed=False):
        texts = [_text(cell.value) for cell in cells]
        if any(texts):
            sheets.setdefault(title, []).append(Record(line, texts))
        if any(cell.data_type == "f" for cell in cells):
            formulas[title, line] = texts
    for title, line, cells in _rows(data, name, computed=True) if formulas else ():
        if texts := formulas.get((title, line), []):
            for place, cell in enumerate(cells):
                # pandas saves any text that starts with "=" as a formula that was never computed. That text stays.
                if cell.value is not None or cell.data_type != "n":
                    texts[place] = _text(cell.value)
    return sheets


def _rows(data: bytes, name: str, *, computed: bool) -> Iterator[tuple[str, int, tuple[Any, ...]]]:
    from openpyxl import load_workbook

    sheet: Any
    count = 0
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=computed, keep_links=False).worksheets:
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
        return f"{value:.{_DIGITS}g}"
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return _CONTROL.sub(lambda escape: chr(int(escape[1], 16)), str(value))

"""Rows as an .xlsx workbook, with real dates and numbers, in which users' text stays text."""

import datetime
import decimal
import io
import logging
import math
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from unswayed.format.errors import InputError
from unswayed_verifier.tables.formats import as_text

if TYPE_CHECKING:
    import pyarrow

# Excel's own limits.
MOST_ROWS = 2**20 - 1
_CELL_UNITS = 32_767  # of UTF-16
_DIGITS = 15
_EXACT = 10**_DIGITS
_FIRST_DAY = datetime.date(1900, 3, 1)

_CUT = " … [cut to fit a cell]"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads `_x003D_` as `=`
_STANCES = ("stance", "outcome", "truth", "prevailed")  # text in the tables, even where a number was recorded
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.0|\.[0-9]*[1-9])?")
_WIDTHS = (10, 60)


class Sheet(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


def as_xlsx(table: "pyarrow.Table") -> bytes:
    """What `query` returned, as a workbook. Times are in UTC."""
    rows = list(zip(*(column.to_pylist() for column in table.columns), strict=True))
    return workbook([Sheet("rows", table.column_names, rows)])


def workbook(sheets: Iterable[Sheet]) -> bytes:
    import openpyxl  # slow to load

    sheets = list(sheets)
    for sheet in (sheet for sheet in sheets if len(sheet.rows) > MOST_ROWS):
        raise InputError(f"a sheet holds at most {MOST_ROWS:,} rows, and {sheet.title!r} has more. Filter, or use CSV.")
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    cut = sum(_Writer(book.create_sheet(sheet.title)).write(sheet) for sheet in sheets)
    book.save(file)
    if cut:
        logging.getLogger("unswayed").warning(f"texts cut to fit a cell: {cut:,}. JSON and CSV hold them whole.")
    return file.getvalue()


class _Writer:
    def __init__(self, page: Any) -> None:
        self._page, self._cut = page, 0

    def write(self, sheet: Sheet) -> int:
        """Returns how many texts were cut."""
        from openpyxl.styles import Font
        from openpyxl.utils import get_column_letter

        page = self._page
        for place, column in enumerate(sheet.columns):
            longest = max(len(str(value)) for value in (column, *(row[place] for row in sheet.rows[:100])))
            page.column_dimensions[get_column_letter(place + 1)].width = min(max(longest + 3, _WIDTHS[0]), _WIDTHS[1])
        page.freeze_panes = "A2"
        page.auto_filter.ref = f"A1:{get_column_letter(len(sheet.columns))}{len(sheet.rows) + 1}"
        header = list(map(self._text_cell, sheet.columns))
        for cell in header:
            cell.font = Font(bold=True)
        page.append(header)
        stances = [column in _STANCES for column in sheet.columns]
        for row in sheet.rows:
            values = [
                _native(_as_number(one) if is_stance else one) for one, is_stance in zip(row, stances, strict=True)
            ]
            page.append([self._text_cell(value) if isinstance(value, str) else value for value in values])
        return self._cut

    def _text_cell(self, text: str) -> Any:
        from openpyxl.cell import WriteOnlyCell

        text = _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
        if len(units := text.encode("utf-16-le")) > 2 * _CELL_UNITS:
            text = units[: 2 * (_CELL_UNITS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
            self._cut += 1
        cell = WriteOnlyCell(self._page, text)
        cell.data_type = "s"  # or `=…` would be a formula, and `#N/A` an error
        if text.lstrip().startswith(("=", "+", "-", "@")):
            cell.quotePrefix = True  # it stays text when someone edits the cell
        return cell


def _as_number(stance: Any) -> Any:
    """Only where no digit is lost: `007` and `1.10` stay text."""
    if isinstance(stance, str) and len(stance) <= _DIGITS and _PLAIN_NUMBER.fullmatch(stance):
        return float(stance)
    return stance


def _native(value: Any) -> Any:
    """What a cell can hold exactly stays as it is. All else becomes text."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, int | decimal.Decimal):
        return value if -_EXACT < value < _EXACT else str(value)
    if isinstance(value, datetime.datetime):
        value = value.astimezone(datetime.UTC).replace(tzinfo=None) if value.tzinfo else value
        return value if value.date() >= _FIRST_DAY else value.isoformat()
    if isinstance(value, datetime.date):
        return value if value >= _FIRST_DAY else value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value
    return as_text(value) if isinstance(value, list | tuple | dict) else str(value)

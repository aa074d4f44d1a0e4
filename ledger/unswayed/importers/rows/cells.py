"""Missing values, whole numbers and times in a table's cells, as spreadsheets write them."""

import contextlib
import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from unswayed.common.numerals import parse_number
from unswayed.common.spreadsheet import NoHeaderError, Row, Table, read_table
from unswayed.common.times import to_micros
from unswayed.format.errors import InputError
from unswayed.importers.source import DateOrder, Source

_ROUND = re.compile(r"^(round|r)? ?#?", re.IGNORECASE)
# R, pandas, Excel and SQL each have their own words for an empty cell. "Na" is sodium, and "None" may be an answer.
_EMPTY = re.compile(r"|NA|na|(?i:#?n/a|<na>|nan|null)|#(REF!|VALUE!|DIV/0!|NUM!|NULL!|ERROR!|NAME\?)")
_NO_VALUE = ("", "-", "na", "nat", "none", "unknown")
_DATE = re.compile(r"([0-9]{1,2})([./-])([0-9]{1,2})\2([0-9]{4}|[0-9]{2})\b(.*)", re.DOTALL)
_SERIAL = re.compile(r"[0-9]{5}([.,][0-9]+)?")
_SERIAL_EPOCH = datetime(1899, 12, 30)


def table_with(source: Source, columns: Collection[str]) -> Table | None:
    """The file as a table, if it is one that has all of these columns."""
    try:
        table = None if source.is_json else read_table(source.data, source.name, wanted=columns)
    except NoHeaderError:
        return None
    return table if table and all(map(table.has, columns)) else None


def answer_in(row: Row, column: str) -> str:
    """A cell of free text, which is empty if it holds a program's word for that."""
    text = row.get(column)
    return "" if _EMPTY.fullmatch(text) else text


def meant_in(row: Row, column: str) -> str:
    """`answer_in`, but a number such as `1.250` is spelled as its sheet means it, where the sheet shows that."""
    text = answer_in(row, column)
    with contextlib.suppress(InputError):
        return text and row.unambiguous(column)
    return text


def value_in(row: Row, column: str) -> str:
    """Any other cell, where people's words for nothing also mean nothing."""
    text = answer_in(row, column)
    return "" if text.casefold() in _NO_VALUE else text


def has_value(row: Row, column: str) -> bool:
    return bool(value_in(row, column))


def fault(row: Row, column: str, cause: str) -> InputError:
    return InputError(f"{row.place}, column {column!r}: {cause}.")


def count(row: Row, column: str) -> int:
    with contextlib.suppress(ValueError):
        number = parse_number(_ROUND.sub("", row.get(column)))
        if number.is_integer() and number >= 0:
            return int(number)
    raise fault(row, column, f"{row.get(column)[:60]!r} is not a whole number. Write it as 1")


def times(rows: Sequence[Row], column: str, order: DateOrder | None) -> dict[int, int]:
    """Microseconds by line, for the rows that have a time. One day past the 12th settles the column's date order."""
    dates = [date for row in rows if (date := _DATE.fullmatch(row.get(column)))]
    if order is None and any(int(date[1]) > 12 or date[2] == "." for date in dates):
        order = "dmy"
    elif order is None and any(int(date[3]) > 12 for date in dates):
        order = "mdy"
    found = {}
    for row in rows:
        try:
            if has_value(row, column):
                found[row.line] = to_micros(_spelled_out(row.get(column), order))
        except ValueError as error:
            raise fault(row, column, str(error)) from None
    return found


def _spelled_out(text: str, order: DateOrder | None) -> str | float | datetime:
    if _SERIAL.fullmatch(text):
        return _SERIAL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if re.fullmatch("[0-9]{13}", text):
        return int(text) / 1000
    if not (date := _DATE.fullmatch(text)):
        return text
    first, second, year = int(date[1]), int(date[3]), int(date[4])
    if order is None and first != second:
        raise ValueError(f"the date {text[:60]!r} can be read in two ways. Pass --date-order dmy or mdy")
    month, day = (first, second) if order == "mdy" else (second, first)
    if month > 12:
        raise ValueError(f"{text[:60]!r} is not a date in the order {order}. Write every date the same way")
    return f"{year if year > 99 else 2000 + year}-{month:02}-{day:02}{date[5]}"

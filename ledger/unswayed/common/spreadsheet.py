"""CSV as spreadsheets and people save it: any usual separator, a title above the header, empty rows."""

import csv
import functools
import io
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from unswayed.format import limits
from unswayed.format.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_TITLE_LINES = 50
_HEADER_CHARS = 2**20
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_PLAIN = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,2})?", re.IGNORECASE)
_ONE_GROUP = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(?P<mark>[,. '’])[0-9]{3}((?P=mark)[0-9]{3})*((?!(?P=mark))[.,][0-9]+)?")


class NoHeaderError(InputError):
    """No row near the top names a wanted column, so the file may be of another kind altogether."""


@functools.lru_cache(maxsize=4096)  # it is asked for each cell
def fold_column(name: str) -> str:
    """Column names are compared without their case, spacing, hyphens and underscores."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def parse_number(text: str, *, decimal_comma: bool = False) -> float:
    """`0.8`, `0,8`, `80%` or `1,234.5`. Raises ValueError, also for `1,234` unless commas are known to be decimal."""
    digits = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    scale = 100 if digits.endswith("%") else 1
    digits = digits.removesuffix("%").rstrip()
    if _ONE_GROUP.fullmatch(digits):
        if not decimal_comma:
            raise ValueError(f"the number {text!r} can be read in two ways. Write it without a comma")
    elif not _PLAIN.fullmatch(digits) and (grouped := _GROUPED.fullmatch(digits)):
        digits = digits.replace(grouped["mark"], "")
    digits = digits.replace(",", ".")
    if not _PLAIN.fullmatch(digits):
        raise ValueError(f"{text[:60]!r} is not a number. Write it as 0.8")
    return float(digits) / scale


@dataclass(frozen=True)
class Header:
    file: str
    separator: str
    places: dict[str, list[int]]  # by folded name


@dataclass(frozen=True, slots=True)
class Row:
    line: int  # where the row starts in the file, from 1
    cells: list[str]
    header: Header

    def get(self, column: str) -> str:
        """The cell without the space around it. Empty if the file has no such column."""
        places = self.header.places.get(fold_column(column), ())
        if len(places) > 1:
            raise InputError(f"{self.header.file}: {len(places)} columns are called {column!r}. Rename all but one.")
        return self.cells[places[0]].strip() if places and places[0] < len(self.cells) else ""

    def number(self, column: str) -> float | None:
        """The cell as a number, or None if it is empty. Files with semicolons come from lands of decimal commas."""
        text = self.get(column)
        try:
            return parse_number(text, decimal_comma=self.header.separator == ";") if text else None
        except ValueError as error:
            raise InputError(f"{self.header.file}: line {self.line}, column {column!r}: {error}.") from None


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]

    def has(self, column: str) -> bool:
        return fold_column(column) in map(fold_column, self.columns)


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f'{name}: line {line} is not UTF-8. Save it as UTF-8 ("CSV UTF-8" in Excel).') from None


def read_table(data: bytes, name: str, *, wanted: Collection[str]) -> Table:
    """The rows under the header, which is the first row with the most `wanted` names. Raises InputError."""
    text = decode(data, name)
    csv.field_size_limit(max(csv.field_size_limit(), limits.EVENT_BYTES))
    lines = io.StringIO(text, newline="").readlines()
    stated = _SEP_LINE.match(text)
    start, separator = _find_header(lines, stated[1] if stated else _SEPARATORS, set(map(fold_column, wanted)))
    if separator is None:
        names = ", ".join(sorted(wanted))
        raise NoHeaderError(f"{name}: no row near the top names any of these columns: {names}. Add a header row.")
    records = _records(lines, start, separator, name)
    columns = [cell.strip() for cell in next(records)[1]]
    header = Header(name, separator, {})
    for place, column in enumerate(columns):
        header.places.setdefault(fold_column(column), []).append(place)
    rows = []
    for line, cells in records:
        if any(map(str.strip, cells[len(columns) :])):
            raise InputError(
                f"{name}: line {line} has {len(cells)} cells, and the header has {len(columns)}. "
                f"Put double quotes around text that holds {separator!r}."
            )
        # A pasted table may repeat the header, or end in Markdown's fence.
        if "".join(cells).strip() not in ("", "```") and list(map(str.strip, cells)) != columns:
            rows.append(Row(line, cells, header))
    return Table(columns, rows)


def _find_header(lines: list[str], separators: str, wanted: set[str]) -> tuple[int, str | None]:
    best: tuple[int, str | None] = (0, None)
    most = 0
    for start, separator in itertools.product(range(min(len(lines), _TITLE_LINES)), separators):
        if len(lines[start]) > _HEADER_CHARS:
            break
        try:  # a form's question, as a column's name, may run over several lines
            cells = next(_reader(lines[start : start + _TITLE_LINES], separator, strict=False))
        except csv.Error:
            continue
        if (found := len(wanted.intersection(map(fold_column, set(cells))))) > most:
            best, most = (start, separator), found
    return best


def _reader(lines: list[str], separator: str, *, strict: bool) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _records(lines: list[str], start: int, separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a quote that is never closed would otherwise swallow the rows after it.
    reader = _reader(lines[start:], separator, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}: the row at line {line} cannot be read ({error}). Check its quotes, or export the file again."
        ) from None

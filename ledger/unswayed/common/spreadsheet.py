"""CSV and .xlsx as spreadsheets and people save them: any usual separator, a title above the header, empty rows."""

import csv
import functools
import io
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec import Struct

from unswayed.common import numerals
from unswayed.common.workbook import Merged, Number, Record, is_workbook, read_sheets
from unswayed.format import limits
from unswayed.format.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_TITLE_LINES = 50
_HEADER_CHARS = 2**20
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_IMPORT_ID = re.compile(r"""\s*\{\s*["']ImportId["']\s*:""")
# Columns that Qualtrics adds to every export, each with its wording in the row below. The last two are its old names.
_QUALTRICS_WORDINGS = {
    ("StartDate", "Start Date"), ("EndDate", "End Date"), ("RecordedDate", "Recorded Date"),
    ("ResponseId", "Response ID"), ("Status", "Response Type"), ("V1", "ResponseID"), ("V8", "StartDate"),
}  # fmt: skip


class NoHeaderError(InputError):
    """No row near the top names a wanted column, so the file may be of another kind altogether."""


@functools.lru_cache(maxsize=4096)  # it is asked for each cell
def fold_column(name: str) -> str:
    """Column names are compared without their case, spacing, hyphens and underscores."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True)
class Header:
    file: str
    separator: str
    places: dict[str, list[int]]  # by folded name
    sheet: str | None = None
    body: list[list[str]] = field(default_factory=list, repr=False, compare=False)  # the cells of each row
    _marks: dict[int, set[str]] = field(default_factory=dict, repr=False, compare=False)

    def place_of(self, column: str) -> int | None:
        places = self.places.get(fold_column(column))
        if places and len(places) > 1:
            raise InputError(f"{self.file}: {len(places)} columns are called {column!r}. Rename all but one.")
        return places[0] if places else None

    def decimal_marks(self, place: int) -> set[str]:
        """Those that a column's numbers show, or failing that the rest of the sheet's."""
        if place not in self._marks:
            own = numerals.decimal_marks(_typed(cells[place] for cells in self.body if place < len(cells)))
            self._marks[place] = own or numerals.decimal_marks(self._telling_cells())
        return self._marks[place]

    def _telling_cells(self) -> Iterator[str]:
        """In another column `1,2` may be a list and `1.2` a heading, unless semicolons make room for decimal commas."""
        for text in _typed(itertools.chain.from_iterable(self.body)):
            if self.separator == ";" or ("," in text and "." in text):
                yield text


def _typed(cells: Iterable[str]) -> Iterator[str]:
    return (cell.strip() for cell in cells if not isinstance(cell, Number))


class Row(Struct, frozen=True, gc=False):
    line: int  # where the row starts in the file, from 1
    cells: list[str]
    header: Header

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.header.sheet is None else f"sheet {self.header.sheet!r}, row {self.line}"

    def get(self, column: str) -> str:
        """The cell without the space around it. Empty if the file has no such column."""
        place = self.header.place_of(column)
        return self.cells[place].strip() if place is not None and place < len(self.cells) else ""

    def number(self, column: str) -> float | None:
        """The cell as a number, or None if it is empty."""
        text = self.unambiguous(column)
        try:
            return numerals.parse_number(text) if text else None
        except ValueError as error:
            raise self._fault(column, error) from None

    def unambiguous(self, column: str) -> str:
        """What `get` gives, but a number such as `4.102` is read as its sheet means it, and has no decimal comma."""
        text, place = self.get(column), self.header.place_of(column)
        mark = numerals.ambiguous_mark(text)
        if mark is None or place is None or isinstance(self.cells[place], Number):
            return numerals.without_grouping_points(text)
        marks = self.header.decimal_marks(place)
        if len(marks) == 1:
            return numerals.respelled(text, *marks)
        # Files with semicolons come from lands of decimal commas, though a program may have written points in one.
        usual = "," if self.header.separator == ";" else "."
        if not marks and mark == usual:
            return numerals.respelled(text, usual)
        raise self._fault(column, numerals.two_readings(text))

    def _fault(self, column: str, cause: ValueError) -> InputError:
        return InputError(f"{self.header.file}: {self.place}, column {column!r}: {cause}.")


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    header: Header

    def has(self, column: str) -> bool:
        return fold_column(column) in self.header.places

    def cells_of(self, column: str) -> list[str]:
        """What `get` gives for each row."""
        place = self.header.place_of(column)
        if place is None:
            return [""] * len(self.rows)
        return [row.cells[place].strip() if place < len(row.cells) else "" for row in self.rows]


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f'{name}: line {line} is not UTF-8. Save it as UTF-8 ("CSV UTF-8" in Excel).') from None


def read_table(data: bytes, name: str, *, wanted: Collection[str]) -> Table:
    """The rows under the header, which is the first row with the most `wanted` names. Raises InputError."""
    if is_workbook(data):
        return table_in(read_sheets(data, name), name, wanted=wanted)
    text = decode(data, name)
    csv.field_size_limit(max(csv.field_size_limit(), limits.EVENT_BYTES))
    lines = io.StringIO(text, newline="").readlines()
    stated = _SEP_LINE.match(text)
    start, separator = _find_header(lines, stated[1] if stated else _SEPARATORS, set(map(fold_column, wanted)))
    if separator is None:
        raise _no_header(name, wanted)
    return _table(_records(lines, start, separator, name), Header(name, separator, {}))


def table_in(sheets: Mapping[str, list[Record]], name: str, *, wanted: Collection[str]) -> Table:
    """The same from a workbook's sheets. To pick one of several that fit would drop the others' rows unseen."""
    titles = sheets_naming(sheets, wanted)
    if not titles:
        raise _no_header(name, wanted)
    if len(titles) > 1:
        raise InputError(f"{name}: the sheets {', '.join(map(repr, titles))} have the same columns. Keep only one.")
    records = sheets[titles[0]]
    fits = _fits(records, wanted)
    return _table(_with_header_unmerged(records[fits.index(max(fits)) :]), Header(name, "", {}, titles[0]))


def _with_header_unmerged(records: list[Record]) -> Iterator[Record]:
    """A name that is merged over several cells names one column, and is no value in the rows below it."""
    (header_line, names), *rows = records
    yield Record(header_line, ["" if isinstance(cell, Merged) and cell.is_beside else cell for cell in names])
    for line, cells in rows:
        yield Record(line, ["" if isinstance(cell, Merged) and cell.line <= header_line else cell for cell in cells])


def sheets_naming(sheets: Mapping[str, list[Record]], wanted: Collection[str]) -> list[str]:
    """The sheets whose header has the most `wanted` names, if any has one."""
    fits = {title: max(_fits(records, wanted)) for title, records in sheets.items()}
    most = max(fits.values(), default=0)
    return [title for title, fit in fits.items() if fit == most > 0]


def _fits(records: list[Record], wanted: Collection[str]) -> list[int]:
    folded = set(map(fold_column, wanted))
    return [_count_wanted(record.cells, folded) for record in records[:_TITLE_LINES]]


def top_rows(text: str) -> list[list[str]]:
    """The first rows of a CSV whose columns are not known, split at its commonest separator."""
    lines = io.StringIO(text[:_HEADER_CHARS], newline="").readlines()[:_TITLE_LINES]
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in lines))
    try:
        return list(_reader(lines, separator, strict=False))
    except csv.Error:
        return []


def _no_header(name: str, wanted: Collection[str]) -> NoHeaderError:
    names = ", ".join(sorted(wanted))
    return NoHeaderError(f"{name}: no row near the top names any of these columns: {names}. Add a header row.")


def _count_wanted(cells: list[str], wanted: set[str]) -> int:
    return len(wanted.intersection(map(fold_column, set(cells))))


def _table(records: Iterator[tuple[int, list[str]]], header: Header) -> Table:
    columns = [cell.strip() for cell in next(records)[1]]
    for place, column in enumerate(columns):
        header.places.setdefault(fold_column(column), []).append(place)
    rows = []
    for line, cells in records:
        if len(cells) > len(columns) and header.sheet is None and any(map(str.strip, cells[len(columns) :])):
            raise InputError(
                f"{header.file}: line {line} has {len(cells)} cells, and the header has {len(columns)}. "
                f"Put double quotes around text that holds {header.separator!r}."
            )
        # A pasted table may end in Markdown's fence, or repeat the header.
        if "".join(cells).strip() in ("", "```"):
            continue
        if cells[0].strip() != columns[0] or list(map(str.strip, cells)) != columns:
            rows.append(Row(line, cells, header))
    headings = [row.cells for row in rows[: _qualtrics_rows(columns, rows)]]
    if headings:
        for place, wording in enumerate(headings[0]):
            header.places.setdefault(fold_column(wording), [place])  # a column may be called by its question, too
        rows = [row for row in rows if row.cells not in headings]
    header.body.extend(row.cells for row in rows)
    return Table(columns, rows, header)


def _qualtrics_rows(columns: list[str], rows: list[Row]) -> int:
    """How many rows Qualtrics put under the header: the questions' wording and, but not in a workbook, their ids."""
    for count, row in enumerate(rows[:2], 1):
        if any(map(_IMPORT_ID.match, row.cells)):
            return count
    wordings = map(str.strip, rows[0].cells if rows else ())
    return int(not _QUALTRICS_WORDINGS.isdisjoint(zip(columns, wordings, strict=False)))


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
        if (found := _count_wanted(cells, wanted)) > most:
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

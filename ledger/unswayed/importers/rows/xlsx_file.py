"""A workbook with one answer a row. `--rows` names the sheet."""

from collections.abc import Iterator

from unswayed.common.spreadsheet import fold_column, sheets_naming, table_in
from unswayed.format.errors import InputError
from unswayed.importers.observed import Observed
from unswayed.importers.rows import advice
from unswayed.importers.rows.answers import runs_in
from unswayed.importers.rows.columns import REQUIRED, Columns
from unswayed.importers.source import Source


def recognises(source: Source) -> bool:
    return bool(_titles(source))


def _titles(source: Source) -> list[str]:
    """The sheets with the most of the required columns."""
    columns = Columns(source.columns)
    return sheets_naming(source.sheets, [name for field in REQUIRED for name in columns.readings(field)])


def read(source: Source) -> Iterator[Observed]:
    titles = _titles(source) or list(source.sheets)
    if source.rows is not None:
        titles = [title for title in source.sheets if fold_column(title) == fold_column(source.rows)]
    if not source.sheets:
        raise InputError("it is no workbook, or an empty one. Save it as .xlsx.")
    if not titles:
        raise InputError(f"there is no sheet {source.rows!r}. Give --rows one of: {advice.listed(source.sheets)}.")
    if len(titles) > 1:
        raise InputError(
            f"the sheets {advice.listed(titles)} may each hold answers. Name one with --rows, or put them in one."
        )
    title = titles[0]
    table = table_in({title: source.sheets[title]}, source.name, wanted=Columns(source.columns).wanted)
    return runs_in(table, source, title)

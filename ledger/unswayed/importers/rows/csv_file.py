"""A plain CSV with one answer a row, such as a form's export."""

from collections.abc import Iterator

from unswayed.common.spreadsheet import read_table
from unswayed.importers.observed import Observed
from unswayed.importers.rows.answers import runs_in
from unswayed.importers.rows.cells import table_with
from unswayed.importers.rows.columns import REQUIRED, Columns
from unswayed.importers.source import Source


def recognises(source: Source) -> bool:
    columns = Columns(source.columns)
    return any(table_with(source, [name]) for field in REQUIRED for name in columns.readings(field))


def read(source: Source) -> Iterator[Observed]:
    return runs_in(read_table(source.data, source.name, wanted=Columns(source.columns).wanted), source)

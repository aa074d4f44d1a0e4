"""SQL that makes a table of a spreadsheet. Every column is text, so that `007` stays itself; a blank cell is NULL."""

from collections.abc import Collection
from pathlib import Path

import msgspec

from unswayed.common.spreadsheet import NoHeaderError, fold_column, read_table
from unswayed.format.errors import InputError
from unswayed_verifier.policies.folder import read_sheet, sql_name
from unswayed_verifier.tables.choosing import literal


def sheet_sql(name: str, file: Path, used: Collection[str]) -> str:
    """`used` are the columns that the rules name. They tell the header from a title above it, and spell its names."""
    try:
        table = read_table(read_sheet(file), file.name, wanted=used)
    except NoHeaderError:
        raise InputError(
            f"{file.name}: no row near the top names a column that the rule uses. Add a header row, and name its "
            "columns in the rule."
        ) from None
    spelled = {fold_column(column): column for column in sorted(used)}
    columns = []
    for column in filter(sql_name, table.columns):
        cells = literal(msgspec.json.encode([cell or None for cell in table.cells_of(column)]).decode())
        known_as = spelled.get(fold_column(column), sql_name(column)).replace('"', '""')
        columns.append(f"""unnest(from_json({cells}, '["VARCHAR"]')) AS "{known_as}\"""")
    return f'CREATE TEMP TABLE IF NOT EXISTS "{name}" AS SELECT {", ".join(columns)}'

"""`--truth`: a spreadsheet of right answers, matched to deliberations by id or by question."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from unswayed.common.bounded_reading import read_at_most
from unswayed.common.printable import one_line
from unswayed.common.spreadsheet import Row, read_table
from unswayed.common.stances import same_stance
from unswayed.common.truth_columns import ID, TRUTH, truth_in
from unswayed.format.errors import InputError
from unswayed_verifier.analysis.results import TruthFile
from unswayed_verifier.tables.sql import Connection

_FILE_BYTES = 256 * 2**20
_QUESTION = ("question",)
_ID_CHARS = 60

# A row fits by its exact id, else by its id in any case, else by its question apart from case and spacing.
_BY_ID = """
CREATE TEMP VIEW truth_rows AS FROM file_rows WHERE truth <> '';
CREATE TEMP TABLE truth_matches AS
WITH exact AS (
    SELECT number, c.id FROM truth_rows t JOIN chosen c ON c.name = t.id
)
FROM exact
UNION ALL
SELECT number, c.id FROM (FROM truth_rows ANTI JOIN exact USING (number)) t
JOIN (FROM chosen ANTI JOIN exact USING (id)) c ON lower(c.name) = lower(t.id)
"""
_BY_QUESTION = r"""
CREATE TEMP MACRO folded(text) AS md5_number(regexp_replace(lower(nfc_normalize(text)), '[\s\pZ]', '', 'g'));
INSERT INTO truth_matches
SELECT number, d.id FROM (FROM truth_rows ANTI JOIN truth_matches USING (number) WHERE question <> '') t
JOIN (FROM deliberations SEMI JOIN chosen USING (id) ANTI JOIN truth_matches USING (id)) d
ON folded(d.question) = folded(t.question)
"""
_GIVEN = """
INSERT INTO given_truths
SELECT m.id, arg_min(truth, number) FROM truth_matches m JOIN truth_rows USING (number) GROUP BY m.id
"""


class Truths(NamedTuple):
    """A file's rows, and three of their columns. A row's `number` is its index in each of these lists."""

    file: str
    rows: list[Row]
    ids: list[str]
    questions: list[str]
    truths: list[str]

    def quoted(self, number: int) -> str:
        return f"{self.rows[number].place}, {one_line(self.ids[number] or self.questions[number], _ID_CHARS)!r}"


def read_truths(file: Path) -> Truths:
    data = read_at_most(
        file,
        _FILE_BYTES,
        name=str(file),
        if_unreadable="Check the path and the permissions.",
        if_too_large="Keep only the columns id and truth.",
    )
    table = read_table(data, str(file), wanted=(*ID, *_QUESTION, *TRUTH))
    id, question, truth = (next(filter(table.has, names), names[0]) for names in (ID, _QUESTION, TRUTH))
    if not table.has(truth) or not (table.has(id) or table.has(question)):
        found = one_line(", ".join(table.columns), 200)
        raise InputError(
            f"{file}: it needs the columns `truth`, and `id` or `question`, but has: {found}. Rename them."
        )
    truths = [truth_in(row, truth, text) for row, text in zip(table.rows, table.cells_of(truth), strict=True)]
    return Truths(str(file), table.rows, table.cells_of(id), table.cells_of(question), truths)


def match_truths(connection: Connection, truths: Truths) -> TruthFile:
    """Fills the table `given_truths` for the `chosen` deliberations."""
    columns = {
        "number": pa.array(np.arange(len(truths.rows))),
        "id": pa.array(truths.ids, pa.string()),
        "question": pa.array(truths.questions, pa.string()),
        "truth": pa.array(truths.truths, pa.string()),
    }
    connection.register("file_rows", pa.table(columns))
    connection.execute(_BY_ID)
    if any(truths.questions):
        connection.execute(_BY_QUESTION)
    connection.execute(_GIVEN)
    _refuse_conflicts(connection, truths)
    [(unmatched, first_unmatched)] = connection.execute(
        "SELECT count(*), min(number, 3) FROM truth_rows ANTI JOIN truth_matches USING (number)"
    ).fetchall()
    differing = connection.execute(
        "SELECT g.truth, c.truth FROM given_truths g JOIN chosen c USING (id) WHERE g.truth <> c.truth"
    ).fetchall()
    blank = truths.truths.count("")
    filled = len(truths.rows) - blank
    return TruthFile(
        rows=filled,
        matched=filled - unmatched,
        blank=blank,
        unmatched=list(map(truths.quoted, first_unmatched or ())),
        overruled=sum(not same_stance(given, own) for given, own in differing),
    )


def _refuse_conflicts(connection: Connection, truths: Truths) -> None:
    repeated = """
        SELECT list_sort(list(number)) FROM truth_matches
        WHERE id IN (SELECT id FROM truth_matches GROUP BY id HAVING count(*) > 1) GROUP BY id ORDER BY ALL"""
    for ((first, *others),) in connection.execute(repeated).fetchall():
        for other in others:
            one, another = truths.truths[first], truths.truths[other]
            if not same_stance(one, another):
                raise InputError(
                    f"{truths.file}: {truths.quoted(first)} gives the truth {one_line(one, _ID_CHARS)!r}, and "
                    f"{truths.rows[other].place} gives {one_line(another, _ID_CHARS)!r} for the same deliberation. "
                    "Remove one."
                )

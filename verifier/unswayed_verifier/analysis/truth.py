"""`--truth`: a spreadsheet of right answers, matched to deliberations by id or by question."""

import re
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from unswayed.common.printable import one_line
from unswayed.common.spreadsheet import Row, read_table
from unswayed.common.stances import same_stance
from unswayed.format.errors import InputError
from unswayed_verifier.analysis.results import TruthFile
from unswayed_verifier.tables.sql import Connection

_FILE_BYTES = 256 * 2**20
# The columns, each with the other names that it may go by.
_ID = ("id", "deliberation", "deliberation id")
_QUESTION = ("question",)
_TRUTH = ("truth", "ground truth", "correct answer", "gold", "target")
_NUMBER_WITH_COMMA = re.compile(r"[+-]?[0-9]{1,3},[0-9]{3}")
_ID_CHARS = 60

# A row fits by its exact id, else by its id in any case, else by its question apart from case and spacing.
_MATCHES = r"""
CREATE TEMP MACRO folded(text) AS md5_number(regexp_replace(lower(nfc_normalize(text)), '[\s\pZ]', '', 'g'));
CREATE TEMP TABLE truth_matches AS
WITH exact AS (
    SELECT number, c.id FROM truth_rows t JOIN chosen c ON c.name = t.id
), by_id AS (
    FROM exact
    UNION ALL
    SELECT number, c.id FROM (FROM truth_rows ANTI JOIN exact USING (number)) t
    JOIN (FROM chosen ANTI JOIN exact USING (id)) c ON lower(c.name) = lower(t.id)
)
FROM by_id
UNION ALL
SELECT number, c.id FROM (FROM truth_rows ANTI JOIN by_id USING (number) WHERE question <> '') t
JOIN (FROM chosen ANTI JOIN by_id USING (id)) c ON folded(c.question) = folded(t.question);
INSERT INTO given_truths
SELECT m.id, arg_min(truth, number) FROM truth_matches m JOIN truth_rows USING (number) GROUP BY m.id;
"""


class Truth(NamedTuple):
    place: str  # in the file
    id: str
    question: str
    truth: str

    def quoted(self) -> str:
        return f"{self.place}, {one_line(self.id or self.question, _ID_CHARS)!r}"


class Truths(NamedTuple):
    file: str
    rows: list[Truth]
    blank: int


def read_truths(file: Path) -> Truths:
    try:
        with file.open("rb") as stream:
            data = stream.read(_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Check the path and the permissions.") from None
    if len(data) > _FILE_BYTES:
        raise InputError(f"{file} is over the limit of {_FILE_BYTES >> 20} MiB. Keep only the columns id and truth.")
    table = read_table(data, str(file), wanted=(*_ID, *_QUESTION, *_TRUTH))
    id, question, truth = (next(filter(table.has, names), names[0]) for names in (_ID, _QUESTION, _TRUTH))
    if not table.has(truth) or not (table.has(id) or table.has(question)):
        found = one_line(", ".join(table.columns), 200)
        raise InputError(
            f"{file}: it needs the columns `truth`, and `id` or `question`, but has: {found}. Rename them."
        )
    rows = [Truth(row.place, row.get(id), row.get(question), _truth(row, truth)) for row in table.rows]
    filled = [row for row in rows if row.truth]
    return Truths(str(file), filled, len(rows) - len(filled))


def _truth(row: Row, column: str) -> str:
    """1,250 is one number in a file with decimal commas and another elsewhere, which the table's reader settles."""
    text = row.get(column)
    return str(row.number(column)) if _NUMBER_WITH_COMMA.fullmatch(text) else text


def match_truths(connection: Connection, truths: Truths) -> TruthFile:
    """Fills the table `given_truths` for the `chosen` deliberations."""
    columns = {
        "number": pa.array(range(len(truths.rows)), pa.int64()),
        "id": pa.array([row.id for row in truths.rows], pa.string()),
        "question": pa.array([row.question for row in truths.rows], pa.string()),
        "truth": pa.array([row.truth for row in truths.rows], pa.string()),
    }
    connection.register("truth_rows", pa.table(columns))
    connection.execute(_MATCHES)
    _refuse_conflicts(connection, truths)
    matched = {number for (number,) in connection.execute("SELECT DISTINCT number FROM truth_matches").fetchall()}
    unmatched = [row for number, row in enumerate(truths.rows) if number not in matched]
    differing = connection.execute(
        "SELECT g.truth, c.truth FROM given_truths g JOIN chosen c USING (id) WHERE g.truth <> c.truth"
    ).fetchall()
    overruled = sum(not same_stance(given, own) for given, own in differing)
    return TruthFile(len(truths.rows), len(matched), truths.blank, [row.quoted() for row in unmatched[:3]], overruled)


def _refuse_conflicts(connection: Connection, truths: Truths) -> None:
    repeated = "SELECT list_sort(list(number)) FROM truth_matches GROUP BY id HAVING count(*) > 1 ORDER BY ALL"
    for (numbers,) in connection.execute(repeated).fetchall():
        first, *others = (truths.rows[number] for number in numbers)
        for other in others:
            if not same_stance(first.truth, other.truth):
                raise InputError(
                    f"{truths.file}: {first.quoted()} gives the truth {one_line(first.truth, _ID_CHARS)!r}, and "
                    f"{other.place} gives {one_line(other.truth, _ID_CHARS)!r} for the same deliberation. Remove one."
                )

"""Transcripts as the tables that the analysis reads, judged in memory as `check` judges them."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import duckdb
import pyarrow as pa

from unswayed.common.progress import Progress
from unswayed.drafting.approval_file import Approved
from unswayed_verifier.auditing.runs import Run, runs_in_events
from unswayed_verifier.tables.parts import to_arrow
from unswayed_verifier.tables.rows import rows_of
from unswayed_verifier.tables.schema import ROW_TYPES, Rows
from unswayed_verifier.tables.sql import Connection

TABLES = ("deliberations", "participants", "answers", "candidates", "hindsights")
# Two files may use one id. The second gets this mark, which no id can hold, and a number.
REPEAT_MARK = "\x1f"


@runtime_checkable
class Transcript(Protocol):
    """What `unswayed.importers.read_transcript` gives."""

    @property
    def events(self) -> Sequence[Mapping[str, Any]]: ...


@contextlib.contextmanager
def connect_transcripts(
    transcripts: Iterable[Transcript], approved: Approved | None, progress: Progress | None
) -> Iterator[Connection]:
    parts: dict[str, list[Any]] = {table: [to_arrow(ROW_TYPES[table], [])] for table in TABLES}
    uses: Counter[str] = Counter()
    entries = 0
    for transcript in transcripts:
        runs = runs_in_events(transcript.events, entries)  # so that an entry's number is unique among all the files
        entries = max((run.view.records[-1].index + 1 for run in runs), default=entries)
        judged = list(_judged(runs, approved, uses, progress))
        for table in TABLES:
            parts[table].append(to_arrow(ROW_TYPES[table], [row for rows in judged for row in getattr(rows, table)]))
    with duckdb.connect(config={"temp_directory": ""}) as connection:
        connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        for table in TABLES:
            connection.register(table, pa.concat_tables(parts[table]))
        yield connection


def _judged(
    runs: list[Run], approved: Approved | None, uses: Counter[str], progress: Progress | None
) -> Iterator[Rows]:
    for done, run in enumerate(runs, 1):
        rows, name = rows_of(run.judged(approved=approved)), run.view.chain.id
        id = f"{name}{REPEAT_MARK}{uses[name]}" if uses[name] else name
        uses[name] += 1
        [deliberation] = rows.deliberations
        deliberation.id, deliberation.source_format = id, deliberation.source_format or "events"
        for row in (row for table in TABLES[1:] for row in getattr(rows, table)):
            row.deliberation = id
        yield Rows(**{table: getattr(rows, table) for table in TABLES})
        if progress:
            progress(done, len(runs))

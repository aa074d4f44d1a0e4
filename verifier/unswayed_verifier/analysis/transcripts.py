"""Transcripts as the tables that the analysis reads, judged in memory as `check` judges them."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import duckdb
import pyarrow as pa

from unswayed.common.progress import Progress
from unswayed.drafting.events import to_event
from unswayed.drafting.scratch import Scratch
from unswayed_verifier.auditing.runs import runs_in_scratch
from unswayed_verifier.tables.parts import to_arrow
from unswayed_verifier.tables.rows import rows_of
from unswayed_verifier.tables.schema import ROW_TYPES, Rows
from unswayed_verifier.tables.sql import Connection

TABLES = ("deliberations", "participants", "answers")
# Two files may use one id. The second gets this mark, which no id can hold, and a number.
REPEAT_MARK = "\x1f"


@runtime_checkable
class Transcript(Protocol):
    """What `unswayed.importers.read_transcript` gives."""

    @property
    def events(self) -> Sequence[Mapping[str, Any]]: ...


@contextlib.contextmanager
def connect_transcripts(transcripts: Iterable[Transcript], progress: Progress | None) -> Iterator[Connection]:
    parts: dict[str, list[Any]] = {table: [to_arrow(ROW_TYPES[table], [])] for table in TABLES}
    uses: Counter[str] = Counter()
    entries = 0
    for transcript in transcripts:
        scratch = Scratch()
        scratch.size = entries  # so that an entry's number is unique among all the files
        for event in transcript.events:
            scratch.append(to_event(event))
        entries = scratch.size
        judged = list(_judged(scratch, uses, progress))
        for table in TABLES:
            parts[table].append(to_arrow(ROW_TYPES[table], [row for rows in judged for row in getattr(rows, table)]))
    with duckdb.connect(config={"temp_directory": ""}) as connection:
        connection.execute("SET enable_progress_bar = false")
        for table in TABLES:
            connection.register(table, pa.concat_tables(parts[table]))
        yield connection


def _judged(scratch: Scratch, uses: Counter[str], progress: Progress | None) -> Iterator[Rows]:
    panels = [run for run in runs_in_scratch(scratch) if not run.view.chain.stream]
    for done, run in enumerate(panels, 1):
        chain, rows = run.view.chain, rows_of(run.judged())
        id = f"{chain.id}{REPEAT_MARK}{uses[chain.id]}" if uses[chain.id] else chain.id
        uses[chain.id] += 1
        rows.deliberations[0].id = id
        for row in (*rows.participants, *rows.answers):
            row.deliberation = id
        yield Rows(deliberations=rows.deliberations, participants=rows.participants, answers=rows.answers)
        if progress:
            progress(done, len(panels))

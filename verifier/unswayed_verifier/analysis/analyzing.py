"""The public call: choose the deliberations, add the reader's truth and stances, and estimate."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import duckdb

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError, UnavailableError
from unswayed_verifier.analysis.figures import figures_of
from unswayed_verifier.analysis.results import Analysis
from unswayed_verifier.analysis.summing import gather_answers, sum_panels
from unswayed_verifier.analysis.transcripts import REPEAT_MARK, TABLES, Transcript, connect_transcripts
from unswayed_verifier.analysis.truth import Truths, match_truths, read_truths
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.sources.opening import Where
from unswayed_verifier.tables import choosing, may_match
from unswayed_verifier.tables.interpreting import extraction, interpreted
from unswayed_verifier.tables.sql import Connection, InMemory, interruptible, with_tables


def analyze(
    where: Where | InMemory | Transcript | Iterable[Transcript] = None,
    *,
    truth: str | Path | None = None,
    stance: str | None = None,
    only: Filter | None = None,
    trust: Trust | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Estimate what each panel is worth, in a ledger, a bundle, an export, or what `read_transcript` gave.

    `truth` is a spreadsheet with the columns `truth`, and `id` or `question`. `stance` reads a stance from answers
    that have none: "letter", "number", "json:KEY" or "regex:PATTERN". `trust` may list the approvers who count.
    Raises IntegrityError on damage.
    """
    interpreted(stance, "answers")  # a mistake in either option is reported before the long work
    truths = None if truth is None else read_truths(Path(truth))

    def work(connection: Connection) -> Analysis:
        return analyze_tables(connection, only or Filter(), truths, stance)

    try:
        if where is None or isinstance(where, str | PathLike | InMemory):
            return with_tables(where, progress, TABLES, work, trust)
        transcripts = [where] if isinstance(where, Transcript) else where
        with connect_transcripts(transcripts, progress) as connection, interruptible(connection):
            return work(connection)
    except duckdb.OutOfMemoryException:
        raise UnavailableError("the analysis ran out of memory. Narrow it with --from, --to or --label.") from None


def analyze_tables(connection: Connection, only: Filter, truths: Truths | None, stance: str | None) -> Analysis:
    connection.execute("SET preserve_insertion_order = false")  # quicker, and every result has its ORDER BY
    deliberations = _choose(connection, only)
    connection.execute("CREATE TEMP TABLE given_truths (id VARCHAR, truth VARCHAR)")
    truth_file = None if truths is None else match_truths(connection, truths)
    answers = "(FROM answers WHERE deliberation IN (SELECT id FROM chosen))" if only != Filter() else "answers"
    connection.execute(f"CREATE TEMP VIEW interpreted_answers AS {interpreted(stance, answers)}")
    gather_answers(connection)
    stances = None if stance is None else extraction(connection, stance, "said")
    panels = list(map(figures_of, sum_panels(connection)))
    one_offs = deliberations - sum(panel.deliberations for panel in panels)
    return Analysis(panels=panels, deliberations=deliberations, one_offs=one_offs, truth=truth_file, stances=stances)


def _choose(connection: Connection, only: Filter) -> int:
    """Makes the table `chosen`, in which `name` is the id that the reader knows, and counts its rows."""
    every = f"(SELECT *, split_part(id, '{REPEAT_MARK}', 1) AS name FROM deliberations)"
    if only.ids:
        listed = choosing.kept(Filter(only.ids), "name")
        found = {name for (name,) in connection.execute(f"SELECT name FROM {every} WHERE {listed}").fetchall()}
        for id in (id for id in only.ids if id not in found):
            raise InputError(f"there is no deliberation {id!r}. See `unswayed list`, or `unswayed check` for files.")
    may_match.warn(may_match.ids_of(connection, only, f"(FROM {every} WHERE protocol <> 'parallel-voice')", "name"))
    # Not a view, since each pass over a large ledger's table opens hundreds of files.
    kept = f"protocol <> 'parallel-voice' AND {choosing.kept(only, 'name')}"
    connection.execute(f"CREATE TEMP TABLE chosen AS SELECT id, name, stances, truth FROM {every} WHERE {kept}")
    return int(connection.execute("SELECT count(*) FROM chosen").fetchall()[0][0])

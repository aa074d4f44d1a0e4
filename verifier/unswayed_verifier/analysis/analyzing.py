"""The public call: choose the deliberations, add the reader's truth and stances, and estimate."""

from collections.abc import Iterable
from datetime import date
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import duckdb

from unswayed.common.printable import encodable, one_line
from unswayed.common.progress import Progress
from unswayed.drafting.approval_file import Approved, read_approved
from unswayed.format.errors import InputError, UnavailableError
from unswayed_verifier.analysis.advantages import stream_figures
from unswayed_verifier.analysis.figures import figures_of
from unswayed_verifier.analysis.results import Analysis
from unswayed_verifier.analysis.summing import gather_answers, list_streams, sum_panels
from unswayed_verifier.analysis.transcripts import REPEAT_MARK, TABLES, Transcript, connect_transcripts
from unswayed_verifier.analysis.truth import Truths, match_truths, read_truths
from unswayed_verifier.auditing.filters import Filter
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.sources.opening import Where
from unswayed_verifier.tables import choosing, may_match
from unswayed_verifier.tables.interpreting import extraction, interpreted
from unswayed_verifier.tables.sql import Connection, InMemory, interruptible, with_tables

# An answer of one word or number needs no interpreting. Nor do a sheet's short phrases, if they recur as choices do.
_IS_WORD = r"strlen(text) <= 60 AND regexp_full_match(text, '\s*\S+\s*')"
_IS_PHRASE = r"""deliberation IN (SELECT id FROM chosen WHERE source_format IN ('csv', 'xlsx', 'json'))
    AND regexp_full_match(text, '[^\s\d.:!?]+( +[^\s\d.:!?]+){1,4}')"""
_PHRASES_RECUR = f"SELECT count(*) >= greatest(2 * count(DISTINCT text), 1) FROM answers WHERE {_IS_PHRASE}"
_HINDSIGHTS = "SELECT deliberation AS id, truth AS hindsight FROM hindsights WHERE stands AND tick IS NULL"
# An import without a time is opened when it is read, which tells nothing of the study.
_PERIOD = "SELECT min(opened::DATE), max(opened::DATE) FROM filtered WHERE source_format IS NULL OR opened <> logged"


class Request(NamedTuple):
    """The options of `analyze`."""

    truth: str | Path | None = None
    stance: str | None = None
    only: Filter = Filter()
    pool: bool = False
    by: str | None = None
    assume_blind: bool = False
    approved: Approved | None = None
    trust: Trust | None = None


class Dated(NamedTuple):
    """With the first and the last day on which a deliberation was opened, if the record tells."""

    analysis: Analysis
    first_day: date | None
    last_day: date | None


def analyze(
    where: Where | InMemory | Transcript | Iterable[Transcript] = None,
    *,
    truth: str | Path | None = None,
    stance: str | None = None,
    only: Filter | None = None,
    trust: Trust | None = None,
    pool: bool = False,
    by: str | None = None,
    assume_blind: bool = False,
    approved: str | Path | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Estimate what each panel is worth, in a ledger, a bundle, an export, or what `read_transcript` gave.

    `truth` is a spreadsheet with the columns `truth`, and `id` or `question`. `stance` reads a stance from answers
    that have none: "letter", "number", "json:KEY" or "regex:PATTERN". `pool` treats changing members as one panel, and
    `by` names a label whose values are kept apart. `assume_blind` counts first answers that are unknown. `approved` is
    an approval file to judge transcripts under. `trust` may list the approvers who count. Raises IntegrityError on
    damage.
    """
    approval = None if approved is None else read_approved(Path(approved))
    request = Request(truth, stance, only or Filter(), pool, by, assume_blind, approval, trust)
    return analyze_dated(where, request, progress).analysis


def analyze_dated(
    where: Where | InMemory | Transcript | Iterable[Transcript], request: Request, progress: Progress | None
) -> Dated:
    interpreted(request.stance, "answers")  # a mistake in either option is reported before the long work
    truths = None if request.truth is None else read_truths(Path(request.truth))

    def work(connection: Connection) -> Dated:
        analysis = analyze_tables(connection, request, truths)
        return Dated(analysis, *connection.execute(_PERIOD).fetchall()[0])

    try:
        if where is None or isinstance(where, str | PathLike | InMemory):
            if request.approved:
                raise InputError(
                    "--approved is for transcript files. Sign it into a ledger with `unswayed approve --approved FILE`."
                )
            return with_tables(where, progress, TABLES, work, request.trust)
        transcripts = [where] if isinstance(where, Transcript) else where
        with connect_transcripts(transcripts, request.approved, progress) as connection, interruptible(connection):
            return work(connection)
    except duckdb.OutOfMemoryException:
        raise UnavailableError("the analysis ran out of memory. Narrow it with --from, --to or --label.") from None


def analyze_tables(connection: Connection, request: Request, truths: Truths | None) -> Analysis:
    connection.execute("SET preserve_insertion_order = false")  # quicker, and every result has its ORDER BY
    deliberations = _choose(connection, request.only, request.by)
    connection.execute("CREATE TEMP TABLE given_truths (id VARCHAR, truth VARCHAR)")
    truth_file = None if truths is None else match_truths(connection, truths)
    answers = "answers" if request.stance else _with_own_stances(connection)
    if request.only != Filter():
        answers = f"(FROM {answers} WHERE deliberation IN (SELECT id FROM chosen))"
    connection.execute(f"CREATE TEMP VIEW interpreted_answers AS {interpreted(request.stance, answers)}")
    gather_answers(connection, request.pool, request.assume_blind)
    stances = None if request.stance is None else extraction(connection, request.stance, "said")
    panels = list(map(figures_of, sum_panels(connection, request.pool)))
    return Analysis(
        panels=panels,
        deliberations=deliberations,
        one_offs=deliberations - sum(panel.deliberations for panel in panels),
        truth=truth_file,
        stances=stances,
        streams=list(map(stream_figures, list_streams(connection, request.pool))),
        by=request.by,
        assume_blind=request.assume_blind,
    )


def _with_own_stances(connection: Connection) -> str:
    [(has_phrases,)] = connection.execute(_PHRASES_RECUR).fetchall()
    is_stance = f"({_IS_WORD}) OR ({_IS_PHRASE})" if has_phrases else _IS_WORD
    return f"(SELECT * REPLACE (if(stance IS NULL AND ({is_stance}), text, stance) AS stance) FROM answers)"


def _choose(connection: Connection, only: Filter, by: str | None) -> int:
    """Makes `filtered`, and of it the panels' deliberations, `chosen`, which it counts, and `chosen_streams`.

    In these, `name` is the id that the reader knows, and `condition` is the value of the label `by`. A hindsight
    overrules the truth that was given at the start.
    """
    every = f"(SELECT *, split_part(id, '{REPEAT_MARK}', 1) AS name FROM deliberations)"
    if only.ids:
        listed = choosing.kept(Filter(only.ids), "name")
        found = {name for (name,) in connection.execute(f"SELECT name FROM {every} WHERE {listed}").fetchall()}
        for id in (id for id in only.ids if id not in found):
            raise InputError(f"there is no deliberation {id!r}. See `unswayed list`, or `unswayed check` for files.")
    may_match.warn(may_match.ids_of(connection, only, every, "name"))
    condition = "NULL::VARCHAR" if by is None else f"labels[{choosing.literal(encodable(by))}]"
    # Not a view, since each pass over a large ledger's table opens hundreds of files.
    connection.execute(f"""
        CREATE TEMP TABLE filtered AS
        SELECT id, name, entry, protocol, stances, coalesce(hindsight, truth) AS truth, outcome, source_format, opened,
               logged, {condition} AS condition, md5_number(nullif(question, '')) AS wording
        FROM {every} LEFT JOIN ({_HINDSIGHTS}) USING (id) WHERE {choosing.kept(only, "name")};
        CREATE TEMP VIEW chosen AS FROM filtered WHERE protocol <> 'parallel-voice';
        CREATE TEMP VIEW chosen_streams AS FROM filtered WHERE protocol = 'parallel-voice'""")
    if by is not None:
        _require_label(connection, by)
    return int(connection.execute("SELECT count(*) FROM chosen").fetchall()[0][0])


def _require_label(connection: Connection, by: str) -> None:
    [(kept, labelled)] = connection.execute("SELECT count(*), count(condition) FROM filtered").fetchall()
    if kept and not labelled:
        keys = connection.execute("SELECT DISTINCT unnest(map_keys(labels)) FROM deliberations ORDER BY ALL").fetchall()
        known = f" The labels are: {one_line(', '.join(key for (key,) in keys), 200)}." if keys else ""
        raise InputError(
            f"--by: no deliberation has the label {one_line(by, 60)!r}.{known} Name a label that is given at `open`, "
            "or a sheet's column."
        )

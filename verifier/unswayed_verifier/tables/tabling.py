"""Making the cached rows of the deliberations that are unjudged."""

from collections import Counter
from collections.abc import Collection, Iterator

import pyarrow.compute as pc

from unswayed.common.progress import Progress
from unswayed.format.errors import IntegrityError
from unswayed_verifier.core.evidence import Tip, Wanted
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_each
from unswayed_verifier.examining.judging import examine
from unswayed_verifier.examining.workers import on_threads
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.signers import ANYONE, Signers
from unswayed_verifier.sources.export import ExportEvidence
from unswayed_verifier.sources.layout import OWN
from unswayed_verifier.tables.cache import Cache, Known
from unswayed_verifier.tables.changes import APPENDED, replace_rows
from unswayed_verifier.tables.comparing import Expected, compared, expected_of
from unswayed_verifier.tables.parts import by_part, part_of, read_part, tables_of, write_part
from unswayed_verifier.tables.rows import own_rows, rows_of, tick_rows
from unswayed_verifier.tables.schema import VERSION, Rows

LONG_STREAM = 200  # entries from which it pays not to judge a stream again
_IN_AN_OPEN_STREAM = {"open", "tick", "attempt", "retirement", "approval", "hindsight"}


def judge(cache: Cache, log: VerifiedLog, ids: Collection[str], progress: Progress | None) -> None:
    manifest, evidence = cache.manifest, cache.evidence

    wanted = sorted((manifest.unjudged[id].wanted(id) for id in ids), key=lambda one: one.entry)
    if isinstance(evidence, ExportEvidence):
        results = _of_an_export(evidence, log, wanted, cache.signers, progress)
    else:
        results = verify_each(
            log, wanted, lambda verified: _tabled(examine(log, verified, None, cache.signers)), progress
        )

    def noted() -> Iterator[Rows]:
        for rows, awaits_content in results:
            id = rows.deliberations[0].id
            del manifest.unjudged[id]
            manifest.awaiting.pop(id, None)
            if awaits_content:
                manifest.awaiting[id] = cache.content_size(id)
            yield rows

    for part, batch in by_part(noted()):
        replace_rows(cache, part, [rows.deliberations[0].id for rows in batch], tables_of(batch))
    replace_rows(cache, APPENDED, list(ids), {})


def _tabled(case: Case) -> tuple[Rows, bool]:
    """The rows, and whether the content may grow without a new entry."""
    return rows_of(case), case.view.secrets.awaits_content


def _of_an_export(
    export: ExportEvidence, log: VerifiedLog, wanted: list[Wanted], signers: Signers, progress: Progress | None
) -> Iterator[tuple[Rows, bool]]:
    """Its own tables must not be doctored. They may be stale, since the cache gets fresh rows."""
    version = export.manifest.tables

    def keep(verified: VerifiedDeliberation) -> tuple[Expected, Rows]:
        case = examine(log, verified, None, ANYONE)
        expected = expected_of(case, version)
        if signers != ANYONE:
            return expected, rows_of(examine(log, verified, None, signers))
        return expected, expected.rows if version == VERSION else rows_of(case)

    results = compared(export, log, verify_each(log, wanted, keep, progress), on_stale=lambda message: None)
    return ((rows, False) for _, rows in results)


def table_own(cache: Cache, log: VerifiedLog) -> None:
    """The rows of the statements about the ledger itself."""
    file = cache.path("entries", OWN)
    if file is None or len(read_part(file, ["entry"])) != len(log.own):
        for name, table in tables_of([own_rows(log.own)]).items():
            with cache.writing(name, OWN) as new_file:
                write_part(table, new_file)


def append_ticks(cache: Cache, log: VerifiedLog) -> set[str]:
    """Add the rows of long streams that only have new ticks. Returns those streams, which stay unjudged."""
    ticked = set()
    for id, known in cache.manifest.unjudged.items():
        if known.tabled is None or known.tabled.number < LONG_STREAM:
            continue
        if known.tabled != known.end:
            rows = _new_ticks(cache, log, id, known, known.tabled)
            if rows is None:
                continue
            replace_rows(cache, APPENDED, [], tables_of([rows]))
            known.tabled = known.end
        ticked.add(id)
    return ticked


def _new_ticks(cache: Cache, log: VerifiedLog, id: str, known: Known, tabled: Tip) -> Rows | None:
    """None where the stream must be verified whole, which also finds what is wrong with it, if anything is."""
    kinds = _kinds(cache, id, known)
    if not kinds.keys() <= _IN_AN_OPEN_STREAM or not kinds["tick"]:
        return None
    evidence = cache.evidence
    entries = [*evidence.store.chain(id, 0, 1), *evidence.store.chain(id, tabled.number + 1)]
    unverified = evidence.unverified(known.wanted(id), entries, [])._replace(verified_before=tabled)
    try:
        verified = log.verify_deliberation(unverified, on_threads)
    except IntegrityError:
        return None
    ticks = verified.records[1:]
    if any(record.kind != "tick" for record in ticks):
        return None
    return tick_rows(ticks, kinds["tick"] + 1, verified.chain.names)


def _kinds(cache: Cache, id: str, known: Known) -> Counter[str]:
    """How many entries of each kind the deliberation has in the cache."""
    kinds: Counter[str] = Counter()
    for file in filter(None, (cache.path("entries", part) for part in (part_of(known.entry), APPENDED))):
        entries = read_part(file, ["deliberation", "kind"])
        counts = entries["kind"].filter(pc.equal(entries["deliberation"], id)).value_counts()
        kinds.update({one["values"]: one["counts"] for one in counts.to_pylist()})
    return kinds

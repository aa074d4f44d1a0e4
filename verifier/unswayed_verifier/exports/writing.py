"""Writing an export, or bringing an earlier one up to date."""

import functools
import itertools
from pathlib import Path
from typing import NamedTuple

import msgspec

from unswayed.common.progress import Progress
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.content import WITHHELD, pack
from unswayed.format.errors import InputError, IntegrityError
from unswayed.format.record import Record
from unswayed_verifier.auditing.examining import Examined, examine, own_anchors, wanted_of
from unswayed_verifier.core.integrity import without
from unswayed_verifier.sources.evidence import Evidence, Run
from unswayed_verifier.sources.layout import (
    FOLDERS,
    LOG,
    MANIFEST,
    VERSION,
    LogRow,
    Manifest,
    encode_manifest,
    files_of,
    parse_manifest,
)
from unswayed_verifier.sources.opening import Where, with_evidence
from unswayed_verifier.sources.places import Place, place_at
from unswayed_verifier.tables import schema
from unswayed_verifier.tables.rows import own_rows, rows_of


class _Exported(NamedTuple):
    rows: schema.Rows
    log: list[LogRow]
    awaiting: bool = False


def _log_row(record: Record, withheld: set[str]) -> LogRow:
    content = pack(record.openings | dict.fromkeys(sorted(withheld), WITHHELD))
    return LogRow(record.index, record.statement.id or "", record.number, record.kind, record.data, content)


def _keep(with_sealed: bool, from_copy: bool, examined: Examined) -> _Exported:
    """The tables must be what a reader of the export will compute, so they are judged without what stays out."""
    case, whole = examined.case, examined.case.view
    if whole.sealed and not with_sealed:
        case = examined.rejudge(without(whole, whole.secrets.fields), examined.previous)
    log = []
    for before, record in zip(whole.records, case.view.records, strict=True):
        had = record.statement.content if from_copy else before.openings
        gone = {
            field for field in had.keys() - record.openings.keys() if (record.number, field) not in whole.chain.erased
        }
        log.append(_log_row(record, gone))
    return _Exported(rows_of(case), log, whole.secrets.awaits_content)


def _earlier(place: Place, evidence: Evidence) -> tuple[Manifest | None, dict[str, int]]:
    """The manifest of the export that is there, if any, and the files' sizes."""
    sizes = {path: size for path, (size, _) in place.listing().items()}
    if not sizes:
        return None, sizes
    if MANIFEST not in sizes:
        raise InputError(f"{place.name} holds other files. Export to a new or empty folder.")
    manifest = parse_manifest(place.manifest(), place.name)
    if manifest.vkey != evidence.head.vkey:
        raise InputError(f"{place.name} holds an export of another ledger. Export to a new folder.")
    try:
        evidence.require_extension(Checkpoint.parse(manifest.checkpoint.encode()), f"the export at {place.name}")
    except ValueError as error:
        raise IntegrityError(f"the manifest of {place.name} is damaged: {error}. Export to a new folder.") from None
    return manifest, sizes


def _unchanged(earlier: Manifest | None, sizes: dict[str, int], runs: dict[str, Run], with_sealed: bool) -> set[str]:
    """The parts that can stay as they are."""
    from unswayed_verifier.tables.parts import part_of

    if (
        earlier is None
        or earlier.files is None
        or (earlier.with_sealed, earlier.tables) != (with_sealed, schema.VERSION)
    ):
        return set()
    size = Checkpoint.parse(earlier.checkpoint.encode()).size
    changed = [run for run in runs.values() if run.last >= size]
    if any(run.erases for run in changed):  # it may change the verdict of a stream in another part
        return set()
    harmed = {Path(path).stem for path, length in earlier.files.items() if sizes.get(path) != length}
    stale = {*(part_of(run.first) for run in changed), *harmed, *earlier.awaiting}
    return {part_of(run.first) for run in runs.values()} - stale


def export(to: str | Path, where: Where = None, *, with_sealed: bool = False, progress: Progress | None = None) -> int:
    """Write the whole ledger to a folder or an `s3://` URI, as Parquet that verifies alone. Returns its size.

    Exporting to the same place again rewrites only what changed. Sealed text stays out unless `with_sealed`.
    """
    from unswayed_verifier.tables.parts import OWN, part_of, to_arrow, write_part

    place = place_at(str(to))

    def work(evidence: Evidence) -> int:
        if evidence.excerpt:
            raise InputError("a bundle holds one deliberation, and an export needs the whole ledger")
        if evidence.name == place.name or Path(place.name).is_relative_to(evidence.name):
            raise InputError(f"{place.name} is within what is being read. Export to another folder.")
        runs = evidence.sweep()
        own_anchors(evidence)
        earlier, sizes = _earlier(place, evidence)
        stay = _unchanged(earlier, sizes, runs, with_sealed)
        listed = earlier.files if earlier else None
        files = {path: size for path, size in (listed or {}).items() if Path(path).stem in stay}
        others = [path for path in sizes if path != MANIFEST and path.partition("/")[0] not in FOLDERS]
        wanted = [one for one in wanted_of(runs) if part_of(one.entry) not in stay]
        results = examine(
            evidence, wanted, functools.partial(_keep, with_sealed, evidence.may_withhold), None, progress
        )
        own = _Exported(own_rows(evidence.own), [_log_row(record, set()) for record in evidence.own])
        awaiting = []
        with place.staging() as staged:
            parts = itertools.groupby(results, lambda result: part_of(result.log[0].entry))
            for part, group in itertools.chain(parts, [(OWN, iter([own]))]):
                batch = list(group)
                if any(result.awaiting for result in batch):
                    awaiting.append(part)
                tables = files_of(part, [result.rows for result in batch])
                tables[f"{LOG}/{part}.parquet"] = to_arrow(LogRow, (row for result in batch for row in result.log))
                for path, table in tables.items():
                    write_part(table, staged / path)
                    files[path] = (staged / path).stat().st_size
            checkpoint = evidence.checkpoint.data.decode()
            manifest = Manifest(VERSION, schema.VERSION, evidence.head.vkey, checkpoint, with_sealed, awaiting, files)
            (staged / MANIFEST).write_bytes(encode_manifest(manifest))
            keep = [*others, *(path for path in files if Path(path).stem in stay)]
            place.publish(staged, keep, encode_manifest(msgspec.structs.replace(manifest, files=None)))
        return evidence.checkpoint.size

    return with_evidence(where, work)

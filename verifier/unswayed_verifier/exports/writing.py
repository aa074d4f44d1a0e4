"""Writing an export, or bringing an earlier one up to date."""

import contextlib
import functools
from collections.abc import Iterable
from pathlib import Path

import msgspec

from unswayed.common.progress import Progress
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.content import WITHHELD, Content, pack, unpack
from unswayed.format.errors import InputError, IntegrityError
from unswayed.format.record import Record
from unswayed.format.statement import UNKNOWN, parse_entry
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.steps import verify
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_each
from unswayed_verifier.examining.judging import examine, lacking, lacking_earlier_secrets
from unswayed_verifier.exports.digests import part_digests
from unswayed_verifier.exports.pieces import Exported, in_pieces, write_piece
from unswayed_verifier.privacy.sealed import Secrets
from unswayed_verifier.sources import layout
from unswayed_verifier.sources.layout import HEAD_KEY, LOG, MANIFEST, OWN, ExportHead, LogRow, Manifest, part_of_path
from unswayed_verifier.sources.ledger import LedgerEvidence, StoredLog
from unswayed_verifier.sources.opening import Where, with_evidence
from unswayed_verifier.sources.places import Place, place_at
from unswayed_verifier.tables import schema
from unswayed_verifier.tables.parts import part_of
from unswayed_verifier.tables.rows import own_rows, rows_of
from unswayed_verifier.tables.stamp import own_stamp

_FOLDERS = (LOG, *schema.TABLES, "losers")


def export(to: str | Path, where: Where = None, *, with_sealed: bool = False, progress: Progress | None = None) -> int:
    """Write the whole ledger to a folder or an `s3://` URI, as Parquet that verifies alone. Returns its size.

    Exporting to the same place again rewrites only what changed. Sealed text stays out unless `with_sealed`. While
    one export to a place is under way, another raises UnavailableError.
    """
    place = place_at(str(to))

    def work(evidence: Evidence) -> int:
        if not isinstance(evidence, StoredLog):
            raise InputError("a bundle holds one deliberation, and an export needs the whole ledger")
        if evidence.name == place.name or Path(place.name).is_relative_to(evidence.name):
            raise InputError(f"{place.name} is within what is being read. Export to another folder.")
        with place.exclusively():
            log = verify(evidence, Trust())
            _write(place, evidence, log, with_sealed, progress)
        return log.checkpoint.size

    return with_evidence(where, work)


def _write(place: Place, evidence: StoredLog, log: VerifiedLog, with_sealed: bool, progress: Progress | None) -> None:
    sizes = {path: size for path, (size, _) in place.listing().items()}
    earlier = _earlier(place, log) if sizes else None
    stay = _intact(place, earlier, sizes, _unchanged(earlier, evidence, log, with_sealed)) if earlier else {}
    listed = earlier.files if earlier and earlier.files else {}
    kept = {path: size for path, size in listed.items() if part_of_path(path) in stay}
    wanted = [one for one in log.wanted() if part_of(one.entry) not in stay]
    deliberations = verify_each(log, wanted, functools.partial(_exported, log, with_sealed), progress)
    head = ExportHead(layout.VERSION, log.evidence.vkey, log.checkpoint.data.decode())
    files, awaiting = dict(kept), set()
    with place.staging() as staged:
        for piece, batch in in_pieces(deliberations):
            files |= write_piece(staged, piece, [one.rows for one in batch], _log_of(batch, evidence), {})
            if any(one.awaiting for one in batch):
                awaiting.add(part_of_path(piece))
            batch.clear()
            place.keep_exclusive()
        own = [_log_row(record, ()) for record in log.own]
        files |= write_piece(staged, OWN, [own_rows(log.own)], own, {HEAD_KEY: msgspec.json.encode(head)})
        settled = (path for path in files.keys() - kept.keys() if part_of_path(path) not in awaiting)
        digests = part_digests(settled, lambda path: contextlib.nullcontext(staged / path))
        manifest = Manifest(
            **msgspec.structs.asdict(head),
            tables=schema.VERSION,
            with_sealed=with_sealed,
            awaiting=sorted(awaiting),
            files=files,
            stamp=own_stamp(),
            digests=stay | digests,
        )
        (staged / MANIFEST).write_bytes(layout.encode_manifest(manifest))
        others = [path for path in sizes if path != MANIFEST and not _is_ours(path)]
        place.publish(staged, [*others, *kept], layout.encode_manifest(msgspec.structs.replace(manifest, files=None)))


def _log_of(batch: list[Exported], evidence: StoredLog) -> Iterable[LogRow]:
    if not batch[0].too_large:
        return sorted((row for one in batch for row in one.log), key=lambda row: row.entry)
    stored = evidence.store.scan(batch[0].rows.deliberations[0].id)
    return (_log_row(Record.of(parse_entry(data), data, unpack(packed), Content()), ()) for _, data, packed in stored)


def _is_ours(path: str) -> bool:
    return path.partition("/")[0] in _FOLDERS


def _exported(log: VerifiedLog, with_sealed: bool, whole: VerifiedDeliberation) -> Exported:
    """The tables must be what a reader of the export will compute, so they are judged without what stays out."""
    secrets, earlier = Secrets(whole.chain, whole.records), whole.earlier
    awaiting = secrets.awaits_content or bool(earlier and Secrets(earlier.chain, earlier.records).awaits_content)
    whole = whole if with_sealed else lacking_earlier_secrets(whole)
    if whole.too_large and (with_sealed or not secrets.sealed):
        return Exported(rows_of(examine(log, whole)), (), awaiting, too_large=True)
    # In one that is too large, copies of what is sealed cannot be searched for, so all large content stays out.
    shown = whole if with_sealed else lacking(whole, secrets.fields)._replace(too_large=False)
    is_whole_ledger = isinstance(log.evidence, LedgerEvidence) and not whole.too_large
    rows = []
    for before, record in zip(whole.records, shown.records, strict=True):
        # What a copy lacks was withheld from it. What a ledger lacks, it never had.
        had = before.openings if is_whole_ledger else record.statement.content
        gone = had.keys() - record.openings.keys()
        rows.append(_log_row(record, (field for field in gone if (record.number, field) not in whole.chain.erased)))
    return Exported(rows_of(examine(log, shown)), rows, awaiting)


def _log_row(record: Record, withheld: Iterable[str]) -> LogRow:
    content = pack(record.openings | dict.fromkeys(sorted(withheld), WITHHELD))
    # An entry that is not understood is filed under the kind that it really has.
    kind = msgspec.json.decode(record.data)["statement"]["kind"] if record.kind == UNKNOWN else record.kind
    return LogRow(record.index, record.statement.id or "", record.number, kind, record.data, content)


def _earlier(place: Place, log: VerifiedLog) -> Manifest:
    """The manifest of the export that is there, which the log must extend."""
    if MANIFEST not in place.listing():
        raise InputError(f"{place.name} holds other files. Export to a new or empty folder.")
    manifest = layout.parse_manifest(place.manifest(), place.name)
    if manifest.vkey != log.evidence.vkey:
        raise InputError(f"{place.name} holds an export of another ledger. Export to a new folder.")
    try:
        checkpoint = Checkpoint.parse(manifest.checkpoint.encode())
    except ValueError as error:
        raise IntegrityError(f"the manifest of {place.name} is damaged: {error}. Export to a new folder.") from None
    log.require_extension(checkpoint, f"the export at {place.name}")
    return manifest


def _unchanged(earlier: Manifest, evidence: StoredLog, log: VerifiedLog, with_sealed: bool) -> set[str]:
    """The parts that would be written just as they were."""
    if earlier.files is None or (earlier.with_sealed, earlier.stamp) != (with_sealed, own_stamp()):
        return set()
    size = Checkpoint.parse(earlier.checkpoint.encode()).size
    changed = {id for id, run in log.runs.items() if run.last >= size}
    if any(log.runs[id].erases for id in changed):  # it may change the verdict of a stream in another part
        return set()
    changed.update([id for id in log.runs if evidence.reruns.earlier(id, evidence.store.bare) in changed])
    stale = {*(part_of(log.runs[id].first) for id in changed), *earlier.awaiting}
    return {part_of(run.first) for run in log.runs.values()} - stale


def _intact(place: Place, earlier: Manifest, sizes: dict[str, int], parts: set[str]) -> dict[str, str]:
    """Of these parts, those whose files still have every byte, each with its digest."""
    listed = (earlier.files or {}).items()
    present = [path for path, size in listed if part_of_path(path) in parts and sizes.get(path) == size]

    def fetch(path: str) -> contextlib.AbstractContextManager[Path]:
        place.keep_exclusive()
        return place.fetch(path)

    found = part_digests(present, fetch)
    return {part: digest for part, digest in found.items() if earlier.digests.get(part) == digest}

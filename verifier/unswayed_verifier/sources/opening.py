"""From a place to the evidence in it: a ledger, a bundle or an export."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from unswayed.format.errors import InputError, IntegrityError, UnavailableError
from unswayed.store.reading import LEDGER_FILE, is_postgres, is_server, locate, read
from unswayed_verifier.core.checkpoints import RollbackError
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.sources.export import open_export
from unswayed_verifier.sources.files import load_bundle
from unswayed_verifier.sources.layout import LOG, MANIFEST
from unswayed_verifier.sources.ledger import LedgerEvidence
from unswayed_verifier.sources.pack import pack_at

T = TypeVar("T")
Where = str | Path | None
_LOOKS = 10


def is_export(where: str) -> bool:
    if where.startswith("s3://"):
        return True
    folder = Path(where)
    return not (folder / LEDGER_FILE).exists() and ((folder / MANIFEST).exists() or (folder / LOG).is_dir())


def with_evidence(where: Where, work: Callable[[Evidence], T]) -> T:
    """Run `work` on one unchanging view of the evidence. It may be run again."""
    where = locate(where)
    if is_server(where):
        raise InputError(
            "a server is not evidence. Fetch a bundle from it with `unswayed prove ID -o FILE`, and read that."
        )
    if is_postgres(where):
        return _live(where, work)
    if Path(where).name in (LEDGER_FILE, MANIFEST) and Path(where).is_file():
        where = str(Path(where).parent)
    if is_export(where):
        with open_export(where) as evidence:
            return work(evidence)
    if pack_at(where):
        raise InputError(
            f"{where} is an audit pack. Check it with `unswayed verify`, browse and query it with `unswayed view`, "
            "or name one of its bundles."
        )
    if Path(where).is_file() or Path(where).is_fifo():
        return work(load_bundle(Path(where)))
    before = _stamp(where)
    try:
        with read(where) as reader:
            return work(LedgerEvidence(reader))
    except (IntegrityError, UnavailableError):
        if before is not None and before == _stamp(where):
            raise
        if before is None and not os.access(where, os.W_OK):
            raise
    # A writer may have changed the file under a reader that left no trace. That is no damage, so look again properly.
    return _live(where, work)


def _live(where: str, work: Callable[[Evidence], T], looks: int = _LOOKS) -> T:
    """Another reader may have cached a later checkpoint than this view's. If the log has grown, that is no rollback."""
    with read(where, live=True) as reader:
        evidence = LedgerEvidence(reader)
        try:
            return work(evidence)
        except RollbackError:
            reader.database.rollback()
            if looks == 1 or reader.head().checkpoint == evidence.unverified_checkpoint.data:
                raise
    return _live(where, work, looks - 1)


def _stamp(where: str) -> list[tuple[str, int, int]] | None:
    try:
        files = [(file.name, file.stat()) for file in sorted(Path(where).glob(f"{LEDGER_FILE}*"))]
    except OSError:
        return None
    return [(name, status.st_size, status.st_mtime_ns) for name, status in files]

"""Reading a backup: an export's log, verified whole. Neither its tables nor the rules have any part in it."""

import contextlib
from collections.abc import Iterator

from unswayed.common.progress import Progress
from unswayed.store.reading import Reader
from unswayed_verifier.core.steps import verify
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.examining.batches import verify_each
from unswayed_verifier.sources.export import open_export_log


@contextlib.contextmanager
def verified_backup(where: str, progress: Progress | None) -> Iterator[tuple[Reader, int]]:
    """Its entries and content, and their number."""
    with open_export_log(where) as evidence:
        log = verify(evidence, Trust())
        for _ in verify_each(log, log.wanted(), lambda verified: None, progress):
            pass
        yield evidence.store, log.checkpoint.size

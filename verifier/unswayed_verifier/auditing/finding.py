"""Finding deliberations in the signed tree, without verifying the others."""

from collections.abc import Sequence

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed_verifier.core.evidence import Evidence, Wanted
from unswayed_verifier.core.steps import verify_head
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedLog
from unswayed_verifier.sources.ledger import StoredLog
from unswayed_verifier.tables.refreshing import Need, refreshed


def find(evidence: Evidence, id: str, trust: Trust | None, progress: Progress | None) -> tuple[VerifiedLog, Wanted]:
    log, (wanted,) = find_each(evidence, [id], trust, progress)
    return log, wanted


def find_each(
    evidence: Evidence, ids: Sequence[str], trust: Trust | None, progress: Progress | None
) -> tuple[VerifiedLog, list[Wanted]]:
    """In a whole log the cache tells where a deliberation ends, so that no tail of it can be hidden."""
    if isinstance(evidence, StoredLog):
        from unswayed_verifier.tables.changes import Ends  # it loads pyarrow, which a bundle does not need

        ends = Ends(refreshed(evidence, Need.ENDS, progress))
        log = verify_head(evidence, trust or Trust())
        found = {id: known.wanted(id) for id in ids if (known := ends.of(id))}
    else:
        log = verify_head(evidence, trust or Trust())
        found = {id: log.runs[id].wanted(id) for id in ids if id in log.runs}
    for id in (id for id in ids if id not in found):
        raise InputError(f"{evidence.name} has no deliberation {id!r}. See `unswayed list`.")
    return log, list(found.values())

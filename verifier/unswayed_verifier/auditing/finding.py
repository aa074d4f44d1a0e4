"""Finding one deliberation in the signed tree, without verifying the others."""

from unswayed.common.progress import Progress
from unswayed.format.errors import InputError
from unswayed_verifier.core.evidence import Evidence, Wanted
from unswayed_verifier.core.steps import verify_head
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedLog
from unswayed_verifier.sources.ledger import StoredLog
from unswayed_verifier.tables.refreshing import Need, refreshed


def find(evidence: Evidence, id: str, trust: Trust | None, progress: Progress | None) -> tuple[VerifiedLog, Wanted]:
    """In a whole log the cache tells where the deliberation ends, so that no tail of it can be hidden."""
    if isinstance(evidence, StoredLog):
        from unswayed_verifier.tables.changes import Ends  # it loads pyarrow, which a bundle does not need

        known = Ends(refreshed(evidence, Need.ENDS, progress)).of(id)
        log, wanted = verify_head(evidence, trust or Trust()), known.wanted(id) if known else None
    else:
        log = verify_head(evidence, trust or Trust())
        wanted = log.runs[id].wanted(id) if id in log.runs else None
    if wanted is None:
        raise InputError(f"{evidence.name} has no deliberation {id!r}. See `unswayed list`.")
    return log, wanted

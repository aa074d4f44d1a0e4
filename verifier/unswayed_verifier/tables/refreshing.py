"""Bringing the cache up to the evidence's checkpoint, with no more work than its reader needs.

New entries are always checked against the signed tree. Their deliberations are verified and judged only once someone
needs their rows, so one that is huge or damaged does not hold up a reader of another.
"""

import enum

from unswayed.common.progress import Progress
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.errors import IntegrityError
from unswayed_verifier.core.steps import verify, verify_head
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedLog
from unswayed_verifier.rules.signers import ANYONE, Signers
from unswayed_verifier.sources.ledger import LedgerEvidence, StoredLog
from unswayed_verifier.tables.cache import Cache, Manifest

TICK_TABLES = ("candidates", "entries")


class Need(enum.Enum):
    ENDS = enum.auto()  # where each deliberation ends
    TICKS = enum.auto()  # TICK_TABLES, and what `open` fixed. A long stream need not be judged again for a new tick
    VERDICTS = enum.auto()  # all the tables


def refreshed(evidence: StoredLog, need: Need, progress: Progress | None = None, signers: Signers = ANYONE) -> Cache:
    cache = Cache(evidence, signers)
    grows = isinstance(evidence, LedgerEvidence)
    if not grows:
        need = Need.VERDICTS  # an export's tables are compared with its log, all at once
    known = cache.load()
    if known is not None and _is_current(cache, known, need):
        cache.manifest, evidence.reruns_file = known, str(cache.reruns_file)
        if grows:
            verify_head(evidence, Trust())
        return cache
    with cache.changing():
        _update(cache, need, progress)
    return cache


def _is_current(cache: Cache, known: Manifest, need: Need) -> bool:
    if known.checkpoint != cache.evidence.unverified_checkpoint.data or not _is_usable(cache, known):
        return False
    if need is Need.VERDICTS and known.unjudged:
        return False
    if need is Need.TICKS and any(one.tabled != one.end for one in known.unjudged.values()):
        return False
    return not cache.supplied(known)


def _is_usable(cache: Cache, known: Manifest) -> bool:
    if not cache.is_intact(known):
        return False
    evidence, stamp = cache.evidence, cache.evidence.stamp()
    if not isinstance(evidence, LedgerEvidence):
        return stamp == known.stamp
    # A file that changed while its checkpoint did not has been edited, so what was verified of it no longer counts.
    grown = known.checkpoint != evidence.unverified_checkpoint.data
    return grown or None in (stamp, known.stamp) or stamp == known.stamp


def _update(cache: Cache, need: Need, progress: Progress | None) -> None:
    # These load pyarrow and the rules, which a query of current tables should not wait for.
    from unswayed_verifier.tables import changes, tabling

    evidence, stamp, known = cache.evidence, cache.evidence.stamp(), cache.load()
    earlier = Checkpoint.parse(known.checkpoint) if known else None
    if known is not None and _is_usable(cache, known):
        cache.manifest = known
        if not isinstance(evidence, LedgerEvidence):
            return  # another reader has just done it
        _require_extension(cache, verify_head(evidence, Trust()), earlier)
        log = verify(evidence, Trust(), earlier)
    else:
        cache.start_afresh()
        log = verify(evidence, Trust())
        if isinstance(evidence, LedgerEvidence):
            _require_extension(cache, log, earlier)
    cache.index_reruns()
    changes.note(cache, log)
    tabling.table_own(cache, log)
    if need is not Need.ENDS:
        ticked = tabling.append_ticks(cache, log) if need is Need.TICKS else set()
        tabling.judge(cache, log, cache.manifest.unjudged.keys() - ticked, progress)
    cache.manifest.checkpoint, cache.manifest.stamp = log.checkpoint.data, stamp


def _require_extension(cache: Cache, log: VerifiedLog, earlier: Checkpoint | None) -> None:
    if earlier is None:
        return
    try:
        log.require_extension(earlier, "the checkpoint that you verified before")
    except IntegrityError as error:
        advice = f"If you put an older copy here on purpose, delete {cache.folder} and try again."
        raise type(error)(f"{error}\n{advice}", error.entry) from None

"""Reading a ledger, an export or a bundle."""

import contextlib
import threading
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from unswayed.common.progress import Progress
from unswayed.format.errors import IntegrityError
from unswayed_verifier.auditing.accounts import account_of_case, source_of
from unswayed_verifier.auditing.runs import Run, runs_of
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.steps import verify, verify_head
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog
from unswayed_verifier.examining.batches import verify_each, verify_one
from unswayed_verifier.examining.judging import examine
from unswayed_verifier.examining.signers import signers_of
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.sources.export import ExportEvidence, open_export
from unswayed_verifier.sources.layout import MANIFEST
from unswayed_verifier.sources.ledger import StoredLog
from unswayed_verifier.tables.cache import Cache
from unswayed_verifier.tables.refreshing import Need, refreshed
from unswayed_verifier.tables.sql import connect, in_memory, retried
from unswayed_verifier.viewer import index
from unswayed_verifier.viewer.index import Index
from unswayed_verifier.viewer.reading import Examined, Reader, State

T = TypeVar("T")


class _Kept(NamedTuple):
    """What was made of one state of the evidence. `stamp` is None where a change of its bytes cannot be told."""

    checkpoint: bytes
    stamp: str | None
    cache: Cache | None
    listed: Index
    examined: dict[str, Examined]  # the latest, so that turning its pages does not judge it again


class EvidenceReader(Reader):
    def __init__(self, where: str, trust: Trust, judge: Judged | None) -> None:
        self._where, self._trust, self.judge = where, trust, judge
        self._lock = threading.Lock()
        self._kept: _Kept | None = None
        self._failed: Callable[[VerifiedLog, _Kept], object] | None = None  # the check that last found damage
        self._export: ExportEvidence | None = None
        self._unpacked = contextlib.ExitStack()

    def close(self) -> None:
        self._unpacked.close()

    def state(self, progress: Progress | None = None) -> State:
        return self._look(lambda log, kept: State(source_of(log), kept.listed), progress)

    def examined(self, id: str) -> Examined:
        def use(log: VerifiedLog, kept: _Kept) -> Examined:
            if id not in kept.examined or kept.stamp is None:
                verified = self._verified(log, kept, id)
                case = examine(log, verified, self.judge)
                kept.examined.clear()
                account = account_of_case(case, log, verified, self.judge)
                kept.examined[id] = Examined(account, case, self._where, kept.listed)
            return kept.examined[id]

        return self._look(use)

    def reread(self) -> None:
        self._look(lambda log, kept: self._check(log, kept, _verify_everything))

    def runs(self, ids: list[str]) -> list[Run]:
        def use(log: VerifiedLog, kept: _Kept) -> list[Run]:
            return runs_of((self._verified(log, kept, id) for id in ids), signers_of(log.trust, log.keys))

        return sorted(self._look(use), key=lambda run: run.view.chain.opening.index)

    def _look(self, use: Callable[[VerifiedLog, _Kept], T], progress: Progress | None = None) -> T:
        def work(evidence: Evidence) -> T:
            evidence = self._unpacked_once(evidence)
            log = verify_head(evidence, self._trust)
            if self._kept is None or not _is_current(self._kept, evidence):
                self._kept = None  # so that nothing erased outlives a failure of the next line
                self._kept = self._keep(log, progress)
            elif self._kept.cache and isinstance(evidence, StoredLog):  # or each page would read every `open`
                evidence.reruns_file = str(self._kept.cache.reruns_file)
            if self._failed is not None:
                self._check(log, self._kept, self._failed)
            return use(log, self._kept)

        with self._lock:
            return retried(self._where, work)

    def _unpacked_once(self, evidence: Evidence) -> Evidence:
        """Reading one deliberation of an export unpacks its whole log, so that is kept until its files change."""
        if not isinstance(evidence, ExportEvidence):
            return evidence
        if self._export is None or self._export.stamp() != evidence.stamp():
            self._export = None
            self._unpacked.close()
            self._export = self._unpacked.enter_context(open_export(self._where.removesuffix(MANIFEST) or "."))
        return self._export

    def _keep(self, log: VerifiedLog, progress: Progress | None) -> _Kept:
        evidence, trust, stamp, cache = log.evidence, self._trust, None, None
        if isinstance(evidence, StoredLog):
            stamp, cache = evidence.stamp(), refreshed(evidence, Need.VERDICTS, progress, signers_of(trust, log.keys))
        # The cache has neither a bundle nor the verdicts under `--judge`.
        tables = in_memory(evidence, self.judge, trust, progress) if cache is None or self.judge else None
        with connect(tables or evidence, progress, index.TABLES, None, trust) as connection:
            listed = Index(tables or self._where, trust, connection)
        return _Kept(evidence.unverified_checkpoint.data, stamp, cache, listed, {})

    def _verified(self, log: VerifiedLog, kept: _Kept, id: str) -> VerifiedDeliberation:
        return self._check(log, kept, lambda log, kept: verify_one(log, kept.listed.wanted(id)))

    def _check(self, log: VerifiedLog, kept: _Kept, check: Callable[[VerifiedLog, _Kept], T]) -> T:
        """Once it has found damage, every page repeats it, until the evidence is whole again."""
        self._failed = None
        try:
            return check(log, kept)
        except IntegrityError:
            self._failed = check
            raise


def _verify_everything(head: VerifiedLog, kept: _Kept) -> None:
    log = verify(head.evidence, head.trust)
    list(verify_each(log, log.wanted(), lambda verified: None, None))


def _is_current(kept: _Kept, evidence: Evidence) -> bool:
    """A bundle never is: it has been read whole for this page anyway."""
    if not isinstance(evidence, StoredLog) or kept.cache is None:
        return False
    is_same = (kept.checkpoint, kept.stamp) == (evidence.unverified_checkpoint.data, evidence.stamp())
    return is_same and kept.cache.reruns_file.exists() and not Cache(evidence).supplied(kept.cache.manifest)

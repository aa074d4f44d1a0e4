"""The rules as a recorder uses them, on records that it has at hand. `verify` checks their signatures later."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed_verifier.core import steps
from unswayed_verifier.core.bundle import Bundle
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.examining.batches import verify_one
from unswayed_verifier.examining.judging import examine
from unswayed_verifier.rules.evidence.earlier import Earlier
from unswayed_verifier.rules.guard import Guard
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.rules.view import View


class LiveRules:
    def __init__(self, judged: Judged | None = None) -> None:
        self._judged = judged

    def guard(self, records: Sequence[Record], earlier: Sequence[Sequence[Record]]) -> "_LiveGuard":
        runs = [Earlier(records[0], _view_of(run)) for run in earlier]
        return _LiveGuard(Guard(_view_of(records), self._judged, runs))

    def judgement(self, records: Sequence[Record], earlier: Sequence[Record]) -> Mapping[str, Any]:
        repeated = Earlier(records[0], _view_of(earlier)) if earlier else None
        case = judge(_view_of(records), judged=self._judged, earlier=repeated)
        return dict(msgspec.to_builtins(case.judgement))

    def judgement_of_bundle(self, bundle: bytes) -> Mapping[str, Any]:
        log = steps.verify(Bundle("from the server", bundle), Trust())
        return dict(msgspec.to_builtins(examine(log, verify_one(log, log.wanted()[0]), self._judged).judgement))


class _LiveGuard:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def take(self, record: Record) -> None:
        self._guard.take(record)

    def objection(self, ask: Record) -> Mapping[str, Any] | None:
        finding = self._guard.objection(ask)
        return None if finding is None else dict(msgspec.to_builtins(finding))


def _view_of(records: Sequence[Record]) -> View:
    chain = Chain(records[0], records[0].statement.author)
    for record in records[1:]:
        chain.apply(record)
    return View(chain, records)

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
from unswayed_verifier.rules.evidence.panels import Evidence
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.results import Judged, Told
from unswayed_verifier.rules.view import View


class LiveRules:
    def __init__(self, judged: Judged | None = None) -> None:
        self._judged = judged

    def judgement(self, records: Sequence[Record], earlier: Sequence[Record]) -> Mapping[str, Any]:
        case = judge(_view_of(records), judged=self._judged, earlier=earlier_run(records[0], earlier))
        return dict(msgspec.to_builtins(case.judgement))

    def judgement_of_bundle(self, bundle: bytes) -> Mapping[str, Any]:
        log = steps.verify(Bundle("from the server", bundle), Trust())
        return dict(msgspec.to_builtins(examine(log, verify_one(log, log.wanted()[0]), self._judged).judgement))


def earlier_run(opening: Record, records: Sequence[Record]) -> Earlier | None:
    """From `LocalLog.repeated`. Keep it while the deliberation lasts, since it prepares its texts only once."""
    return Earlier(opening, _view_of(records)) if records else None


def recalled(view: View, earlier: Earlier | None) -> Told | None:
    """Why the prompt that is the view's last entry holds a peer's output of the earlier run, if it does or may."""
    found = Evidence(view, Permission(view), earlier).recollections if earlier else []
    return next((one.told for one in found if one.turn is view.records[-1]), None)


def _view_of(records: Sequence[Record]) -> View:
    chain = Chain(records[0], records[0].statement.author)
    for record in records[1:]:
        chain.apply(record)
    return View(chain, records)

"""The rules as a recorder uses them, on records that it has at hand. `verify` checks their signatures later."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed_verifier.rules.judge import judge
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.rules.view import View


class LiveRules:
    def __init__(self, judged: Judged | None = None) -> None:
        self._judged = judged

    def judgement(self, records: Sequence[Record]) -> Mapping[str, Any]:
        judgement: dict[str, Any] = msgspec.to_builtins(judge(_view_of(records), judged=self._judged).judgement)
        return judgement


def _view_of(records: Sequence[Record]) -> View:
    chain = Chain(records[0], records[0].statement.author)
    for record in records[1:]:
        chain.apply(record)
    return View(chain, records)

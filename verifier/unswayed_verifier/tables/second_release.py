"""The rows that a release with tables 2 made of a deliberation that a later one had written to. Pure.

It read formats 1 and 2. From the first entry of any other on, it knew only the envelopes.
"""

from unswayed.format.chain import Chain
from unswayed.format.statement import UNKNOWN
from unswayed_verifier.rules.judge import Case, judge
from unswayed_verifier.rules.view import View

TABLES_VERSION = 2
_NEWEST_FORMAT = 2


def as_it_was_read(case: Case) -> Case | None:
    """None if that release could read all of it. The verdict stays today's, since a reader is told where it differs."""
    previous = case.stream.previous.view if case.stream and case.stream.previous else None
    cut = _cut(case.view)
    has_lost_previous = previous is not None and _cut(previous) is not None
    if cut is None and not has_lost_previous:
        return None
    older = judge(cut or case.view, None if has_lost_previous else previous)
    older.judgement.verdict = case.judgement.verdict
    return older


def _cut(view: View) -> View | None:
    first = next((record.number for record in view.records if record.statement.v > _NEWEST_FORMAT), None)
    if first is None or view.records[first].kind == UNKNOWN:
        return None
    records = [*view.records[:first], *(record.as_unknown() for record in view.records[first:])]
    ledger_key = view.chain.opening.statement.author if view.chain.facilitator is None else ""
    chain = Chain(records[0], ledger_key)
    for record in records[1:]:
        chain.apply(record)
    return View(chain, records)

"""Deliberations in memory, to be judged under an approval that is not signed into them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from unswayed.common.progress import Progress
from unswayed.drafting.approval_file import Approved
from unswayed.drafting.events import Event, to_event
from unswayed.drafting.scratch import Scratch
from unswayed.drafting.templates import require_outsider
from unswayed.format.errors import InputError
from unswayed.store.reading import Reruns
from unswayed_verifier.auditing.filters import Filter, match
from unswayed_verifier.core import steps
from unswayed_verifier.core.evidence import Evidence
from unswayed_verifier.core.trust import Trust
from unswayed_verifier.core.verified import VerifiedDeliberation
from unswayed_verifier.examining.batches import verify_one
from unswayed_verifier.examining.judging import earlier_of
from unswayed_verifier.examining.signers import signers_of
from unswayed_verifier.rules.evidence.earlier import Earlier
from unswayed_verifier.rules.judge import Case, judge
from unswayed_verifier.rules.proof.approval import Approval, compiled
from unswayed_verifier.rules.results import Judged
from unswayed_verifier.rules.signers import ANYONE, Signers
from unswayed_verifier.rules.view import View
from unswayed_verifier.sources.opening import Where, with_evidence


class Run(NamedTuple):
    """`previous` is the stream that it continues, and `earlier` the run that it repeats."""

    view: View
    previous: View | None
    earlier: Earlier | None = None

    def judged(self, judged: Judged | None = None, approved: Approved | None = None) -> Case:
        """As `check` judges it. An approval counts as if it were signed in last."""
        if approved is not None:
            require_outsider(approved.by, self.view.chain)
        trial = None if approved is None else Approval(approved.by, compiled(approved.templates))
        return judge(self.view, self.previous, as_checked=True, judged=judged, trial=trial, earlier=self.earlier)


def runs_in_events(events: Iterable[Event | Mapping[str, Any]], first_entry: int = 0) -> list[Run]:
    scratch = Scratch()
    scratch.size = first_entry
    for number, event in enumerate(events, 1):
        try:
            scratch.append(to_event(event))
        except InputError as error:
            raise InputError(f"event {number}: {error}") from None
    return runs_in_scratch(scratch)


def runs_in_scratch(scratch: Scratch) -> list[Run]:
    runs, reruns = [], Reruns()
    for id, chain in scratch.chains.items():
        reruns.take(id, chain.opening.index, chain.opening.data, chain.opening.openings)
        repeats = reruns.earlier(id, scratch.records.__getitem__)
        repeated = Earlier(chain.opening, View(scratch.chains[repeats], scratch.records[repeats])) if repeats else None
        previous = None
        if continues := chain.opening.statement.continues:
            earlier = [record for record in scratch.records[continues] if record.index < chain.opening.index]
            previous = View(scratch.chains[continues], earlier)
        runs.append(Run(View(chain, scratch.records[id]), previous, repeated))
    return runs


def runs_of(deliberations: Iterable[VerifiedDeliberation], signers: Signers = ANYONE) -> list[Run]:
    """Without those that this release cannot judge."""
    return [
        Run(View(one.chain, one.records, signers), one.previous and View(*one.previous), earlier_of(one))
        for one in deliberations
        if one.chain.unknown is None and not one.too_large
    ]


def runs_in_evidence(
    where: Where, only: Filter, progress: Progress | None = None, trust: Trust | None = None
) -> list[Run]:
    """Verified, and without those that this release cannot judge."""

    def work(evidence: Evidence) -> list[Run]:
        log, runs = steps.verify(evidence, trust or Trust()), list[Run]()
        signers = signers_of(log.trust, log.keys)
        for done, wanted in enumerate(log.wanted(), 1):
            verified = verify_one(log, wanted) if only.takes_id(wanted.id) else None
            if verified and match(only, verified.records) == "yes":
                runs += runs_of([verified], signers)
            if progress:
                progress(done, len(log.runs))
        return runs

    return with_evidence(where, work)

"""Goes from unread runs to an approval: openings first, then sources, then further messages, each asked once."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from unswayed.common.printable import one_line
from unswayed.common.progress import Progress
from unswayed.drafting.approval_file import Approved, joined
from unswayed.format.vocabulary import Templates
from unswayed_verifier.approving.further import Due, propose_messages, propose_sources
from unswayed_verifier.approving.openings import propose_openings
from unswayed_verifier.approving.proposals import Proposal
from unswayed_verifier.auditing.runs import Run
from unswayed_verifier.rules.judge import Case
from unswayed_verifier.rules.proof.approval import approval_in_force, compiled
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.results import Judged

_LEAKS = ("contaminated", "breach", "loser-returns")
Bar = Callable[[], AbstractContextManager[Progress]]
_TELLING = 24  # characters from which a moderator's output in a message is no chance


@dataclass
class Outcome:
    """`templates` is all of the approval. The runs that were unread are now `explained` or still `unread`."""

    added: Templates
    templates: Templates
    explained: list[Case]
    unread: list[Case]
    cases: list[Case]  # all the runs, under the approval


def is_unread(case: Case) -> bool:
    """Or held up by a field that an approval may name."""
    has_unread_text = any(finding.code == "unread" for finding in case.findings)
    return not has_leaked(case) and (has_unread_text or any(reading.awaits_a_field for reading in case.readings))


def has_leaked(case: Case) -> bool:
    return any(finding.severity == "fail" and finding.code in _LEAKS for finding in case.findings)


def last_signed(runs: Sequence[Run], name: str) -> Approved:
    """The latest approval of theirs in these runs. Without one, it is empty."""
    own = (one for run in runs for one in run.view.all("approval") if one.content.by == name)
    latest = max(own, key=lambda record: record.index, default=None)
    return Approved(name, (latest and latest.content.templates) or Templates())


def propose(
    runs: Sequence[Run],
    base: Approved,
    decide: Callable[[Proposal], bool] | None,
    *,
    sources: Iterable[str] = (),
    judged: Judged | None = None,
    for_later_runs: bool = False,
    bar: Bar = lambda: nullcontext(lambda done, total: None),
) -> Outcome:
    """Extends `base` by the `sources`, and by each proposal that `decide` takes. Without that, nothing is proposed.

    An approval `for_later_runs` also gets the openings of a proxy's runs that passed only since their agents began at
    once. Next time one of them may begin late. `bar` gives a way to show progress, each time that the runs are judged.
    """
    proposing = _Proposing(runs, base, judged, bar, for_later_runs=for_later_runs)
    proposing.add([Templates(sources=(tool,)) for tool in dict.fromkeys(sources) if tool not in base.templates.sources])
    proposing.judge_all()
    if decide is not None:
        proposing.ask(_of_moderators, decide)
        proposing.ask(_of_panellists, decide)
    return proposing.outcome()


class _Proposing:
    def __init__(
        self, runs: Sequence[Run], base: Approved, judged: Judged | None, bar: Bar, *, for_later_runs: bool
    ) -> None:
        self._for_later_runs = for_later_runs
        self._runs, self._base, self._judged, self._bar = runs, base, judged, bar
        self._added = Templates()
        self._cases: list[Case] = []
        self._waiting: list[int] = []  # the places of the runs that are unread under their own approval

    @property
    def _templates(self) -> Templates:
        return joined(self._base.templates, self._added)

    def add(self, more: list[Templates]) -> None:
        for templates in more:
            self._added = joined(self._added, templates)

    def judge_all(self) -> None:
        approved = Approved(self._base.by, self._templates)
        is_empty = approved.templates == Templates()
        with self._bar() as progress:
            for place, run in enumerate(self._runs):
                case = run.judged(self._judged, approved)
                self._cases.append(case)
                if is_unread(case if is_empty and not run.view.all("approval") else run.judged(self._judged)):
                    self._waiting.append(place)
                progress(place + 1, len(self._runs))

    def _take(self, proposals: list[Proposal], decide: Callable[[Proposal], bool]) -> None:
        taken = [proposal.templates for proposal in proposals if decide(proposal)]
        self.add(taken)
        approved = Approved(self._base.by, self._templates)
        with self._bar() as progress:
            for done, place in enumerate(self._waiting if taken else (), 1):
                if is_unread(self._cases[place]):
                    self._cases[place] = self._runs[place].judged(self._judged, approved)
                progress(done, len(self._waiting))

    def ask(self, readings_of: Due, decide: Callable[[Proposal], bool]) -> None:
        def unread() -> list[Case]:
            return [self._cases[place] for place in self._waiting if is_unread(self._cases[place])]

        waiting = {id(self._cases[place]) for place in self._waiting}
        if readings_of is _of_moderators:
            waiting = {id(case) for case in unread() if readings_of(case)}
        elif self._for_later_runs:
            waiting |= {id(case) for case in self._cases if _is_a_proxys(case)}
        if not waiting:
            return
        honest = [case for case in self._cases if not has_leaked(case)]
        leaks = [case for case in self._cases if has_leaked(case)]

        def due(case: Case) -> list[Reading] | None:
            return readings_of(case) if id(case) in waiting else None

        openings = propose_openings(honest, due, compiled(self._templates), leaks=leaks)
        if not self._for_later_runs:
            _keep_from_replacing(openings)
        self._take(openings, decide)
        self._take(propose_sources(unread(), readings_of, frozenset(self._templates.sources)), decide)
        sources = frozenset(self._templates.sources)
        self._take(propose_messages(unread(), readings_of, sources, everyone=self._cases), decide)

    def outcome(self) -> Outcome:
        waiting = [self._cases[place] for place in self._waiting]
        explained, unread = [case for case in waiting if not is_unread(case)], list(filter(is_unread, waiting))
        return Outcome(self._added, self._templates, explained, unread, self._cases)


def _keep_from_replacing(openings: list[Proposal]) -> None:
    """A run that strays from the opening which is signed into it is where a leak would be, whoever signed that."""
    for proposal in (one for one in openings if one.is_safe):
        for sample in proposal.samples:
            signed = approval_in_force(sample.case.view)
            if signed and signed.templates.openings_of(sample.reader):
                proposal.why_not = f"{one_line(signed.by, 60)} has approved another opening for them"
                break


def _is_a_proxys(case: Case) -> bool:
    chain = case.view.chain
    return bool(chain.opening.statement.inferred_rounds) and not chain.imported


def _of_panellists(case: Case) -> list[Reading]:
    return [reading for reading in case.readings if reading.misfit]


def _of_moderators(case: Case) -> list[Reading]:
    """A moderator's output may be seen once their own prompts are explained, so those come first."""
    view = case.view
    outputs = (one for kind in ("answer", "step") for one in view.all(kind) if view.chain.is_moderator(one.seat))
    needed: dict[int, int] = {}  # by seat, the number of the last output that a panellist got
    for output in outputs:
        text = (output.content.text or "").strip()
        unread = (
            one.content for reading in case.readings if reading.record.number > output.number for one in reading.unread
        )
        if len(text) >= _TELLING and any(text in message for message in unread):
            needed[output.seat] = max(output.number, needed.get(output.seat, 0))
    readings = case.proof.readings.items() if needed else ()
    return [one for number, some in readings for one in some if one.misfit and number <= needed.get(one.reader, -1)]

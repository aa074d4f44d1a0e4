"""From a deliberation's verified records to its verdict."""

from dataclasses import dataclass, field

from unswayed.format.errors import InputError
from unswayed.format.vocabulary import STRUCTURES
from unswayed_verifier.rules import cautions, silent_start
from unswayed_verifier.rules.exposure import Assessed, Exposures
from unswayed_verifier.rules.losers import losers_stay_out
from unswayed_verifier.rules.results import AnswerStatus, Finding, Judged, Judgement, Verdict, worst
from unswayed_verifier.rules.structures import shown_only_what_is_allowed
from unswayed_verifier.rules.view import View
from unswayed_verifier.rules.voices import Stream


@dataclass
class Case:
    """A judgement, with the working that tables and reports draw on."""

    view: View
    assessed: list[Assessed] = field(default_factory=list)
    blind: list[Assessed] = field(default_factory=list)  # the answers that G1 judges
    stream: Stream | None = None
    findings: list[Finding] = field(default_factory=list)
    awaited: dict[str, str | None] = field(default_factory=dict)  # gate: what it is pending for, if anything
    judgement: Judgement = field(init=False)


def source_name(view: View, seat: int) -> str:
    return view.chain.names[seat] if seat >= 0 else "(facilitator)"


def judge(
    view: View,
    previous: View | None = None,
    *,
    excerpt: bool = False,
    as_checked: bool = False,
    judged: Judged | None = None,
) -> Case:
    """`previous` is the stream that this one continues. An `excerpt` does not show that nothing follows its last entry.

    `as_checked` leaves out what only says that the deliberation is an import. `judged` is the reader's choice of
    answer in an observed run; without one it is the first.
    """
    if judged not in (None, "first", "last"):
        raise InputError(f'`judge` is "first" or "last", not {judged!r}.')
    case, chain = Case(view), view.chain
    if chain.stream:
        _stream(case, previous)
    else:
        _panel(case, judged)
    if chain.imported and not as_checked and (chain.blind or chain.protocol == "observed"):
        case.awaited.setdefault("G2", None)
        message = "an import shows that nothing has changed since, never that answers were locked before contact"
        case.findings.append(Finding("G2", "unproven", chain.opening.index, message, "import"))
    case.findings += cautions.caveats(view)
    gates = {gate: _settle(case, gate, excerpt) for gate in sorted(case.awaited)}
    blind = {one.answer.number for one in case.blind}
    answers = [
        AnswerStatus(
            chain.names[one.answer.seat],
            one.answer.round,
            one.answer.index,
            one.status,
            one.basis,
            [source_name(view, exposure.source) for exposure in one.exposures],
            getattr(one, "accounted", False),
            getattr(one, "new_words", 0),
            one.answer.number in blind or "S1" in gates,
        )
        for one in case.assessed
    ]
    case.findings.sort(key=lambda finding: (finding.severity == "warning", finding.entry))
    capture = "import" if chain.imported else "live"
    verdict = worst(gates.values())
    case.judgement = Judgement(chain.id, chain.protocol, verdict, capture, [], gates, answers, case.findings)
    return case


def _settle(case: Case, gate: str, excerpt: bool) -> Verdict:
    verdict = worst(finding.severity for finding in case.findings if finding.rule == gate)
    awaited, closed, last = case.awaited[gate], case.view.chain.closed, case.view.records[-1].index
    if verdict == "fail":
        return verdict
    if excerpt and not closed:
        message = "the bundle ends before the `close`, so later entries may change this"
        case.findings.append(Finding(gate, "unproven", last, message, "no-close"))
        return "unproven"
    if awaited and closed:
        entry = case.view.all("close")[0].index
        case.findings.append(Finding(gate, "unproven", entry, f"it was closed without {awaited}", "incomplete"))
        return "unproven"
    # An import's G2 can never pass, so there is nothing to wait for.
    return "pending" if awaited and not (gate == "G2" and verdict == "unproven") else verdict


def _stream(case: Case, previous: View | None) -> None:
    case.stream = stream = Stream(case.view, Stream(previous) if previous else None)
    case.awaited = dict.fromkeys(("V1", "V2", "V3", "V4"), None if stream.ticks else "a tick")
    case.findings += [*stream.findings, *losers_stay_out(stream), *stream.warnings()]


def _panel(case: Case, judged: Judged | None) -> None:
    view, chain = case.view, case.view.chain
    exposures = Exposures(view)
    case.assessed = assessed = exposures.assessed
    blind: list[Assessed] = []
    if chain.blind:
        blind = [one for one in assessed if one.answer.round == 1]
        locked = silent_start.locked_answers(view, blind)
        case.awaited |= dict.fromkeys(("G1", "G2"), None if chain.lock is not None else "a lock")
        case.awaited |= dict.fromkeys(("G3", "G4"), None if view.first("synthesis") else "a synthesis")
        case.findings += [
            *silent_start.locked_before_contact(view),
            *silent_start.reveal_order(view, locked),
            *silent_start.divergence_surfaced(view, locked),
            *cautions.senior_first(view, locked),
        ]
    elif chain.protocol == "observed":
        blind = [one for one in assessed if chain.answered[one.answer.seat] == one.answer.number]
        if judged == "last":
            blind = list({one.answer.seat: one for one in assessed}.values())
        doubted = any(one.status == "unknown" for one in blind)
        case.awaited["G1"] = None if len(blind) > 1 or doubted else "answers from two participants to compare"
        # Otherwise leaving out the one answer that was contaminated would earn a pass.
        for seat in exposures.exposed_but_silent()[:1] if not doubted else ():
            case.awaited["G1"] = f"the answer of {view.name(seat)}, whose prompt holds another's"
    case.blind = blind
    if "G1" in case.awaited:
        case.findings += [*silent_start.independence(view, blind), *cautions.wording(view, blind)]
    if chain.protocol in STRUCTURES:
        breaches = list(shown_only_what_is_allowed(view, exposures))
        case.awaited["S1"] = None if assessed or breaches else "an answer"
        case.findings += breaches
    case.findings += cautions.procedure(view)

"""From a deliberation's verified records to its verdict."""

from dataclasses import dataclass, field

from unswayed.format.chain import Chain
from unswayed.format.errors import InputError
from unswayed_verifier.rules.evidence.earlier import Earlier
from unswayed_verifier.rules.evidence.panels import Evidence
from unswayed_verifier.rules.gates import silent_start, stages
from unswayed_verifier.rules.gates.attendance import awaited_answers, was_captured
from unswayed_verifier.rules.gates.cut_replies import independence_after_cuts
from unswayed_verifier.rules.gates.divergence import divergence_surfaced
from unswayed_verifier.rules.gates.independence import judged_answers
from unswayed_verifier.rules.gates.losers import losers_stay_out
from unswayed_verifier.rules.gates.structures import StructureGate
from unswayed_verifier.rules.gates.voices import Stream
from unswayed_verifier.rules.permission import Permission
from unswayed_verifier.rules.proof.approval import Approval, approval_in_force
from unswayed_verifier.rules.proof.explaining import Proof
from unswayed_verifier.rules.proof.readings import Reading
from unswayed_verifier.rules.results import AnswerStatus, Finding, Judged, Judgement, Verdict, worst
from unswayed_verifier.rules.standing import Assessed, Standing
from unswayed_verifier.rules.view import View
from unswayed_verifier.rules.warnings import cautions
from unswayed_verifier.rules.warnings.erasures import erasures
from unswayed_verifier.rules.warnings.phrasing import phrasing
from unswayed_verifier.rules.warnings.rounds import own_round
from unswayed_verifier.rules.warnings.voices import voice_warnings


@dataclass
class Case:
    """A judgement, with the working that tables and reports draw on."""

    view: View
    earlier: Earlier | None = None  # the run that it repeats
    assessed: list[Assessed] = field(default_factory=list)
    blind: list[Assessed] = field(default_factory=list)  # the answers that G1 judges
    stream: Stream | None = None
    findings: list[Finding] = field(default_factory=list)
    awaited: dict[str, str | None] = field(default_factory=dict)  # gate: what it is pending for, if anything
    readings: list[Reading] = field(default_factory=list)  # the prompts and notices that a gate rests on
    proof: Proof = field(init=False)
    judgement: Judgement = field(init=False)


def source_name(view: View, seat: int) -> str:
    return view.chain.names[seat] if seat >= 0 else "(facilitator)"


def is_a_blind_import(chain: Chain) -> bool:
    """Its G2 can never pass."""
    return bool(chain.imported) and (chain.blind or chain.protocol == "observed")


def judge(
    view: View,
    previous: View | None = None,
    *,
    excerpt: bool = False,
    as_checked: bool = False,
    judged: Judged | None = None,
    trial: Approval | None = None,
    earlier: Earlier | None = None,
) -> Case:
    """`previous` is the stream that this one continues. An `excerpt` does not show that nothing follows its last entry.

    `as_checked` leaves out what only says that the deliberation is an import. `judged` is the reader's choice of
    answer in an observed run; without one it is the first. A `trial` approval takes the place of the signed one.
    `earlier` is the run that a panel repeats.
    """
    if judged not in (None, "first", "last"):
        raise InputError(f'`judge` is "first" or "last", not {judged!r}.')
    case, chain = Case(view, earlier), view.chain
    approval = trial or approval_in_force(view)
    if chain.stream:
        _stream(case, previous, approval)
    else:
        _panel(case, judged, approval)
    if is_a_blind_import(chain) and not as_checked:
        case.awaited.setdefault("G2", None)
        message = "an import shows that nothing has changed since, never that answers were locked before contact"
        case.findings.append(Finding("G2", "unproven", chain.opening.index, message, "import"))
    case.findings += [*cautions.caveats(view), *erasures(view), *cautions.own_approvals(view)]
    gates = {gate: _settle(case, gate, excerpt) for gate in sorted(case.awaited)}
    case.findings.sort(key=lambda finding: (finding.severity == "warning", finding.entry))
    capture = "import" if chain.imported else "live"
    verdict = worst(gates.values())
    case.judgement = Judgement(chain.id, chain.protocol, verdict, capture, [], gates, _statuses(case), case.findings)
    resting = [reading for reading in case.readings if reading.approved and reading.is_explained]
    if approval and (resting or any(one.basis == "approved" for one in case.blind)):
        case.judgement.approved_by = approval.by
        is_fixed = case.proof.is_fixed_in_advance and not any(reading.on_word for reading in resting)
        case.judgement.approved_in_advance = is_fixed and bool(resting)
    return case


def _statuses(case: Case) -> list[AnswerStatus]:
    view, blind = case.view, {one.answer.number for one in case.blind}
    return [
        AnswerStatus(
            by=view.chain.names[one.answer.seat],
            round=one.answer.round,
            entry=one.answer.index,
            status=one.status,
            basis=one.basis,
            saw=[source_name(view, exposure.source) for exposure in one.exposures],
            accounted=one.accounted,
            new_words=one.new_words,
            judged=one.answer.number in blind or "S1" in case.awaited,
        )
        for one in case.assessed
    ]


def _settle(case: Case, gate: str, excerpt: bool) -> Verdict:
    """A gate's verdict. A failure stands; anything else depends on how the deliberation ends."""
    verdict = worst(finding.severity for finding in case.findings if finding.rule == gate)
    if verdict == "fail":
        return verdict
    if unfinished := _unfinished(case, gate, excerpt):
        case.findings.append(unfinished)
        return "unproven"
    # An import's G2 can never pass, so there is nothing to wait for.
    hopeless = gate == "G2" and verdict == "unproven"
    return "pending" if case.awaited[gate] and not hopeless else verdict


def _unfinished(case: Case, gate: str, excerpt: bool) -> Finding | None:
    view, close = case.view, case.view.first("close")
    if gap := view.first("gap"):
        return Finding(gate, "unproven", gap.index, f"the record is incomplete{cautions.reason(view, gap)}", "gap")
    if close is None:
        message = "the bundle ends before the `close`, so later entries may change this"
        return Finding(gate, "unproven", view.records[-1].index, message, "no-close") if excerpt else None
    if view.chain.cancelled:
        return Finding(gate, "unproven", close.index, f"it was cancelled{cautions.reason(view, close)}", "cancelled")
    if awaited := case.awaited[gate]:
        return Finding(gate, "unproven", close.index, f"it was closed without {awaited}", "incomplete")
    return None


def _stream(case: Case, previous: View | None, approval: Approval | None) -> None:
    view = case.view
    case.stream = stream = Stream(view, Stream(previous) if previous else None)
    case.proof = proof = Proof(
        view, Permission(view), approval, ticks=stream.ticks_with_the_previous, previous=previous
    )
    case.readings = [reading for readings in proof.readings.values() for reading in readings]
    case.awaited = dict.fromkeys(("V1", "V2", "V3", "V4"), None if stream.ticks else "a tick")
    case.findings += [*stream.findings, *losers_stay_out(stream, proof), *voice_warnings(stream)]


def _panel(case: Case, judged: Judged | None, approval: Approval | None) -> None:
    view, chain = case.view, case.view.chain
    permission = Permission(view)
    evidence = Evidence(view, permission, case.earlier)
    settled = None if permission.is_structure else evidence.first_contacts()
    case.proof = proof = Proof(view, permission, approval, settled=settled)
    standing = Standing(view, evidence, proof)
    case.assessed = standing.assessed
    if chain.blind:
        _blind_round(case)
    elif chain.protocol == "observed":
        _observed(case, judged)
        if judged is None and stages.rounds_were_inferred(view):
            case.findings += stages.in_doubt(view, case.blind, case.assessed)
    if "G1" in case.awaited:
        case.findings += independence_after_cuts(view, case.blind, judged)
        case.findings += phrasing(view, case.blind, view.all("remark"))
    if permission.is_structure:
        _structure(case, list(StructureGate(view, permission, evidence, proof, standing).findings()))
    else:
        case.findings += own_round(view, case.assessed, case.blind)
    case.readings = _judged_readings(case, permission)
    case.findings += [*standing.briefs.values(), *proof.opaques.warnings.values(), *cautions.procedure(view)]
    case.findings += cautions.rerun(view, case.earlier)


def _judged_readings(case: Case, permission: Permission) -> list[Reading]:
    """Those that led to an answer which G1 judges, and all of a structure's turns."""
    records, judged_until = case.view.records, {one.answer.seat: one.answer.number for one in case.blind}
    return [
        reading
        for number, readings in case.proof.readings.items()
        if number <= judged_until.get(records[number].seat, -1) or permission.governs(records[number])
        for reading in readings
    ]


def _blind_round(case: Case) -> None:
    view = case.view
    case.blind = [one for one in case.assessed if one.answer.round == 1]
    locked = silent_start.locked_answers(view, case.blind)
    case.awaited |= dict.fromkeys(("G1", "G2"), None if view.first("lock") else "a lock")
    case.awaited |= dict.fromkeys(("G3", "G4"), None if view.first("synthesis") else "a synthesis")
    case.findings += [
        *silent_start.locked_before_contact(view, locked),
        *silent_start.reveal_order(view, locked),
        *divergence_surfaced(view, locked),
        *cautions.senior_first(view, locked),
        *silent_start.too_few(view, locked),
    ]


def _observed(case: Case, judged: Judged | None) -> None:
    case.blind = judged_answers(case.assessed, judged)
    # Otherwise leaving out the one answer that was contaminated would earn a pass.
    missing = awaited_answers(case.view)
    if any(one.status == "unknown" for one in case.blind):
        # No later answer can remove a doubt, so there is nothing to wait for.
        case.awaited["G1"] = missing if case.view.chain.closed else None
    else:
        case.awaited["G1"] = missing or (None if len(case.blind) > 1 else "answers from two participants to compare")


def _structure(case: Case, breaches: list[Finding]) -> None:
    view, chain = case.view, case.view.chain
    case.findings += breaches
    case.awaited["S1"] = None if case.assessed or breaches else "an answer"
    if chain.blind:
        return
    # A structure may end before everyone's turn. But where calls are captured, a silent member may have been missed.
    if chain.closed and was_captured(view):
        case.awaited["S1"] = awaited_answers(view)
    unexposed = [one for one in judged_answers(case.assessed, "first") if one.status != "contaminated"]
    case.findings += [*phrasing(view, unexposed), *cautions.cross_talk(view)]

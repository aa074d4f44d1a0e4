"""From a verified deliberation to its judgement, with the trust that it earns. Pure."""

from collections.abc import Iterable

from msgspec import structs

from unswayed.format import limits
from unswayed.format.statement import UNKNOWN
from unswayed_verifier.core.bundle import Bundle
from unswayed_verifier.core.chains import without
from unswayed_verifier.core.verified import VerifiedDeliberation, VerifiedLog, mark_verified
from unswayed_verifier.examining.grants import grant
from unswayed_verifier.examining.signers import signers_of
from unswayed_verifier.privacy.sealed import Secrets
from unswayed_verifier.rules.evidence.earlier import Earlier
from unswayed_verifier.rules.judge import Case, judge
from unswayed_verifier.rules.results import Finding, GateCode, Judged
from unswayed_verifier.rules.signers import ANYONE, Signers
from unswayed_verifier.rules.view import View

_UPGRADE = "this entry is of a kind, a field or a version that this release does not know. Upgrade Unswayed"
_TOO_LARGE = (
    f"it holds over {limits.DELIBERATION_BYTES >> 30} GiB, the limit for one deliberation, so its text is intact but "
    "was not judged. Record shorter runs"
)


def examine(
    log: VerifiedLog, verified: VerifiedDeliberation, judged: Judged | None = None, signers: Signers | None = None
) -> Case:
    """`signers` take the place of those that the log's reader lists."""
    signers = signers or signers_of(log.trust, log.keys)
    case = judge_verified(verified, excerpt=isinstance(log.evidence, Bundle), judged=judged, signers=signers)
    if verified.chain.unknown is None:
        case.judgement.trust, case.judgement.untrusted = grant(case.view, verified.anchor_receipts, log.keys, log.trust)
    elif log.trust.ledger_keys:
        case.judgement.trust = ["ledger-key"]
    return case


def judge_verified(
    verified: VerifiedDeliberation, *, excerpt: bool, judged: Judged | None = None, signers: Signers = ANYONE
) -> Case:
    """An `excerpt` does not show that nothing follows its last entry."""
    previous = verified.previous
    unknown = verified.chain.unknown
    if previous is not None and previous.chain.unknown is not None and previous.records[-1].kind == UNKNOWN:
        unknown, previous = previous.chain.unknown, None
    view = View(verified.chain, verified.records, signers)
    case = judge(
        view, View(*previous) if previous else None, excerpt=excerpt, judged=judged, earlier=earlier_of(verified)
    )
    if unknown is not None:
        _leave_unproven(case, unknown, _UPGRADE, "unknown-entry")
    elif verified.too_large:
        _leave_unproven(case, verified.chain.opening.index, _TOO_LARGE, "too-large")
    return case


def earlier_of(verified: VerifiedDeliberation) -> Earlier | None:
    earlier = verified.earlier
    if earlier is None:
        return None
    return Earlier(verified.chain.opening, View(earlier.chain, earlier.records), verified.copies)


def lacking_earlier_secrets(verified: VerifiedDeliberation) -> VerifiedDeliberation:
    """The same deliberation, as it looks to someone who lacks what is sealed in the run that it repeats."""
    earlier = verified.earlier
    if earlier is None:
        return verified
    return verified._replace(earlier=lacking(earlier, Secrets(earlier.chain, earlier.records).fields))


def lacking(verified: VerifiedDeliberation, fields: Iterable[tuple[int, str]]) -> VerifiedDeliberation:
    """The same deliberation, as it looks to someone who lacks these fields."""
    chain, records = without(verified.chain, verified.records, fields)
    return verified._replace(chain=chain, records=mark_verified(records))


def _leave_unproven(case: Case, entry: int, message: str, code: GateCode) -> None:
    """What we cannot read could change the meaning of all the rest, so nothing passes and nobody is accused."""
    judgement = case.judgement
    judgement.gates = dict.fromkeys(judgement.gates, "unproven")
    judgement.verdict = "unproven"
    judgement.answers = [
        structs.replace(answer, status="unknown", basis=None, accounted=False) for answer in judgement.answers
    ]
    doubts = [structs.replace(one, severity="unproven") for one in judgement.findings if one.severity == "fail"]
    causes = [Finding(gate, "unproven", entry, message, code) for gate in judgement.gates]
    judgement.findings = case.findings = [*causes, *doubts]

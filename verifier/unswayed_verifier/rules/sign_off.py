"""Which reviews count as a sign-off. The others stay on record as comments, and none changes a verdict. Pure."""

from collections.abc import Iterable

from unswayed.format.chain import Chain
from unswayed.format.record import Record
from unswayed_verifier.privacy.erasure import is_their_review
from unswayed_verifier.rules.results import Finding
from unswayed_verifier.rules.signers import Listed, is_listed
from unswayed_verifier.rules.view import View

DECISIONS = ("accept", "reject", "rerun")


def decision_of(review: Record) -> str:
    return (review.content.decision or "").strip().lower()


def why_a_comment(chain: Chain, review: Record, reviewers: Listed = None) -> str | None:
    """None for a review that counts."""
    if review.content.by is None or review.content.decision is None:
        return "its author or its decision is erased or withheld"
    if not chain.stream and any(is_their_review(chain, review, seat) for seat in range(len(chain.names))):
        return "its author is a member of this panel"
    if decision_of(review) not in DECISIONS:
        return "its decision is not accept, reject or rerun"
    if not is_listed(reviewers, review):
        return f"its key, {review.statement.author}, is not one that your trust file lists for this reviewer"
    return None


def sign_off(view: View, findings: Iterable[Finding]) -> Record | None:
    """The latest review that counts, unless a gate first failed or fell into doubt only after it."""
    firsts: dict[tuple[str, str], int] = {}
    for finding in findings:
        if finding.severity in ("fail", "unproven"):
            shortfall = (finding.rule, finding.severity)
            firsts[shortfall] = min(finding.entry, firsts.get(shortfall, finding.entry))
    for review in reversed(view.all("review")):
        if why_a_comment(view.chain, review, view.signers.reviewers) is None:
            return review if review.index >= max(firsts.values(), default=0) else None
    return None

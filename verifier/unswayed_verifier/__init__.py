"""Verifies and queries what `unswayed` recorded. It needs no private key and no network."""

from unswayed.format.erasure import ErasurePlan
from unswayed_verifier.exports.writing import export
from unswayed_verifier.filters import Filter
from unswayed_verifier.grants import Anchor
from unswayed_verifier.proving import plan_erasure, prove
from unswayed_verifier.querying import query
from unswayed_verifier.reports import report
from unswayed_verifier.rules.results import AnswerStatus, Excerpt, Finding, Judgement
from unswayed_verifier.trust import Trust
from unswayed_verifier.verifying import Verification, check, verify

__all__ = [
    "Anchor",
    "AnswerStatus",
    "ErasurePlan",
    "Excerpt",
    "Filter",
    "Finding",
    "Judgement",
    "Trust",
    "Verification",
    "check",
    "export",
    "plan_erasure",
    "prove",
    "query",
    "report",
    "verify",
]

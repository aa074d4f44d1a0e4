"""Verifies and queries what `unswayed` recorded. It needs no private key and no network."""

from unswayed_verifier.filters import Filter
from unswayed_verifier.grants import Anchor
from unswayed_verifier.rules.results import AnswerStatus, Excerpt, Finding, Judgement
from unswayed_verifier.trust import Trust
from unswayed_verifier.verifying import Verification, check, verify

__all__ = [
    "Anchor",
    "AnswerStatus",
    "Excerpt",
    "Filter",
    "Finding",
    "Judgement",
    "Trust",
    "Verification",
    "check",
    "verify",
]

"""Verifies and queries what `unswayed` recorded. It needs no private key and no network."""

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "Analysis",
    "AnchorReceipt",
    "AnswerStatus",
    "ErasurePlan",
    "Excerpt",
    "Filter",
    "Finding",
    "Judgement",
    "PackResult",
    "PolicyResult",
    "RuleResult",
    "Trust",
    "Verification",
    "analyze",
    "as_xlsx",
    "audit_pack",
    "check",
    "check_policy",
    "export",
    "plan_erasure",
    "plan_erasures",
    "prove",
    "query",
    "report",
    "report_xlsx",
    "verify",
]

if TYPE_CHECKING:
    from unswayed.drafting.erasure import ErasurePlan
    from unswayed_verifier.analysis.analyzing import analyze
    from unswayed_verifier.analysis.results import Analysis
    from unswayed_verifier.auditing.erasing import plan_erasure, plan_erasures
    from unswayed_verifier.auditing.filters import Filter
    from unswayed_verifier.auditing.packs import PackResult
    from unswayed_verifier.auditing.proving import prove
    from unswayed_verifier.auditing.querying import query
    from unswayed_verifier.auditing.verifying import Verification, check, verify
    from unswayed_verifier.core.checkpoints import AnchorReceipt
    from unswayed_verifier.core.trust import Trust
    from unswayed_verifier.exports.writing import export
    from unswayed_verifier.policies.checking import check_policy
    from unswayed_verifier.policies.results import PolicyResult, RuleResult
    from unswayed_verifier.reports.pack import audit_pack
    from unswayed_verifier.reports.sheets import report_xlsx
    from unswayed_verifier.reports.workbook import as_xlsx
    from unswayed_verifier.reports.writing import report
    from unswayed_verifier.rules.results import AnswerStatus, Excerpt, Finding, Judgement
else:
    _HOMES = {
        "Analysis": "analysis.results",
        "AnchorReceipt": "core.checkpoints",
        "AnswerStatus": "rules.results",
        "ErasurePlan": "auditing.erasing",
        "Excerpt": "rules.results",
        "Filter": "auditing.filters",
        "Finding": "rules.results",
        "Judgement": "rules.results",
        "PackResult": "auditing.packs",
        "PolicyResult": "policies.results",
        "RuleResult": "policies.results",
        "as_xlsx": "reports.workbook",
        "check_policy": "policies.checking",
        "report_xlsx": "reports.sheets",
        "Trust": "core.trust",
        "Verification": "auditing.verifying",
        "analyze": "analysis.analyzing",
        "audit_pack": "reports.pack",
        "check": "auditing.verifying",
        "export": "exports.writing",
        "plan_erasure": "auditing.erasing",
        "plan_erasures": "auditing.erasing",
        "prove": "auditing.proving",
        "query": "auditing.querying",
        "report": "reports.writing",
        "verify": "auditing.verifying",
    }

    def __getattr__(name: str) -> object:
        """A public name is imported on first use, so that a query of cached tables does not wait for the rules."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

"""Verifies and queries what `unswayed` recorded. It needs no private key and no network."""

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "AnchorReceipt",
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

if TYPE_CHECKING:
    from unswayed.format.erasure import ErasurePlan
    from unswayed_verifier.exports.writing import export
    from unswayed_verifier.filters import Filter
    from unswayed_verifier.grants import AnchorReceipt
    from unswayed_verifier.proving import plan_erasure, prove
    from unswayed_verifier.querying import query
    from unswayed_verifier.reports import report
    from unswayed_verifier.rules.results import AnswerStatus, Excerpt, Finding, Judgement
    from unswayed_verifier.trust import Trust
    from unswayed_verifier.verifying import Verification, check, verify
else:
    _MODULES = "filters trust querying rules.results grants verifying proving exports.writing reports".split()

    def __getattr__(name: str) -> object:
        """A public name is imported on first use, so that a query of cached tables does not wait for the rules."""
        for module in _MODULES if name in __all__ else ():
            if value := getattr(importlib.import_module(f"{__name__}.{module}"), name, None):
                globals()[name] = value
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
